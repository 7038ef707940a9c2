package history

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Notes gathers what a reader should know beside an answer. It is safe for concurrent use, and a nil one drops them.
type Notes struct {
	IsVerbose bool

	mutex    sync.Mutex
	lines    []string
	subjects Subjects
	// missing counts the times that a part was said to be missing.
	missing int
}

// Add records a note, once.
func (n *Notes) Add(note string) { n.add(note, false) }

// Verbose reports whether the reader wants what most would skip.
func (n *Notes) Verbose() bool { return n != nil && n.IsVerbose }

// KeepTo leaves out the notes on what a file lacks of other subjects, unless the reader wants everything.
func (n *Notes) KeepTo(subjects Subjects) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.subjects = subjects
}

func (n *Notes) bearsOn(subject Subjects) bool {
	if n == nil || n.IsVerbose {
		return true
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.subjects == 0 || n.subjects&subject != 0
}

// AddMissing records that a part of the answer is missing, which gives exit code 3.
func (n *Notes) AddMissing(note string) { n.add(note, true) }

// AddFailure records what is left out, and why. Unless this host or cluster can never tell it, the answer is partial.
func (n *Notes) AddFailure(what string, err error) {
	isNeverKnown := errors.Is(err, slurm.ErrAccountingOff) || errors.Is(err, slurm.ErrNotInstalled) ||
		errors.Is(err, slurm.ErrNoConfiguration)
	n.add(fmt.Sprintf("%s: %v.", what, err), !isNeverKnown)
}

func (n *Notes) add(note string, partial bool) {
	if n == nil {
		return
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if partial {
		n.missing++
	}
	if !slices.Contains(n.lines, note) {
		n.lines = append(n.lines, note)
	}
}

// FindsMissing does some work, and reports whether that itself recorded a missing part.
func (n *Notes) FindsMissing(work func()) bool {
	count := func() int {
		n.mutex.Lock()
		defer n.mutex.Unlock()
		return n.missing
	}
	before := count()
	work()
	return count() > before
}

// Take returns the notes so far and forgets them, and tells whether any said that a part is missing.
func (n *Notes) Take() (notes []string, partial bool) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	notes, partial, n.lines, n.missing = n.lines, n.missing > 0, nil, 0
	return notes, partial
}

// AddProblems names the rows and values of an input that could not be read.
func (n *Notes) AddProblems(input string, report *sacct.Report) {
	if report.Runaways > 0 {
		n.Add("Some jobs are RUNNING far past their time limit. Accounting has probably missed their end, " +
			"so their hours are too high: an administrator can mend that with `sacctmgr show runawayjobs`.")
	}
	n.list(input, report.Unreadable, "%s could not be read, and the figures leave that out:", "row", true)
	n.list(input, report.Unclear, "%s could not be read, and sfit takes that as unknown:", "value", true)
	n.list(input, report.Impossible, "values that cannot be true were set aside in %s:", "job", report.LostHours)
	n.list(input, report.Jobstats, "the summary by jobstats is damaged, and was ignored, in %s:", "job", false)
	n.list(input, report.Overruns, "%s ended far past the time limit, so the hours may be too high:", "job", false)
}

// list notes some problems under a heading, which has a place for their count.
func (n *Notes) list(input string, problems sacct.Problems, heading, noun string, isMissing bool) {
	if problems.Count == 0 {
		return
	}
	note := input + ": " + fmt.Sprintf(heading, units.Plural(problems.Count, noun))
	for _, problem := range problems.First {
		note += "\n  " + problem.String()
	}
	if more := problems.Count - len(problems.First); more > 0 {
		note += "\n  and " + units.FormatCount(more) + " more"
	}
	n.add(note, isMissing)
}

// Peek returns the notes so far, and keeps them.
func (n *Notes) Peek() []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Clone(n.lines)
}
