package sacct

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/jobstats"
)

// Problem is one row or value that could not be read.
type Problem struct {
	Line   int
	Reason string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Reason
	}
	return fmt.Sprintf("line %d: %s", p.Line, p.Reason)
}

// Problems counts them all, and keeps the first few to name.
type Problems struct {
	Count int
	First []Problem
}

const problemsNamed = 5

// Add counts one more. A line of 0 is none.
func (p *Problems) Add(line int, reason string) {
	p.Count++
	if len(p.First) < problemsNamed {
		p.First = append(p.First, Problem{line, reason})
	}
}

// Report tells what an input held, and what in it could not be used.
type Report struct {
	Reading
	// Started counts those of the Jobs that ran, and Runaways those that seem to run for ever.
	Jobs, Started, Runaways, Steps int
	// Impossible names the jobs with values that cannot be true, which were set aside. LostHours says that
	// the time or the CPUs of some are unknown for it.
	Impossible Problems
	LostHours  bool
	// Overruns names the jobs that ended far past their time limit. They count as recorded.
	Overruns Problems
	// Jobstats names the jobs whose summary by jobstats is damaged.
	Jobstats Problems
}

// Reading tells how the text itself could be read.
type Reading struct {
	Headers
	// Unreadable rows were left out. Unclear values were left unknown in rows that were read.
	Unreadable, Unclear Problems
	// Moved counts steps that were not under their job's row.
	Moved int
	// Cut names the columns in which sacct cut a value short with "+".
	Cut []string
	// OpenEnd is the column of the input's last value, if no line end shows that value to be whole.
	OpenEnd string
}

// Headers has the names of the columns that sfit reads, for each different header of an input.
type Headers [][]string

// Has reports whether every part of the input has one of the columns. JSON has them all.
func (h Headers) Has(columns ...string) bool {
	wanted := func(name string) bool { return slices.Contains(columns, name) }
	return !slices.ContainsFunc(h, func(header []string) bool { return !slices.ContainsFunc(header, wanted) })
}

func (r *Report) readJobstats(j *job.Job) {
	summary, err := jobstats.Read(j.AdminComment, j.Allocated)
	if err != nil {
		r.Jobstats.Add(0, "job "+j.ID.String())
	}
	j.Jobstats, j.AdminComment = summary, ""
}

func (r *Report) count(j *job.Job) {
	r.Jobs++
	r.Steps += len(j.Steps)
	if j.HasStarted() {
		r.Started++
	}
	if j.IsRunaway() {
		r.Runaways++
	}
}

func (r *Reading) noteCut(column string) {
	if !slices.Contains(r.Cut, column) {
		r.Cut = append(r.Cut, column)
	}
}

// quote shows a value in a message, short and with nothing in it that a terminal would obey.
func quote(value string) string {
	const longest = 40
	if len(value) > longest {
		return fmt.Sprintf("%q...", value[:longest])
	}
	return fmt.Sprintf("%q", value)
}
