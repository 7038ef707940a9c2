package view

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// LimitColumns is the table of the limits that are not spent.
func LimitColumns([]*quota.Quota) field.Table[*quota.Quota] {
	return field.Table[*quota.Quota]{
		{Header: "OF", Value: func(q *quota.Quota) field.Value { return field.Text(why.LimitOwner(q)) }},
		{Header: "LIMIT ON", Value: func(q *quota.Quota) field.Value {
			if len(q.ExceptQOS) > 0 {
				return field.Text(why.LimitTitle(q.Key) + " (not in QOS " + strings.Join(q.ExceptQOS, ", ") + ")")
			}
			return field.Text(why.LimitTitle(q.Key))
		}},
		{Header: "LIMIT", Value: func(q *quota.Quota) field.Value { return limitAmount(q, units.Known(q.Limit)) }},
		{Header: "IN USE", Value: func(q *quota.Quota) field.Value { return limitAmount(q, q.Used) }},
		{Header: "LEFT", Value: func(q *quota.Quota) field.Value { return limitAmount(q, q.Left()).Styled(QuotaStyle(q)) }},
		{Header: "SETTING", Spare: 1, Value: func(q *quota.Quota) field.Value { return field.Text(q.Kind).Styled(doc.Faint) }},
	}
}

func limitAmount(q *quota.Quota, amount units.Maybe[limits.Amount]) field.Value {
	value, known := amount.Get()
	count := field.Count(units.KnownIf(int(value), known))
	if known && (q.Kind.IsTime() || q.Resource == limits.Memory) {
		return count.ShownAs(q.Format(value))
	}
	return count // the title has the unit
}

// printLimits puts each owner on a line of its own, so that nothing is cut in a narrow terminal.
func printLimits(s *screen.Screen, quotas []*quota.Quota) {
	columns, cells := LimitColumns(quotas)[1:].Cells(s.Look, quotas)
	columns[0].Header = "OTHER LIMITS"
	var owners []string
	for _, q := range quotas {
		if !slices.Contains(owners, why.LimitOwner(q)) {
			owners = append(owners, why.LimitOwner(q))
		}
	}
	var rows [][]screen.Text
	for _, owner := range owners {
		heading := make([]screen.Text, len(columns))
		heading[0] = s.Paint(doc.Strong, owner)
		rows = append(rows, heading)
		for i, q := range quotas {
			if why.LimitOwner(q) == owner {
				cells[i][0] = "  " + cells[i][0]
				rows = append(rows, cells[i])
			}
		}
	}
	s.Table(columns, rows)
}
