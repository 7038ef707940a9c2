package share

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Explanation is what lies behind a user's fairshare in one account.
type Explanation struct {
	User *sched.Shareholder
	// Ranked is the number of users that the rank is among, if all are visible.
	Ranked     units.Maybe[int]
	IsFairTree bool
	// Levels leads from the top account down to the user.
	Levels []*sched.Shareholder
	// Cause is the highest level that has used more than its share, or nil.
	Cause *sched.Shareholder
	// Points is what the factor adds to a job's priority, of a possible Weight.
	Points, Weight units.Maybe[int]
	// HalfLife is zero where use does not decay, and Reset where it is never set back to zero.
	HalfLife time.Duration
	Reset    time.Time
	// Recovery is how long the cause must run nothing to be back at its share, while the others go on as they have.
	Recovery units.Maybe[time.Duration]
}

// Explain works out one user's row.
func Explain(user *sched.Shareholder, ranked units.Maybe[int], facts *cluster.Facts, now time.Time) Explanation {
	policy := limits.PolicyOf(facts)
	isRoot := func(r *sched.Shareholder) bool { return r.Parent == nil && r.User == "" }
	e := Explanation{
		User: user, Ranked: ranked, IsFairTree: IsFairTree(facts), HalfLife: policy.HalfLife,
		Reset:  policy.Reset.Next(now),
		Levels: slices.DeleteFunc(user.Lineage(), isRoot),
	}
	factor, known := user.Factor.Get()
	if !known {
		return e
	}
	if weight, err := strconv.Atoi(facts.Setting("PriorityWeightFairShare")); err == nil {
		e.Points, e.Weight = units.Known(int(factor*float64(weight))), units.Known(weight)
	}
	for _, r := range slices.Backward(e.Levels) {
		if r.IsOverServed() && (e.IsFairTree || r == user) {
			e.Cause = r
		}
	}
	if e.Cause != nil && e.IsFairTree && e.HalfLife > 0 {
		used, entitled := float64(e.Cause.Effective.Or(0)), float64(e.Cause.Entitled.Or(0))
		// The others' decayed use stays level while its own halves, so the odds of its part halve too.
		halvings := math.Log2(used / (1 - used) * (1 - entitled) / entitled)
		if entitled > 0 && used < 1 {
			e.Recovery = units.Known(time.Duration(halvings * float64(e.HalfLife)).Round(time.Minute))
		}
	}
	return e
}

// IsFairTree reports whether the cluster uses Slurm's default algorithm.
func IsFairTree(facts *cluster.Facts) bool {
	return !facts.HasFlag("PriorityFlags", "NO_FAIR_TREE") && !facts.HasFlag("PriorityFlags", "DEPTH_OBLIVIOUS")
}
