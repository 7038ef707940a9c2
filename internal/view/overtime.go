package view

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// headline has the figures that sum up a group of jobs. Waits may be nil.
func headline(total *report.Consumer, waits *report.Waits) doc.Section {
	size, unit := total.CPUAllocated().Or(0).Unit()
	held := doc.Figure{Label: "Core-" + unit + " allocated",
		Value: field.Number(plot(total.CPUAllocated(), size)).String()}
	if gpu := total.GPUAllocated().Or(0); gpu > 0 {
		held.Detail = "and " + gpu.Of("GPU")
	}
	share := func(label string, used units.Maybe[units.Ratio], detail string) doc.Figure {
		return doc.Figure{Label: label, Value: field.Ratio(used).String(), Tone: ShareStyle(used), Detail: detail}
	}
	cpu := share("CPU time used", total.CPUEfficiency(), "not measured")
	if unused, known := total.CPUUnused().Get(); known {
		cpu.Detail = unused.Of("core") + " unused"
	}
	figures := doc.Figures{
		held, cpu, share("Memory used", total.MemoryEfficiency(), "peak over allocated"),
		{Label: "Jobs", Value: units.FormatCount(total.Jobs()), Detail: units.FormatCount(total.Failures()) + " failed"},
	}
	if waits != nil && waits.Total.Count > 0 {
		figures = append(figures, doc.Figure{
			Label: "Median wait", Value: field.Duration(waits.Total.Median).String(),
			Detail: "90% within " + field.Duration(waits.Total.P90).String(),
		})
	}
	return doc.Section{IsExtra: true, Blocks: blocks(figures)}
}

// overTime draws each period's allocated time, divided into used, unused and unknown.
func overTime(c *report.Consumers) doc.Section {
	var largest units.Seconds
	for _, period := range c.Total.Series {
		largest = max(largest, period.CPUAllocated().Or(0))
	}
	size, unit := largest.Unit()
	chart := &doc.Chart{Unit: "core-" + unit, Series: []doc.Series{
		{Name: "Used", Shape: doc.Bars, Color: doc.Main}, {Name: "Unused", Shape: doc.Bars, Color: doc.Pale},
		{Name: "Running or not measured", Shape: doc.Bars, Color: doc.Grey}, {Name: "Allocated", Shape: doc.OnHover},
	}}
	for _, p := range c.Total.Series {
		unknown := units.NonZero(p.CPUAllocated().Or(0) - p.CPUMeasured().Or(0))
		chart.Add(periodSlot(c.Period, p.Start),
			plot(p.CPUBusy(), size), plot(p.CPUUnused(), size), plot(unknown, size), plot(p.CPUAllocated(), size))
	}
	bar := func(p *report.Consumer, cell *doc.Cell) {
		share := func(time units.Maybe[units.Seconds]) units.Ratio { return units.Ratio(time.Or(0) / max(largest, 1)) }
		cell.Tone, cell.Bar = doc.Command, &doc.Bar{Filled: share(p.CPUBusy()), Track: share(p.CPUAllocated())}
	}
	chart.Table = slices.Concat(
		KeyFields(report.Grouping{Period: c.Period}, consumerKey), ConsumerFigures().Only("jobs", "hours", "used", "cpu_eff"),
		field.Table[*report.Consumer]{{Title: "Used, of allocated", Spare: 9, Adorn: bar}},
	).Of(c.Total.Series)
	return doc.Section{Topic: "Allocated and used, by " + string(c.Period), Blocks: blocks(chart)}
}

func periodSlot(period usage.Period, start int64) doc.Slot {
	at := time.Unix(start, 0)
	switch period {
	case usage.Month:
		return doc.Slot{Label: at.Format("Jan ’06"), Title: at.Format("January 2006")}
	case usage.Week:
		return doc.Slot{Label: at.Format("2 Jan"), Title: "Week from " + at.Format(time.DateOnly)}
	}
	return doc.Slot{Label: at.Format("2 Jan"), Title: at.Format("Mon 2006-01-02")}
}
