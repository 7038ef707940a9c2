package notify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// The digest's defaults.
const (
	DefaultPeriod                    = 7 * units.Day
	DefaultUnused      units.Seconds = 100 * 3600
	DefaultUnusedShare units.Ratio   = 0.25
)

// Status is where a user stands in one run of the digest.
type Status string

// The statuses. Sent, Spooled and NotSent replace Due.
const (
	Due            Status = "due"
	BelowThreshold Status = "below_threshold"
	OptedOut       Status = "opted_out"
	AlreadySent    Status = "already_sent"
	NoLeader       Status = "no_leader"
	Sent           Status = "sent"
	Spooled        Status = "spooled"
	NotSent        Status = "not_sent"
)

// Policy says who gets a digest.
type Policy struct {
	Period time.Duration
	// Unused and UnusedShare must both be reached.
	Unused      units.Seconds
	UnusedShare units.Ratio
	OptOut      []string
	// Tariff prices the jobs, and may be nil.
	Tariff *money.Tariff
}

// Digest is the use of the jobs that ended in one period.
type Digest struct {
	Policy  Policy
	Cluster string
	Window  units.Window
	Totals  usage.Totals
	Bill    *cost.Bill
	// Users has the most unused time first.
	Users []*UserDigest
}

// UserDigest is one user's part.
type UserDigest struct {
	User   string
	Totals usage.Totals
	Bill   *cost.Bill
	Status Status
	// Costliest is the job that left most unused.
	Costliest       *job.Job
	CostliestUnused units.Seconds
	// GPUSuspected sums the jobs whose GPUs were probably idle. See usage.Amounts.
	GPUSuspected units.Seconds

	// Changes are the best few, from a longer history. Quotas are the user's budgets of time.
	Changes []advice.Advice
	Quotas  []*quota.Quota

	tab *cost.Tab
}

// UnusedShare is the part of the measured CPU time that went unused.
func (u *UserDigest) UnusedShare() units.Maybe[units.Ratio] {
	return units.Divide(u.Totals.CPUUnused(), u.Totals.CPUMeasured())
}

// NewDigest sums the jobs that ended in the period before now, so that each counts in only one period.
func NewDigest(
	ctx context.Context, source history.Source, filter job.Filter, policy Policy, now time.Time,
) (*Digest, error) {
	d := &Digest{Policy: policy, Window: units.Window{Since: now.Add(-policy.Period), Until: now}}
	filter.Window = units.Window{Since: d.Window.Since}
	users, tab := map[string]*UserDigest{}, cost.NewTab(policy.Tariff)
	for j, err := range history.Jobs(ctx, source, history.Query{Filter: filter}) {
		if err != nil {
			return nil, err
		}
		if !j.State.HasEnded() || j.End.Before(d.Window.Since) || j.User == "" {
			continue
		}
		if users[j.User] == nil {
			users[j.User] = &UserDigest{User: j.User, tab: cost.NewTab(policy.Tariff)}
			d.Cluster, d.Users = j.Cluster, append(d.Users, users[j.User])
		}
		users[j.User].add(j)
		tab.Add(j)
	}
	d.Bill = tab.Bill()
	for _, u := range d.Users {
		d.Totals.Merge(&u.Totals)
		u.Status, u.Bill = policy.statusOf(u), u.tab.Bill()
	}
	slices.SortFunc(d.Users, func(a, b *UserDigest) int {
		return cmp.Or(cmp.Compare(b.Totals.CPUUnused().Or(-1), a.Totals.CPUUnused().Or(-1)), cmp.Compare(a.User, b.User))
	})
	return d, nil
}

func (u *UserDigest) add(j *job.Job) {
	u.Totals.Add(j)
	u.tab.Add(j)
	if j.GPUs().Or(0) > 0 {
		u.GPUSuspected += new(usage.TotalsOf([]*job.Job{j})).GPUSuspected()
	}
	if use := j.Usage(); use.CPUUnused().Or(0) > u.CostliestUnused {
		u.Costliest, u.CostliestUnused = j, use.CPUUnused().Or(0)
	}
}

// IsSuspected reports whether so much GPU time was probably idle that the user should hear of it.
func (u *UserDigest) IsSuspected() bool { return u.GPUSuspected >= usage.SuspectFrom }

// IsReachedBy reports whether a user left enough CPU time unused for a mail.
func (p *Policy) IsReachedBy(u *UserDigest) bool {
	return u.Totals.CPUUnused().Or(0) >= p.Unused && u.UnusedShare().Or(0) >= p.UnusedShare
}

func (p *Policy) statusOf(u *UserDigest) Status {
	switch {
	case !p.IsReachedBy(u) && !u.IsSuspected():
		return BelowThreshold
	case slices.Contains(p.OptOut, u.User):
		return OptedOut
	}
	return Due
}

// changesAmong picks the three best changes that matter, among the workloads that ran in the period.
func (d *Digest) changesAmong(all []advice.Advice) []advice.Advice {
	const mostChanges = 3
	changes := slices.DeleteFunc(slices.Clone(all), func(a advice.Advice) bool {
		return a.LastEnd.Before(d.Window.Since) || !a.Matters()
	})
	return changes[:min(len(changes), mostChanges)]
}
