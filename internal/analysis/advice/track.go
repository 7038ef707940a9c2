package advice

import (
	"slices"
	"time"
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
	unconfirmed          [resources][]*run
	study                *study
	varies, growsOnRetry [resources]bool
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
	if n.workload.Manager != "" {
		t.watchManager(n)
	}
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
	s.batch.hasNewWork = s.batch.hasNewWork || !t.repeatsFailures(n)
	s.unended = append(s.unended, n)
	n.track, n.strand, n.batch = t, s, s.batch
}

// watchManager notes how a workflow manager chooses its requests.
func (t *track) watchManager(n *run) {
	const promptly = 10 * time.Minute
	for _, s := range t.strands {
		for r := range resources {
			kill := s.gauges[r].lastKill
			if kill != nil && n.limit(r) > s.limit(r) && n.submit.Sub(kill.end) < promptly {
				n.isRetry, t.growsOnRetry[r] = true, true
			}
		}
	}
	for _, s := range t.strands {
		for r := range resources {
			overlaps := !n.isRetry && len(s.unended) > 0 && !s.unended[0].isRetry
			t.varies[r] = t.varies[r] || overlaps && n.limit(r) != s.limit(r)
		}
	}
}

// end learns from a run's outcome.
func (t *track) end(n *run) {
	s := n.strand
	n.isLearnt = true
	for len(s.unended) > 0 && s.unended[0].isLearnt {
		s.unended = s.unended[1:]
	}
	for r := range resources {
		t.unconfirmed[r] = slices.DeleteFunc(t.unconfirmed[r], func(other *run) bool {
			return other == n || n.reading[r] == exactly && !other.submit.After(n.submit)
		})
	}
	if !n.hasStarted {
		return
	}
	t.runs = append(t.runs, n)
	t.manyNames = t.manyNames || n.name != t.runs[0].name
	t.followSetbacks(n)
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
	if n.isRetry || n.isRerun() {
		return false // the next submission starts from the first request again
	}
	return !n.submit.Before(other.submit)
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
