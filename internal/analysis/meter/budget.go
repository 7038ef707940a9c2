package meter

import (
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// OfBudget prepares to measure both the use and the pace of an allowance's quota.
func OfBudget(r *quota.Rules, q *quota.Quota, paceOver time.Duration, now time.Time) *Meter {
	m := &Meter{quota: q, now: now, paceWindow: units.Window{Since: now.Add(-paceOver), Until: now}}
	m.Filter = job.Filter{Accounts: r.Family(q.Accounts()...), Partitions: q.Allowance.Partitions, QOSs: q.Allowance.QOSs}
	m.Filter.Window.Since = q.Period.Since
	if m.paceWindow.Since.Before(q.Period.Since) {
		m.Filter.Window.Since = m.paceWindow.Since
	}
	if q.Period.Until.Before(now) {
		m.Filter.Window.Until, m.paceWindow = q.Period.Until, units.Window{}
	}
	if last := slices.MinFunc([]time.Time{now, q.Period.Until}, time.Time.Compare); last.After(q.Period.Since) {
		m.daily = make([]units.Seconds, m.dayOf(usage.Day.Around(last.Add(-time.Nanosecond)).Since.Unix())+1)
	}
	return m
}

// dayOf numbers the day of a budget's period that starts at a Unix time. Daylight saving can move that by an hour.
func (m *Meter) dayOf(start int64) int {
	return int(math.Round(float64(start-m.quota.Period.Since.Unix()) / units.Day.Seconds()))
}

func (m *Meter) addToDay(row *usage.Tally) {
	if day := m.dayOf(row.Start); day >= 0 && day < len(m.daily) {
		m.daily[day] += m.charge(row)
	}
}

// commit counts the time that a running job has left.
func (m *Meter) commit(j *job.Job) {
	held := m.quota.Resource.Of(j.Allocated).Or(0)
	if m.quota.Kind == limits.Budget && m.quota.Period.Contains(m.now) && held > 0 {
		left := min(j.TimeLimit.Or(0)-j.Elapsed.Or(0), m.quota.Period.Until.Sub(m.now))
		m.committed += held * limits.Amount(max(left, 0).Minutes())
		m.isEndless = m.isEndless || !j.TimeLimit.IsKnown()
	}
}
