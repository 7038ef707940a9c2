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
	p.merge(Problems{1, []Problem{{line, reason}}})
}

func (p *Problems) merge(other Problems) {
	p.Count += other.Count
	p.First = append(p.First, other.First[:min(len(other.First), problemsNamed-len(p.First))]...)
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
	return r.columns == nil || slices.ContainsFunc(columns, func(name string) bool { return slices.Contains(r.columns, name) })
}

func (r *Report) add(other *Report) {
	r.Jobs += other.Jobs
	r.Started += other.Started
	r.Runaways += other.Runaways
	r.Steps += other.Steps
	r.Moved += other.Moved
	r.Unreadable.merge(other.Unreadable)
	r.Unclear.merge(other.Unclear)
	for _, column := range other.Cut {
		r.noteCut(column)
	}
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
