package view

import (
	"cmp"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// SizeUnit is how the table of sizes shows CPU time.
type SizeUnit string

// The units of the table of sizes.
const (
	InPercent SizeUnit = "percent"
	InHours   SizeUnit = "hours"
	InMinutes SizeUnit = "minutes"
)

// SizeFields returns the fields of one group's jobs of one size.
func SizeFields(g report.Grouping) field.Table[report.SizeCell] {
	type cell = report.SizeCell
	g.By |= usage.Size
	return append(KeyFields(g, func(c cell) *usage.Key { return &c.Key }), field.Table[cell]{
		{Name: "min_cpus", Value: func(c cell) field.Value { return field.Int(c.Class.Least) }},
		{Name: "max_cpus", Value: func(c cell) field.Value { return field.Count(c.Class.Most) }},
		{Name: "cpu_allocated_seconds", Value: func(c cell) field.Value { return field.Hours(c.CPUAllocated()) }},
		{Name: "cpu_share", Value: func(c cell) field.Value { return field.Ratio(c.CPUShare) }},
		{Name: "job_count", Value: func(c cell) field.Value { return field.Int(c.Jobs()) }},
		{Name: "job_share", Value: func(c cell) field.Value { return field.Ratio(c.JobShare) }},
	}...)
}

// Check refuses a unit that is none of these.
func (u SizeUnit) Check() error {
	if u != InPercent && u != InHours && u != InMinutes {
		return app.BadOptionf("unit", "there is no %q: choose from percent, hours, minutes", u)
	}
	return nil
}

// Sizes shows two tables with a column for each size: CPU time, and jobs.
func Sizes(answer report.Answer[*report.Sizes], unit SizeUnit) (Forms, error) {
	sizes := answer.Figures
	remarks := untimedRemarks(sizes.Untimed)
	if sizes.Unsized > 0 {
		remarks = append(remarks, "Left out "+units.Plural(sizes.Unsized, "job")+" with no CPU count.")
	}
	return reported(answer, "Job sizes", Forms{
		CSV: CSVOf(SizeFields(sizes.Grouping), sizes.Cells()), Remarks: remarks,
		JSON: func() []field.Member {
			totals := cmp.Or(sizes.Total, &report.SizeRow{}).Cells
			return []field.Member{
				field.Named("rows", SizeFields(sizes.Grouping).List(sizes.Cells())),
				field.Named("totals", SizeFields(report.Grouping{Sizes: sizes.Sizes}).List(totals)),
			}
		},
	}, func() []doc.Section {
		if len(sizes.Rows) == 0 {
			return saying("No job ran.")
		}
		return append(sizeCharts(sizes), sizeTables(sizes, unit)...)
	}), unit.Check()
}

func sizeTables(sizes *report.Sizes, unit SizeUnit) []doc.Section {
	type row = *report.SizeRow
	type column = field.Field[row]
	table := func(title string, sum column, amount func(*usage.Tally) field.Value, isOfJobs bool) doc.Section {
		columns := KeyFields(sizes.Grouping, func(r row) *usage.Key { return &r.Key })
		for i, class := range sizes.Total.Cells {
			columns = append(columns, column{Title: class.Class.String(), Value: func(r row) field.Value {
				cell, value := r.Cells[i], amount(r.Cells[i].Tally)
				if unit == InPercent && isOfJobs {
					value = field.Ratio(cell.JobShare)
				} else if unit == InPercent {
					value = field.Ratio(cell.CPUShare)
				}
				return value.Styled(units.KnownIf(doc.Faint, cell.Jobs() == 0).Or(doc.Normal))
			}})
		}
		sum.IsMinor, sum.Value = true, func(r row) field.Value { return amount(r.Tally) }
		columns = append(columns, sum)
		table := columns.Of(sizes.Rows)
		table.Sums = []doc.Row{columns.Sum("Total", sizes.Total)}
		return doc.Section{Title: title + ", by CPUs in a job", Blocks: blocks(table)}
	}
	timeTitle, jobsTitle, sum := "Core-hours", "Jobs", column{Title: "Core-hours", Header: "CORE-H"}
	cpuTime := func(t *usage.Tally) field.Value { return field.Hours(t.CPUAllocated()) }
	switch unit {
	case InPercent:
		timeTitle, jobsTitle = "Share of CPU time", "Share of jobs"
	case InMinutes:
		timeTitle, sum = "Core-minutes", column{Title: "Core-minutes", Header: "CORE-MIN"}
		cpuTime = func(t *usage.Tally) field.Value {
			return field.Count(units.KnownIf(int(t.CPUAllocated().Or(0)/60+0.5), t.CPUAllocated().IsKnown()))
		}
	}
	return []doc.Section{
		table(timeTitle, sum, cpuTime, false),
		table(jobsTitle, column{Title: "Jobs"}, func(t *usage.Tally) field.Value { return field.Int(t.Jobs()) }, true),
	}
}

// sizeCharts draw all the CPU time, and all the jobs, by the size of the jobs.
func sizeCharts(sizes *report.Sizes) []doc.Section {
	const across, hour = "CPUs in a job", 3600
	hours, jobs := countChart("Core-hours", "core-hours", across), countChart("Jobs", "jobs", across)
	hours.Counts = false
	for _, cell := range cmp.Or(sizes.Total, &report.SizeRow{}).Cells {
		slot := doc.Slot{Label: cell.Class.String(), Title: across + ": " + cell.Class.String()}
		hours.Add(slot, plot(cell.CPUAllocated(), hour))
		jobs.Add(slot, units.Known(float64(cell.Jobs())))
	}
	return []doc.Section{
		{Topic: "CPU time by job size", IsExtra: true, IsHalf: true, Blocks: blocks(hours)},
		{Topic: "Jobs by size", IsExtra: true, IsHalf: true, Blocks: blocks(jobs)},
	}
}
