// Package quota finds the limits that bind a user or a job, what is left of each, and when it runs out.
// It is pure analysis: the time and every record are given to it.
package quota

import (
	"cmp"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Scope is the kind of thing that has a limit.
type Scope string

// The scopes. Their names appear in JSON.
const (
	OfUser    Scope = "user"
	OfAccount Scope = "account"
	OfQOS     Scope = "qos"
	OfBudget  Scope = "budget"
)

// Quota is one limit, with its use.
type Quota struct {
	limits.Key
	Scope Scope
	// Name is the user's, account's, QOS's or budget's. User, Account and Partition narrow it, where they apply.
	Name, User, Account, Partition string

	Limit limits.Amount
	// Used is unknown for a limit on one job. Committed is what running jobs add if they reach their time limits.
	Used, Committed units.Maybe[limits.Amount]
	// Policy is the cluster's, less the decay that a QOS may switch off.
	Policy limits.Policy
	// Factor multiplies a job's time before it is compared with what is left.
	Factor float64
	// ExceptQOS lists the user's QOS that set the same limit, or scale it, so that this figure does not hold there.
	ExceptQOS []string
	// Binds is set on a limit of a whole QOS: those of the viewer's accounts whose jobs may be in it.
	Binds []string
	// LimitFactor, unless it is zero, has made Limit from Unscaled.
	LimitFactor float64
	Unscaled    limits.Amount

	// The rest is known only for a quota that is spent.

	// Pace is the use of a day, averaged over PaceOver.
	Pace     units.Maybe[limits.Amount]
	PaceOver time.Duration
	// RunsOut is zero unless the outlook is Spent or RunningOut. Resets is when use next goes back to zero.
	RunsOut, Resets time.Time
	Outlook         Outlook
	// Period and Burn are a budget's: its year, and what was left at the end of each day so far.
	Period units.Window
	Burn   []limits.Amount
	// Allowance is what a budget was made from.
	Allowance *limits.Allowance
	// IsLowerBound says that jobs are missing from a budget's use.
	IsLowerBound bool
	// Held counts the waiting jobs that Slurm holds at this quota.
	Held int
}

// Left returns what neither past nor running jobs have claimed.
func (q *Quota) Left() units.Maybe[limits.Amount] {
	return units.KnownIf(max(q.Limit-q.claimed(), 0), q.Used.IsKnown())
}

func (q *Quota) claimed() limits.Amount { return q.Used.Or(0) + q.Committed.Or(0) }

// Share returns the part that is used or committed. Of a limit of zero, that is all.
func (q *Quota) Share() units.Maybe[units.Ratio] {
	if q.Limit == 0 {
		return units.KnownIf[units.Ratio](1, q.Used.IsKnown())
	}
	return units.KnownIf(units.Ratio(q.claimed()/q.Limit), q.Used.IsKnown())
}

// Reaches reports whether a quota that is spent has that share used or committed. A limit of zero is a ban, not a
// quota that is running low, and a budget that has ended is past helping.
func (q *Quota) Reaches(share units.Ratio) bool {
	return q.Kind.IsSpent() && q.Limit > 0 && q.Outlook != Ended && q.Used.IsKnown() && q.Share().Or(0) >= share
}

// IsEnforced reports whether Slurm holds jobs to the limit.
func (q *Quota) IsEnforced() bool {
	return q.Policy.IsEnforced && q.Kind != limits.Budget && (q.Policy.CountsUse || !q.Kind.IsSpent())
}

// Accounts returns those whose use a quota is: a budget's, or an account's own. Other quotas have none.
func (q *Quota) Accounts() []string {
	switch {
	case q.Allowance != nil:
		return q.Allowance.Accounts
	case q.Scope == OfAccount:
		return []string{q.Account}
	}
	return nil
}

// WorstFirst orders quotas by how soon somebody must act: those that have run out, those that hold jobs, those that
// will run out, the soonest first, and then the rest by their share.
func WorstFirst(a, b *Quota) int {
	rank := func(q *Quota) int {
		if q.Limit == 0 || !q.Kind.IsSpent() {
			return -3
		}
		return map[Outlook]int{Spent: 3, Blocking: 2, RunningOut: 1, NotBegun: -1, Ended: -2}[q.Outlook]
	}
	sooner := 0
	if a.Outlook == RunningOut && b.Outlook == RunningOut {
		sooner = a.RunsOut.Compare(b.RunsOut)
	}
	return cmp.Or(rank(b)-rank(a), sooner, cmp.Compare(b.Share().Or(0), a.Share().Or(0)))
}
