package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// History is what one user's jobs teach. It is not safe for concurrent use.
type History struct {
	options       Options
	user, cluster string
	tracks        map[key]*track
	record        *Record
	// finished is the core-seconds of the completed runs.
	finished float64
	// now is the moment of the submission that is being replayed, and afterwards one that is later than every job.
	now time.Time
	// first and last span the ended runs. They are zero where a saved file has no dates.
	first, last time.Time
	limits      map[place]*limits
	countsCache bool
}

var afterAll = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// Learn reads the jobs of one user on one cluster, in any order, with those that still wait or run.
func Learn(jobs []*job.Job, options Options) *History {
	h := newHistory(options)
	h.replay(h.runsOf(jobs), nil)
	return h
}

func (h *History) runsOf(jobs []*job.Job) []*run {
	runs := make([]*run, len(jobs))
	for i, j := range jobs {
		h.user, h.cluster, runs[i] = j.User, j.Cluster, newRun(j, h.options.Facts)
	}
	return runs
}

func newHistory(options Options) *History {
	h := &History{options: options.withDefaults(), record: &Record{}, tracks: map[key]*track{},
		limits: map[place]*limits{}}
	h.countsCache = h.options.Facts.CountsPageCache().Or(true)
	return h
}

// Owner returns whose jobs were learnt from, and where they ran.
func (h *History) Owner() (user, cluster string) { return h.user, h.cluster }

// KeepWithin makes later advice keep to the limits of QOS and associations. Only a raise can meet one, so a caller
// need not fetch them sooner.
func (h *History) KeepWithin(rules *quota.Rules) {
	h.options.Rules = rules
	clear(h.limits)
}

// replay goes through the jobs in time order. Each is advised from what was known at its submission, and judges
// that advice when it ends. CPUs are kept, since only the run time on those is known.
func (h *History) replay(runs []*run, watch *scorer) {
	bySubmit := slices.DeleteFunc(runs, func(n *run) bool { return n.isHelper })
	slices.SortFunc(bySubmit, func(a, b *run) int {
		return cmp.Or(a.submit.Compare(b.submit), a.id.Compare(b.id))
	})
	if watch != nil && watch.pilots > 0 {
		measureBursts(bySubmit)
	}
	byEnd := where(bySubmit, func(n *run) bool { return n.hasEnded })
	slices.SortStableFunc(byEnd, func(a, b *run) int { return a.end.Compare(b.end) })
	end := func(n *run) {
		h.end(n)
		if watch != nil {
			watch.ended(n)
		}
	}
	for _, n := range bySubmit {
		for ; len(byEnd) > 0 && byEnd[0].end.Before(n.submit); byEnd = byEnd[1:] {
			end(byEnd[0])
		}
		h.now = n.submit
		entry(h.tracks, n.key()).submit(n)
		if watch != nil {
			watch.submitted(h, n)
		} else {
			h.try(n)
		}
		n.strand.noteReturn()
	}
	for _, n := range byEnd {
		end(n)
	}
	h.now = afterAll
}

// try gives a past job the advice of its moment.
func (h *History) try(n *run) {
	p := h.plan(&n.request, n.track, true, burst{})
	h.follow(n, &p.answers)
}

func (h *History) follow(n *run, answers *[resources]answer) {
	for r, a := range answers {
		if a.verdict != TooLittleEvidence {
			n.advised[r] = a.limit
		}
		if a.verdict == Lower && !a.isPiloted && !h.options.Margin.IsKnown() {
			n.track.unconfirmed[r] = append(n.track.unconfirmed[r], n)
		}
	}
}

func (h *History) end(n *run) {
	n.track.end(n)
	if n.isCompleted {
		h.finished += n.need[wallTime] * float64(max(n.granted, 1))
	}
	for r := range resources {
		h.record.of(r).judge(n, r, n.advised[r])
	}
	// A saved file may lack any of these times.
	began := cmp.Or(n.submit, n.start, n.end)
	if began.Unix() <= 0 || !n.hasStarted {
		return
	}
	if h.first.IsZero() || began.Before(h.first) {
		h.first = began
	}
	h.last = n.end
}

// trackOf returns a request's workload, which is empty where it has never run.
func (h *History) trackOf(r *request) *track { return cmp.Or(h.tracks[r.key()], &track{}) }
