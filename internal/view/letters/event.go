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

const whyJobMail = "You get this mail because the job was submitted with --mail-type."

// Event writes the mail for an event from Slurm's own words alone. For a job's end, why says what kept its figures out.
func (s Site) Event(event notify.Event, why error) notify.Content {
	if event.Kind == notify.Unknown {
		return s.content(&letter{Subject: event.Subject, Title: event.Subject, Footer: []string{"sfit passes this on from Slurm as it is."}})
	}
	outcome, tone := outcomeOf(event)
	l := newJobLetter(event, outcome, tone)
	l.add(section{Facts: factsOf(event)})
	id := event.Ref.String()
	switch event.Kind {
	case notify.Ended, notify.Failed:
		l.Notice = "Slurm's accounting did not have the final figures in time, so this mail has none."
		if why != nil {
			l.Notice = "Slurm's accounting could not be asked, so this mail has no figures."
		}
		l.add(section{Paragraphs: sentence("To see what it used, run:"), Paste: []string{"sfit " + id}})
	case notify.Began:
		l.add(section{Paragraphs: sentence("To see what it is using, run:"), Paste: []string{"sfit " + id}})
	case notify.NearTimeLimit:
		l.add(section{Paragraphs: sentence("Slurm stops a job at its time limit, and work that is not saved is lost. " +
			"Only an administrator can give a running job more time. To see how it is doing, run:"), Paste: []string{"sfit " + id}})
	case notify.TimeLimit:
		l.add(section{Paragraphs: sentence("Slurm is stopping it, unless the site allows some time over. " +
			"Once it has ended, this shows what to request next time:"), Paste: []string{"sfit " + id}})
	case notify.Requeued:
		l.add(section{Paragraphs: sentence("It will start again from the top of its script. To see when, run:"), Paste: []string{"sfit why " + id}})
	case notify.InvalidDependency:
		l.add(section{Paragraphs: sentence("A job that it depends on did not end in the way that it needs. To see which, run:"), Paste: []string{"sfit why " + id}})
		l.add(section{Paragraphs: sentence("If it is still in the queue, cancel it and submit it again:"), Paste: []string{"scancel " + id}})
	}
	return s.content(l)
}

// newJobLetter puts the outcome before the job's name, which may be long, or made to look like an outcome.
func newJobLetter(event notify.Event, outcome string, tone doc.Tone) *letter {
	noun := "Job"
	if event.IsArray {
		noun = "Array"
	}
	title := fmt.Sprintf("%s %s %s", noun, event.Ref, outcome)
	return &letter{Subject: title + ": " + shortName(event.Name), Title: title, Byline: shortName(event.Name), Tone: tone, Footer: []string{whyJobMail}}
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

func factsOf(event notify.Event) []view.Fact {
	var facts []view.Fact
	add := func(label, text string) {
		if text != "" {
			facts = append(facts, view.Fact{Label: label, Text: text})
		}
	}
	lasting := func(label string, length units.Maybe[time.Duration]) {
		if length.IsKnown() {
			add(label, units.FormatDuration(length.Or(0)))
		}
	}
	add("Owner", view.Owner(&job.Job{User: event.User, Account: event.Account}))
	lasting("Waited", event.Queued)
	lasting("Ran", event.RunTime)
	add("Partition", event.Partition)
	add("Nodes", event.Nodes)
	return facts
}
