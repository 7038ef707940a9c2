package quota

import (
	"math"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Outlook is where a quota is heading at its recent pace. The empty outlook is unknown.
type Outlook string

// The outlooks. Their names appear in JSON.
const (
	Spent       Outlook = "spent"
	RunningOut  Outlook = "running_out"
	Idle        Outlook = "idle"
	LevelsOff   Outlook = "levels_off"
	ResetsFirst Outlook = "resets_first"
	Lasts       Outlook = "lasts"
	// Blocking has something left, but too little for a job that waits.
	Blocking Outlook = "blocking"
	// These two are for a budget outside its period.
	NotBegun Outlook = "not_begun"
	Ended    Outlook = "ended"
)

// horizon is as far as a recent pace is carried forward.
const horizon = 10 * 365 * units.Day

// Forecast sets when a quota that is spent runs out, from its pace.
func (q *Quota) Forecast(now time.Time) {
	q.Resets = q.Policy.Reset.Next(now)
	if q.Kind == limits.Budget {
		q.Resets = q.Period.Until
	}
	// Under `safe`, jobs stop starting once use and the claims of running jobs fill the limit.
	full := q.Limit
	if q.Policy.IsSafe {
		full -= q.Committed.Or(0)
	}
	pace, used := q.Pace.Or(0), q.Used.Or(0)
	wait, reaches := q.timeToReach(used, full)
	switch {
	case !q.Used.IsKnown():
	case q.Kind == limits.Budget && now.Before(q.Period.Since):
		q.Outlook = NotBegun
	case q.Kind == limits.Budget && !now.Before(q.Period.Until):
		q.Outlook = Ended
	case used >= full:
		q.Outlook, q.RunsOut = Spent, now
	case q.Held > 0:
		q.Outlook = Blocking
	case !q.Pace.IsKnown():
	case pace == 0:
		q.Outlook = Idle
	case !reaches && q.Policy.HalfLife > 0:
		q.Outlook = LevelsOff
	case reaches && (q.Resets.IsZero() || now.Add(wait).Before(q.Resets)):
		q.Outlook, q.RunsOut = RunningOut, now.Add(wait)
	case q.Resets.IsZero() || q.Kind == limits.Budget:
		q.Outlook = Lasts
	default:
		q.Outlook = ResetsFirst
		// The same pace may still be too much for a whole period.
		if wait, reaches := q.timeToReach(0, full); reaches && q.Resets.Add(wait).Before(q.Policy.Reset.Next(q.Resets)) {
			q.Outlook, q.RunsOut = RunningOut, q.Resets.Add(wait)
		}
	}
	if q.IsLowerBound && (q.Outlook == Idle || q.Outlook == Lasts) {
		q.Outlook = "" // it may have run out already
	}
}

// Plateau returns the use at which decay takes away as much as the recent pace adds.
func (q *Quota) Plateau() limits.Amount {
	return q.Pace.Or(0) * limits.Amount(float64(q.Policy.HalfLife)/float64(units.Day)/math.Ln2)
}

// timeToReach follows use as it grows at the pace, and approaches its plateau where it also decays.
func (q *Quota) timeToReach(from, to limits.Amount) (wait time.Duration, reaches bool) {
	nanoseconds := float64((to-from)/q.Pace.Or(0)) * float64(units.Day)
	if q.Policy.HalfLife > 0 {
		if q.Plateau() <= to {
			return 0, false
		}
		nanoseconds = math.Log2(float64((q.Plateau()-from)/(q.Plateau()-to))) * float64(q.Policy.HalfLife)
	}
	reaches = nanoseconds >= 0 && nanoseconds <= float64(horizon)
	if !reaches {
		return 0, false
	}
	return time.Duration(nanoseconds).Round(time.Second), true
}

// RoomAt returns when decay or a reset makes room for an amount, if nothing more is charged. It is the zero time
// where that never happens.
func (q *Quota) RoomAt(needed limits.Amount, now time.Time) time.Time {
	// Slurm counts whole minutes, and holds every job once use has reached the limit.
	target := q.Limit - max(needed, 1) + 1
	if target <= 0 {
		return time.Time{}
	}
	reset := q.Policy.Reset.Next(now)
	if q.Policy.HalfLife == 0 {
		return reset
	}
	halvings := max(math.Log2(float64(q.claimed()/target)), 0)
	decayed := now.Add(time.Duration(min(halvings*float64(q.Policy.HalfLife), float64(horizon))).Round(time.Second))
	if !reset.IsZero() && reset.Before(decayed) {
		return reset
	}
	return decayed
}
