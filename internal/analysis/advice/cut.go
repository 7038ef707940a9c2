package advice

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice/forecast"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// worthACut is the share of the request that a cut may leave at most.
	worthACut = 0.9
	// enoughOwn is the number of a workload's own runs beside which other workloads weigh nothing.
	enoughOwn = 12
	// unlimited stands in for a missing time limit, as a multiple of the longest run.
	unlimited = 12
)

// typicalStake is what a middling job holds: 64 GiB for an hour, and a time limit of 100 core-hours.
var typicalStake = [resources]float64{float64(64*units.GiB) * 3600, 100 * 3600}

// leastShare is how much of a request must be kept. One submission, however many runs it had, does not show how the
// work changes from one to the next; each further one allows a deeper cut, and so does a higher risk.
func leastShare(r resource, submissions int, risk units.Ratio) float64 {
	const perSubmission, perRisk = -0.35, -0.08
	first := [resources]float64{memory: 1.0 / 6, wallTime: 1.0 / 3}[r]
	risk = min(risk, forecast.HighestUsefulRisk)
	return first * math.Pow(float64(submissions), perSubmission) * math.Pow(float64(risk/DefaultRisk), perRisk)
}

// cut returns a lower limit that is worth its risk, or zero, and the number of runs in the forecast.
func (h *History) cut(q question, own []*run, floor float64) (limit float64, runs int) {
	r := q.resource
	asked, scale := q.request.limit(r), q.request.limit(r)
	switch {
	case len(own) == 0 && q.track.onlyCrashed():
		// Other workloads do not stand in for one that has only crashed, which is no ground for a cut.
		return 0, 0
	case asked == 0 && (r == memory || len(own) == 0):
		return 0, 0
	case asked == 0:
		asked, scale = math.Inf(1), max(floor, natural()[r][0])*unlimited
	case len(own) > 0 && own[0].shape != q.request.shape:
		// An untried lower request is most likely earlier advice. Measuring from it would cut again and again.
		scale = max(asked, own[len(own)-1].limit(r))
	}
	observations, meanSeconds := h.observe(q)
	if len(observations) == 0 {
		return 0, 0
	}
	stake := scale * float64(max(q.request.cpus, 1))
	if r == memory {
		stake = scale * float64(q.request.nodes) * meanSeconds
	}
	terms := h.records[r].Terms(float64(h.options.Risk), stake/typicalStake[r])
	batches := cmp.Or(q.track.byShape[q.request.shape], &strand{batches: 1}).batches
	terms.Floor = max(floor, scale*leastShare(r, batches, h.options.Risk))
	h.forecast.Fit(scale, observations)
	limit = h.forecast.Choose(natural()[r], q.unit, terms)
	if limit > min(asked, scale)*worthACut {
		return 0, 0
	}
	return limit, len(observations)
}

// observe gathers the forecast's evidence, newest first, and the mean length of the closest runs in it.
func (h *History) observe(q question) (observations []forecast.Observation, meanSeconds float64) {
	r, shape := q.resource, q.request.shape
	observations = make([]forecast.Observation, 0, mostTwins+mostOthers)
	gather := func(kin forecast.Kin, runs []*run, most int, belongs func(*run) bool) {
		var count, seconds float64
		for _, n := range slices.Backward(last(runs, 4*most)) {
			if int(count) < most && n.reading[r] == exactly && belongs(n) {
				observations = append(observations, forecast.Observation{
					Kin: kin, Need: q.need(n), Asked: n.asked[r], Batch: n.batch.size, Trust: n.trust,
				})
				count, seconds = count+1, seconds+n.need[wallTime]
			}
		}
		if meanSeconds == 0 && count > 0 {
			meanSeconds = seconds / count
		}
	}
	gather(forecast.Twin, q.track.twins(shape, r), mostTwins, func(*run) bool { return true })
	if len(observations) < mostTwins {
		gather(forecast.Resized, q.track.telling[r], mostOthers, func(n *run) bool { return n.shape != shape })
	}
	if len(observations) >= enoughOwn {
		return observations, meanSeconds
	}
	gather(forecast.Sibling, h.byShape[shape], mostOthers, func(n *run) bool { return n.track != q.track })
	// One run stands for each other workload, so that only a habit seen in many of them carries weight.
	var strangers []*run
	for _, t := range h.lately {
		if n := t.lastBatch.largest[r]; n != nil && t != q.track && n.shape != shape && n.asked[r] > 0 {
			strangers = append(strangers, n)
		}
	}
	gather(forecast.Stranger, strangers, mostOthers, func(*run) bool { return true })
	return observations, meanSeconds
}
