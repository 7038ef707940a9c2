package actview

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/app/act"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

func resizeActions(r *act.Resize) (actions []action) {
	for _, p := range r.Changes() {
		actions = append(actions, &p.Action)
	}
	return actions
}

// Resize shows the request that waiting tasks would get.
func Resize(r *act.Resize) view.Forms {
	return view.Forms{
		Document: func() *doc.Document { return resizePlan(r) },
		JSON:     func() []field.Member { return []field.Member{actionsJSON(resizeActions(r))} },
	}
}

func resizePlan(r *act.Resize) *doc.Document {
	name := doc.Words(" ", r.Number.String(), r.Name)
	d := view.Titled("There is nothing to resize in "+name+".", "")
	if len(r.Parts) == 0 {
		d.Say(doc.Text("Only a job that still waits can be resized, and this one does not."))
		return d
	}
	var rows []doc.Row
	count := 0
	for _, p := range r.Changes() {
		count += p.Tasks.Count()
		rows = append(rows, doc.RowOf(append([]string{p.Tasks.String()}, sizeCells(p.Was, p.Size)...)...))
	}
	columns := []doc.Column{{Title: "Tasks", Shrinks: true}, {Title: "Memory"}, {Title: "Time limit"}}
	if count > 0 {
		d.Title = fmt.Sprintf("Resize %s of %s.", units.Plural(count, "waiting task"), name)
	} else if len(rows) > 0 {
		d.Title, columns, rows[0].Cells = "Resize "+name+".", columns[1:], rows[0].Cells[1:]
	}
	d.Say(doc.TableOf(columns, rows))
	given := &r.Parts[0].Advice
	basis := view.AdviceBasis(given)
	if r.Ended > 0 {
		basis = fmt.Sprintf("This rests on %s of the array, and on any earlier runs of the same work.",
			units.Plural(r.Ended, "ended task"))
	}
	if len(rows) == 0 {
		basis = doc.Words(" ", "Its request: "+view.AdviceSummary(given)+".", basis)
	}
	d.Say(doc.Text(basis))
	notes := adviceNotes(given)
	if r.Parts[0].IsPerGPU {
		notes = append(notes, remark("Its memory stays, since it is asked for per GPU. `sfit advise` has the figure."))
	}
	if r.IsHeld {
		notes = append(notes, remark(fmt.Sprintf("It stays on hold: `sfit why %s` says how to release it.", r.Number)))
	}
	d.Say(notes)
	d.Say(commands(resizeActions(r)))
	return d
}

// Resized tells what was changed.
func Resized(r *act.Resize) *doc.Document {
	d := doc.Of()
	for _, p := range r.Changes() {
		who := subject(p.Tasks)
		said := doc.Paragraph{Text: who + agreeing(p.Tasks, " has", " have") + " the new request.", Tone: doc.Good}
		if !p.IsDone {
			said = doc.Paragraph{Text: who + " started first, or could not be changed.", Tone: doc.Warning}
		}
		d.Say(said)
	}
	return d
}

// Helped is a helper's log.
func Helped(h *act.Helped) *doc.Document {
	switch {
	case h.Resize != nil:
		return doc.Join("", resizePlan(h.Resize), Resized(h.Resize))
	case h.Retry != nil:
		return doc.Join("", retryPlan(h.Retry), Retried(h.Retry))
	case h.Held != nil:
		return doc.Of(doc.Text("All the pilots failed, so the other tasks are held."), commands([]action{h.Held}))
	}
	return doc.Of(doc.Text("There was nothing to do."))
}
