package actview

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/app/act"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Submit shows how a script would be submitted, or else what stops it.
func Submit(p *act.Submit) view.Forms {
	checked := view.Check(p.Check)
	if len(p.Actions) == 0 {
		members := checked.JSON
		checked.JSON = func() []field.Member { return append([]field.Member{actionsJSON(nil)}, members()...) }
		checked.Note = "Nothing was submitted."
		return checked
	}
	return view.Forms{
		Document: func() *doc.Document { return submitPlan(p) },
		JSON:     func() []field.Member { return append([]field.Member{actionsJSON(p.Actions)}, checked.JSON()...) },
	}
}

func submitPlan(p *act.Submit) *doc.Document {
	d := view.Titled("Submit "+p.Check.Script.Path+" as it is written.", "")
	d.Say(view.ProblemNotes(p.Check))
	if len(p.Applied) > 0 {
		d.Title = fmt.Sprintf("Submit %s with %s.", p.Check.Script.Path, sbatch.Join(p.Applied))
		d.Say(doc.Text("The advice: "+view.AdviceSummary(p.Check.Advice)+".", view.AdviceBasis(p.Check.Advice),
			"The script is not changed, and --as-written leaves the advice out."))
		d.Say(adviceNotes(p.Check.Advice))
	}
	d.Say(doc.Text(overruled(p)))
	if p.RecordedCopy != "" {
		d.Say(doc.Text("What is submitted is a copy of the script that runs `sfit record` first."))
	}
	d.Say(doc.Text(helpers(p)))
	d.Say(commands(p.Actions))
	return d
}

func overruled(p *act.Submit) string {
	if len(p.Overruled) == 0 {
		return ""
	}
	return "Your own options win, so this advice is left out: " + sbatch.Join(p.Overruled) + "."
}

func helpers(p *act.Submit) string {
	var pilots, retries string
	if len(p.Pilots) > 0 {
		pilots = fmt.Sprintf("%s %s first, and a helper job then resizes the other %s.",
			subject(p.Pilots), agreeing(p.Pilots, "runs", "run"), units.Plural(p.Rest.Count(), "task"))
	}
	if p.Retries > 0 {
		retries = fmt.Sprintf("At the end, a helper job runs again what was killed, at most %s.",
			units.Plural(p.Retries, "time"))
	}
	return doc.Words(" ", pilots, retries)
}

// BeforeSubmit is what is told where there is no question to ask: only what sbatch itself would not say.
func BeforeSubmit(p *act.Submit) *doc.Document {
	return doc.Of(view.ProblemNotes(p.Check), doc.Text(overruled(p)))
}

// Submitted tells of the helpers, once they all stand.
func Submitted(p *act.Submit) string {
	if !p.Actions[len(p.Actions)-1].IsDone {
		return ""
	}
	return helpers(p)
}
