package view

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

func limitAmount(q *quota.Quota, amount units.Maybe[limits.Amount]) field.Value {
	value, known := amount.Get()
	count := field.Count(units.KnownIf(int(value), known))
	if known && (q.Kind.IsTime() || q.Resource == limits.Memory) {
		return count.ShownAs(q.Format(value))
	}
	return count // the title has the unit
}

var limitColumns = field.Table[*quota.Quota]{
	{Title: "Other limits", Adorn: func(q *quota.Quota, cell *doc.Cell) {
		cell.Text, cell.Depth = why.LimitTitle(q.Key), 1
		if len(q.ExceptQOS) > 0 {
			cell.Text += " (not in QOS " + strings.Join(q.ExceptQOS, ", ") + ")"
		}
	}},
	{Title: "Limit", Value: func(q *quota.Quota) field.Value { return limitAmount(q, units.Known(q.Limit)) }},
	{Title: "In use", Value: func(q *quota.Quota) field.Value { return limitAmount(q, q.Used) }},
	{Title: "Left", IsMinor: true, Value: func(q *quota.Quota) field.Value {
		return limitAmount(q, q.Left()).Styled(QuotaStyle(q))
	}},
	{Title: "Setting", Spare: 1, Value: func(q *quota.Quota) field.Value { return field.Text(q.Kind).Styled(doc.Faint) }},
}

// limitsTable puts each owner on a line of its own, so that nothing is cut where there is little room.
func limitsTable(quotas []*quota.Quota) *doc.Table {
	var owners []string
	byOwner := map[string][]doc.Row{}
	for _, q := range quotas {
		owner := why.LimitOwner(q)
		if byOwner[owner] == nil {
			heading := doc.Row{Cells: make([]doc.Cell, len(limitColumns))}
			heading.Cells[0] = doc.TextCell(owner, doc.Strong)
			owners, byOwner[owner] = append(owners, owner), []doc.Row{heading}
		}
		byOwner[owner] = append(byOwner[owner], limitColumns.Row(q))
	}
	var rows []doc.Row
	for _, owner := range owners {
		rows = append(rows, byOwner[owner]...)
	}
	return doc.TableOf(limitColumns.Of(nil).Columns, rows)
}
