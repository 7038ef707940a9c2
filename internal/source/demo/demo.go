// Package demo is a made-up cluster that answers Slurm's commands with Slurm's text, so that every reader
// works on it unchanged. Its people, jobs and figures are invented. It always starts at the same moment,
// and its clock then runs: jobs use more, and end.
package demo

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

const (
	// Label goes with everything that is shown from the demo.
	Label = "This is the demo: the cluster, its people and all figures are made up."
	// Name is the cluster's name.
	Name = "demo"
	// User is the login that the caller has on it.
	User = "ana"
)

// Start is the demo's present when it is opened.
var Start = time.Unix(1773842400, 0) // 2026-03-18 14:00 UTC

// Cluster implements slurm.Runner.
type Cluster struct {
	realNow func() time.Time
	opened  time.Time
}

// New opens the demo, whose clock runs with the given one.
func New(now func() time.Time) *Cluster { return &Cluster{now, now()} }

// Now returns the time on the made-up cluster.
func (c *Cluster) Now() time.Time { return Start.Add(c.realNow().Sub(c.opened)).Truncate(time.Second) }

var allRuns = sync.OnceValue(func() []run { return append(history(), recent()...) })

// Jobs returns every job as it is now, in order of submission, with the use that running ones have reached.
func (c *Cluster) Jobs() []*job.Job { return c.jobsWhere(func(*run) bool { return true }) }

// Unfinished returns the jobs that are waiting or running now.
func (c *Cluster) Unfinished() []*job.Job {
	now := c.Now()
	return c.jobsWhere(func(r *run) bool { return !r.hasEnded(now) })
}

func (c *Cluster) jobsWhere(wanted func(*run) bool) []*job.Job {
	var jobs []*job.Job
	now, runs := c.Now(), allRuns()
	for i := range runs {
		if wanted(&runs[i]) {
			jobs = append(jobs, runs[i].at(now))
		}
	}
	return jobs
}

// call is one command line, taken apart.
type call struct {
	// options has each --name=value and -x by its name; one with no value has "".
	options map[string]string
	// words are the other arguments.
	words []string
	// args are all of them, as they were given.
	args []string
}

func (c call) has(option string) bool {
	_, found := c.options[option]
	return found
}

// list returns an option's comma-separated values.
func (c call) list(option string) []string {
	if c.options[option] == "" {
		return nil
	}
	return strings.Split(c.options[option], ",")
}

// program prints what one of Slurm's commands would. Its error stands for a message on stderr.
type program func(c *Cluster, call call, out *strings.Builder) error

// programs is filled by each program's own file. A key is a command and its first words: "scontrol show config".
var programs = map[string]program{}

// Run implements slurm.Runner.
func (c *Cluster) Run(_ context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	parsed := call{options: map[string]string{}, args: command.Args}
	for _, arg := range command.Args {
		if strings.HasPrefix(arg, "-") {
			name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			parsed.options[name] = value
		} else {
			parsed.words = append(parsed.words, arg)
		}
	}
	for words := len(parsed.words); words >= 0; words-- {
		answer, found := programs[strings.TrimSpace(command.Name+" "+strings.Join(parsed.words[:words], " "))]
		if !found {
			continue
		}
		var out strings.Builder
		if err := answer(c, parsed, &out); err != nil {
			return err.Error(), err
		}
		_, err := io.WriteString(stdout, out.String())
		return "", err
	}
	return errCannot.Error(), errCannot
}

var errCannot = errors.New("the made-up cluster cannot do this; leave out --demo")

// printing makes a program whose answer never changes.
func printing(text string) program {
	return func(_ *Cluster, _ call, out *strings.Builder) error {
		out.WriteString(text)
		return nil
	}
}
