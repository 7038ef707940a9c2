package view

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// projectColumns give each quota of a site one row.
var projectColumns = field.Table[*quota.Quota]{
	{Title: "Project", Shrinks: true, Adorn: func(q *quota.Quota, cell *doc.Cell) {
		cell.Text = why.LimitOwner(q)
		if accounts := q.Accounts(); len(accounts) > 0 {
			cell.To = doc.Address("quotas?" + url.Values{"account": accounts}.Encode())
		}
	}},
	{Title: "Hours of", Header: "HOURS", Value: func(q *quota.Quota) field.Value {
		return field.Text(cmp.Or(map[limits.Resource]string{limits.Memory: "GiB"}[q.Resource], q.Resource.Noun()))
	}},
	{Title: "Limit", IsMinor: true, Spare: 1, Value: func(q *quota.Quota) field.Value {
		return quotaHours(q, units.Known(q.Limit))
	}},
	{Title: "Used", IsMinor: true, Value: func(q *quota.Quota) field.Value {
		return bounded(q, ">=", quotaHours(q, q.Used))
	}},
	{Title: "Share", Help: "used, with what running jobs may still use", Value: func(q *quota.Quota) field.Value {
		return bounded(q, ">=", field.Ratio(q.Share()).Styled(QuotaStyle(q)))
	}},
	{Title: "Left", Value: func(q *quota.Quota) field.Value { return bounded(q, "<=", quotaHours(q, q.Left())) }},
	{Title: "A day", IsMinor: true, Value: func(q *quota.Quota) field.Value { return quotaHours(q, q.Pace) }},
	{Title: "Runs out", Value: func(q *quota.Quota) field.Value { return field.Text(runsOut(q)) }},
}

// projectsBlocks explains a share that is visibly more than the use beside it.
func projectsBlocks(quotas []*quota.Quota) []doc.Block {
	isBooked := func(q *quota.Quota) bool {
		return q.Share().Or(0)-units.Divide(q.Used, units.Known(q.Limit)).Or(0) >= 0.01
	}
	note := units.KnownIf("Share and left also count what running jobs may still use.",
		slices.ContainsFunc(quotas, isBooked))
	return blocks(projectColumns.Of(quotas), doc.Aside(note.Or("")))
}

func quotaHours(q *quota.Quota, amount units.Maybe[limits.Amount]) field.Value {
	seconds := amount.Or(0).Seconds()
	if q.Resource == limits.Memory {
		seconds /= units.Seconds(units.GiB / units.MiB)
	}
	return field.Hours(units.KnownIf(seconds, amount.IsKnown()))
}

func bounded(q *quota.Quota, sign string, value field.Value) field.Value {
	if !q.IsLowerBound || !value.IsKnown() {
		return value
	}
	return value.ShownAs(sign + value.String())
}

func runsOut(q *quota.Quota) string {
	switch {
	case q.Outlook == quota.Blocking:
		return "blocks " + units.Plural(q.Held, "job")
	case q.Outlook == quota.RunningOut && q.IsLowerBound:
		return "by " + units.FormatDay(q.RunsOut)
	case q.Outlook == quota.RunningOut:
		return units.FormatDay(q.RunsOut)
	}
	return map[quota.Outlook]string{
		quota.Spent: "spent", quota.Idle: "not in use", quota.LevelsOff: "levels off", quota.ResetsFirst: "resets first",
		quota.Lasts: "lasts", quota.NotBegun: "not begun", quota.Ended: "ended",
	}[q.Outlook]
}
