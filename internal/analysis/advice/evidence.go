package advice

import "cmp"

const (
	// beyondKill is the multiple of a limit that killed a run which that run is taken to have needed, when a higher
	// limit is to be cut.
	beyondKill = 3
	// mostSubmissions are counted: however steady work has been, it can change.
	mostSubmissions = 20
	// untriedSubmissions are counted at most for a request that has not run yet.
	untriedSubmissions = 2
	// perPilot is how many submissions a pilot counts for. Unlike those, it shares its input with the runs to be sized.
	perPilot = 2
)

// evidence is what a workload's runs say of the next one's need of a resource. Other workloads say nothing.
type evidence struct {
	// used is the most that a run like the next one was seen to need.
	used float64
	// most is what the next run must be expected to need. It is above used where a run was killed, or where a request
	// was raised, which hints at a larger input.
	most float64
	// runs counts the measured ones, and seconds is their total length.
	runs, submissions int
	seconds           float64
	// scale is the request that a cut is measured from.
	scale float64
	// isTried says that runs under the same request were measured, and isPiloted that some of the same submission were.
	isTried, isPiloted bool
}

// gather takes the runs under the same request, and where none of those was measured, the runs under any.
func (q *question) gather() evidence {
	r, asked := q.resource, q.asked()
	e := evidence{scale: asked}
	for _, n := range q.burst.pilots {
		e.hold(n.need[r], n.reading[r] == killed, 1)
		// A run too short to be sampled says nothing of the next submission, but it does tell its own one's time.
		if n.reading[r] == exactly || r == wallTime && n.isQuick {
			e.count(1, perPilot, n.need[wallTime])
			e.isPiloted = true
		}
	}
	twins := q.track.strandOf(q.request.shape)
	e.isTried = e.isPiloted || twins != nil && twins.gauges[r].measured > 0
	for _, s := range q.track.strands {
		g, limit := &s.gauges[r], s.limit(r)
		switch {
		case s == twins:
			e.count(g.measured, g.submissions, g.seconds)
			e.hold(q.need(s, g.most), g.killed > 0, 1)
		case !e.isTried:
			e.count(g.measured, g.submissions, g.seconds)
			e.hold(q.need(s, g.most), g.killed > 0, max(asked/cmp.Or(limit, asked, 1), 1))
			if g.measured > 0 && asked > 0 {
				// An untried lower request is most likely earlier advice. Measuring from it would cut again and again.
				e.scale = max(asked, limit)
			}
		case (limit <= asked || asked == 0) && s.cpus >= q.request.cpus:
			// A request that the user has raised, or that advice has lowered, was for the same work.
			e.hold(q.need(s, g.most), g.killed > 0, 1)
		}
	}
	if twins != nil && r == wallTime {
		e.most = max(e.most, q.need(twins, twins.longestUnended(q.now)))
	}
	if !e.isTried {
		e.submissions = min(e.submissions, untriedSubmissions)
	}
	return e
}

func (e *evidence) count(runs, submissions int, seconds float64) {
	e.runs, e.submissions, e.seconds = e.runs+runs, e.submissions+submissions, e.seconds+seconds
}

func (e *evidence) hold(need float64, wasKilled bool, growth float64) {
	e.used = max(e.used, need)
	if wasKilled {
		need *= beyondKill
	}
	e.most = max(e.most, need*growth)
}
