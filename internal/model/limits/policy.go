package limits

import (
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Policy is how a cluster enforces limits, and how it forgets use.
type Policy struct {
	// IsEnforced says that Slurm applies limits at all. With IsSafe, a job starts only if all of it fits.
	IsEnforced, IsSafe bool
	// CountsUse says that the priority plugin keeps the totals that GrpTRESMins is compared with.
	CountsUse bool
	// HalfLife is zero where use does not decay.
	HalfLife time.Duration
	// MayNotDecay says that a QOS's flags are unknown, so NoDecay may be among them.
	MayNotDecay bool
	Reset       ResetPeriod
}

// ResetPeriod is PriorityUsageResetPeriod, such as MONTHLY.
type ResetPeriod string

// PolicyOf reads the cluster's settings.
func PolicyOf(facts *cluster.Facts) Policy {
	const enforce = "AccountingStorageEnforce"
	policy := Policy{
		IsSafe:    facts.HasFlag(enforce, "safe") || facts.HasFlag(enforce, "all"),
		CountsUse: strings.HasSuffix(facts.Setting("PriorityType"), "multifactor"),
		Reset:     ResetPeriod(strings.ToUpper(facts.Setting("PriorityUsageResetPeriod"))),
	}
	policy.IsEnforced = policy.IsSafe || facts.HasFlag(enforce, "limits")
	if halfLife, err := units.ParseClock(facts.Setting("PriorityDecayHalfLife")); err == nil {
		policy.HalfLife = halfLife.Duration()
	}
	return policy
}

// Next returns the first reset after a moment, or the zero time if there is none. Slurm resets at the
// controller's midnight, which is taken to be the moment's.
func (p ResetPeriod) Next(after time.Time) time.Time {
	year, month, day := after.Date()
	switch p {
	case "DAILY":
		day++
	case "WEEKLY":
		day += 7 - int(after.Weekday())
	case "MONTHLY":
		month, day = month+1, 1
	case "QUARTERLY":
		month, day = month+3-(month-1)%3, 1
	case "YEARLY":
		year, month, day = year+1, time.January, 1
	default:
		return time.Time{}
	}
	return time.Date(year, month, day, 0, 0, 0, 0, after.Location())
}
