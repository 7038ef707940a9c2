package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// NextLead introduces the lines to paste at the end of a report. It is empty where there are none.
func NextLead(id job.ID, next review.Next) string {
	if next == nil || len(next.Options) == 0 {
		return ""
	}
	basis := "this one run"
	if next.Runs > 1 {
		basis = "these tasks"
	}
	return fmt.Sprintf("Next time (from %s; `sfit advise %s` uses your history):", basis, id)
}

// printNext ends a report with what to paste, after a blank line of its own.
func printNext(s *screen.Screen, id job.ID, next review.Next) {
	if lead := NextLead(id, next); lead != "" {
		s.Line()
		s.Paragraph(screen.Plain(lead))
		// The report stays short: a split takes one line, and the note on --mem is left to `sfit advise`.
		brief := *next
		brief.Split = nil
		brief.Notes = slices.DeleteFunc(slices.Clone(next.Notes), func(note advice.Note) bool { return note.Code == advice.MemoryFormNote })
		printPaste(s, &brief)
		if split := next.Split; split != nil {
			text := fmt.Sprintf("All tasks but %s would fit %s.", split.Large, cmp.Or(sbatch.Join(split.Options), "the old request"))
			s.Item(s.Paint(doc.Faint, "- "), s.Paint(doc.Faint, text))
		}
	}
}

// nextJSON is the "next" member of a job or an array in the JSON of `sfit job`.
func nextJSON(next review.Next) field.Value {
	if next == nil {
		return field.Value{}
	}
	return AdviceFields.Only("verdict", "runs", "cpus", "gpus", "memory_bytes", "memory_per_node_bytes", "time_limit_seconds", "sbatch",
		"split", "notes").Object(*next)
}
