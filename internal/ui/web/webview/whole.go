package webview

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Whole puts every report on one page, which the caller names.
func Whole(w *report.Whole) *page.Page {
	p := &page.Page{}
	if len(w.Users.Rows) == 0 {
		p.Add(page.Card{Blocks: []page.Block{page.Text("No job ran.")}})
		return p
	}
	p.Add(Headline(w.Users.Total.Tally, w.Waits), OverTime(w.OverTime))
	if w.Utilization != nil {
		p.Add(Utilization(w.Utilization)...)
		p.Notes = view.UtilizationRemarks(w.Utilization)
	}
	if len(w.Accounts.Rows) > 1 {
		p.Add(Consumers("Accounts", w.Accounts, view.ConsumerColumns(w.Accounts)))
	}
	p.Add(Consumers("Users", w.Users, view.ConsumerColumns(w.Users)))
	p.Add(slices.Concat(SizeCharts(w.Sizes), Waits(w.Waits, view.WaitColumns(w.Waits)), Waste(w.Waste, nil))...)
	p.Notes = slices.Concat(p.Notes, view.WaitRemarks(w.Waits), WasteRemarks(w.Waste))
	return p
}
