package advice

import (
	"slices"
	"time"
)

const (
	// The most runs of each kind that a forecast looks at.
	mostTwins, mostOthers = 64, 32
	// recentRuns are those that advice never goes below, whatever the forecast says.
	recentRuns = 10
	// nearLimit is the share of a limit above which a run only just fitted.
	nearLimit = 0.95
	// ample is the multiple of the peak beyond which a request that is kept is not called about right.
	ample = 4
)

const (
	headroom    = 1.1  // over the peak of the recent runs
	afterKill   = 1.5  // the multiple of a limit that killed a run
	oftenKilled = 0.15 // the share of killed runs that later successes do not excuse
)

// question asks for the limit on one resource.
type question struct {
	resource resource
	request  *request
	track    *track
	// need gives what a past run would need under the new request.
	need func(*run) float64
	// unit is the amount that one of the user's own units stands for, such as the CPUs on a node for --mem-per-cpu.
	unit float64
	// least is below every acceptable answer, and most above, unless it is zero.
	least, most float64
	// cacheMayFill says that a peak at the limit may be only the page cache.
	cacheMayFill bool
}

// answer is a limit with what it rests on. Zero is unknown.
type answer struct {
	verdict      Verdict
	limit, peak  float64
	runs, killed int
	borrowed     bool
	// capped says that a partition's limit kept it lower than it should be.
	capped bool
}

// answer sizes memory or time: upwards by rule where runs have hit their limit, and downwards by the forecast.
func (h *History) answer(q question) answer {
	asked := q.request.limit(q.resource)
	own, recent := q.ownRuns()
	a := answer{verdict: TooLittleEvidence, limit: asked, runs: len(own), peak: q.peak(own, recent)}
	needed := q.needed(&a, recent)
	if asked > 0 && needed > asked {
		return q.raise(a, needed)
	}
	isSmallest := asked*worthACut <= natural()[q.resource][0]*q.unit
	limit, runs := h.cut(q, own, max(a.peak*headroom, needed, q.least))
	if limit > 0 {
		a.verdict, a.limit, a.runs, a.borrowed = Lower, limit, max(a.runs, runs), len(own) == 0
	} else if len(own) > 0 && asked > 0 && (a.peak*ample >= asked || isSmallest || len(own) >= recentRuns) {
		a.verdict = AboutRight
	}
	return a
}

// ownRuns returns the workload's measured runs under this request, else under any, and those that advice must cover.
func (q *question) ownRuns() (own, recent []*run) {
	r := q.resource
	own = last(q.track.twins(q.request.shape, r), mostTwins)
	if len(own) > 0 {
		recent = slices.Clone(last(own, recentRuns))
		if largest := q.track.byShape[q.request.shape].newest.largest[r]; largest != nil {
			recent = append(recent, largest)
		}
		return own, recent
	}
	own = where(last(q.track.telling[r], mostTwins), func(n *run) bool { return n.reading[r] == exactly })
	recent = slices.Clone(last(own, recentRuns))
	if len(own) > 0 {
		recent = append(recent, own[len(own)-1].batch.largest[r])
	}
	return own, recent
}

// peak returns the most that a recent run needed, even one that ended early.
func (q *question) peak(own, recent []*run) float64 {
	var peak float64
	for _, n := range recent {
		peak = max(peak, q.need(n))
	}
	if bound := q.track.boundSince(q.resource, since(own)); bound != nil {
		peak = max(peak, q.need(bound))
	}
	return peak
}

// since returns when the recent runs began to end. Before there are enough of them, everything is recent.
func since(own []*run) time.Time {
	if len(own) <= recentRuns {
		return time.Time{}
	}
	// An array's longest tasks end last, so the window reaches back to its submission.
	return own[len(own)-recentRuns].submit
}

// needed returns the least limit that kills and near misses call for, and counts the kills.
func (q *question) needed(a *answer, recent []*run) float64 {
	r, asked := q.resource, q.request.limit(q.resource)
	var needed float64
	telling := last(q.track.telling[r], 2*mostTwins)
	for _, n := range last(q.track.kills[r], len(telling)) {
		if !n.end.Before(telling[0].end) && n.asked[r] >= asked && n.nodes >= q.request.nodes {
			a.killed++
		}
	}
	if float64(a.killed) > oftenKilled*float64(len(telling)) {
		needed = asked * afterKill
	}
	if open := q.track.openKill[r]; open != nil && open.nodes >= q.request.nodes {
		needed, a.killed = max(needed, q.need(open)*afterKill), max(a.killed, 1)
	}
	for _, n := range recent {
		need := q.need(n)
		filledByCache := q.cacheMayFill && need <= n.asked[r]*1.02 && need >= n.asked[r]*nearLimit
		isAlike := n.shape == q.request.shape || n.shape == q.track.latest.shape && n.nodes >= q.request.nodes
		if need > asked*nearLimit && !filledByCache && isAlike {
			needed = max(needed, need*headroom)
		}
	}
	return needed
}

func (q *question) raise(a answer, needed float64) answer {
	limit := natural()[q.resource].above(needed/q.unit) * q.unit
	if q.most > 0 && limit > q.most {
		limit, a.capped = q.most, needed > q.most
	}
	a.verdict = AboutRight
	if limit > a.limit {
		a.verdict, a.limit = Raise, limit
	}
	return a
}
