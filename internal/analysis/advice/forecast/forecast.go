// Package forecast predicts how much of one resource the next run will need, and chooses a limit for it.
// It knows nothing of Slurm: amounts are in any one unit.
//
// The prediction is a mixture. Each past run adds a heavy-tailed bump around its own need, on a log scale, and a
// small prior is spread evenly up to the request. It is conditional on the run fitting the user's own request: a
// run that the request would have killed too is not the advice's doing.
package forecast

import "math"

// Kin tells how closely a past run resembles the next one.
type Kin uint8

// The degrees of kinship, closest first.
const (
	Twin     Kin = iota // the same workload and the same request
	Resized             // the same workload under another request
	Sibling             // another workload with the same request
	Stranger            // another workload with another request: it tells only how much the user tends to over-ask
	kinds
)

// Observation is what one past run needed, and what it had asked for.
type Observation struct {
	Kin         Kin
	Need, Asked float64
	// Batch is the number of runs that were submitted together with it, itself included.
	Batch int
	// Trust is between 0 and 1, and is low for a run too short to have been measured well.
	Trust float64
}

// The constants were fitted once, for memory and time together; docs/advice.md says how.
const (
	// Weights, where the latest twin weighs 1.
	priorWeight    = 0.025
	strangerWeight = 0.15
	othersWeight   = 4.0  // of all other workloads' runs together, at most
	othersFade     = 4.0  // how fast those give way to the workload's own runs
	resizedFade    = 3.0  // how fast runs under another request give way to twins
	recency        = 0.99 // each run weighs this much of the next newer one
	batchExponent  = 0.35 // n runs submitted together weigh as n^(1-batchExponent) separate ones

	// Widths, in natural logarithms.
	bumpWidth    = 0.3
	usualSpread  = 0.35 // twins that scatter this much keep that width
	mostWidening = 2.0
	steadyRuns   = 4.0 // the number of identical twins that halves it

	slack      = 0.015 // share of the request that is added to every need: a trial run says little of the real one
	growthHint = 0.33  // need is expected to grow with this power of a raised request
)

type bump struct{ centre, weight, sharpness float64 } // sharpness is 1 / width

// Forecast is the predicted distribution of the next run's need. Fit reuses its memory.
type Forecast struct {
	request     float64
	bumps       []bump
	total, past float64 // weights: of everything, and of what lies beyond the request
}

// Fit predicts the need of a run that asks for request. Observations come newest first.
func (f *Forecast) Fit(request float64, observations []Observation) {
	f.request, f.bumps = request, f.bumps[:0]
	var weights [kinds]float64
	var sum, squares float64
	recent := [kinds]float64{1, 1, 1, strangerWeight}
	for _, o := range observations {
		b := bump{centre: math.Log(f.share(o) + slack), weight: recent[o.Kin] * o.Trust, sharpness: 1 / bumpWidth}
		if o.Batch > 1 && o.Kin != Stranger {
			b.weight *= math.Pow(float64(o.Batch), -batchExponent)
		}
		recent[o.Kin] *= recency
		weights[o.Kin] += b.weight
		if o.Kin == Twin {
			sum, squares = sum+b.weight*b.centre, squares+b.weight*b.centre*b.centre
		}
		f.bumps = append(f.bumps, b)
	}
	f.total, f.past = priorWeight, 0
	width := twinWidth(weights[Twin], sum, squares)
	// Other workloads stand in for a workload's own runs, and give way as soon as it has some.
	others := othersWeight / (othersWeight + weights[Sibling] + weights[Stranger])
	others *= math.Exp(-othersFade * (weights[Twin] + weights[Resized]))
	for i, o := range observations {
		b := &f.bumps[i]
		switch o.Kin {
		case Twin:
			b.sharpness = 1 / width
		case Resized:
			b.weight /= 1 + resizedFade*weights[Twin]
		case Sibling, Stranger:
			b.weight *= others
		}
		f.total += b.weight
		f.past += b.weight * tail(-b.centre*b.sharpness)
	}
}

// share places a past need as a share of the new request. A raised request hints that the input has grown.
func (f *Forecast) share(o Observation) float64 {
	need := o.Need
	if o.Kin == Stranger {
		return min(need/o.Asked, 1)
	}
	if o.Asked > 0 && f.request > o.Asked {
		need *= math.Pow(f.request/o.Asked, growthHint)
	}
	return min(need/f.request, 1)
}

// twinWidth narrows the twins' bumps where the twins agree, and widens them where they scatter.
func twinWidth(weight, sum, squares float64) float64 {
	if weight == 0 {
		return bumpWidth
	}
	spread := math.Sqrt(max(squares/weight-sum*sum/(weight*weight), 0))
	return bumpWidth * (steadyRuns + weight*min(spread/usualSpread, mostWidening)) / (steadyRuns + weight)
}

// tail is the chance that Student's t with two degrees of freedom exceeds x.
func tail(x float64) float64 { return 0.5 - x/(2*math.Sqrt(2+x*x)) }

// risk returns the chance that the run fits its request but outgrows a share of it. It stops adding once the chance
// has passed the bearable.
func (f *Forecast) risk(share, bearable float64) float64 {
	at, beyond := math.Log(share), priorWeight*(1-share)-f.past
	for _, b := range f.bumps {
		beyond += b.weight * tail((at-b.centre)*b.sharpness)
		if beyond > bearable*f.total {
			return 1
		}
	}
	return max(beyond/f.total, 0)
}

// Choose returns the limit with the least expected cost, from rising candidate numbers of a unit, or the request where
// none is better. Costs are in requests: a limit costs its size, and a kill costs a second run and the penalty.
func (f *Forecast) Choose(candidates []float64, unit float64, terms Terms) float64 {
	best, leastCost := f.request, 1.0
	for _, count := range candidates {
		limit, share := count*unit, count*unit/f.request
		if share >= leastCost {
			break // it would cost more even without any risk
		}
		if limit < terms.Floor {
			continue
		}
		bearable := min((leastCost-share)/(1+terms.Penalty), terms.MaxRisk)
		if risk := f.risk(share, bearable); risk < bearable {
			best, leastCost = limit, share+risk*(1+terms.Penalty)
		}
	}
	return best
}
