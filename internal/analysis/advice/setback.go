package advice

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// piece is the work that a later run does again: a task of an array, or a job with the same name and command.
type piece struct {
	isTask        bool
	index         uint32
	name, command string
}

// piece returns nothing for a job whose command is unknown, since one name may stand for work of any size.
func (n *run) piece() (_ piece, isKnown bool) {
	if n.id.Kind == job.Task {
		return piece{isTask: true, index: n.id.Index}, true
	}
	return piece{name: n.name, command: strings.Join(n.declared.Command, " ")}, len(n.declared.Command) > 0
}

// setback is a piece that did not complete under a strand's request, and what its runs have shown since.
type setback struct {
	last  *run
	shown [resources]shortfall
}

// shortfall shows that a limit is too low. The zero value shows nothing.
type shortfall struct {
	// most is the most that a run reached, and wanted the least limit that it calls for.
	most, wanted float64
	kills        int
	// isUnmeasured says that no run that got so far has completed, so that the need may be higher still.
	isUnmeasured bool
}

func (f shortfall) with(other shortfall) shortfall {
	return shortfall{
		max(f.most, other.most), max(f.wanted, other.wanted), f.kills + other.kills, f.isUnmeasured || other.isUnmeasured,
	}
}

// shortfalls sums up a strand's setbacks, those of tasks apart from those of whole jobs.
type shortfalls struct{ ofTasks, ofJobs [resources]shortfall }

func (n *run) didItsWork() bool { return n.succeeded || n.isQuick }

// followSetbacks lets a run speak for the earlier runs of its own piece, and for no others.
func (t *track) followSetbacks(n *run) {
	p, isKnown := n.piece()
	if !isKnown {
		return
	}
	for _, s := range t.strands {
		b := s.setbacks[p]
		if b == nil && s == n.strand && !n.didItsWork() && (p.isTask || n.isTelling()) {
			if s.setbacks == nil {
				s.setbacks = map[piece]*setback{}
			}
			b = entry(s.setbacks, p)
		}
		if b == nil {
			continue
		}
		before := b.shown
		b.follow(n, s.shape)
		if b.shown != before {
			s.shortfalls = nil
		}
	}
}

func (b *setback) follow(n *run, under shape) {
	failsAgain := n.shape == under && !n.didItsWork()
	if !failsAgain && (n.submit.Before(b.last.end) || !n.hasSizeOf(under)) {
		return
	}
	// After a mere crash, a whole new submission may well have another input.
	isSameWork := failsAgain || !b.last.didItsWork() && (n.isRerun() || b.shown != [resources]shortfall{})
	for r := range resources {
		f, limit := &b.shown[r], under.limit(r)
		switch {
		case n.didItsWork() && n.limit(r) <= limit:
			*f = shortfall{}
		case n.didItsWork() && n.limit(r) <= f.most:
			f.most, f.isUnmeasured = limit, true // what needed more has changed since
			f.reach(n, r)
		case isSameWork && n.reading[r] == killed && n.limit(r) >= limit:
			f.kills++
			f.reach(n, r)
		case isSameWork && !n.hung && n.limit(r) > limit && n.need[r] > limit:
			f.reach(n, r)
		}
	}
	if isSameWork || n.didItsWork() {
		b.last = n
	}
}

func (f *shortfall) reach(n *run, r resource) {
	switch {
	case n.didItsWork() && n.need[r]*headroom >= f.most:
		f.isUnmeasured = false
	case n.need[r] > f.most:
		f.isUnmeasured = true
	}
	f.most = max(f.most, n.need[r])
	f.wanted = f.most*headroom + n.lead(r)
	if f.isUnmeasured {
		f.wanted = f.most * afterKill
	}
}

func (s *strand) sumSetbacks() *shortfalls {
	if s.shortfalls == nil {
		s.shortfalls = &shortfalls{}
		for p, b := range s.setbacks {
			sums := &s.shortfalls.ofJobs
			if p.isTask {
				sums = &s.shortfalls.ofTasks
			}
			for r := range resources {
				sums[r] = sums[r].with(b.shown[r])
			}
		}
	}
	return s.shortfalls
}

// shortfall returns what setbacks show of the request's limit. A task's is open until that task completes within
// the limit. A job's is settled by any later job that does.
func (q *question) shortfall() (open, settled shortfall) {
	r, asked, latest := q.resource, q.asked(), q.track.latest
	add := func(sum *shortfall, s *strand, f shortfall) {
		f.most, f.wanted = q.need(s, f.most), q.need(s, f.wanted)
		if s.limit(r) == asked || f.most > asked && !q.mayBeCache(f.most) {
			kills := max(sum.kills, f.kills) // a run can be in the setbacks of several strands
			*sum = sum.with(f)
			sum.kills = kills
		}
	}
	for _, s := range q.track.strands {
		isScripts := q.request.isScript && latest != nil && s == latest.strand && s.nodes >= q.request.nodes
		if len(s.setbacks) == 0 || !isScripts && (!s.hasSizeOf(q.request.shape) || s.limit(r) > asked) {
			continue
		}
		sums, g := s.sumSetbacks(), &s.gauges[r]
		add(&open, s, sums.ofTasks[r])
		if g.isOpen && !g.isKnown {
			add(&open, s, sums.ofJobs[r])
		} else {
			add(&settled, s, sums.ofJobs[r])
		}
	}
	return open, settled
}

// repeatsFailures reports whether a record is only of tasks whose last run did not complete.
func (t *track) repeatsFailures(n *run) bool {
	if !n.id.InArray() {
		return false
	}
	for index := range n.id.Tasks().All() {
		if !t.isUndone(piece{isTask: true, index: index}) {
			return false
		}
	}
	return true
}

func (t *track) isUndone(p piece) bool {
	for _, s := range t.strands {
		if b := s.setbacks[p]; b != nil && !b.last.didItsWork() {
			return true
		}
	}
	return false
}

// isRerun reports whether its array only repeats the part of the latest one that failed.
func (n *run) isRerun() bool {
	latest := n.track.latest
	return !n.batch.hasNewWork && latest != nil && n.batch.size < latest.batch.size
}
