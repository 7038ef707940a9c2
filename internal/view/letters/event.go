package letters

import (
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Event writes the mail for an event from Slurm's own words alone. For a job's end, why says what kept its figures out.
func (s Site) Event(event notify.Event, why error) notify.Content {
	if event.Kind == notify.Unknown {
		return s.content(newLetter(event.Subject, event.Subject, doc.Normal, "sfit passes this on from Slurm as it is."))
	}
	outcome, tone := outcomeOf(event)
	l, id := newJobLetter(event, outcome, tone), event.Ref.String()
	if event.IsEnd() && why != nil {
		l.notice("Slurm's accounting could not be asked, so this mail has no figures.")
	} else if event.IsEnd() {
		l.notice("Slurm's accounting did not have the final figures in time, so this mail has none.")
	}
	l.Say(factsOf(event))
	switch event.Kind {
	case notify.Ended, notify.Failed:
		l.Say(doc.Paste("To see what it used, run:", "sfit "+id))
	case notify.Began:
		l.Say(doc.Paste("To see what it is using, run:", "sfit "+id))
	case notify.NearTimeLimit:
		l.Say(doc.Paste("Slurm stops a job at its time limit, and work that is not saved is lost. "+
			"Only an administrator can give a running job more time. To see how it is doing, run:", "sfit "+id))
	case notify.TimeLimit:
		l.Say(doc.Paste("Slurm is stopping it, unless the site allows some time over. "+
			"Once it has ended, this shows what to request next time:", "sfit "+id))
	case notify.Requeued:
		l.Say(doc.Paste("It will start again from the top of its script. To see when, run:", "sfit why "+id))
	case notify.InvalidDependency:
		l.Say(doc.Paste("A job that it depends on did not end in the way that it needs. To see which, run:", "sfit why "+id),
			doc.Paste("If it is still in the queue, cancel it and submit it again:", "scancel "+id))
	}
	return s.content(l)
}

// newJobLetter puts the outcome before the job's name, which may be long, or made to look like an outcome.
func newJobLetter(event notify.Event, outcome string, tone doc.Tone) letter {
	const footer = "You get this mail because the job was submitted with --mail-type."
	title, name := fmt.Sprintf("Job %s %s", event.Ref, outcome), shortName(event.Name)
	if event.IsArray {
		title = fmt.Sprintf("Array %s %s", event.Ref, outcome)
	}
	return newLetter(title+": "+name, title, tone, footer, name)
}

func outcomeOf(event notify.Event) (string, doc.Tone) {
	switch event.Kind {
	case notify.Began:
		return "started", doc.Command
	case notify.Requeued:
		return "was put back in the queue", doc.Warning
	case notify.InvalidDependency:
		return "can never start", doc.Bad
	case notify.StageOut:
		return "has had its burst buffer's files copied out", doc.Command
	case notify.TimeLimit:
		return "reached its time limit", doc.Bad
	case notify.NearTimeLimit:
		return "has used " + event.LimitUsed.String() + " of its time limit", doc.Warning
	}
	switch {
	case event.State != "":
		j := &job.Job{State: event.State, Elapsed: event.RunTime}
		j.Exit = units.KnownIf(job.Exit{Status: event.ExitStatus.Or(0)}, event.ExitStatus.IsKnown())
		return view.ShortEnding(j), view.StateStyle(j.State)
	case event.Kind == notify.Failed || event.ExitStatus.Or(0) > 0:
		return "ended with failures", doc.Bad
	}
	return "ended", doc.Normal
}

func factsOf(event notify.Event) (facts doc.Facts) {
	lasting := func(label string, length units.Maybe[time.Duration]) {
		if length.IsKnown() {
			facts.Add(label, units.FormatDuration(length.Or(0)))
		}
	}
	facts.Add("Owner", view.Owner(&job.Job{User: event.User, Account: event.Account}))
	lasting("Waited", event.Queued)
	lasting("Ran", event.RunTime)
	facts.Add("Partition", event.Partition)
	facts.Add("Nodes", event.Nodes)
	return facts
}
