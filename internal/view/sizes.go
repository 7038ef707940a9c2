package view

import (
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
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

// SizesJSON returns a row for each group and size, and the totals of each size.
func SizesJSON(sizes *report.Sizes) []field.Member {
	var totals []report.SizeCell
	if sizes.Total != nil {
		totals = sizes.Total.Cells
	}
	return []field.Member{
		field.Named("rows", SizeFields(sizes.Grouping).List(sizes.Cells())),
		field.Named("totals", SizeFields(report.Grouping{Sizes: sizes.Sizes}).List(totals)),
	}
}

// SizeRemarks counts the jobs that are left out.
func SizeRemarks(sizes *report.Sizes) []string {
	remarks := untimedRemarks(sizes.Untimed)
	if sizes.Unsized > 0 {
		remarks = append(remarks, "Left out "+units.Plural(sizes.Unsized, "job")+" with no CPU count.")
	}
	return remarks
}

// Sizes prints two tables with a column for each size: CPU time, and jobs.
func Sizes(s *screen.Screen, title string, sizes *report.Sizes, unit SizeUnit) {
	printReportTitle(s, title)
	if len(sizes.Rows) == 0 {
		s.Line("No job ran.")
		return
	}
	cpuTime := func(row *usage.Tally) field.Value {
		if amount, known := row.CPUAllocated().Get(); unit == InMinutes {
			return field.Count(units.KnownIf(int(amount/60+0.5), known))
		}
		return field.Hours(row.CPUAllocated())
	}
	jobs := func(row *usage.Tally) field.Value { return field.Int(row.Jobs()) }
	headings := map[SizeUnit][2]screen.Text{
		InPercent: {"Share of CPU time", "Share of jobs"}, InHours: {"Core-hours", "Jobs"}, InMinutes: {"Core-minutes", "Jobs"},
	}[unit]
	table := func(heading screen.Text, totalHeader string, amount func(*usage.Tally) field.Value, share func(report.SizeCell) units.Maybe[units.Ratio]) {
		fields := KeyFields(sizes.Grouping, func(row *report.SizeRow) *usage.Key { return &row.Key })
		for i, cell := range sizes.Total.Cells {
			fields = append(fields, field.Field[*report.SizeRow]{Header: cell.Class.String(), Value: func(row *report.SizeRow) field.Value {
				value := amount(row.Cells[i].Tally)
				if unit == InPercent {
					value = field.Ratio(share(row.Cells[i]))
				}
				if row.Cells[i].Jobs() == 0 {
					return value.Styled(doc.Faint)
				}
				return value
			}})
		}
		total := field.Field[*report.SizeRow]{Header: totalHeader, Value: func(row *report.SizeRow) field.Value { return amount(row.Tally) }}
		s.Line(heading, ", by CPUs in a job:")
		printWithSums(s, append(fields, total), sizes.Rows, []*report.SizeRow{sizes.Total}, "Total")
	}
	table(headings[0], map[bool]string{false: "CORE-H", true: "CORE-MIN"}[unit == InMinutes], cpuTime,
		func(c report.SizeCell) units.Maybe[units.Ratio] { return c.CPUShare })
	s.Line()
	table(headings[1], "JOBS", jobs, func(c report.SizeCell) units.Maybe[units.Ratio] { return c.JobShare })
}
