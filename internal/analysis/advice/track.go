package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// track is one workload's runs, in the order that they ended.
type track struct {
	runs    []*run
	byShape map[shape]*strand
	batches map[batchKey]*batch
	// latest is the telling run that was submitted last, or any run while there is none. Its request is the current one.
	latest    *run
	lastBatch *batch
	manyNames bool
	// crashes counts the runs that failed without hitting a limit.
	crashes int

	// telling are the runs that were measured or killed, and kills the latter.
	telling, kills [resources][]*run
	// bounds are the runs that needed at least their figure, without those that a later one has passed.
	bounds [resources][]*run
	// openKill is the largest run that hit its limit, while no run submitted after it has succeeded.
	openKill [resources]*run
}

// strand is the measured runs under one request.
type strand struct {
	measured [resources][]*run
	newest   *batch
	batches  int
}

// batch is runs that were submitted together, such as an array's tasks. They tell less than separate runs do.
type batch struct {
	hour int64
	size int
	// largest are the measured runs that needed most.
	largest [resources]*run
}

type batchKey struct {
	shape shape
	hour  int64
}

func (t *track) add(n *run) {
	if t.runs == nil {
		t.byShape, t.batches = map[shape]*strand{}, map[batchKey]*batch{}
	}
	n.track, t.runs = t, append(t.runs, n)
	t.manyNames = t.manyNames || n.name != t.runs[0].name
	if n.job.State == job.Failed && !n.isTelling() {
		t.crashes++
	}
	if t.latest == nil || n.supersedes(t.latest) {
		t.latest = n
	}
	for r := range resources {
		open := t.openKill[r]
		if open != nil && n.succeeded && !n.submit.Before(open.end) && n.submit.After(open.submit) {
			t.openKill[r] = nil
		}
		switch n.reading[r] {
		case exactly:
			t.addMeasured(n, r)
		case killed:
			if open == nil || n.need[r] >= open.need[r] {
				t.openKill[r] = n
			}
			t.telling[r], t.kills[r] = append(t.telling[r], n), append(t.kills[r], n)
			t.addBound(n, r)
		case atLeast:
			t.addBound(n, r)
		}
	}
}

func (t *track) onlyCrashed() bool { return t.crashes > 0 && t.crashes == len(t.runs) }

func (n *run) supersedes(other *run) bool {
	if n.isTelling() != other.isTelling() {
		return n.isTelling()
	}
	return !n.submit.Before(other.submit)
}

func (t *track) addMeasured(n *run, r resource) {
	s := entry(t.byShape, n.shape)
	if n.batch == nil {
		key := batchKey{n.shape, n.submit.Unix() / int64(time.Hour.Seconds())}
		n.batch = entry(t.batches, key)
		n.batch.hour = key.hour
		n.batch.size++
		if n.batch.size == 1 {
			s.batches++
		}
	}
	if largest := n.batch.largest[r]; largest == nil || n.need[r] > largest.need[r] {
		n.batch.largest[r] = n
	}
	s.measured[r] = append(s.measured[r], n)
	if s.newest == nil || n.batch.hour > s.newest.hour {
		s.newest = n.batch
	}
	t.telling[r] = append(t.telling[r], n)
}

func (t *track) addBound(n *run, r resource) {
	bounds := t.bounds[r]
	for len(bounds) > 0 && bounds[len(bounds)-1].need[r] <= n.need[r] {
		bounds = bounds[:len(bounds)-1]
	}
	t.bounds[r] = append(bounds, n)
}

// boundSince returns the largest lower bound among the runs that ended at or after a moment, or nil.
func (t *track) boundSince(r resource, since time.Time) *run {
	for _, n := range t.bounds[r] {
		if !n.end.Before(since) {
			return n
		}
	}
	return nil
}

// twins returns the measured runs that had the given request.
func (t *track) twins(s shape, r resource) []*run {
	return cmp.Or(t.byShape[s], &strand{}).measured[r]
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
