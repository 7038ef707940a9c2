package webview

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/page"
)

// Runs draws what a workload's latest runs used, under what they asked for.
func Runs(jobs []*job.Job) []page.Card {
	const most = 60
	runs := slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return !j.State.HasEnded() || j.Start.IsZero() })
	if runs = runs[max(len(runs)-most, 0):]; len(runs) < 2 {
		return nil
	}
	gibibytes := func(size units.Maybe[units.Bytes]) units.Maybe[float64] {
		return units.KnownIf(float64(size.Or(0))/float64(units.GiB), size.IsKnown())
	}
	card := func(title, unit string, of func(*job.Job, *job.Usage) (asked, used units.Maybe[float64])) page.Card {
		chart := &page.Chart{Unit: unit, Series: []page.Series{
			{Name: "Used", Shape: page.Bars, Color: page.Main}, {Name: "Requested", Shape: page.Dashes, Color: page.Amber},
		}}
		for _, j := range runs {
			use := j.Usage()
			asked, used := of(j, &use)
			chart.Slots = append(chart.Slots, page.Slot{Label: j.Start.Local().Format("2 Jan"), Title: j.ID.String() + " " + string(j.State)})
			chart.Series[0].Values, chart.Series[1].Values = append(chart.Series[0].Values, used), append(chart.Series[1].Values, asked)
		}
		return page.Card{Title: title + " of the last " + units.Plural(len(runs), "run"), Half: true, Blocks: []page.Block{chart}}
	}
	return []page.Card{
		card("Busy cores", "cores", func(j *job.Job, use *job.Usage) (asked, used units.Maybe[float64]) {
			return units.KnownIf(float64(j.CPUs().Or(0)), j.CPUs().IsKnown()), use.BusyCPUs()
		}),
		card("Peak memory", "GiB", func(_ *job.Job, use *job.Usage) (asked, used units.Maybe[float64]) {
			return gibibytes(use.MemoryAllocated), gibibytes(use.MemoryPeak)
		}),
		card("Run time", "hours", func(_ *job.Job, use *job.Usage) (asked, used units.Maybe[float64]) {
			return units.KnownIf(use.TimeLimit.Or(0).Hours(), use.TimeLimit.IsKnown()), units.KnownIf(use.Elapsed.Or(0).Hours(), use.Elapsed.IsKnown())
		}),
	}
}
