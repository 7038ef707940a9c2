package webview

import (
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// SizeCharts draw all the CPU time, and all the jobs, by the size of the jobs.
func SizeCharts(sizes *report.Sizes) []page.Card {
	if sizes.Total == nil {
		return nil
	}
	var slots []page.Slot
	var held, jobs []units.Maybe[float64]
	for _, cell := range sizes.Total.Cells {
		slots = append(slots, page.Slot{Label: cell.Class.String(), Title: "CPUs in a job: " + cell.Class.String()})
		held, jobs = append(held, hours(cell.CPUAllocated())), append(jobs, known(cell.Jobs()))
	}
	card := func(title, unit string, values []units.Maybe[float64]) page.Card {
		series := []page.Series{{Name: Capital(unit), Shape: page.Bars, Color: page.Main, Values: values}}
		chart := &page.Chart{Unit: unit, Across: "CPUs in a job", Slots: slots, Series: series, Counts: unit == "jobs"}
		return page.Card{Title: title, Half: true, Blocks: []page.Block{chart}}
	}
	return []page.Card{card("CPU time by job size", "core-hours", held), card("Jobs by size", "jobs", jobs)}
}

// Sizes adds each group's CPU time and jobs, with a column for each size.
func Sizes(sizes *report.Sizes, unit view.SizeUnit) []page.Card {
	if sizes.Total == nil {
		return []page.Card{{Blocks: []page.Block{page.Text("No job ran.")}}}
	}
	cpuTime := func(row *usage.Tally) field.Value {
		if amount, known := row.CPUAllocated().Get(); unit == view.InMinutes {
			return field.Count(units.KnownIf(int(amount/60+0.5), known))
		}
		return field.Hours(row.CPUAllocated())
	}
	jobs := func(row *usage.Tally) field.Value { return field.Int(row.Jobs()) }
	card := func(title, sum string, amount func(*usage.Tally) field.Value, share func(report.SizeCell) units.Maybe[units.Ratio]) page.Card {
		fields := view.KeyFields(sizes.Grouping, func(row *report.SizeRow) *usage.Key { return &row.Key })
		for i, cell := range sizes.Total.Cells {
			fields = append(fields, field.Field[*report.SizeRow]{Header: cell.Class.String(), Value: func(row *report.SizeRow) field.Value {
				if unit == view.InPercent {
					return field.Ratio(share(row.Cells[i]))
				}
				return amount(row.Cells[i].Tally)
			}})
		}
		fields = append(fields, field.Field[*report.SizeRow]{Header: sum, Spare: 1, Value: func(row *report.SizeRow) field.Value { return amount(row.Tally) }})
		table := firstRows(title, fields, sizes.Rows, nil)
		table.Total = Sum(fields, sizes.Total, "Total")
		return page.Card{Title: title + ", by CPUs in a job", Blocks: []page.Block{table}}
	}
	titles := map[view.SizeUnit][3]string{
		view.InPercent: {"Share of CPU time", "Core-hours", "Share of jobs"}, view.InHours: {"Core-hours", "Total", "Jobs"},
		view.InMinutes: {"Core-minutes", "Total", "Jobs"},
	}[unit]
	return append(SizeCharts(sizes),
		card(titles[0], titles[1], cpuTime, func(c report.SizeCell) units.Maybe[units.Ratio] { return c.CPUShare }),
		card(titles[2], "Jobs", jobs, func(c report.SizeCell) units.Maybe[units.Ratio] { return c.JobShare }))
}
