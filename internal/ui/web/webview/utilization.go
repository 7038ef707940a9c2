package webview

import (
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Utilization shows each resource's time, part by part.
func Utilization(u *report.Utilization) []page.Card {
	var cards []page.Card
	for _, r := range u.Rows {
		name, unit := "CPUs", "CORE-H"
		if r.Kind == report.GPU {
			name, unit = "GPUs", "GPU-H"
		}
		var parts []view.TimePart
		for _, part := range view.TimeParts {
			if amount, known := part.Of(r).Get(); known && (amount > 0 || part.Name != "unmeasured") {
				if r.Kind == report.GPU {
					part.Meaning = map[string]string{"used": "at most this was ", "unused": "at least this was "}[part.Name] + part.Meaning
				}
				parts = append(parts, part)
			}
		}
		table := Table(name, field.Table[view.TimePart]{
			column("Time", func(part view.TimePart) string { return part.Label }),
			{Header: unit, Value: func(part view.TimePart) field.Value { return field.Hours(part.Of(r)) }},
			{Header: "Share", Value: func(part view.TimePart) field.Value { return field.Ratio(r.Share(part.Of(r))) }},
			{Header: "Meaning", Shrinks: true, Value: func(part view.TimePart) field.Value { return field.Text(part.Meaning) }},
		}, parts, nil)
		for i, part := range parts {
			if part.IsWithin {
				table.Rows[i][0].Depth = 1
			}
		}
		cards = append(cards, page.Card{Title: "The " + name + " of " + r.Cluster, Half: true, Blocks: []page.Block{table}})
	}
	if c := u.Consumers; c != nil {
		cards = append(cards, OverTime(c), Consumers("The hours of jobs", c, view.ConsumerColumns(c)))
	}
	return cards
}
