// Package cause finds the line of a job's output that names its failure, and groups jobs that failed alike.
package cause

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Cause is what a failed job's output says.
type Cause struct {
	// Line best names the failure, and Lines are a few that end with it, or surround it.
	Line  string
	Lines []string
	// Path is the file that they are from.
	Path string
	rank rank
}

// rank is how well a line names a failure.
type rank uint8

const (
	nothing rank = iota
	// echo is a launcher's report that something else failed, and lastWords a line that is only the last one.
	echo
	lastWords
	mention
	named
	bySlurm
)

// IsGuess reports whether no line looks like an error, so that these are only the last ones.
func (c Cause) IsGuess() bool { return c.rank == lastWords }

// Better returns the cause that says more, or the other one if they are equal.
func (c Cause) Better(other Cause) Cause {
	if c.rank > other.rank {
		return c
	}
	return other
}

// HasFailed reports whether a job has a failure to explain.
func HasFailed(j *job.Job) bool {
	return j.State.IsFailure() || j.State.HasEnded() && j.RanOutOfMemory() || j.CompletedWithFailedStep()
}

// Stop is the state by which Slurm itself ended a job, or "" if the job's own program failed.
func Stop(j *job.Job) job.State {
	switch {
	case j.RanOutOfMemory():
		return job.OutOfMemory
	case j.EndedByWarningSignal():
		return job.Timeout
	case j.State.IsFailure() && j.State != job.Failed:
		return j.State
	}
	return ""
}

// Find reads the last lines of one of a job's files, as many as it needs. The last of the most telling lines wins.
func Find(j *job.Job, path string, lastLines func(most int) []string) Cause {
	// The cause is usually at the very end. An indented line may be source code in a traceback that began earlier.
	const usuallyWithin, searched = 10, 200
	stop, lines := Stop(j), lastLines(usuallyWithin+linesBefore+1)
	best, at := bestLine(lines, max(len(lines)-usuallyWithin, 0), stop)
	isSure := best == bySlurm || best == named && stop == "" && lines[at][0] != ' '
	if !isSure {
		lines = lastLines(searched)
		best, at = bestLine(lines, 0, stop)
	}
	if best == nothing {
		return Cause{}
	}
	return Cause{Line: strings.TrimSpace(lines[at]), Lines: around(lines, at), Path: path, rank: best}
}

func bestLine(lines []string, from int, stop job.State) (best rank, at int) {
	inTraceback := false
	for i := from; i < len(lines); i++ {
		line := lines[i]
		lower := strings.ToLower(line)
		r := rankOf(line, lower)
		switch {
		case containsAny(lower, stopWords[stop]):
			r = bySlurm
		case strings.HasSuffix(line, "Traceback (most recent call last):"):
			inTraceback, r = true, echo
		case inTraceback && line != "" && line[0] != ' ' && r != echo && !strings.Contains(line, ":   "):
			inTraceback, r = false, named
		case inTraceback:
			r = min(r, lastWords) // the program's source, which may well have the word "error"
		}
		// A compiler's or a shell's first complaint causes the others, but only if they follow at once.
		if r > best || r == best && (r != mention || i > at+1) {
			best, at = r, i
		}
	}
	return best, at
}

// linesBefore are shown with the line that names the cause.
const linesBefore = 2

func around(lines []string, at int) []string {
	end := at + 1
	if strings.HasSuffix(lines[at], ":") && end < len(lines) { // R breaks a long message there
		end++
	}
	start := max(at-linesBefore, 0)
	// Python's ^^^ marks only point into the line above, and would push out the name of the file.
	if start > 0 && isOnlyMarks(lines[at-1]) {
		start--
	}
	return slices.DeleteFunc(slices.Clone(lines[start:end]), func(line string) bool { return line == "" })
}

func isOnlyMarks(line string) bool {
	return strings.Contains(line, "^") && strings.Trim(line, " ~^") == ""
}

var stopWords = map[job.State][]string{
	job.OutOfMemory: {"oom-kill", "oom_kill", "memory limit", "out of memory"},
	job.Timeout:     {"due to time limit"},
	job.NodeFail:    {"due to node failure"},
	job.Preempted:   {"due to preemption"},
}

var (
	echoes = []string{
		"exited with exit code", "execution halted", "make: ***", "mpirun detected", "primary job terminated",
		"mpi_abort was invoked", "terminating job step", "terminating stepid", "job step aborted", "*** step ", "*** job ",
		"childfailederror", "exiting because a job execution failed",
	}
	failures = []string{
		"segmentation fault", "command not found", "no such file or directory", "permission denied", "quota exceeded",
		"no space left", "out of memory", "cannot allocate memory", "core dumped", "illegal instruction", "bus error",
		"bad_alloc", "what():", "panic:", "panicked at", "unbound variable", "syntax error", "bad interpreter",
		"error while loading shared", ": not found", "floating point exception",
	}
	mentions = []string{
		"error", "fatal", "failed", "failure", "exception", "abort", "cannot ", "can't ", "could not", "unable to",
		"killed", "invalid", "not found", "assert",
	}
)

var patterns = sync.OnceValue(func() (p struct{ named, harmless, path, number *regexp.Regexp }) {
	p.named = regexp.MustCompile(`\w(Error|Exception)(:|$)` +
		`|(?i:\b(error|fatal)( in .*| on line.*|\[\w+\]|\])? ?:( *\D|$))|\b(ERROR|FATAL)\b`)
	p.harmless = regexp.MustCompile(`\bwarn(ing)?\b|\b(0|no|without) (error|fail)` +
		`|(errors?|failed|failures?) ?[:=] ?[-\d.]+` +
		`|error (rate|estimate|bar)|(std|standard |mean |squared |relative |absolute )err`)
	p.path = regexp.MustCompile(`'[^']*[/.][^']*'|"[^"]*[/.][^"]*"|[^\s'"(]*/[^\s'":,)]*|\b[\w-]+(\.[a-z]\w{0,4})+\b`)
	p.number = regexp.MustCompile(`0x[[:xdigit:]]+|\d+(\.\d+)?`)
	return p
})

func rankOf(line, lower string) rank {
	isFailure := containsAny(lower, failures)
	switch {
	case strings.TrimSpace(line) == "":
		return nothing
	case containsAny(lower, echoes):
		return echo
	case !isFailure && !containsAny(lower, mentions): // most lines end here, before any pattern is tried
		return lastWords
	case patterns().harmless.MatchString(lower) && !strings.Contains(line, "Error: "):
		return lastWords
	case isFailure, patterns().named.MatchString(line):
		return named
	}
	return mention
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// Group is jobs that failed alike.
type Group struct {
	Jobs []*job.Job
	// Stop is set where Slurm ended them. Cause is the first of the most telling.
	Stop  job.State
	Cause Cause
}

// GroupsOf groups failed jobs by Slurm's reason, or else by their error line without its numbers and paths.
// The largest group is first.
func GroupsOf(jobs []*job.Job, causes map[*job.Job]Cause) []*Group {
	type likeness struct {
		stop job.State
		line string
		exit job.Exit
	}
	var groups []*Group
	byLikeness := map[likeness]*Group{}
	for _, j := range jobs {
		key := likeness{stop: Stop(j)}
		switch line := causes[j].Line; {
		case key.stop != "":
		case line == "":
			key.exit = j.Exit.Or(job.Exit{})
		default:
			key.line = patterns().number.ReplaceAllString(patterns().path.ReplaceAllString(line, "/"), "0")
		}
		group := byLikeness[key]
		if group == nil {
			group = &Group{Stop: key.stop}
			groups, byLikeness[key] = append(groups, group), group
		}
		group.Jobs, group.Cause = append(group.Jobs, j), causes[j].Better(group.Cause)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return cmp.Compare(len(b.Jobs), len(a.Jobs)) })
	return groups
}
