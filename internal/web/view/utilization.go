package view

import (
	"github.com/sfit-hpc/sfit/internal/field"
	"github.com/sfit-hpc/sfit/internal/render"
	"github.com/sfit-hpc/sfit/internal/report"
	"github.com/sfit-hpc/sfit/internal/web/page"
)

// Utilization shows each resource's time, part by part.
func Utilization(u *report.Utilization) []page.Card {
	var cards []page.Card
	for _, r := range u.Rows {
		name, unit := "CPUs", "CORE-H"
		if r.Kind == report.GPU {
			name, unit = "GPUs", "GPU-H"
		}
		var parts []render.TimePart
		for _, part := range render.TimeParts {
			if amount, known := part.Of(r).Get(); known && (amount > 0 || part.Name != "unmeasured") {
				if r.Kind == report.GPU {
					part.Meaning = map[string]string{"used": "at most this was ", "unused": "at least this was "}[part.Name] + part.Meaning
				}
				parts = append(parts, part)
			}
		}
		table := Table(name, field.Table[render.TimePart]{
			column("Time", func(part render.TimePart) string { return part.Label }),
			{Header: unit, Value: func(part render.TimePart) field.Value { return field.Hours(part.Of(r)) }},
			{Header: "Share", Value: func(part render.TimePart) field.Value { return field.Ratio(r.Share(part.Of(r))) }},
			{Header: "Meaning", Shrinks: true, Value: func(part render.TimePart) field.Value { return field.Text(part.Meaning) }},
		}, parts, nil)
		for i, part := range parts {
			if part.IsWithin {
				table.Rows[i][0].Depth = 1
			}
		}
		cards = append(cards, page.Card{Title: "The " + name + " of " + r.Cluster, Half: true, Blocks: []page.Block{table}})
	}
	if c := u.Consumers; c != nil {
		cards = append(cards, OverTime(c), Consumers("The hours of jobs", c, render.ConsumerColumns(c)))
	}
	return cards
}
