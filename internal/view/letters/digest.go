package letters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// UserDigest writes one user's digest.
func (s Site) UserDigest(d *notify.Digest, u *notify.UserDigest) notify.Content {
	title := "Your jobs left " + u.Totals.CPUUnused().Or(0).Of("core") + " unused"
	l := &letter{
		Subject: title + " in the last " + periodInWords(d), Title: title, Tone: doc.Warning,
		Byline: fmt.Sprintf("%s: %s that ended %s", u.User, units.Plural(u.Totals.Jobs, "job"), d.Window),
		Footer: []string{"You get this mail at most once every " + periodInWords(d) + ", when " + threshold(d) + ". To stop it, ask your administrator."},
	}
	l.add(use(&u.Totals))
	for i := range u.Changes {
		change := &u.Changes[i]
		l.addAdvice(section{
			Heading:    fmt.Sprintf("Change %d: %s", i+1, shortName(change.Name)),
			Paragraphs: []string{capitalized(view.AdviceSummary(change)) + "."}, Remarks: []string{view.AdviceBasis(change)},
		}, change)
	}
	if len(u.Changes) == 0 && u.Costliest != nil {
		l.add(section{
			Paragraphs: sentence("There is too little evidence yet to advise a new request. Job %s (%s) left most unused, %s. To see why, run:",
				u.Costliest.ID, shortName(u.Costliest.Name), u.CostliestUnused.Of("core")),
			Paste: []string{"sfit " + u.Costliest.ID.String()},
		})
	}
	if len(u.Quotas) > 0 {
		quotas := section{Heading: "Your quota"}
		for i := range u.Quotas {
			quotas.Paragraphs = append(quotas.Paragraphs, capitalized(why.LimitSummary(&u.Quotas[i]))+".")
		}
		l.add(quotas)
	}
	l.add(section{Paragraphs: sentence("For all your workloads and limits, run:"), Paste: []string{"sfit advise", "sfit quota"}})
	return s.content(l)
}

func periodInWords(d *notify.Digest) string {
	if d.Policy.Period%units.Day == 0 && d.Policy.Period > units.Day {
		return units.Plural(int(d.Policy.Period/units.Day), "day")
	}
	return units.FormatDuration(d.Policy.Period)
}

func threshold(d *notify.Digest) string {
	return fmt.Sprintf("at least %s, and %s of the CPU time, went unused", d.Policy.Unused.Of("core"), d.Policy.UnusedShare)
}

func use(totals *usage.Totals) section {
	part := sums("", totals, "")
	if totals.CPUEfficiency().IsKnown() {
		part.Meters[0].Detail = "used, of " + totals.CPUMeasured().Or(0).Of("core")
	}
	if share := totals.MemoryEfficiency(); share.IsKnown() {
		part.Meters = append(part.Meters, view.Meter{Label: "Memory", Share: share, Style: view.ShareStyle(share), Detail: "peak use of the memory allocated"})
	}
	part.Facts = append(part.Facts, view.Fact{Label: "Jobs", Text: view.StateCounts(totals)})
	if totals.Unmeasured() > 0 {
		part.Paragraphs = sentence("Use was not recorded for %s, which the shares leave out.", units.Plural(totals.Unmeasured(), "job"))
	}
	return part
}

type user = *notify.UserDigest

// DigestFields describes one user's part in a digest.
var DigestFields = field.Table[user]{
	{Name: "user", Header: "USER", Value: func(u user) field.Value { return field.Text(u.User) }},
	{Name: "job_count", Header: "JOBS", Value: func(u user) field.Value { return field.Int(u.Totals.Jobs) }},
	{Name: "cpu_allocated_seconds", Header: "CORE-HOURS", Value: func(u user) field.Value { return field.Hours(u.Totals.CPUAllocated()) }},
	{Name: "cpu_unused_seconds", Header: "UNUSED", Value: func(u user) field.Value { return field.Hours(u.Totals.CPUUnused()) }},
	{Name: "cpu_efficiency", Header: "CPU", Value: func(u user) field.Value { return field.Ratio(u.Totals.CPUEfficiency()) }},
	{Name: "memory_efficiency", Header: "MEMORY", Value: func(u user) field.Value { return field.Ratio(u.Totals.MemoryEfficiency()) }},
	{Name: "status", Header: "MAIL", Value: func(u user) field.Value {
		return field.Text(u.Status).ShownAs(strings.ReplaceAll(string(u.Status), "_", " "))
	}},
}

// Summary writes the administrators' mail.
func (s Site) Summary(d *notify.Digest) notify.Content {
	l := summaryLetter(d)
	const mostListed = 50
	t := &table{}
	t.Columns, _ = DigestFields.Cells(screen.Look{}, d.Users[:min(len(d.Users), 1)])
	for _, u := range d.Users[:min(len(d.Users), mostListed)] {
		var row []string
		for _, f := range DigestFields {
			row = append(row, f.Value(u).String())
		}
		t.Rows = append(t.Rows, row)
	}
	l.add(section{Table: t})
	if more := len(d.Users) - mostListed; more > 0 {
		l.add(section{Paragraphs: sentence("%s left less unused; `sfit digest` lists them all.", units.Plural(more, "more user"))})
	}
	return s.content(l)
}

func summaryLetter(d *notify.Digest) *letter {
	over := len(slices.DeleteFunc(slices.Clone(d.Users), func(u user) bool { return u.Status == notify.BelowThreshold }))
	title := fmt.Sprintf("Digest: %d of %s over the threshold", over, units.Plural(len(d.Users), "user"))
	return &letter{
		Subject: title, Title: title, Tone: doc.Command, Sections: []section{use(&d.Totals)},
		Byline: fmt.Sprintf("%s that ended %s", units.Plural(d.Totals.Jobs, "job"), d.Window),
		Footer: []string{"A user gets mail when " + threshold(d) + "."},
	}
}

// PrintDigest shows the summary in a terminal or a pipe, with every user.
func PrintDigest(s *screen.Screen, d *notify.Digest) {
	l := summaryLetter(d)
	s.Line(s.Paint(doc.Strong, l.Title))
	s.Paragraph(screen.Plain(l.Byline + ". " + l.Footer[0]))
	l.Sections[0].printTo(s)
	s.Line()
	DigestFields.Print(s, d.Users)
}
