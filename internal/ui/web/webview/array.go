package webview

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// TaskFields are the columns of an array's tasks.
func TaskFields() field.Table[*review.Line] {
	return withSpare(view.JobFields.Only("id", "state", "exit", "elapsed", "cpu_time", "cpu_eff", "peak", "mem_eff", "node_list"), "CPU TIME", "PEAK", "ON")
}

// arrayPage lists the tasks only in a saved file. The server adds them in pages.
func arrayPage(a *review.Array, links *Links) *page.Page {
	first, size := a.Tasks[0], units.Plural(a.Totals.Jobs, "task")
	if asked := view.Asked(first); asked != "" {
		size += ", each " + asked
	}
	p := &page.Page{Title: jobTitle("Array", a.Number.String(), first.Name), Subtitle: dotted(view.Owner(first), size)}
	var states page.Stats
	for _, state := range a.Totals.StatesInOrder() {
		label := Capital(strings.ToLower(strings.ReplaceAll(string(state), "_", " ")))
		if label == "" {
			label = "Unknown"
		}
		states = append(states, page.Stat{Label: label, Value: units.FormatCount(a.Totals.States[state]), Style: view.StateStyle(state)})
	}
	use := page.Card{
		Title: "What it used", Lead: strings.TrimSpace(view.Charge(&a.Totals, first.Account) + " " + view.Coverage(a)),
		Blocks: []page.Block{page.Meters{groupCPU(&a.Totals)}},
	}
	if a.Totals.Elapsed().Or(0) == 0 && a.Time.Count == 0 && a.Running == 0 {
		use.Blocks = []page.Block{page.Text("No task has started, so there is no use to show.")}
	}
	p.Add(page.Card{Bare: true, Blocks: []page.Block{states}}, use, findingsCard(a.Findings), nextCard(job.ID{Number: a.Number}, a.Next))
	for _, line := range view.Spreads(a) {
		p.Add(spreadCard(a, line))
	}
	p.Add(rerunCard(a))
	if links == nil {
		p.Add(page.Card{Title: "Tasks", Blocks: []page.Block{firstRows("Tasks", TaskFields(), review.Lines(a.Tasks, a.Facts), nil)}})
	}
	return p
}

func spreadCard(a *review.Array, line view.SpreadLine) page.Card {
	card := page.Card{Half: true, Lead: fmt.Sprintf("From %s to %s. The median is %s, and 95%% are within %s.", line.Min, line.Max, line.Median, line.P95)}
	switch line.Label {
	case "Memory":
		card.Title, card.Blocks = "Peak memory per task", []page.Block{histogram(a.Memory, "peak memory", units.Bytes.String)}
	case "Time":
		card.Title, card.Blocks = "Run time per task", []page.Block{histogram[time.Duration](a.Time, "run time", units.FormatDuration)}
	default:
		card.Title, card.Blocks = "CPU use per task", []page.Block{histogram(a.CPU, "CPU time used, of that allocated", units.Ratio.String)}
	}
	if a.SoFar {
		card.Title += ", so far"
	} else if a.Running > 0 {
		card.Title += ", of those that have ended"
	}
	if line.Outliers != "" {
		card.Blocks = append(card.Blocks, page.Aside("Outliers: "+line.Outliers+"."))
	}
	return card
}

func histogram[T units.Number](spread review.Spread[T], across string, format func(T) string) *page.Chart {
	counts := spread.Histogram
	if spread.Min == spread.Max {
		counts = counts[:1]
	}
	at := func(bin float64) string {
		return format(spread.Min + T(float64(spread.Max-spread.Min)*bin/float64(len(counts))))
	}
	chart := &page.Chart{Unit: "tasks", Across: across, Counts: true, Series: []page.Series{{Name: "Tasks", Shape: page.Bars, Color: page.Main}}}
	for bin, count := range counts {
		chart.Slots = append(chart.Slots, page.Slot{Label: at(float64(bin) + 0.5), Title: at(float64(bin)) + " to " + at(float64(bin)+1)})
		chart.Series[0].Values = append(chart.Series[0].Values, known(count))
	}
	return chart
}

func rerunCard(a *review.Array) page.Card {
	card := page.Card{Title: "To run again", Half: true}
	add := func(tasks job.Tasks, noun string) {
		if len(tasks) > 0 {
			card.Blocks = append(card.Blocks, page.Paste{Label: "The " + units.Plural(tasks.Count(), noun) + ":", Text: "--array=" + tasks.String()})
		}
	}
	add(a.Rerun, "failed task")
	add(a.Cancelled, "cancelled task")
	return card
}
