package sacct

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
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

func (p *Problems) add(line int, reason string) {
	p.Count++
	if len(p.First) < problemsNamed {
		p.First = append(p.First, Problem{line, reason})
	}
}

// Report tells what an input held, and what in it could not be used.
type Report struct {
	// Started counts those of the Jobs that ran, and Runaways those that seem to run for ever.
	Jobs, Started, Runaways, Steps int
	// Unreadable rows were left out. Unclear values were left unknown in rows that were read.
	Unreadable, Unclear Problems
	// Moved counts steps that were not under their job's row.
	Moved int
	// Cut names the columns in which sacct cut a value short with "+".
	Cut []string

	columns []string
}

// Has reports whether the input had any of the columns. JSON has them all.
func (r *Report) Has(columns ...string) bool {
	wanted := func(name string) bool { return slices.Contains(columns, name) }
	return r.columns == nil || slices.ContainsFunc(r.columns, wanted)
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

func (r *Report) noteCut(column string) {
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
