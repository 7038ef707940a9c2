package advice

import (
	"math"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// worthACut is the share of the request that a cut may leave at most.
	worthACut = 0.9
	// unlimited stands in for a missing time limit, as a multiple of the longest run.
	unlimited = 12
	// slack is the share of the request that is added to the most used: a trial run says little of the real one.
	slack = 0.02
	// killPrice is how many times over a second run is counted, at the default risk.
	killPrice = 4
	// highestUsefulRisk is where cutting stops. Beyond it, running killed jobs again wastes more than the cuts save.
	highestUsefulRisk = 0.05
)

// burnPrice is what the killed run counts for beside that. A time limit burns more core-hours the higher it is, while
// a run may pass any memory limit at its very end.
var burnPrice = [resources]float64{memory: 0, wallTime: 3}

// cut returns the natural limit with the least expected cost, or zero where that is the request itself.
//
// Of n+1 submissions, each is as likely as any other to need most, so the next passes the other n with a chance of
// 1/(n+1). It is taken to pass k times their most with 1/k² of that. A run that its own request would have killed too
// is not the advice's doing. A limit costs its size; a kill costs a second run, under the request.
func (q *question) cut(e *evidence, risk units.Ratio) float64 {
	asked, scale, steps := q.asked(), e.scale, natural()[q.resource]
	switch {
	case asked == 0 && q.resource == memory:
		return 0
	case asked == 0:
		scale = max(e.most+q.lead(), steps[0]) * unlimited
		asked = scale
	}
	// Burnt hours grow faster than kills do, so a higher risk lowers the price only slowly.
	caution := float64(DefaultRisk / min(risk, highestUsefulRisk))
	most, price := e.most+slack*scale, q.crowding(e)*killPrice*max(caution, math.Sqrt(caution))
	beyond := func(limit float64) float64 {
		share := most / (limit - q.lead())
		return share * share / float64(min(e.submissions, mostSubmissions)+1)
	}
	best, leastCost := 0.0, scale
	for _, step := range steps {
		limit := step * q.unit
		if limit >= leastCost {
			break
		}
		cost := limit + (beyond(limit)-beyond(scale))*price*(scale+limit*burnPrice[q.resource])
		if limit >= max(e.most*headroom+q.lead(), q.least) && cost < leastCost {
			best, leastCost = limit, cost
		}
	}
	if best > asked*worthACut {
		return 0
	}
	return best
}

// withMargin is the plain rule: the most used and a share more, rounded up only a little.
func (q *question) withMargin(e *evidence, margin units.Ratio) float64 {
	amount := max(e.used*float64(1+margin)+q.lead(), q.least) / q.unit
	steps := [resources][]float64{
		memory:   {float64(units.GiB), float64(100 * units.MiB), float64(units.MiB)},
		wallTime: {3600, 600, 60},
	}[q.resource]
	const leastSteps = 20
	for len(steps) > 1 && amount < leastSteps*steps[0] {
		steps = steps[1:]
	}
	const roundingError = 1e-9
	return math.Ceil(amount/steps[0]-roundingError) * steps[0] * q.unit
}
