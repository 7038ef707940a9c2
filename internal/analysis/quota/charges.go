package quota

import (
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Meter adds up the jobs that are charged to one quota.
type Meter struct {
	quota *Quota
	// Filter selects those jobs, over the time that matters.
	Filter job.Filter
	// byPartition lists the partitions whose every job counts against a QOS, whatever the job's own.
	byPartition []string
	factors     map[string]float64

	now                    time.Time
	paceWindow             units.Window
	recent, committed      limits.Amount
	daily                  []limits.Amount
	isUncounted, isEndless bool
}

// Meter prepares to measure the pace of one of Slurm's quotas.
func (r *Rules) Meter(q *Quota, paceOver time.Duration, now time.Time) *Meter {
	m := &Meter{
		quota: q, now: now, paceWindow: units.Window{Since: now.Add(-paceOver), Until: now}, factors: map[string]float64{},
	}
	m.Filter.Window.Since = m.paceWindow.Since
	for _, qos := range r.QOS {
		m.factors[qos.Name] = qos.UsageFactor.Or(1)
	}
	switch q.Scope {
	case OfUser:
		m.Filter.Users, m.Filter.Accounts = []string{q.User}, []string{q.Account}
		if q.Partition != "" {
			m.Filter.Partitions = []string{q.Partition}
		}
	case OfAccount:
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
func (m *Meter) Quota() *Quota { return m.quota }

// Add counts one attempt of a job, if it is charged to the quota.
func (m *Meter) Add(j *job.Job) {
	isCharged := len(m.byPartition) == 0 || j.QOS == m.quota.Name || slices.Contains(m.byPartition, j.Partition)
	if j.Start.IsZero() || !j.HasStarted() || !isCharged || !m.Filter.MatchesOwner(j) {
		return
	}
	held, known := m.quota.Resource.Of(j.Allocated).Get()
	if factor, found := m.factors[j.QOS]; found {
		held *= limits.Amount(factor)
	}
	m.isUncounted = m.isUncounted || !known && j.Overlaps(m.Filter.Window)
	m.recent += held * ranWithin(j, m.paceWindow, m.now)
	if m.quota.Kind == limits.Budget {
		m.addToBudget(j, held)
	}
}

// ranWithin returns the minutes of a window in which a job ran. Time suspended is spread evenly, since Slurm does
// not record when it was.
func ranWithin(j *job.Job, w units.Window, now time.Time) limits.Amount {
	end := endOf(j, now)
	from, to := max(j.Start.Unix(), w.Since.Unix()), min(end.Unix(), w.Until.Unix())
	if to <= from {
		return 0
	}
	whole := end.Sub(j.Start)
	running := 1 - min(float64(j.Suspended.Or(0))/float64(whole), 1)
	return limits.Amount(float64(to-from) / 60 * running)
}

func endOf(j *job.Job, now time.Time) time.Time {
	if j.End.IsZero() || j.End.After(now) {
		return now
	}
	return j.End
}

// Finish writes what was measured into the quota.
func (m *Meter) Finish() {
	q := m.quota
	if m.isUncounted {
		return
	}
	q.PaceOver = m.paceWindow.Until.Sub(m.paceWindow.Since)
	if q.PaceOver > 0 {
		q.Pace = units.Known(m.recent * limits.Amount(units.Day) / limits.Amount(q.PaceOver))
	}
	if q.Kind != limits.Budget {
		return
	}
	var used limits.Amount
	for _, amount := range m.daily {
		used += amount
		q.Burn = append(q.Burn, max(q.Limit-used, 0))
	}
	q.Used, q.Committed = units.Known(used), units.KnownIf(m.committed, !m.isEndless)
}

// Meters feeds many meters from one reading of the jobs.
type Meters struct {
	// Filter selects every job that any of them needs.
	Filter    job.Filter
	all, wide []*Meter
	byAccount map[string][]*Meter
}

// Together joins at least one meter.
func Together(meters []*Meter) *Meters {
	const mostNamed = 100 // more would make a long command, and spare Slurm little
	g := &Meters{Filter: meters[0].Filter, all: meters, byAccount: map[string][]*Meter{}}
	ifShared := func(kept *[]string, other []string) {
		if !slices.Equal(*kept, other) {
			*kept = nil
		}
	}
	for _, m := range meters {
		for _, account := range m.Filter.Accounts {
			g.byAccount[account] = append(g.byAccount[account], m)
		}
		if len(m.Filter.Accounts) == 0 {
			g.wide = append(g.wide, m)
		}
		ifShared(&g.Filter.Users, m.Filter.Users)
		ifShared(&g.Filter.Partitions, m.Filter.Partitions)
		ifShared(&g.Filter.QOSs, m.Filter.QOSs)
		if m.Filter.Window.Since.Before(g.Filter.Window.Since) {
			g.Filter.Window.Since = m.Filter.Window.Since
		}
		if !m.Filter.Window.Until.Equal(g.Filter.Window.Until) {
			g.Filter.Window.Until = time.Time{}
		}
	}
	g.Filter.Accounts = nil
	if len(g.wide) == 0 && len(g.byAccount) <= mostNamed {
		g.Filter.Accounts = slices.Sorted(maps.Keys(g.byAccount))
	}
	return g
}

// Add counts every attempt of a job.
func (g *Meters) Add(j *job.Job) {
	for _, attempt := range j.Attempts() {
		for _, m := range g.byAccount[attempt.Account] {
			m.Add(attempt)
		}
		for _, m := range g.wide {
			m.Add(attempt)
		}
	}
}

// Finish writes what was measured into the quotas.
func (g *Meters) Finish() {
	for _, m := range g.all {
		m.Finish()
	}
}
