package review

import (
	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
)

// Line is one line of a history: a job, an array folded to one line, or a sum.
type Line struct {
	// Job is the job, or an array's first task. A sum has none, but a Label.
	Job   *job.Job
	Label string
	Use   job.Usage
	// Totals is set for an array and a sum, and Tasks for an array.
	Totals *usage.Totals
	Tasks  []*job.Job
	Facts  *cluster.Facts
	// Span is set for a group that is one piece of work.
	Span Span

	// reviewed has the findings already, where the line was made from a review.
	reviewed *Job
	tariff   *money.Tariff
	bill     *cost.Bill
}

// Line returns the job as a line of a history.
func (j *Job) Line() *Line {
	return &Line{Job: j.Job, Use: j.Use, Facts: j.Facts, reviewed: j, bill: j.Bill}
}

// Bill computes what the line's job cost, which few columns need. It is nil unless the line is priced.
func (l *Line) Bill() *cost.Bill {
	if l.bill == nil {
		l.bill = cost.BillOf(l.tariff, l.Job)
	}
	return l.bill
}

// Findings computes the line's findings, which few columns need.
func (l *Line) Findings() []findings.Finding {
	switch {
	case l.reviewed != nil:
		return l.reviewed.Findings
	case l.Tasks != nil:
		return findings.OfArray(l.Tasks, l.Facts)
	case l.Job != nil:
		return findings.Of(l.Job, l.Facts)
	}
	return nil
}

// Lines makes one line of each record.
func Lines(jobs []*job.Job, facts *cluster.Facts) []*Line { return PricedLines(jobs, facts, nil) }

// PricedLines is Lines with bills, if there is a tariff.
func PricedLines(jobs []*job.Job, facts *cluster.Facts, tariff *money.Tariff) []*Line {
	lines := make([]*Line, len(jobs))
	for i, j := range jobs {
		lines[i] = &Line{Job: j, Use: j.Usage(), Facts: facts, tariff: tariff}
	}
	return lines
}

// FoldedLines is Lines with each array on one line, in the place of its first task.
func FoldedLines(jobs []*job.Job, facts *cluster.Facts) []*Line {
	var lines []*Line
	arrays := map[job.Number][]*Line{}
	for _, j := range jobs {
		var line *Line
		for _, array := range arrays[j.ID.Number] {
			if job.SameSubmission(array.Job, j) {
				line = array
			}
		}
		if line == nil {
			line = &Line{Job: j, Use: j.Usage(), Facts: facts}
			lines = append(lines, line)
			if !j.ID.InArray() {
				continue
			}
			line.Totals, arrays[j.ID.Number] = &usage.Totals{}, append(arrays[j.ID.Number], line)
		}
		line.Tasks = append(line.Tasks, j)
		line.Totals.Add(j)
	}
	return lines
}

// SumLine makes a line of totals.
func SumLine(label string, totals *usage.Totals) *Line { return &Line{Label: label, Totals: totals} }
