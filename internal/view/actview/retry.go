package actview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/act"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

func retryActions(r *act.Retry) []action {
	actions := make([]action, len(r.Groups))
	for i, g := range r.Groups {
		actions[i] = &g.Action
	}
	return actions
}

// Retry shows what would run again, and what would not.
func Retry(r *act.Retry) view.Forms {
	return view.Forms{
		Document: func() *doc.Document { return retryPlan(r) },
		JSON: func() []field.Member {
			left := field.List(r.Left, func(g *act.Group) field.Value {
				return field.Object(field.Named("tasks", field.Text(g.Tasks.String())), field.Named("cause", field.Text(g.Cause)),
					field.Named("code", field.Text(g.Held)), field.Named("text", field.Text(hindrance(r, g))))
			})
			return []field.Member{
				field.Named("id", field.Text(r.Work.Number.String())), actionsJSON(retryActions(r)), field.Named("left", left),
				field.Named("warnings", field.List(retryCaveats(r), func(n doc.Note) field.Value { return field.Text(n.Text) })),
			}
		},
	}
}

func taskCount(r *act.Retry) (count int) {
	for _, g := range r.Groups {
		count += g.Tasks.Count()
	}
	return count
}

// RetryQuestion asks for consent to a retry.
func RetryQuestion(r *act.Retry) string {
	switch {
	case !r.Work.IsArray:
		return "Submit this job?"
	case taskCount(r) == 1:
		return "Submit this task?"
	}
	return "Submit these " + units.Plural(taskCount(r), "task") + "?"
}

func retryPlan(r *act.Retry) *doc.Document {
	name := doc.Words(" ", r.Work.Number.String(), r.Name)
	d := view.Titled("Nothing of "+name+" will be run again.", "")
	var rows []doc.Row
	for _, g := range r.Groups {
		cells := []string{g.Tasks.String(), view.CauseInWords(g.Cause)}
		rows = append(rows, doc.RowOf(append(cells, sizeCells(g.Was, g.Size)...)...))
	}
	columns := []doc.Column{{Title: "Tasks", Shrinks: true}, {Title: "Cause"}, {Title: "Memory"}, {Title: "Time limit"}}
	if len(rows) > 0 && r.Work.IsArray {
		d.Title = fmt.Sprintf("Run %s of array %s again.", units.Plural(taskCount(r), "task"), name)
	} else if len(rows) > 0 {
		d.Title, columns, rows[0].Cells = "Run "+name+" again.", columns[1:], rows[0].Cells[1:]
	}
	d.Say(doc.TableOf(columns, rows))
	var notes doc.Notes
	for _, g := range r.Left {
		notes = append(notes, remark(hindrance(r, g)))
	}
	if tasks := r.Unfinished; len(tasks) > 0 {
		tasks = tasks[:units.KnownIf(len(tasks), r.Work.IsArray).Or(0)]
		notes = append(notes, remark(fmt.Sprintf("%s %s not ended yet: see `sfit %s`.",
			subject(tasks), agreeing(tasks, "has", "have"), r.Work.Number)))
	}
	if len(notes)+len(rows) == 0 {
		d.Say(doc.Text("All of it has completed."))
	}
	d.Say(append(notes, retryCaveats(r)...))
	d.Say(commands(retryActions(r)))
	return d
}

func hindrance(r *act.Retry, g *act.Group) string {
	who, was, it := subject(g.Tasks), agreeing(g.Tasks, "was", "were"), agreeing(g.Tasks, "it", "them")
	switch g.Held {
	case act.WasCancelled:
		return fmt.Sprintf("%s %s cancelled, perhaps on purpose. Add --cancelled to run %s.", who, was, it)
	case act.FailedTwice:
		return fmt.Sprintf("%s failed in a retry too, and the script is the same. "+
			"See the error with `sfit logs %s`, or add --again to run %s once more.", who, g.Last.ID.Number, it)
	case act.NeedsWholeArray:
		return fmt.Sprintf("%s cannot run alone: the script reads %s, which would have another value. "+
			"Write the number itself in the script, and try again.", who, g.ShapeVariable)
	case act.NotAKill:
		return who + " failed with an error of the program's own."
	case act.OutOfRetries:
		return fmt.Sprintf("%s had all the retries that were asked for. `sfit retry %s` gives one more.", who, r.Work.Number)
	}
	sentences := []string{fmt.Sprintf("%s ran out of %s, and sfit cannot ask for more.", who, g.Cause)}
	for _, note := range g.Notes {
		sentences = append(sentences, view.AdviceNote(note))
	}
	return doc.Words(" ", append(sentences, fmt.Sprintf(
		"To choose for yourself, add sbatch's options, as in `sfit retry %s --partition=NAME`.", r.Work.Number))...)
}

var scriptStates = map[act.ScriptState]string{
	act.Changed: "%s has changed since the job was submitted. It runs as it is now.",
	act.Touched: "%s was written to after the job was submitted, so it may have changed. It runs as it is now.",
	act.Gone:    "%s is gone, so a copy of what was submitted runs in its place.",
	// Only a helper meets this.
	act.Superseded: "%s has changed, so a copy of what was submitted runs in its place.",
}

// retryCaveats tells how a retry differs from the first submission.
func retryCaveats(r *act.Retry) (notes doc.Notes) {
	add := func(holds bool, note doc.Note) {
		if holds && !slices.ContainsFunc(notes, func(n doc.Note) bool { return n.Text == note.Text }) {
			notes = append(notes, note)
		}
	}
	for _, g := range r.Groups {
		sentence, isTold := scriptStates[g.ScriptState]
		add(isTold, warning(fmt.Sprintf(sentence, doc.Words(" ", "The script", g.Script))))
		add(g.HasLooseArguments, warning(fmt.Sprintf("Slurm keeps the script's arguments without their quotes. "+
			"If one had a space in it, give them again: `sfit retry %s -- SCRIPT ARGUMENTS`.", r.Work.Number)))
		for _, note := range g.Notes {
			add(true, warning(view.AdviceNote(note)))
		}
	}
	if len(r.Groups) == 0 {
		return notes
	}
	add(len(r.Dependants) > 0, warning(fmt.Sprintf("These jobs depend on %s, and will not wait for its retry: %s. "+
		"Point each to the new job with `scontrol update JobId=ID Dependency=afterok:NEW`.",
		r.Work.Number, numbers(r.Dependants))))
	add(r.IsChained(), remark("To keep the array's throttle, each group waits for the one before it (PREVIOUS)."))
	add(!r.IsHelper, remark("A retry gets the environment that you have now: load the same modules first."))
	newID := remark("It has a new id, so a job that depended on the old one does not wait for it.")
	newID.IsDetail = true
	add(!r.IsHelper, newID)
	return notes
}

func numbers(all []job.Number) string {
	const mostNamed = 10
	var words []string
	for _, number := range all[:min(len(all), mostNamed)] {
		words = append(words, number.String())
	}
	if more := len(all) - mostNamed; more > 0 {
		words = append(words, "and "+units.FormatCount(more)+" more")
	}
	return strings.Join(words, ", ")
}

// Retried tells what was submitted.
func Retried(r *act.Retry) *doc.Document {
	var lines doc.Listing
	for _, g := range r.Groups {
		if g.IsDone {
			text := doc.Words(" for ", "Submitted batch job "+g.Job.String(), view.TasksInWords(g.Tasks))
			lines = append(lines, doc.Span{Text: text, Tone: doc.Good})
		}
	}
	if len(lines) == 0 {
		return doc.Of()
	}
	return doc.Of(lines, doc.Text(fmt.Sprintf("`sfit %s` shows it together with its retries.", r.Work.Number)))
}
