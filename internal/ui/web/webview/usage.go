package webview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// PeriodFor returns the period that gives a window a readable number of bars.
func PeriodFor(window units.Window, now time.Time) usage.Period {
	if endOf(window, now).Sub(window.Since) <= 100*units.Day {
		return usage.Day
	}
	return usage.Month
}

func endOf(window units.Window, now time.Time) time.Time {
	if window.Until.IsZero() || window.Until.After(now) {
		return now
	}
	return window.Until
}

// Headline has the figures that sum up a group of jobs. Waits may be nil.
func Headline(total *usage.Tally, waits *report.Waits) page.Card {
	figure := func(name string) field.Value { return view.UsageFields.Only(name)[0].Value(total) }
	size, unit := total.CPUAllocated().Or(0).Unit()
	held := page.Stat{Label: "Core-" + plural(unit) + " allocated", Value: field.Number(inUnit(total.CPUAllocated(), size)).String()}
	if gpu := total.GPUAllocated().Or(0); gpu > 0 {
		held.Detail = "and " + gpu.Of("GPU")
	}
	cpu := page.Stat{Label: "CPU time used", Value: figure("cpu_eff").String(), Style: figure("cpu_eff").Style(), Detail: "not measured"}
	if unused, known := total.CPUUnused().Get(); known {
		cpu.Detail = unused.Of("core") + " unused"
	}
	stats := page.Stats{
		held, cpu, {Label: "Memory used", Value: figure("mem_eff").String(), Style: figure("mem_eff").Style(), Detail: "peak over allocated"},
		{Label: "Jobs", Value: figure("jobs").String(), Detail: figure("failed").String() + " failed"},
	}
	if waits != nil && waits.Total.Count > 0 {
		stats = append(stats, page.Stat{
			Label: "Median wait", Value: field.Duration(waits.Total.Median).String(), Detail: "90% within " + field.Duration(waits.Total.P90).String(),
		})
	}
	return page.Card{Bare: true, Blocks: []page.Block{stats}}
}

func inUnit(amount units.Maybe[units.Seconds], size units.Seconds) units.Maybe[float64] {
	return units.KnownIf(float64(amount.Or(0)/size), amount.IsKnown())
}

// OverTime draws each period's allocated time, divided into used, unused and unknown.
func OverTime(c *report.Consumers) page.Card {
	if len(c.Total.Series) == 0 {
		return page.Card{}
	}
	var largest units.Seconds
	for _, period := range c.Total.Series {
		largest = max(largest, period.CPUAllocated().Or(0))
	}
	size, unit := largest.Unit()
	var used, unused, unknown, allocated []units.Maybe[float64]
	chart := &page.Chart{Unit: "core-" + plural(unit)}
	for _, period := range c.Total.Series {
		chart.Slots = append(chart.Slots, periodSlot(c.Period, period.Start))
		used, unused = append(used, inUnit(period.CPUUsed(), size)), append(unused, inUnit(period.CPUUnused(), size))
		unknown = append(unknown, inUnit(units.NonZero(period.CPUAllocated().Or(0)-period.CPUMeasured().Or(0)), size))
		allocated = append(allocated, inUnit(period.CPUAllocated(), size))
	}
	chart.Series = []page.Series{
		{Name: "Used", Shape: page.Bars, Color: page.Main, Values: used}, {Name: "Unused", Shape: page.Bars, Color: page.Pale, Values: unused},
		{Name: "Running or not measured", Shape: page.Bars, Color: page.Grey, Values: unknown}, {Name: "Allocated", Shape: page.OnHover, Values: allocated},
	}
	chart.Series = slices.DeleteFunc(chart.Series, func(s page.Series) bool {
		return s.Name != "Used" && !slices.ContainsFunc(s.Values, units.Maybe[float64].IsKnown)
	})
	return page.Card{Title: "Allocated and used, by " + string(c.Period), Blocks: []page.Block{chart}}
}

func periodSlot(period usage.Period, start int64) page.Slot {
	switch at := time.Unix(start, 0); period {
	case usage.Month:
		return page.Slot{Label: at.Format("Jan ’06"), Title: at.Format("January 2006")}
	case usage.Week:
		return page.Slot{Label: at.Format("2 Jan"), Title: "Week from " + at.Format(time.DateOnly)}
	default:
		return page.Slot{Label: at.Format("2 Jan"), Title: at.Format("Mon 2006-01-02")}
	}
}

// KeyLink leads from a cell of a report's row to its user, account or workload.
func (l *Links) KeyLink(key *usage.Key, name string) string {
	switch name {
	case "user":
		return l.User(key.User)
	case "account":
		return l.Account(key.Account)
	case "workload":
		return l.Workload(key.User, key.Workload)
	}
	return ""
}

// ConsumerLink is KeyLink for consumers.
func (l *Links) ConsumerLink(row *report.Consumer, name string) string {
	return l.KeyLink(&row.Key, name)
}

// Sum makes a table's last row, and names it in the first column unless that holds a figure.
func Sum[T any](fields field.Table[T], total T, label string) []page.Cell {
	cells := page.TotalOf(fields, total)
	if cells[0].Text == "" {
		cells[0].Text = label
	}
	return cells
}

// Indent sets the rows of a tree under their parents. The table must show those rows, from the first.
func Indent(table *page.Table, rows []*report.Consumer) {
	for i, cells := range table.Rows {
		if table.Columns[0].Name == "account" && rows[i].Account != "" {
			cells[0].Text, cells[0].Depth = cmp.Or(rows[i].User, rows[i].Account), rows[i].Depth
		}
	}
}

// Hours is the page of a report of users or accounts.
func Hours(c *report.Consumers, columns field.Table[*report.Consumer]) []page.Card {
	return []page.Card{Headline(c.Total.Tally, nil), OverTime(c), Consumers("Who held them", c, columns)}
}

// Consumers shows a whole ranking, with its total.
func Consumers(title string, c *report.Consumers, columns field.Table[*report.Consumer]) page.Card {
	if len(c.Rows) == 0 {
		return page.Card{Blocks: []page.Block{page.Text("No job ran.")}}
	}
	table := firstRows(title, columns, c.Rows, nil)
	if c.IsTree {
		Indent(table, c.Rows)
	}
	if c.Others != nil {
		table.Rows = append(table.Rows, Sum(columns, c.Others, units.FormatCount(c.OtherCount)+" more"))
	}
	table.Total = Sum(columns, c.Total, "Total")
	return page.Card{Title: title, Blocks: []page.Block{table}}
}

// Leaders shows the first few rows of a ranking by one of the named fields, highest first.
func Leaders(title string, c *report.Consumers, links *Links, by string, names ...string) page.Card {
	const most = 6
	all := view.ConsumerFields(c.Grouping, false)
	rank := all.Only(by)[0].Value
	rows := slices.DeleteFunc(slices.Clone(c.Rows), func(row *report.Consumer) bool { return rank(row).Float() == 0 })
	if len(rows) == 0 {
		return page.Card{}
	}
	slices.SortStableFunc(rows, func(a, b *report.Consumer) int { return cmp.Compare(rank(b).Float(), rank(a).Float()) })
	card := page.Card{Title: title, Half: true, Blocks: []page.Block{Table(title, all.Only(names...), rows[:min(len(rows), most)], links.ConsumerLink)}}
	if len(rows) > most {
		card.Blocks = append(card.Blocks, page.Aside(fmt.Sprintf("The first %d of %s.", most, units.FormatCount(len(rows)))))
	}
	return card
}
