package letters

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// UserDigest writes one user's digest.
func (s Site) UserDigest(d *notify.Digest, u *notify.UserDigest) notify.Content {
	title := "Your jobs left " + u.Totals.CPUUnused().Or(0).Of("core") + " unused"
	when := threshold(d)
	if !d.Policy.IsReachedBy(u) && u.IsSuspected() {
		title, when = "Your jobs may have left "+u.GPUSuspected.Of("GPU")+" unused", "your GPUs seem to be idle"
	}
	footer := fmt.Sprintf("You get this mail at most once every %s, when %s. To stop it, ask your administrator.",
		periodInWords(d), when)
	l := newLetter(title+" in the last "+periodInWords(d), title, doc.Warning, footer,
		fmt.Sprintf("%s: %s that ended %s", u.User, units.Plural(u.Totals.Jobs, "job"), d.Window))
	l.Say(use(&u.Totals, u.Bill)...)
	if u.IsSuspected() {
		l.notice("Your jobs held GPUs for " + u.GPUSuspected.Of("GPU") + " while their CPUs hardly worked. " +
			"The use of those GPUs was not recorded, so this is only a suspicion: check with `nvidia-smi` in a job.")
	}
	hasToldForm := false
	for i := range u.Changes {
		change := new(u.Changes[i])
		change.Notes = slices.DeleteFunc(slices.Clone(change.Notes), func(note advice.Note) bool {
			return note.Code == advice.MemoryFormNote && hasToldForm
		})
		_, tellsForm := change.NoteOf(advice.MemoryFormNote)
		hasToldForm = hasToldForm || tellsForm
		lead := doc.Text(view.Capital(view.AdviceSummary(change))+".", view.AdviceRuns(change))
		title := fmt.Sprintf("Change %d: %s", i+1, shortName(change.Name))
		l.Add(doc.Section{Title: title, Blocks: append([]doc.Block{lead}, view.ToPaste(change)...)})
	}
	l.Say(doc.Aside(view.AdviceRisk(u.Changes...)))
	if j := u.Costliest; len(u.Changes) == 0 && j != nil {
		l.Say(doc.Paste(fmt.Sprintf(
			"There is too little evidence yet to advise a new request. Job %s (%s) left most unused, %s. To see why, run:",
			j.ID, shortName(j.Name), u.CostliestUnused.Of("core")), "sfit "+j.ID.String()))
	}
	var quotas doc.Notes
	for _, q := range u.Quotas {
		quotas = append(quotas, doc.Note{Text: view.Capital(why.LimitSummary(q)) + "."})
	}
	l.Add(doc.Section{Title: "Your quota", Blocks: []doc.Block{quotas}})
	l.Say(doc.Paste("For all your workloads and limits, run:", "sfit advise", "sfit quota"))
	return s.content(l)
}

func periodInWords(d *notify.Digest) string {
	if d.Policy.Period%units.Day == 0 && d.Policy.Period > units.Day {
		return units.Plural(int(d.Policy.Period/units.Day), "day")
	}
	return units.FormatDuration(d.Policy.Period)
}

func threshold(d *notify.Digest) string {
	return fmt.Sprintf("at least %s, and %s of the CPU time, went unused", d.Policy.Unused.Of("core"),
		d.Policy.UnusedShare)
}

type user = *notify.UserDigest

// DigestFields describes one user's part in a digest.
var DigestFields = field.Table[user]{
	{Name: "user", Header: "USER", Value: func(u user) field.Value { return field.Text(u.User) }},
	{Name: "job_count", Header: "JOBS", Value: func(u user) field.Value { return field.Int(u.Totals.Jobs) }},
	{Name: "cpu_allocated_seconds", Header: "CORE-HOURS",
		Value: func(u user) field.Value { return field.Hours(u.Totals.CPUAllocated()) }},
	{Name: "cpu_unused_seconds", Header: "UNUSED",
		Value: func(u user) field.Value { return field.Hours(u.Totals.CPUUnused()) }},
	{Name: "cpu_efficiency", Header: "CPU",
		Value: func(u user) field.Value { return field.Ratio(u.Totals.CPUEfficiency()) }},
	{Name: "memory_efficiency", Header: "MEMORY",
		Value: func(u user) field.Value { return field.Ratio(u.Totals.MemoryEfficiency()) }},
	{Name: "status", Header: "MAIL", Value: func(u user) field.Value { return statusValue(u.Status) }},
	{Name: "gpu_suspected_seconds", Header: "SUSPECTED GPU-H",
		Value: func(u user) field.Value { return field.Hours(units.NonZero(u.GPUSuspected)) }},
}

func use(totals *usage.Totals, bill *cost.Bill) []doc.Block {
	meters := doc.Meters{view.GroupCPU(totals)}
	if totals.CPUEfficiency().IsKnown() {
		meters[0].Detail = "used, of " + totals.CPUMeasured().Or(0).Of("core")
	}
	if share := totals.MemoryEfficiency(); share.IsKnown() {
		const detail = "peak use of the memory allocated"
		meters = append(meters, doc.Meter{Label: "Memory", Share: share, Tone: view.ShareStyle(share), Detail: detail})
	}
	var facts doc.Facts
	facts.Add("Hours", view.Charge(totals, ""))
	facts.Add("Cost", view.BillWords(bill, totals))
	facts.Add("Jobs", view.StateCounts(totals))
	if count := totals.Unmeasured(); count > 0 {
		facts.Add("", "Use was not recorded for "+units.Plural(count, "job")+", which the shares leave out.")
	}
	return []doc.Block{meters, facts}
}

// Summary writes the administrators' mail.
func (s Site) Summary(d *notify.Digest) notify.Content {
	const mostListed = 50
	return s.content(summary(d, mostListed))
}

// Digest is the summary for the command line, with every user.
func Digest(d *notify.Digest, users []string) view.Forms {
	fields := slices.Concat(DigestFields, view.BillFields(func(u user) *cost.Bill { return u.Bill }))
	return view.Forms{
		CSV: view.CSVOf(fields, d.Users), Document: func() *doc.Document { return summary(d, len(d.Users)).Document },
		JSON: func() []field.Member {
			scope := view.ScopeJSON(job.Filter{Users: users, Window: d.Window})
			return []field.Member{field.Named("rows", fields.List(d.Users)), scope}
		},
	}
}

func summary(d *notify.Digest, mostListed int) letter {
	over := len(slices.DeleteFunc(slices.Clone(d.Users), func(u user) bool { return u.Status == notify.BelowThreshold }))
	title := fmt.Sprintf("Digest: %d of %s over the threshold", over, units.Plural(len(d.Users), "user"))
	l := newLetter(title, title, doc.Command, "A user gets mail when "+threshold(d)+".")
	l.Say(doc.Text(fmt.Sprintf("%s ended %s.", units.Plural(d.Totals.Jobs, "job"), d.Window)))
	l.Say(use(&d.Totals, d.Bill)...)
	l.Say(DigestFields[:len(DigestFields)-1].Of(d.Users[:min(len(d.Users), mostListed)]))
	suspects := slices.DeleteFunc(slices.Clone(d.Users), func(u user) bool { return !u.IsSuspected() })
	if len(suspects) > 0 {
		l.Say(doc.Text("These users held GPUs while their CPUs hardly worked. The GPUs' use was not recorded, "+
			"so it is only a suspicion that they were idle."), DigestFields.Only("user", "gpu_suspected_seconds").Of(suspects))
	}
	if more := len(d.Users) - mostListed; more > 0 {
		l.Say(doc.Text(units.Plural(more, "more user") + " left less unused; `sfit digest` lists them all."))
	}
	return l
}
