package advice

import (
	"fmt"
	"slices"
)

// methods counts sfit's own and the simple rules that the backtest sets beside it.
const methods = 4

// lastRunMargin is what other tools multiply the last run by.
var lastRunMargin = [resources]float64{1.3, 1.5}

func methodNames(r resource) [methods]string {
	return [methods]string{OwnMethod, fmt.Sprintf("last run x%g", lastRunMargin[r]), "p90 + 15%", "maximum x1.2, 3+ runs"}
}

// ruleRuns are the needs of a workload's latest completed runs, in order of time and of size.
type ruleRuns struct{ byTime, bySize []float64 }

func (p *ruleRuns) add(need float64) {
	const kept = 200
	if len(p.byTime) == kept {
		at, _ := slices.BinarySearch(p.bySize, p.byTime[0])
		p.byTime, p.bySize = p.byTime[1:], slices.Delete(p.bySize, at, at+1)
	}
	at, _ := slices.BinarySearch(p.bySize, need)
	p.byTime, p.bySize = append(p.byTime, need), slices.Insert(p.bySize, at, need)
}

// advise applies each simple rule. Zero is no advice.
func (p *ruleRuns) advise(r resource) (advised [methods - 1]float64) {
	count := len(p.byTime)
	if count > 0 {
		advised[0], advised[1] = p.byTime[count-1]*lastRunMargin[r], p.bySize[count*9/10]*1.15
	}
	if count >= 3 {
		advised[2] = p.bySize[count-1] * 1.2
	}
	return advised
}
