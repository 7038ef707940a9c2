package advice

import (
	"cmp"
	"math"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	afterKill   = 1.5  // the multiple of a limit that killed a run
	oftenKilled = 0.15 // the share of killed runs that later successes do not excuse
	// nearLimit is the share of a limit above which a run only just fitted, and recentRuns how long that is remembered.
	nearLimit, recentRuns = 0.95, 10
	// againAndAgain is how many times a run must be sent to the same limit for that to look intended.
	againAndAgain = 3
)

// isLike reports whether two requests have the same size, and the same limit on a resource.
func (s shape) isLike(other shape, r resource) bool {
	return s.hasSizeOf(other) && s.limit(r) == other.limit(r)
}

func (s shape) hasSizeOf(other shape) bool {
	return s.nodes == other.nodes && s.cpus == other.cpus && s.gpus == other.gpus
}

// needed returns the least limit that kills and near misses call for, and notes the kills. Only runs like the next
// one count: a name may stand for work of any size, and its owner has told the sizes apart by their requests.
func (q *question) needed(a *answer) (needed float64) {
	r, asked := q.resource, q.asked()
	measured, kills, known, worstKill := 0, 0, 0, 0.0
	for _, s := range q.track.strands {
		g := &s.gauges[r]
		if !s.isLike(q.request.shape, r) || a.isPiloted { // pilots say more than earlier submissions do
			continue
		}
		if g.killed > 0 {
			a.lastKill, a.toRepeat = g.lastKill.id, max(a.toRepeat, q.need(s, g.mostKilled)*afterKill)
		}
		measured += g.measured
		if g.isKnown {
			known += g.killed
			continue
		}
		kills += g.killed
		if g.killed > 0 {
			worstKill = max(worstKill, q.need(s, g.mostKilled))
		}
		if g.isOpen {
			needed = max(needed, worstKill*afterKill)
		}
		if g.hasNearMiss() && !q.mayBeCache(g.nearMiss.need[r]) {
			needed = max(needed, q.need(s, g.nearMiss.need[r])*headroom+q.lead())
		}
	}
	if float64(kills) > oftenKilled*float64(kills+measured) {
		needed = max(needed, worstKill*afterKill)
	}
	for _, n := range q.burst.pilots {
		if n.reading[r] == killed && n.need[r]*afterKill > asked {
			needed, kills = max(needed, n.need[r]*afterKill), max(kills, 1)
		}
	}
	a.killed = kills + known
	if !a.isPiloted {
		open, settled := q.shortfall()
		needed, a.toRepeat = max(needed, open.wanted), max(a.toRepeat, settled.wanted)
		if open.wanted > 0 && !open.isUnmeasured && open.kills >= a.killed {
			a.rerunNeed = open.most
		}
		a.killed = max(a.killed, open.kills)
	}
	return max(needed, q.neededByScript())
}

// neededByScript finds a script that asks for less than its latest runs took. A job's name is too weak a sign of that.
func (q *question) neededByScript() float64 {
	r, latest := q.resource, q.track.latest
	if !q.request.isScript || latest == nil || latest.nodes < q.request.nodes {
		return 0
	}
	g := &latest.strand.gauges[r]
	need := q.need(latest.strand, g.most)
	switch {
	case g.isOpen && q.asked() <= latest.limit(r):
		return need * afterKill
	case g.measured > 0 && g.killed == 0 && need+q.lead() > q.asked() && !q.mayBeCache(need):
		return need*headroom + q.lead()
	}
	return 0
}

func (q *question) mayBeCache(need float64) bool {
	const overshoot = 1.02
	return q.cacheMayFill && need <= q.asked()*overshoot && need >= q.asked()*nearLimit
}

// runsToLimitOnPurpose recognises work that saves its state and goes on in another run, and so fills any time limit.
func (q *question) runsToLimitOnPurpose() bool {
	// Workflow managers ask for a warning and submit again by themselves, whatever the work is.
	if q.resource != wallTime || q.request.workload.Manager != "" {
		return false
	}
	for _, s := range q.track.strands {
		g := &s.gauges[wallTime]
		reached := cmp.Or(g.lastKill, g.nearMiss)
		if reached == nil || !s.isLike(q.request.shape, wallTime) {
			continue
		}
		if q.request.resumes() || reached.resumes() || g.rounds >= againAndAgain && g.killed > g.measured {
			return true
		}
	}
	return false
}

func (q *question) raise(a answer, needed float64) answer {
	return q.raiseTo(a, natural()[q.resource].above(needed/q.unit)*q.unit, needed)
}

// raiseTo stops at the ceiling, and never lowers.
func (q *question) raiseTo(a answer, limit, needed float64) answer {
	grain := [resources]float64{float64(units.MiB), 60}[q.resource] * q.unit
	most := math.Floor(q.ceiling.amount/grain) * grain
	if most > 0 && needed > most {
		a.wanted = limit
	}
	limit, a.verdict = tighter(limit, most), AboutRight
	if limit > a.limit {
		a.verdict, a.limit = Raise, limit
	}
	return a
}
