package view

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// ComparedUtilization is Utilization beside the period before.
func ComparedUtilization(c report.Comparison[*report.Utilization], layout Layout) (Forms, error) {
	u, divided := c.Now.Figures, divisionOf(c.Now.Figures)
	how := pairing[resourceTime]{
		fields: divided.fields, keys: KeyFields(divided.Grouping, timeKey), figures: divided.fields.Only("allocated_seconds"),
		identity: divided.fields.Only("cluster", "resource"), labels: []string{"node_count", "shares_nodes_with"},
		none: &report.ResourceTime{Allocated: units.KnownIf[units.Seconds](0, u.Partitions != nil)},
	}
	data := pairUp(c, how, func(u *report.Utilization) []resourceTime { return divisionOf(u).rows }, nil)
	var sections []func() doc.Section
	for _, whole := range u.Rows {
		name := resourceTitle(u, whole)
		if u.Partitions == nil {
			sections = append(sections, pairedParts(c, whole).section(name))
			continue
		}
		how.figures = slices.Concat(timeShares().Only("allocated"), field.Table[resourceTime]{allocatedHours(whole.Kind)},
			timeShares().Only("used"))
		sections = append(sections, pairUp(c, how, func(u *report.Utilization) []resourceTime {
			return rowsLike(whole, u.Partitions.Rows)
		}, nil).section(name))
	}
	if addsToTime(u.Consumers, c.Now.Scope) {
		sections = append(sections, pairedHolders(c, layout).section("Who held the jobs' time"))
	}
	own, err := Utilization(c.Now.Answer, layout)
	if !c.Before.IsMissing && u.Partitions != nil && len(u.Partitions.Resized) == 0 {
		own.Remarks = append(own.Remarks, resizeRemarks(c.Before.Figures.Partitions.Resized)...)
	}
	return compared(c, own, data.data(units.KnownIf("partitions", u.Partitions != nil).Or("rows")), sections...), err
}

// partOf is one part of one resource's time.
type partOf struct {
	TimePart
	resourceTime
}

// pairedParts has a row for each part of a resource's time.
func pairedParts(c report.Comparison[*report.Utilization], whole resourceTime) *pairs[partOf] {
	_, unit := resourceWords(whole.Kind)
	how := pairing[partOf]{
		keys: field.Table[partOf]{{Title: "Time", Value: func(p partOf) field.Value { return field.Text(p.Label) },
			Adorn: func(p partOf, cell *doc.Cell) { cell.Depth = units.KnownIf(1, p.IsWithin).Or(0) }}},
		figures: field.Table[partOf]{
			{Title: "Share", Value: func(p partOf) field.Value { return field.Ratio(p.Share(p.Of(p.resourceTime))) }},
			{Title: unit.Title, Header: unit.Header, Value: func(p partOf) field.Value {
				return field.Hours(p.Of(p.resourceTime))
			}},
		},
		none: partOf{TimeParts[0], &report.ResourceTime{}}, hidesEmpty: true,
	}
	return pairUp(c, how, func(u *report.Utilization) (parts []partOf) {
		for _, row := range rowsLike(whole, u.Rows) {
			for _, part := range TimeParts {
				parts = append(parts, partOf{part, row})
			}
		}
		return parts
	}, nil)
}

func pairedHolders(c report.Comparison[*report.Utilization], layout Layout) *pairs[*report.Consumer] {
	g := c.Now.Figures.Consumers.Grouping
	if isOneCluster(c.Now.Figures) && g.By != usage.Cluster {
		g.By &^= usage.Cluster
	}
	return pairUp(c, pairing[*report.Consumer]{
		keys: KeyFields(g, consumerKey), figures: ConsumerFigures().Only("hours", "cpu_eff"),
		none: &report.Consumer{Tally: noJobs()}, top: layout.top(),
	}, func(u *report.Utilization) []*report.Consumer { return u.Consumers.Rows },
		func(u *report.Utilization) *report.Consumer { return u.Consumers.Total })
}
