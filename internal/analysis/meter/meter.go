// Package meter measures the use of budgets, and the pace of every quota that is spent, from sums of jobs.
package meter

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Meter adds up the jobs that are charged to one quota.
type Meter struct {
	quota *quota.Quota
	// Filter selects those jobs, over the time that matters.
	Filter job.Filter
	// byPartition lists the partitions whose every job counts against a QOS, whatever the job's own.
	byPartition []string
	factors     map[string]float64

	now        time.Time
	paceWindow units.Window
	// recent is the use within paceWindow, and daily a budget's on each day of its period so far.
	recent                 units.Seconds
	daily                  []units.Seconds
	committed              limits.Amount
	isUncounted, isEndless bool
}

// OfLimit prepares to measure the pace of one of Slurm's quotas.
func OfLimit(r *quota.Rules, q *quota.Quota, paceOver time.Duration, now time.Time) *Meter {
	m := &Meter{
		quota: q, now: now, paceWindow: units.Window{Since: now.Add(-paceOver), Until: now}, factors: map[string]float64{},
	}
	m.Filter.Window.Since = m.paceWindow.Since
	for _, qos := range r.QOS {
		m.factors[qos.Name] = qos.UsageFactor.Or(1)
	}
	switch q.Scope {
	case quota.OfUser:
		m.Filter.Users, m.Filter.Accounts = []string{q.User}, []string{q.Account}
		if q.Partition != "" {
			m.Filter.Partitions = []string{q.Partition}
		}
	case quota.OfAccount:
		m.Filter.Accounts = r.Family(q.Name)
	default:
		for partition, name := range r.PartitionQOS {
			if name == q.Name {
				m.byPartition = append(m.byPartition, partition)
			}
		}
		if len(m.byPartition) == 0 {
			m.Filter.QOSs = []string{q.Name}
		}
	}
	return m
}

// Quota returns the one that is measured.
func (m *Meter) Quota() *quota.Quota { return m.quota }

// isCharged reports whether the jobs with some owners count against the quota.
func (m *Meter) isCharged(owner *job.Job) bool {
	return m.Filter.MatchesOwner(owner) &&
		(len(m.byPartition) == 0 || owner.QOS == m.quota.Name || slices.Contains(m.byPartition, owner.Partition))
}

// charge returns what a row of its jobs takes of the quota.
func (m *Meter) charge(row *usage.Tally) units.Seconds {
	held, isCounted := row.Held(m.quota.Resource).Get()
	m.isUncounted = m.isUncounted || !isCounted
	if factor, found := m.factors[row.QOS]; found {
		held *= units.Seconds(factor)
	}
	return held
}

func (m *Meter) addToPace(row *usage.Tally) {
	if m.paceWindow != (units.Window{}) {
		m.recent += m.charge(row)
	}
}

// finish writes what was measured into the quota.
func (m *Meter) finish() {
	q := m.quota
	if m.isUncounted {
		return
	}
	q.PaceOver = m.paceWindow.Until.Sub(m.paceWindow.Since)
	if q.PaceOver > 0 {
		q.Pace = units.Known(amountOf(m.recent) * limits.Amount(units.Day) / limits.Amount(q.PaceOver))
	}
	if q.Kind != limits.Budget {
		return
	}
	var used units.Seconds
	q.Burn = make([]limits.Amount, len(m.daily))
	for day, amount := range m.daily {
		used += amount
		q.Burn[day] = max(q.Limit-amountOf(used), 0)
	}
	q.Used, q.Committed = units.Known(amountOf(used)), units.KnownIf(m.committed, !m.isEndless)
}

func amountOf(held units.Seconds) limits.Amount { return limits.Amount(held / 60) }
