package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// nextSection ends a report with what to paste, or with why a run that was killed gets no more. It stays short: a split
// takes one line, and the notes on --mem and --ntasks are left to `sfit advise`.
func nextSection(id job.ID, next review.Next, found []findings.Finding, jobs ...*job.Job) doc.Section {
	if next == nil {
		return doc.Section{}
	}
	wasKilled := slices.ContainsFunc(jobs, func(j *job.Job) bool {
		return j.State == job.Timeout || j.RanOutOfMemory() || j.EndedByWarningSignal()
	})
	notes := notesOf(slices.DeleteFunc(slices.Clone(next.Notes), func(note advice.Note) bool {
		switch {
		case note.Code == advice.FirstNodeNote:
			return slices.ContainsFunc(found, func(f findings.Finding) bool { return f.Code == findings.FirstNodeOnly })
		case note.Code == advice.TasksFormNote:
			return true
		case note.Code == string(advice.OnPurpose):
			return false
		case slices.Contains(advice.CeilingNotes, note.Code):
			return false
		case note.Code == advice.KilledEarlierNote:
			return !wasKilled
		}
		return len(next.Options) == 0 || note.Code == advice.MemoryFormNote || note.Code == advice.TryFirstNote
	}))
	if warning := addedCost(&next.Saving); warning != "" {
		notes = append(notes, doc.NoteOf(warning))
	}
	if split := next.Split; split != nil {
		smaller := cmp.Or(sbatch.Join(split.Options), "the old request")
		notes = append(notes, doc.NoteOf(fmt.Sprintf("All tasks but %s would fit %s.", split.Large, smaller)))
	}
	switch {
	case len(next.Options) > 0:
		paste := doc.Paste(nextLead(id, next), "#SBATCH "+next.Sbatch())
		return doc.Section{Topic: "What to request", Blocks: blocks(paste, notes)}
	case len(notes) > 0:
		return doc.Section{Topic: "What to request", Blocks: blocks(notes)}
	}
	return doc.Section{}
}

func nextLead(id job.ID, next review.Next) string {
	runs := units.Plural(next.Runs, "run")
	if note, isRisky := next.NoteOf(advice.TryFirstNote); isRisky {
		return fmt.Sprintf("Next time (from %s; try %s first; `sfit advise %s` says why):",
			runs, units.Plural(note.Count, "run"), id)
	}
	if next.Runs == 1 {
		runs = "this one run"
	}
	return fmt.Sprintf("Next time (from %s; `sfit advise %s` says why):", runs, id)
}

// nextJSON is the "next" member of a job or an array in the JSON of `sfit job`.
func nextJSON(next review.Next) field.Value {
	if next == nil {
		return field.Value{}
	}
	return AdviceFields.Only("verdict", "runs", "cpus", "gpus", "memory_bytes", "memory_per_node_bytes",
		"time_limit_seconds", "sbatch",
		"split", "notes", "workload", "memory_why", "time_why",
		"cost_saved_per_run", "cost_saved_per_month", "currency").Object(*next)
}
