package forecast

import "math"

// Terms say what a kill costs, and which limits are out of the question.
type Terms struct {
	// Penalty is the price of a kill, in requests.
	Penalty float64
	// MaxRisk bounds the predicted risk of any one piece of advice.
	MaxRisk float64
	// Floor is the least limit that may be chosen.
	Floor float64
}

const (
	// A penalty of basePenalty keeps real histories within a risk of baseRisk, with room to spare.
	baseRisk, basePenalty = 0.01, 10.0
	// riskSpread is how many times the risk one workload may be predicted to carry, since most carry far less.
	riskSpread = 6.0
	// Each kill beyond the aim, which is a share of the risk, multiplies the price of the next.
	aim, cautionPerKill, mostCaution = 0.5, 5.0, 30.0
	// The worth of a cut grows with this power of the stake, between these bounds.
	stakeExponent, leastWorth, mostWorth = 0.4, 0.5, 2.0
)

// HighestUsefulRisk is where cutting stops. Beyond it, running killed jobs again wastes more than the cuts save.
const HighestUsefulRisk = 0.05

// Record counts how earlier advice fared on one user's runs.
type Record struct{ Runs, Outgrown int }

// Terms turns the risk that a user accepts, over all their runs, into the terms for one of them.
//
// Stake is the size of the run beside a typical one. A kill is the same nuisance at any size, while a cut saves
// in proportion, so small runs get wider margins. Where advice has been outgrown more often than aimed for,
// the terms tighten until enough runs have passed to make up for it.
func (r Record) Terms(risk, stake float64) Terms {
	debt := float64(r.Outgrown) - aim*risk*float64(r.Runs)
	caution := min(math.Pow(cautionPerKill, max(debt, 0)), mostCaution)
	risk = min(risk, HighestUsefulRisk)
	worth := min(max(math.Pow(stake, stakeExponent), leastWorth), mostWorth)
	return Terms{
		Penalty: basePenalty * math.Sqrt(baseRisk/risk) * caution / worth,
		MaxRisk: riskSpread * risk / caution,
	}
}
