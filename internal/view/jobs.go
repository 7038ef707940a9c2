package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// JobColumns is what `sfit jobs` shows unless it is told otherwise.
func JobColumns(rows []*review.Line) field.Table[*review.Line] {
	names := []string{"id", "name", "state", "start", "elapsed", "time_eff", "cpus", "cpu_eff", "peak", "mem_eff", "hours", "findings"}
	if slices.ContainsFunc(rows, func(r *review.Line) bool { return r.Job.User != rows[0].Job.User }) {
		names = slices.Insert(names, 2, "user")
	}
	return JobFields.Only(names...)
}

// GroupFields returns the fields of jobs summed by a key, and those of them that are shown unless told otherwise.
func GroupFields(by string) (all, shown field.Table[*review.Line]) {
	key := jobField{Name: by, Header: strings.ToUpper(by), Shrinks: true, Value: func(r *review.Line) field.Value { return field.Text(r.Label) }}
	all = slices.Insert(sumFields(), 0, key)
	return all, all.Only(by, "jobs", "failed", "hours", "unused", "cpu_eff", "mem_eff", "time_eff", "gpu_hours", "wait")
}

// Jobs prints a history or its groups under a title, with their totals.
func Jobs(s *screen.Screen, title string, columns field.Table[*review.Line], rows []*review.Line, totals *usage.Totals) {
	s.Paragraph(s.Paint(doc.Strong, title))
	s.Line()
	if len(rows) == 0 {
		s.Line("No jobs.")
		return
	}
	columns.Print(s, rows, review.SumLine("Total", totals))
	s.Line()
	summary := fmt.Sprintf("%s: %s. %s", units.Plural(totals.Jobs, "job"), StateCounts(totals), Charge(totals, ""))
	if totals.Unmeasured() > 0 {
		summary += fmt.Sprintf(" The use of %s is unknown, and left out of the percentages.", units.Plural(totals.Unmeasured(), "job"))
	}
	if totals.States[job.Pending]+totals.States[job.Running] > 0 {
		summary += " `sfit queue` also has the jobs that may not start yet."
	}
	s.Paragraph(screen.Plain(summary))
}

// JobsJSON returns each job and task with the given fields, then each array, then the totals.
func JobsJSON(fields field.Table[*review.Line], rows, folded []*review.Line, totals *usage.Totals) []field.Member {
	arrays := slices.DeleteFunc(slices.Clone(folded), func(r *review.Line) bool { return r.Tasks == nil })
	return []field.Member{
		field.Named("jobs", fields.List(rows)),
		field.Named("arrays", field.List(arrays, func(r *review.Line) field.Value {
			return field.Object(arrayMembers(review.OfListedArray(r.Tasks, r.Facts))...)
		})),
		TotalsJSON(totals),
	}
}

// TotalsJSON returns the sum of all the jobs that a command selected.
func TotalsJSON(totals *usage.Totals) field.Member {
	return field.Named("totals", field.Object(sumMembers(totals)...))
}
