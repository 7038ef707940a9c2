// Package quota finds the limits that bind a user or a job, what is left of each, and when it runs out.
// It is pure analysis: the time and every record are given to it.
package quota

import (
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
