package webview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Report makes the page of a job, an array or a heterogeneous job.
func Report(report review.Report, links *Links) *page.Page {
	switch {
	case report.Job != nil:
		return jobPage(report.Job)
	case report.Array != nil:
		return arrayPage(report.Array, links)
	default:
		return heterogeneousPage(report.Heterogeneous)
	}
}

// Join puts several pages into one, each under its own heading.
func Join(title string, pages []*page.Page) *page.Page {
	if len(pages) == 1 {
		return pages[0]
	}
	whole := &page.Page{Title: title}
	for _, part := range pages {
		whole.Cards = append(whole.Cards, page.Card{Title: strings.TrimSuffix(part.Title+" · "+part.Badge.Text, " · "), Lead: part.Subtitle, Bare: true})
		whole.Add(part.Cards...)
	}
	return whole
}

func jobPage(r *review.Job) *page.Page {
	parts := []string{view.Owner(r.Job)}
	if wait, known := r.Wait().Get(); known {
		parts = append(parts, "waited "+units.FormatDuration(wait))
	}
	if !r.Start.IsZero() {
		parts = append(parts, "started "+units.FormatTime(r.Start))
	}
	p := &page.Page{Title: jobTitle("Job", r.ID.String(), r.Name), Subtitle: dotted(parts...)}
	p.Badge = page.Badge{Text: string(r.State), Style: view.StateStyle(r.State)}
	use := page.Card{Title: "What it used", Blocks: []page.Block{page.Text(view.NotStarted(r.Job))}}
	if r.HasStarted() {
		var meters page.Meters
		for _, meter := range view.Meters(r) {
			meters = append(meters, page.Meter(meter))
		}
		use.Blocks = []page.Block{meters}
	}
	var facts page.Facts
	for _, fact := range view.Facts(r) {
		facts = append(facts, page.Fact{Label: fact.Label, Text: fact.Text, Code: fact.IsPath})
	}
	p.Add(use, findingsCard(r.Findings), nextCard(r.ID, r.Next))
	if len(facts) > 0 {
		p.Add(page.Card{Title: "Details", Blocks: []page.Block{facts}})
	}
	if steps := view.StepRows(r.Job); len(steps) > 0 {
		p.Add(page.Card{Title: "Steps", Blocks: []page.Block{firstRows("Steps", withSpare(view.StepFields, "CPUS", "MEMORY"), steps, nil)}})
	}
	return p
}

func jobTitle(kind, id, name string) string { return strings.TrimSpace(kind + " " + id + " " + name) }

func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// firstRows shows as much of a list as a page without paging can hold.
func firstRows[T any](label string, fields field.Table[T], rows []T, link func(T, string) string) *page.Table {
	const most = 200
	table := Table(label, fields, rows[:min(len(rows), most)], link)
	if len(rows) > most {
		table.Place = fmt.Sprintf("The first %d of %s; --csv lists all.", most, units.FormatCount(len(rows)))
	}
	return table
}

func findingsCard(found []findings.Finding) page.Card {
	styles := map[findings.Severity]doc.Tone{
		findings.Failure: doc.Bad, findings.Waste: doc.Warning, findings.Risk: doc.Warning, findings.Remark: doc.Faint,
	}
	var remarks page.Remarks
	for _, f := range found {
		remarks = append(remarks, page.Remark{Label: Capital(string(f.Severity)), Style: styles[f.Severity], Evidence: view.Evidence(f), Action: view.Action(f)})
	}
	if len(remarks) == 0 {
		return page.Card{}
	}
	return page.Card{Title: "Findings", Half: true, Blocks: []page.Block{remarks}}
}

func heterogeneousPage(whole *review.Heterogeneous) *page.Page {
	meters := page.Meters{groupCPU(&whole.Totals)}
	if share := units.Divide(whole.MemoryPeak, whole.MemoryAllocated); share.IsKnown() {
		detail := fmt.Sprintf("%s of %s", whole.MemoryPeak.Or(0), whole.MemoryAllocated.Or(0))
		meters = append(meters, page.Meter{Label: "Memory", Share: share, Style: view.ShareStyle(share), Detail: detail})
	}
	var parts []*page.Page
	for _, component := range whole.Components {
		parts = append(parts, jobPage(component))
	}
	first := whole.Components[0]
	p := Join(jobTitle("Job", whole.Number.String(), first.Name), parts)
	p.Subtitle = dotted(view.Owner(first.Job), units.Plural(len(parts), "component"))
	p.Cards = slices.Insert(p.Cards, 0, page.Card{Title: "All components", Lead: view.Charge(&whole.Totals, first.Account), Blocks: []page.Block{meters}})
	return p
}

func groupCPU(totals *usage.Totals) page.Meter {
	share := totals.CPUEfficiency()
	meter := page.Meter{Label: "CPU", Share: share, Style: view.ShareStyle(share), Detail: "use not recorded"}
	if share.IsKnown() {
		meter.Detail = fmt.Sprintf("%s of CPU time used, of %s allocated", totals.CPUBusy().Or(0), totals.CPUMeasured().Or(0))
	}
	return meter
}

// JobLink leads from a row of jobs to its job, user and account.
func (l *Links) JobLink(row *review.Line, name string) string {
	switch {
	case name == "id" && (row.Tasks != nil || row.Job.ID.Kind == job.Remainder):
		return l.Job(job.ID{Number: row.Job.ID.Number})
	case name == "id":
		return l.Job(row.Job.ID)
	case name == "user":
		return l.User(row.Job.User)
	case name == "account":
		return l.Account(row.Job.Account)
	}
	return ""
}
