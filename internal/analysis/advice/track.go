package advice

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// mostRequests is how many of a workload's different requests are remembered, the latest first to stay.
const mostRequests = 32

// track is what one workload's runs have shown.
type track struct {
	// runs have ended, in that order.
	runs []*run
	// strands are in the order that they were last submitted to.
	strands []*strand
	// latest is the telling run that was submitted last, or any run while there is none. Its request is the current one.
	latest    *run
	manyNames bool
	// largest are the runs that needed most, under any request.
	largest [resources]*run
	// unconfirmed are the runs that were advised a cut, while no run submitted with or after them has completed.
	unconfirmed [resources][]*run
	study       *study
}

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
	// pilots are its first runs, in a backtest with pilots, and rest what those advise for the others.
	pilots []*run
	rest   *[resources]answer
}

func (b *batch) takes(n *run) bool {
	if n.job.ID.Kind == job.Task || b.first.job.ID.Kind == job.Task {
		return n.job.ID.Number == b.first.job.ID.Number
	}
	return n.submit.Sub(b.first.submit).Abs() < time.Hour
}

// strandOf returns the runs under a request, or nil.
func (t *track) strandOf(s shape) *strand {
	for _, own := range slices.Backward(t.strands) {
		if own.shape == s {
			return own
		}
	}
	return nil
}

// submit enters a run whose outcome is not known yet.
func (t *track) submit(n *run) {
	s := t.strandOf(n.shape)
	if s == nil {
		s = &strand{shape: n.shape}
	}
	others := slices.DeleteFunc(t.strands, func(other *strand) bool { return other == s })
	t.strands = last(append(others, s), mostRequests)
	if s.batch == nil || !s.batch.takes(n) {
		s.batch = &batch{first: n}
	}
	s.batch.size++
	for r := range resources {
		s.gauges[r].isKnown = s.gauges[r].wasOutgrown
	}
	s.unended = append(s.unended, n)
	n.track, n.strand, n.batch = t, s, s.batch
}

// end learns from a run's outcome.
func (t *track) end(n *run) {
	s := n.strand
	n.hasEnded = true
	for len(s.unended) > 0 && s.unended[0].hasEnded {
		s.unended = s.unended[1:]
	}
	for r := range resources {
		t.unconfirmed[r] = slices.DeleteFunc(t.unconfirmed[r], func(other *run) bool {
			return other == n || n.reading[r] == exactly && !other.submit.After(n.submit)
		})
	}
	if !n.job.HasStarted() {
		return
	}
	t.runs = append(t.runs, n)
	t.manyNames = t.manyNames || n.name != t.runs[0].name
	if t.latest == nil || n.supersedes(t.latest) {
		t.latest = n
	}
	s.load.add(n)
	s.widestTask = max(s.widestTask, n.largestTask*float64(n.tasks))
	for r := range resources {
		s.gauges[r].add(n, r)
		if t.largest[r] == nil || n.need[r] > t.largest[r].need[r] {
			t.largest[r] = n
		}
		t.settleKills(n, r)
	}
}

// settleKills closes the kills that a later success under the same limit has answered.
func (t *track) settleKills(n *run, r resource) {
	for _, s := range t.strands {
		g := &s.gauges[r]
		if g.lastKill == nil || !n.succeeded || n.submit.Before(g.lastKill.end) || !n.submit.After(g.lastKill.submit) {
			continue
		}
		g.isOpen = g.isOpen && !s.isLike(n.shape, r)
		g.wasOutgrown = g.wasOutgrown || n.limit(r) > s.limit(r)
	}
}

func (n *run) supersedes(other *run) bool {
	if n.isTelling() != other.isTelling() {
		return n.isTelling()
	}
	return !n.submit.Before(other.submit)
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
		if g.lastKill == nil || n.submit.After(g.lastKill.job.Start) && !g.lastKill.job.Start.IsZero() {
			g.rounds++
		}
		g.killed, g.lastKill, g.isOpen, g.wasOutgrown, g.isKnown = g.killed+1, n, true, false, false
	case atLeast:
	}
}

func (g *gauge) hasNearMiss() bool { return g.nearMiss != nil && g.sinceNearMiss < recentRuns }

// longestUnended returns how long the oldest runs that have not ended had been running at a moment.
func (s *strand) longestUnended(now time.Time) (seconds float64) {
	const oldest = 64
	for _, n := range s.unended[:min(len(s.unended), oldest)] {
		if !n.hasEnded && n.job.HasStarted() && !n.job.Start.IsZero() && !n.job.IsRunaway() {
			seconds = max(seconds, min(now.Sub(n.job.Start), n.job.Elapsed.Or(0)).Seconds())
		}
	}
	return seconds
}

// load is the most work that some runs gave their CPUs and GPUs.
type load struct {
	// runs counts those whose use of CPUs is known.
	runs, tasks                     int
	busyCPUs, busiestTask, busyGPUs units.Maybe[float64]
	// parallel is the largest share of a run that may have used all its CPUs.
	parallel units.Maybe[float64]
	// A crash may have come before the parallel part, so these say that a run got further.
	sawCPUsFinish, sawGPUsFinish bool
}

func (l *load) add(n *run) {
	one := load{
		tasks: n.tasks, busyCPUs: n.busyCPUs, busyGPUs: n.busyGPUs,
		sawGPUsFinish: n.busyGPUs.IsKnown() && (n.succeeded || n.hung),
	}
	if n.busyCPUs.IsKnown() {
		one.runs, one.busiestTask, one.parallel = 1, n.busiestTask, units.Known(n.parallelShare())
		one.sawCPUsFinish = n.reading[wallTime] == exactly
	}
	l.merge(&one)
}

func (l *load) merge(other *load) {
	l.runs, l.tasks = l.runs+other.runs, max(l.tasks, other.tasks)
	l.busyCPUs, l.busiestTask = units.Max(l.busyCPUs, other.busyCPUs), units.Max(l.busiestTask, other.busiestTask)
	l.busyGPUs, l.parallel = units.Max(l.busyGPUs, other.busyGPUs), units.Max(l.parallel, other.parallel)
	l.sawCPUsFinish, l.sawGPUsFinish = l.sawCPUsFinish || other.sawCPUsFinish, l.sawGPUsFinish || other.sawGPUsFinish
}

// loadWhere merges the loads under the requests that pass a test.
func (t *track) loadWhere(passes func(shape) bool) (merged load) {
	for _, s := range t.strands {
		if passes(s.shape) {
			merged.merge(&s.load)
		}
	}
	return merged
}

// entry returns a map's value for a key, adding an empty one where there is none.
func entry[K comparable, V any](values map[K]*V, key K) *V {
	if values[key] == nil {
		values[key] = new(V)
	}
	return values[key]
}

// last returns at most count items from the end.
func last[T any](items []T, count int) []T { return items[max(len(items)-count, 0):] }

// where returns the items that pass a test.
func where[T any](items []T, passes func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !passes(item) })
}
