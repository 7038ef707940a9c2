package webview

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// WaitHeadline has the figures of all the waits.
func WaitHeadline(w *report.Waits) page.Card {
	all := w.Total
	if all.Count+all.Waiting == 0 {
		return page.Card{Blocks: []page.Block{page.Text("No job started.")}}
	}
	stats := page.Stats{
		{Label: "Jobs started", Value: units.FormatCount(all.Count)}, {Label: "Median wait", Value: field.Duration(all.Median).String()},
		{Label: "90% within", Value: field.Duration(all.P90).String()}, {Label: "Longest wait", Value: field.Duration(all.Max).String()},
	}
	if all.Waiting > 0 {
		stats = append(stats, page.Stat{Label: "Still waiting", Value: units.FormatCount(all.Waiting)})
	}
	return page.Card{Bare: true, Blocks: []page.Block{stats}}
}

// WaitHistogram draws how long the jobs that started had waited.
func WaitHistogram(w *report.Waits) page.Card {
	if w.Total.Count == 0 {
		return page.Card{}
	}
	chart := &page.Chart{Unit: "jobs", Across: "wait before starting", Counts: true, Series: []page.Series{{Name: "Jobs", Shape: page.Bars, Color: page.Main}}}
	for bucket, count := range w.Total.Histogram {
		label := strings.TrimSuffix(view.WaitBucket(bucket), " or more") + "+"
		if bucket < len(usage.WaitBounds) {
			label = "<" + units.FormatDuration(usage.WaitBounds[bucket])
		}
		chart.Slots = append(chart.Slots, page.Slot{Label: label, Title: "Waited " + view.WaitBucket(bucket)})
		chart.Series[0].Values = append(chart.Series[0].Values, known(count))
	}
	return page.Card{Title: "Waits", Half: true, Blocks: []page.Block{chart}}
}

// Waits shows the histogram, and each group's figures.
func Waits(w *report.Waits, columns field.Table[*report.WaitRow]) []page.Card {
	if len(w.Rows) == 0 {
		return nil
	}
	table := firstRows("Waits", columns, w.Rows, nil)
	table.Total = Sum(columns, w.Total, "All")
	return []page.Card{WaitHistogram(w), {Title: "Waits by group", Half: true, Blocks: []page.Block{table}}}
}

// Waiters lists jobs with their waits.
func Waiters(waiters []report.Waiter, columns field.Table[report.Waiter]) page.Card {
	if len(waiters) == 0 {
		return page.Card{Blocks: []page.Block{page.Text("No job started.")}}
	}
	return page.Card{Blocks: []page.Block{firstRows("Waits", withSpare(columns, "START"), waiters, nil)}}
}
