package advice

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// burst is a submission whose first runs have ended. The zero value stands for a single run, without pilots.
type burst struct {
	pilots    []*run
	followers int
}

// FromPilots sizes the memory and time of the rest of a submission, from its first runs and from the history, which
// may be empty and may hold the pilots too. Rest is a job with the request of the others, and count is their number.
// Pilots that have not ended are left out. The advice's Pilots is zero where none succeeded.
func (h *History) FromPilots(pilots []*job.Job, rest *job.Job, count int) Advice {
	b := burst{followers: count}
	for _, j := range pilots {
		if j.State.HasEnded() && j.HasStarted() {
			b.pilots = append(b.pilots, newRun(j, h.options.Facts))
		}
	}
	r := requestOf(rest)
	p := h.plan(&r, h.trackOf(&r), true, b)
	a := h.describe(&p)
	a.Pilots = len(where(b.pilots, func(n *run) bool { return n.isCompleted }))
	return a
}

// measureBursts tells each run the size of its burst, which whoever submits it with pilots knows from the start.
func measureBursts(bySubmit []*run) {
	tracks := map[key]*track{}
	for _, n := range bySubmit {
		entry(tracks, n.key()).submit(n)
	}
	for _, n := range bySubmit {
		n.burstSize = n.batch.size
	}
}

func (h *History) tryAsPilot(n *run) {
	h.try(n)
	n.batch.pilots = append(n.batch.pilots, n.asAdvised())
}

// tryAfterPilots sizes a run from what became of the pilots of its burst, and returns how long it waits for them.
func (h *History) tryAfterPilots(n *run) (delay time.Duration) {
	b := n.batch
	if b.rest == nil {
		p := h.plan(&n.request, n.track, true, burst{b.pilots, n.burstSize - len(b.pilots)})
		b.rest = &p.answers
	}
	h.follow(n, b.rest)
	for _, pilot := range b.pilots {
		delay = max(delay, pilot.end.Sub(n.submit))
	}
	return delay
}

// asAdvised returns what would have been seen of a run that had followed its advice.
func (n *run) asAdvised() *run {
	seen := *n
	if !n.hasEnded || !n.hasStarted {
		seen.need = [resources]float64{}
	}
	for r, limit := range n.advised {
		if limit > 0 && seen.need[r] > limit && limit < n.limit(resource(r)) {
			seen.reading, seen.need, seen.isQuick = [resources]reading{}, [resources]float64{}, false
			seen.reading[r], seen.need[r] = killed, limit
		}
	}
	return &seen
}

// Delay is how long pilots hold back the rest of their bursts.
type Delay struct {
	// Jobs counts those that were not pilots.
	Jobs                 int
	Median, P90, Longest units.Maybe[time.Duration]
}

func delayOf(delays []time.Duration) Delay {
	if len(delays) == 0 {
		return Delay{}
	}
	slices.Sort(delays)
	at := func(percent int) units.Maybe[time.Duration] { return units.Known(delays[(len(delays)-1)*percent/100]) }
	return Delay{len(delays), at(50), at(90), at(100)}
}
