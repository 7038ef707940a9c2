package view

import (
	"cmp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

type consumerField = field.Field[*report.Consumer]

func consumerKey(c *report.Consumer) *usage.Key { return &c.Key }

// ConsumerFigures are the figures of users and of accounts.
func ConsumerFigures() field.Table[*report.Consumer] {
	share := consumerField{Name: "share", Title: "Share", Help: "of all the CPU time allocated",
		Value: func(c *report.Consumer) field.Value {
			return field.Ratio(c.Share)
		}}
	return append(field.Lift(UsageFields, func(c *report.Consumer) *usage.Tally { return c.Tally }), share)
}

// ConsumerFields returns every field of the rows of a grouping.
func ConsumerFields(g report.Grouping, isTree bool) field.Table[*report.Consumer] {
	fields := KeyFields(g, consumerKey)
	if isTree {
		fields = append(fields,
			consumerField{Name: "parent", Title: "Parent", Value: func(c *report.Consumer) field.Value {
				return field.Text(c.Parent)
			}},
			consumerField{Name: "depth", Title: "Depth", Value: func(c *report.Consumer) field.Value {
				return field.Int(c.Depth)
			}})
	}
	return append(fields, ConsumerFigures()...)
}

// Consumers ranks users or accounts. Top cuts the rows; a terminal gets few unless it is told otherwise.
func Consumers(answer report.Answer[*report.Consumers], layout Layout, top units.Maybe[int]) (Forms, error) {
	c := *answer.Figures
	all, keys := ConsumerFields(c.Grouping, c.IsTree), fieldNames(KeyFields(report.Grouping{By: c.By}, consumerKey))
	columns, rows, err := Arrange(layout.withKeys(keys...), all, consumerColumns(&c), c.Rows)
	c.Rows = rows
	kept := c.Top(top.Or(layout.top()))
	return reported(answer, "Hours", Forms{
		CSV: CSVOf(columns, kept.ByPeriod()),
		JSON: func() []field.Member {
			members := []field.Member{field.Named("rows", columns.List(kept.ByPeriod()))}
			if c.Period != "" {
				periods := ConsumerFields(report.Grouping{Period: c.Period}, false).List(c.Total.Series)
				members = append(members, field.Named("periods", periods))
			}
			return append(members, field.Named("totals", ConsumerFigures().Object(c.Total)))
		},
		Remarks: slices.Concat(UsageRemarks(c.Total.Tally, c.Untimed), purgedUse(answer.Caveats)),
		Details: besideSreport(answer.Caveats, c.Total.WasSuspended()),
	}, func() []doc.Section {
		if len(rows) == 0 {
			return append(saying("No job ran."), whyNothing(answer.Scope))
		}
		section := ranking("Hours held, and how much of them was used", kept, columns)
		section.Blocks[0].(*doc.Table).IsMain = true
		return []doc.Section{headline(c.Total, nil), overTime(&c), section}
	}), err
}

// consumerKeys returns the columns that name a row. A tree has one, indented.
func consumerKeys(c *report.Consumers) field.Table[*report.Consumer] {
	columns := KeyFields(report.Grouping{By: c.By, Sizes: c.Sizes}, consumerKey)
	if c.IsTree {
		columns = columns.Only("account")
		columns[0].Adorn = func(row *report.Consumer, cell *doc.Cell) {
			cell.Text, cell.Depth = cmp.Or(row.User, row.Account), row.Depth
			cell.To = cmp.Or(pageOf("users", row.User), pageOf("accounts", row.Account))
		}
	}
	return columns
}

// consumerColumns returns those that have something to say.
func consumerColumns(c *report.Consumers) field.Table[*report.Consumer] {
	names := []string{"jobs", "hours", "share", "used", "cpu_eff", "mem_eff"}
	if c.Total.GPUAllocated().Or(0) > 0 {
		names = append(names, "gpu_hours")
	}
	if billing := c.Total.Billing(); billing.Or(0) > 0 && billing != c.Total.CPUAllocated() {
		names = append(names, "billing")
	}
	if c.Total.Energy().IsKnown() {
		names = append(names, "energy")
	}
	return append(consumerKeys(c), minor(ConsumerFigures().Only(names...), "used", "gpu_hours")...)
}

func ranking(topic string, c *report.Consumers, columns field.Table[*report.Consumer]) doc.Section {
	columns = withTrend(c, columns)
	table := columns.Of(c.Rows)
	if c.Others != nil {
		table.Sums = append(table.Sums, columns.Sum(units.FormatCount(c.OtherCount)+" more", c.Others))
	}
	table.Sums = append(table.Sums, columns.Sum("Total", c.Total))
	return doc.Section{Topic: topic, Blocks: blocks(table)}
}

// withTrend adds each row's course over the periods, where they are few enough to draw.
func withTrend(c *report.Consumers, columns field.Table[*report.Consumer]) field.Table[*report.Consumer] {
	const mostPeriods = 32
	if len(c.Total.Series) < 2 || len(c.Total.Series) > mostPeriods {
		return columns
	}
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Spare += min(columns[i].Spare, 1)
	}
	trend := func(row *report.Consumer, cell *doc.Cell) {
		cell.Spark = make([]float64, len(c.Total.Series))
		for _, period := range row.Series {
			at := slices.IndexFunc(c.Total.Series, func(total *report.Consumer) bool { return total.Start == period.Start })
			cell.Spark[at] = period.CPUAllocated().Or(0).Hours()
		}
	}
	return append(columns, consumerField{Title: "By " + string(c.Period), Spare: 1, Adorn: trend})
}
