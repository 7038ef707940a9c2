package advice

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	headroom = 1.1 // the least margin over what a run used
	// ample is the multiple of the peak beyond which a request that is kept is not called about right.
	ample = 4
)

// question asks for the limit on one resource.
type question struct {
	resource resource
	request  *request
	track    *track
	burst    burst
	now      time.Time
	// need gives what a run that needed an amount under an earlier request would need under the new one.
	need func(under *strand, amount float64) float64
	// unit is the amount that one of the user's own units stands for, such as the CPUs on a node for --mem-per-cpu.
	unit float64
	// least is below every acceptable answer, and ceiling above.
	least   float64
	ceiling ceiling
	// cacheMayFill says that a peak at the limit may be only the page cache.
	cacheMayFill bool
}

func (q *question) asked() float64 { return q.request.limit(q.resource) }

func (q *question) lead() float64 { return q.request.lead(q.resource) }

// answer is a limit with what it rests on. Zero is unknown.
type answer struct {
	evidence
	verdict Verdict
	limit   float64
	killed  int
	// lastKill is one of the killed runs, and toRepeat the least limit for running those again.
	lastKill job.ID
	toRepeat float64
	// rerunNeed is what the killed runs needed, where all have since completed with more.
	rerunNeed float64
	// room is how many runs may rest on a cut at once.
	room int
	// kept says why a limit that the runs would change is left as it is.
	kept Restraint
	// wanted is the limit that the ceiling kept it from, if it did.
	wanted  float64
	ceiling ceiling
}

// answer sizes memory or time: upwards where runs have hit their limit, and else downwards as far as is safe.
func (h *History) answer(q *question) answer {
	asked := q.asked()
	a := answer{evidence: q.gather(), verdict: TooLittleEvidence, limit: asked, ceiling: q.ceiling}
	needed := q.needed(&a)
	switch {
	case asked > 0 && needed > asked && q.runsToLimitOnPurpose():
		a.verdict, a.kept = AboutRight, OnPurpose
		return a
	case asked > 0 && needed > asked:
		return q.raise(a, needed)
	case a.runs == 0:
		return a
	}
	if margin, isGiven := h.options.Margin.Get(); isGiven {
		return q.followMargin(a, margin)
	}
	isSmallest := asked*worthACut <= natural()[q.resource][0]*q.unit
	if asked > 0 && (a.most*ample >= asked || isSmallest || a.runs >= recentRuns) {
		a.verdict = AboutRight
	}
	limit, record := q.cut(&a.evidence, h.options.Risk), h.record.of(q.resource)
	if limit == 0 || q.ceiling.amount > 0 && limit > q.ceiling.amount {
		return a
	}
	a.room = q.room(&a.evidence, limit, h.finished)
	switch {
	case record.isSpent(h.options.Risk):
		a.verdict, a.kept = TooLittleEvidence, BudgetSpent
	case !a.isPiloted && len(q.track.unconfirmed[q.resource])+max(q.burst.followers, 1) > a.room:
		a.verdict, a.kept = TooLittleEvidence, Unconfirmed
	default:
		a.verdict, a.limit = Lower, limit
	}
	return a
}

func (q *question) followMargin(a answer, margin units.Ratio) answer {
	asked, limit := q.asked(), q.withMargin(&a.evidence, margin)
	switch {
	case asked == 0 && q.resource == memory:
	case asked == 0 || limit < asked:
		a.verdict, a.limit = Lower, limit
	case q.mayBeCache(a.used) || !a.isTried:
		a.verdict = AboutRight
	default:
		return q.raiseTo(a, limit, limit)
	}
	return a
}
