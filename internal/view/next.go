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
)

// nextSection ends a report with what to paste. It stays short: a split takes one line, and the note on --mem is left
// to `sfit advise`.
func nextSection(id job.ID, next review.Next) doc.Section {
	if next == nil || len(next.Options) == 0 {
		return doc.Section{}
	}
	lead := "Next time (from this one run; `sfit advise %s` uses your history):"
	if next.Runs > 1 {
		lead = "Next time (from these tasks; `sfit advise %s` uses your history):"
	}
	notes := notesOf(slices.DeleteFunc(slices.Clone(next.Notes), func(note advice.Note) bool {
		return note.Code == advice.MemoryFormNote
	}))
	if split := next.Split; split != nil {
		smaller := cmp.Or(sbatch.Join(split.Options), "the old request")
		notes = append(notes, doc.NoteOf(fmt.Sprintf("All tasks but %s would fit %s.", split.Large, smaller)))
	}
	paste := doc.Paste(fmt.Sprintf(lead, id), "#SBATCH "+next.Sbatch())
	return doc.Section{Topic: "What to request", Blocks: blocks(paste, notes)}
}

// nextJSON is the "next" member of a job or an array in the JSON of `sfit job`.
func nextJSON(next review.Next) field.Value {
	if next == nil {
		return field.Value{}
	}
	return AdviceFields.Only("verdict", "runs", "cpus", "gpus", "memory_bytes", "memory_per_node_bytes", "time_limit_seconds", "sbatch",
		"split", "notes").Object(*next)
}
