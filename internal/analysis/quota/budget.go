package quota

import (
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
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

// BudgetMeter prepares to measure both the use and the pace of an allowance's quota.
func (r *Rules) BudgetMeter(q *Quota, a *limits.Allowance, paceOver time.Duration, now time.Time) *Meter {
	m := &Meter{quota: q, now: now, paceWindow: units.Window{Since: now.Add(-paceOver), Until: now}}
	m.Filter = job.Filter{Accounts: r.Family(a.Accounts...), Partitions: a.Partitions, QOSs: a.QOSs}
	m.Filter.Window.Since = q.Period.Since
	if m.paceWindow.Since.Before(q.Period.Since) {
		m.Filter.Window.Since = m.paceWindow.Since
	}
	if q.Period.Until.Before(now) {
		m.Filter.Window.Until, m.paceWindow = q.Period.Until, units.Window{}
	}
	for day := q.Period.Since; day.Before(now) && day.Before(q.Period.Until); day = day.AddDate(0, 0, 1) {
		m.daily = append(m.daily, 0)
	}
	return m
}

func (m *Meter) addToBudget(j *job.Job, held limits.Amount) {
	start := m.quota.Period.Since
	dayAt := func(i int) time.Time { return start.AddDate(0, 0, i) }
	// Daylight saving can move a day's start by an hour, so the search begins a day early.
	for i := max(int(j.Start.Sub(start)/units.Day)-1, 0); i < len(m.daily) && dayAt(i).Before(endOf(j, m.now)); i++ {
		m.daily[i] += held * ranWithin(j, units.Window{Since: dayAt(i), Until: dayAt(i + 1)}, m.now)
	}
	if j.State.IsActive() && m.quota.Period.Contains(m.now) && held > 0 {
		left := min(j.TimeLimit.Or(0)-j.Elapsed.Or(0), m.quota.Period.Until.Sub(m.now))
		m.committed += held * minutes(max(left, 0))
		m.isEndless = m.isEndless || !j.TimeLimit.IsKnown()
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

func minutes(d time.Duration) limits.Amount { return limits.Amount(d.Minutes()) }
