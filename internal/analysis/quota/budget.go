package quota

import (
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Covers reports whether the allowance pays for any of the accounts.
func (r *Rules) Covers(a *limits.Allowance, accounts []string) bool {
	family := r.Family(a.Accounts...)
	return slices.ContainsFunc(accounts, func(account string) bool { return slices.Contains(family, account) })
}

// OfAllowance returns an allowance with its use still unknown.
func OfAllowance(a *limits.Allowance, now time.Time) Quota {
	return Quota{
		Key: limits.Key{Kind: limits.Budget, Resource: a.Resource}, Scope: OfBudget, Name: a.Name, Limit: a.Limit,
		Period: a.PeriodAt(now), Factor: 1, Allowance: a,
	}
}

// BurnDown cuts a budget's period into so many equal parts, and returns the share that is left at the end of each:
// first of those that have begun, and then, at the recent pace, of the rest.
func (q *Quota) BurnDown(parts int) (past, future []units.Ratio) {
	days := int(math.Round(float64(q.Period.Until.Sub(q.Period.Since)) / float64(units.Day)))
	today := len(q.Burn) - 1
	for part := 0; part < parts && today >= 0; part++ {
		first, last := part*days/parts, ((part+1)*days+parts-1)/parts-1
		if first <= today {
			past = append(past, units.Ratio(q.Burn[min(last, today)]/q.Limit))
		} else if pace, known := q.Pace.Get(); known {
			future = append(future, units.Ratio(max(q.Burn[today]-pace*limits.Amount(last-today), 0)/q.Limit))
		}
	}
	return past, future
}
