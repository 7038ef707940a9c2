package render

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/field"
	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/review"
	"github.com/sfit-hpc/sfit/internal/screen"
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
		printPaste(s, next)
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
