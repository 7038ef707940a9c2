package advice

import (
	"math"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// A forecast cannot foresee a new input, and then runs are killed together. So the damage is bounded apart from any
// forecast: few runs may rest on a cut at a time, and cuts stop while their kills are over the user's budget.
const (
	// The least and the most runs of a workload that may rest on a cut which no run has confirmed.
	leastRoom, mostRoom = 5, 30
	// hoursRoom is how many times the user's finished core-hours those runs may put at stake.
	hoursRoom = 10
	// burntPerRisk is the share of core-hours that may be burnt, as a multiple of the risk.
	burntPerRisk = 2
)

// worthARun is what a run must hold to earn each place in the room: 2 GiB for an hour, or a limit of 2 core-hours.
// A kill is the same nuisance at any size, while a cut saves in proportion.
var worthARun = [resources]float64{float64(2*units.GiB) * 3600, 2 * 3600}

// Record is how advice would have fared on a user's own history.
type Record struct{ Memory, Time Score }

// Add sums the records of several users.
func (r *Record) Add(other *Record) {
	r.Memory.add(other.Memory)
	r.Time.add(other.Time)
}

func (r *Record) of(which resource) *Score {
	if which == memory {
		return &r.Memory
	}
	return &r.Time
}

// isSpent reports whether kills have used up the budget of runs, or that of core-hours. The first is half the risk, to
// the nearest run, which leaves the other half for the kills that come before it is known to be spent.
func (s *Score) isSpent(risk units.Ratio) bool {
	return float64(s.Killed) > math.Round(float64(risk)/2*float64(s.Jobs)) || s.burnt > float64(BurntAllowed(risk))*s.used
}

// room returns how many runs may rest on a cut to a limit before one of them has completed. Finished is the
// core-seconds of the user's completed runs.
func (q *question) room(e *evidence, limit, finished float64) int {
	cpus, meanSeconds := float64(max(q.request.granted, 1)), e.seconds/float64(e.runs)
	held, atStake := max(e.scale, limit)*cpus, limit*cpus
	if q.resource == memory {
		held, atStake = e.scale*float64(q.request.nodes)*meanSeconds, meanSeconds*cpus
	}
	byRuns := min(max(held/worthARun[q.resource], leastRoom), mostRoom)
	return int(min(byRuns, max(hoursRoom*finished/atStake, 1)))
}

// crowding multiplies the price of a kill where many runs follow a few pilots, which may be unlike them. Run times
// differ more within a submission than memory does.
func (q *question) crowding(e *evidence) float64 {
	const mostCrowding = 16
	if !e.isPiloted {
		return 1
	}
	usual := [resources]float64{memory: mostRoom, wallTime: mostRoom / 4}[q.resource]
	return min(max(float64(q.burst.followers)/usual, 1), mostCrowding)
}
