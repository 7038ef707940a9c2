package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

type consumerField = field.Field[*report.Consumer]

func consumerKey(c *report.Consumer) *usage.Key { return &c.Key }

func consumerFigures() field.Table[*report.Consumer] {
	share := consumerField{Name: "share", Title: "Share", Help: "of all the CPU time allocated", Value: func(c *report.Consumer) field.Value {
		return field.Ratio(c.Share)
	}}
	return append(usageFieldsOf(UsageFields, func(c *report.Consumer) *usage.Tally { return c.Tally }), share)
}

// ConsumerHelp lists the figures of `report users` and `report accounts`.
func ConsumerHelp() string { return consumerFigures().Help() }

// ConsumerFields returns every field of the rows of a grouping.
func ConsumerFields(g report.Grouping, isTree bool) field.Table[*report.Consumer] {
	fields := KeyFields(g, consumerKey)
	if isTree {
		fields = append(fields,
			consumerField{Name: "parent", Title: "Parent", Value: func(c *report.Consumer) field.Value { return field.Text(c.Parent) }},
			consumerField{Name: "depth", Title: "Depth", Value: func(c *report.Consumer) field.Value { return field.Int(c.Depth) }})
	}
	return append(fields, consumerFigures()...)
}

// ConsumerColumns returns the columns to show unless others are asked for: those that have something to say.
func ConsumerColumns(c *report.Consumers) field.Table[*report.Consumer] {
	columns := KeyFields(report.Grouping{By: c.By, Sizes: c.Sizes}, consumerKey)
	if c.IsTree {
		columns = field.Table[*report.Consumer]{{Name: "account", Title: "Account", Shrinks: true, Value: func(row *report.Consumer) field.Value {
			if row.Account == "" {
				return field.Value{}
			}
			return field.Text(strings.Repeat("  ", row.Depth) + cmp.Or(row.User, row.Account))
		}}}
	}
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
	return append(columns, consumerFigures().Only(names...)...)
}

// Consumers prints the ranking, and a chart of its periods if it has any.
func Consumers(s *screen.Screen, title string, c *report.Consumers, columns field.Table[*report.Consumer]) {
	printReportTitle(s, title)
	if len(c.Rows) == 0 {
		s.Line("No job ran.")
		return
	}
	if c.Period != "" {
		printPeriods(s, c)
		s.Line()
		columns = withTrend(s.Look, c, columns)
	}
	sums, labels := []*report.Consumer{c.Total}, []string{"Total"}
	if c.Others != nil {
		sums, labels = []*report.Consumer{c.Others, c.Total}, []string{units.FormatCount(c.OtherCount) + " more", "Total"}
	}
	printWithSums(s, columns, c.Rows, sums, labels...)
}

// withTrend adds each row's course over the periods, where they are few enough to draw.
func withTrend(look screen.Look, c *report.Consumers, columns field.Table[*report.Consumer]) field.Table[*report.Consumer] {
	const mostPeriods = 32
	if len(c.Total.Series) < 2 || len(c.Total.Series) > mostPeriods {
		return columns
	}
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Spare += min(columns[i].Spare, 1)
	}
	header := "BY " + strings.ToUpper(string(c.Period))
	return append(columns, consumerField{Name: "trend", Header: header, Spare: 1, Value: func(row *report.Consumer) field.Value {
		if len(row.Series) == 0 {
			return field.Value{}
		}
		hours := make([]float64, len(c.Total.Series))
		for _, period := range row.Series {
			at := slices.IndexFunc(c.Total.Series, func(total *report.Consumer) bool { return total.Start == period.Start })
			hours[at] = period.CPUAllocated().Or(0).Hours()
		}
		return field.Text(look.Spark(hours, 0)).Styled(doc.Command)
	}})
}

// printPeriods draws each period's allocated time as a bar, of which the used part is solid.
func printPeriods(s *screen.Screen, c *report.Consumers) {
	fields := append(KeyFields(report.Grouping{Period: c.Period}, consumerKey), consumerFigures().Only("jobs", "hours", "used", "cpu_eff")...)
	columns, cells := fields.Cells(s.Look, c.Total.Series)
	var longest units.Seconds
	for _, period := range c.Total.Series {
		longest = max(longest, period.CPUAllocated().Or(0))
	}
	const roomForFigures = 52
	width := float64(chartWidth(s, roomForFigures))
	used, rest := s.Glyph("█", "#"), s.Glyph("░", ".")
	for i, period := range c.Total.Series {
		length := func(amount units.Maybe[units.Seconds]) int {
			return int(math.Round(width * float64(amount.Or(0)/max(longest, 1))))
		}
		whole := length(period.CPUAllocated())
		solid := min(length(period.CPUUsed()), whole)
		bar := s.Paint(doc.Command, strings.Repeat(string(used), solid)) + s.Paint(doc.Faint, strings.Repeat(string(rest), whole-solid))
		cells[i] = append(cells[i], bar)
	}
	s.Table(append(columns, screen.Column{Header: string(used + " used " + rest + " allocated"), Spare: 9}), cells)
}

// ConsumersJSON returns the rows with the given fields, the total of each period, and the total.
func ConsumersJSON(c *report.Consumers, fields field.Table[*report.Consumer]) []field.Member {
	members := []field.Member{field.Named("rows", fields.List(c.ByPeriod()))}
	if c.Period != "" {
		members = append(members, field.Named("periods", ConsumerFields(report.Grouping{Period: c.Period}, false).List(c.Total.Series)))
	}
	return append(members, field.Named("totals", consumerFigures().Object(c.Total)))
}
