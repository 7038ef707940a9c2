package review

import (
	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Row is one line of a history: a job, an array folded to one line, or a sum.
type Row struct {
	// Job is the job, or an array's first task. A sum has none, but a Label.
	Job   *job.Job
	Label string
	Use   job.Usage
	// Totals is set for an array and a sum, and Tasks for an array.
	Totals *job.Totals
	Tasks  []*job.Job
	Facts  *cluster.Facts

	// reviewed has the findings already, where the row was made from a review.
	reviewed *Job
}

// Row returns the job as a line of a history.
func (j *Job) Row() *Row { return &Row{Job: j.Job, Use: j.Use, Facts: j.Facts, reviewed: j} }

// Findings computes the row's findings, which few columns need.
func (r *Row) Findings() []findings.Finding {
	switch {
	case r.reviewed != nil:
		return r.reviewed.Findings
	case r.Tasks != nil:
		return findings.OfArray(r.Tasks, r.Facts)
	case r.Job != nil:
		return findings.Of(r.Job, r.Facts)
	}
	return nil
}

// Rows makes one row of each record.
func Rows(jobs []*job.Job, facts *cluster.Facts) []*Row {
	rows := make([]*Row, len(jobs))
	for i, j := range jobs {
		rows[i] = &Row{Job: j, Use: j.Usage(), Facts: facts}
	}
	return rows
}

// FoldedRows is Rows with each array on one line, in the place of its first task.
func FoldedRows(jobs []*job.Job, facts *cluster.Facts) []*Row {
	var rows []*Row
	arrays := map[job.Number][]*Row{}
	for _, j := range jobs {
		var row *Row
		for _, array := range arrays[j.ID.Number] {
			if job.SameSubmission(array.Job, j) {
				row = array
			}
		}
		if row == nil {
			row = &Row{Job: j, Use: j.Usage(), Facts: facts}
			if rows = append(rows, row); !j.ID.InArray() {
				continue
			}
			row.Totals, arrays[j.ID.Number] = &job.Totals{}, append(arrays[j.ID.Number], row)
		}
		row.Tasks = append(row.Tasks, j)
		row.Totals.Add(j)
	}
	return rows
}

// SumRow makes a row of totals.
func SumRow(label string, totals *job.Totals) *Row { return &Row{Label: label, Totals: totals} }
