package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// QuotaFields gives the JSON and CSV of `sfit quota`.
var QuotaFields = slices.Concat(quotaIdentity, quotaAmounts, field.Table[*quota.Quota]{
	{Name: "claimed_share", Value: func(q *quota.Quota) field.Value { return field.Ratio(q.Share()) }},
	{Name: "pace_per_day_seconds",
		Value: func(q *quota.Quota) field.Value { return amountValue(q.Key, "seconds", q.Pace) }},
	{Name: "outlook", Value: func(q *quota.Quota) field.Value { return field.Text(q.Outlook) }},
	{Name: "runs_out", Value: func(q *quota.Quota) field.Value { return field.Time(q.RunsOut) }},
	{Name: "resets", Value: func(q *quota.Quota) field.Value { return field.Time(q.Resets) }},
	{Name: "period_start", Value: func(q *quota.Quota) field.Value { return field.Time(q.Period.Since) }},
	{Name: "half_life_seconds", Value: func(q *quota.Quota) field.Value {
		return field.Duration(units.KnownIf(q.Policy.HalfLife, q.Kind.IsSpent() && q.Policy.HalfLife > 0))
	}},
	{Name: "enforced", Value: func(q *quota.Quota) field.Value { return field.Bool(q.IsEnforced()) }},
	{Name: "except_qos", Value: func(q *quota.Quota) field.Value { return field.List(q.ExceptQOS, field.Text) }},
	{Name: "summary", Value: func(q *quota.Quota) field.Value { return field.Text(why.LimitSummary(q)) }},
	{Name: "used_is_lower_bound", Value: func(q *quota.Quota) field.Value { return field.Bool(q.IsLowerBound) }},
	{Name: "held_job_count", Value: func(q *quota.Quota) field.Value { return field.Count(units.NonZero(q.Held)) }},
})

var quotaIdentity = field.Table[*quota.Quota]{
	{Name: "scope", Value: func(q *quota.Quota) field.Value { return field.Text(q.Scope) }},
	{Name: "name", Value: func(q *quota.Quota) field.Value { return field.Text(q.Name) }},
	{Name: "user", Value: func(q *quota.Quota) field.Value { return field.Text(q.User) }},
	{Name: "account", Value: func(q *quota.Quota) field.Value { return field.Text(q.Account) }},
	{Name: "partition", Value: func(q *quota.Quota) field.Value { return field.Text(q.Partition) }},
	{Name: "kind", Value: func(q *quota.Quota) field.Value { return field.Text(q.Kind) }},
	{Name: "resource", Value: func(q *quota.Quota) field.Value { return field.Text(q.Resource) }},
}

var quotaAmounts = slices.Concat(
	amountFields("limit", "", func(q *quota.Quota) units.Maybe[limits.Amount] { return units.Known(q.Limit) }),
	amountFields("used", "", func(q *quota.Quota) units.Maybe[limits.Amount] { return q.Used }),
	amountFields("committed", "seconds", func(q *quota.Quota) units.Maybe[limits.Amount] { return q.Committed }),
	amountFields("left", "", (*quota.Quota).Left),
)

// amountFields makes a field for each unit that an amount may have, or for the only one. The others are null.
func amountFields(name, only string, amount func(*quota.Quota) units.Maybe[limits.Amount]) field.Table[*quota.Quota] {
	var fields field.Table[*quota.Quota]
	for unit := range strings.FieldsSeq(cmp.Or(only, "seconds count bytes")) {
		fields = append(fields, field.Field[*quota.Quota]{
			Name: name + "_" + unit, Value: func(q *quota.Quota) field.Value { return amountValue(q.Key, unit, amount(q)) },
		})
	}
	return fields
}

func amountValue(key limits.Key, unit string, amount units.Maybe[limits.Amount]) field.Value {
	value, known := amount.Get()
	switch {
	case key.Kind.IsTime():
		return field.Span(units.KnownIf(value.Seconds(), known && unit == "seconds"))
	case key.Resource == limits.Memory:
		return field.Size(units.KnownIf(value.Bytes(), known && unit == "bytes"))
	}
	return field.Count(units.KnownIf(int(value), known && unit == "count"))
}

// QuotaJSON returns the quotas for programs. A budget also has what was left at the end of each of its days.
func QuotaJSON(quotas []*quota.Quota) field.Value {
	return field.List(quotas, func(q *quota.Quota) field.Value {
		burn := field.List(q.Burn, func(left limits.Amount) field.Value { return field.Span(units.Known(left.Seconds())) })
		return field.Object(append(QuotaFields.Members(q), field.Named("daily_left_seconds", burn))...)
	})
}
