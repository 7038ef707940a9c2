package advice

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// strand is what a workload's runs under one request have shown.
type strand struct {
	shape
	gauges [resources]gauge
	load   load
	// batch is the newest, and unended the runs that wait or run, oldest first.
	batch   *batch
	unended []*run
	// widestTask is the most memory that a run would take if all its tasks were like its largest.
	widestTask float64
	// setbacks are the pieces that did not complete. Their shortfalls are summed when asked for.
	setbacks   map[piece]*setback
	shortfalls *shortfalls
}

// gauge is what a strand's runs have shown of one resource.
type gauge struct {
	// most is the most that any run needed, even one that ended early.
	most float64
	// measured runs show their whole need. They came in so many submissions, and took so many seconds.
	measured, submissions int
	seconds               float64
	// nearMiss is the latest measured run that only just fitted, and sinceNearMiss counts those after it.
	nearMiss      *run
	sinceNearMiss int

	// killed runs hit the limit. Rounds counts those that were submitted after the one before had begun.
	killed, rounds int
	lastKill       *run
	mostKilled     float64
	// isOpen says that no run submitted after the last kill has succeeded.
	isOpen bool
	// wasOutgrown says that a later run succeeded under a higher limit, and isKnown that the user then came back to
	// this one, and so tells the large runs from the small.
	wasOutgrown, isKnown bool
}

// batch is runs that were submitted together, such as an array's tasks. Since they share their input and their
// mistakes, they tell no more of the next submission than a single run does.
type batch struct {
	first     *run
	size      int
	isCounted [resources]bool
	// hasNewWork says that it does more than repeat tasks that failed.
	hasNewWork bool
	// pilots are its first runs, in a backtest with pilots, and rest what those advise for the others.
	pilots []*run
	rest   *[resources]answer
}

func (b *batch) takes(n *run) bool {
	if n.id.Kind == job.Task || b.first.id.Kind == job.Task {
		return n.id.Number == b.first.id.Number
	}
	return n.submit.Sub(b.first.submit).Abs() < time.Hour
}

func (g *gauge) add(n *run, r resource) {
	g.most = max(g.most, n.need[r])
	switch n.reading[r] {
	case exactly:
		g.measured, g.seconds, g.sinceNearMiss = g.measured+1, g.seconds+n.need[wallTime], g.sinceNearMiss+1
		if !n.batch.isCounted[r] {
			n.batch.isCounted[r] = true
			g.submissions++
		}
		isNear := n.need[r]+n.lead(r) > n.limit(r)*nearLimit
		if isNear && (!g.hasNearMiss() || n.need[r] >= g.nearMiss.need[r]) {
			g.nearMiss, g.sinceNearMiss = n, 0
		}
	case killed:
		if g.lastKill == nil || n.submit.After(g.lastKill.start) && !g.lastKill.start.IsZero() {
			g.rounds++
		}
		g.mostKilled = max(g.mostKilled, n.need[r])
		g.killed, g.lastKill, g.isOpen, g.wasOutgrown, g.isKnown = g.killed+1, n, true, false, false
	case atLeast:
	}
}

func (g *gauge) hasNearMiss() bool { return g.nearMiss != nil && g.sinceNearMiss < recentRuns }

// longestUnended returns how long the oldest runs that have not ended had been running at a moment.
func (s *strand) longestUnended(now time.Time) (seconds float64) {
	const oldest = 64
	for _, n := range s.unended[:min(len(s.unended), oldest)] {
		if !n.isLearnt && n.hasStarted && !n.start.IsZero() && !n.isRunaway {
			seconds = max(seconds, min(now.Sub(n.start), n.elapsed).Seconds())
		}
	}
	return seconds
}

// noteReturn records that the user has submitted under this request once more.
func (s *strand) noteReturn() {
	for r := range resources {
		s.gauges[r].isKnown = s.gauges[r].wasOutgrown
	}
}
