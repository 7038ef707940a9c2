package letters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

func statusValue(status notify.Status) field.Value {
	return field.Text(status).ShownAs(strings.ReplaceAll(string(status), "_", " "))
}

// LowQuota tells a project's leader of a threshold.
func (s Site) LowQuota(alert *notify.QuotaAlert) notify.Content {
	title := fmt.Sprintf("%s has used %s of its %s",
		view.QuotaOwner(alert.Quota), usedShare(alert), why.LimitTitle(alert.Key))
	if alert.IsLowerBound {
		title += ", or more"
	}
	footer := fmt.Sprintf("You get this mail as a leader of the project, once, since it has passed %s.", alert.Threshold)
	l := newLetter(title, title, view.QuotaStyle(alert.Quota), footer)
	l.Say(view.QuotaDetails(alert.Quota)...)
	if accounts := strings.Join(alert.Accounts(), ","); accounts != "" {
		l.Say(doc.Paste("To see how it stands, and who used it, run:",
			"sfit quota -A "+accounts, "sfit report users -A "+accounts))
	}
	return s.content(l)
}

type alert = *notify.QuotaAlert

func usedShare(a alert) units.Ratio { return units.Ratio(a.Used.Or(0) / a.Limit) }

var alertFields = field.Table[alert]{
	{Name: "project", Title: "Project", Shrinks: true,
		Value: func(a alert) field.Value { return field.Text(why.LimitOwner(a.Quota)) }},
	{Name: "resource", Title: "Of",
		Value: func(a alert) field.Value { return field.Text(a.Resource).ShownAs(a.Resource.Noun()) }},
	{Name: "used_share", Title: "Used",
		Value: func(a alert) field.Value { return field.Ratio(units.Known(usedShare(a))) }},
	{Name: "threshold", Title: "Passed",
		Value: func(a alert) field.Value { return field.Ratio(units.Known(a.Threshold)) }},
	{Name: "to", Title: "Leader", Shrinks: true, Value: func(a alert) field.Value { return field.Text(a.To) }},
	{Name: "status", Title: "Mail", Value: func(a alert) field.Value { return statusValue(a.Status) }},
}

// QuotaAlerts lists who is told of which quota.
func QuotaAlerts(alerts []*notify.QuotaAlert) view.Forms {
	forms := view.Forms{CSV: view.CSVOf(alertFields, alerts), JSON: view.JSONOf("rows", alertFields, alerts)}
	forms.Document = func() *doc.Document {
		if len(alerts) == 0 {
			return doc.Of(doc.Text("No quota has passed a threshold."))
		}
		return doc.Of(alertFields.Of(alerts))
	}
	if slices.ContainsFunc(alerts, func(a alert) bool { return a.Status == notify.NoLeader }) {
		forms.Remarks = []string{"A project's leaders are its coordinators, or those named under [digest.leaders]."}
	}
	return forms
}

type idleJob = *notify.IdleJob

var idleFields = field.Table[idleJob]{
	{Name: "id", Title: "Job", Value: func(j idleJob) field.Value { return field.Text(j.ID.String()) }},
	{Name: "user", Title: "User", Value: func(j idleJob) field.Value { return field.Text(j.User) }},
	{Name: "name", Title: "Name", Shrinks: true,
		Value: func(j idleJob) field.Value { return field.Text(j.Name).ShownAs(shortName(j.Name)) }},
	{Name: "cpus", Title: "CPUs", Value: func(j idleJob) field.Value { return field.Count(j.CPUs) }},
	{Name: "cpu_idle_seconds", Title: "CPUs idle",
		Value: func(j idleJob) field.Value { return field.Duration(units.NonZero(j.CPUIdle)) }},
	{Name: "gpus", Title: "GPUs", Value: func(j idleJob) field.Value { return field.Count(j.GPUs) }},
	{Name: "gpu_idle_seconds", Title: "GPUs idle",
		Value: func(j idleJob) field.Value { return field.Duration(units.NonZero(j.GPUIdle)) }},
	{Name: "status", Title: "Mail", Value: func(j idleJob) field.Value { return statusValue(j.Status) }},
}

// IdleJobs tells an owner of their idle jobs.
func (s Site) IdleJobs(jobs []*notify.IdleJob) notify.Content {
	title := fmt.Sprintf("Job %s seems to be idle: %s", jobs[0].ID, shortName(jobs[0].Name))
	if len(jobs) > 1 {
		title = fmt.Sprintf("%d of your running jobs seem to be idle", len(jobs))
	}
	l := newLetter(title, title, doc.Warning, "You get this mail once for each job. Nothing has been cancelled.")
	l.Say(idleFields.Only("id", "name", "cpus", "cpu_idle_seconds", "gpus", "gpu_idle_seconds").Of(jobs))
	l.Say(doc.Text("CPUs count as idle if they did next to nothing, and GPUs if they did so at each check.",
		"An idle job is charged all the same, and others wait for what it holds."))
	id := jobs[0].ID.String()
	l.Say(doc.Paste("To see what a job is doing:", "sfit ps "+id), doc.Paste("To end it:", "scancel "+id))
	return s.content(l)
}

// IdleRound lists the idle jobs that one run has found.
func IdleRound(round *notify.IdleRound) view.Forms {
	looked := fmt.Sprintf("Looked at %d of the %s that have run for %s or more.",
		round.Sampled, units.Plural(round.Eligible, "job"), units.FormatDuration(round.After))
	return view.Forms{
		CSV: view.CSVOf(idleFields, round.Jobs), JSON: view.JSONOf("rows", idleFields, round.Jobs), Remarks: []string{looked},
		Document: func() *doc.Document {
			if len(round.Jobs) == 0 {
				return doc.Of(doc.Text("No job was newly found idle."))
			}
			return doc.Of(idleFields.Of(round.Jobs))
		},
	}
}
