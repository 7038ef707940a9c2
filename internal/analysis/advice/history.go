package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice/forecast"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// History is what one user's ended jobs teach. It is not safe for concurrent use.
type History struct {
	options Options
	user    string
	tracks  map[key]*track
	// byShape has the telling runs of every workload under each request, in the order that they ended.
	byShape map[shape][]*run
	// lately has the workloads that last finished a run, the latest at the end.
	lately      []*track
	first, last time.Time
	records     [resources]forecast.Record
	forecast    forecast.Forecast
}

// Learn reads the jobs of one user on one cluster, in any order. Jobs that have not ended are left out.
func Learn(jobs []*job.Job, options Options) *History { return replay(jobs, options, nil) }

// trial is a past job with the advice that it would have been given at its submission.
type trial struct {
	job     *job.Job
	run     *run
	advised [resources]float64 // zero where there was too little evidence
}

// fits reports whether a run's need is known and was within its own request, so that advice can be judged on it.
func (t *trial) fits(r resource) bool {
	n := t.run
	return t.job.State == job.Completed && n.reading[r] != killed && n.need[r] > 0 && n.need[r] <= n.asked[r]
}

// replay goes through the jobs in time order. Each is advised from the runs that had ended before its submission,
// and judges that advice when it ends. CPUs are kept, since only the run time on those is known.
func replay(jobs []*job.Job, options Options, watch *scorer) *History {
	h := &History{options: options.withDefaults(), tracks: map[key]*track{}, byShape: map[shape][]*run{}}
	var bySubmit []*trial
	for _, j := range jobs {
		h.user = j.User
		bySubmit = append(bySubmit, &trial{job: j, run: newRun(j, requestOf(j), h.options.Facts)})
	}
	slices.SortFunc(bySubmit, func(a, b *trial) int {
		return cmp.Or(a.run.submit.Compare(b.run.submit), a.run.id.Compare(b.run.id))
	})
	byEnd := where(bySubmit, func(t *trial) bool { return t.job.State.HasEnded() && t.job.HasStarted() })
	slices.SortStableFunc(byEnd, func(a, b *trial) int { return a.run.end.Compare(b.run.end) })
	end := func(t *trial) {
		h.add(t)
		if watch != nil {
			watch.ended(t)
		}
	}
	var previous *trial
	for _, t := range bySubmit {
		for ; len(byEnd) > 0 && byEnd[0].run.end.Before(t.run.submit); byEnd = byEnd[1:] {
			end(byEnd[0])
			previous = nil
		}
		h.try(t, previous)
		previous = t
		if watch != nil {
			watch.submitted(t)
		}
	}
	for _, t := range byEnd {
		end(t)
	}
	return h
}

// try advises a past job. The previous one, if given, was advised from the same runs.
func (h *History) try(t, previous *trial) {
	r := &t.run.request
	if previous != nil && previous.run.isLike(r) {
		t.advised = previous.advised
		return
	}
	p := h.plan(r, h.trackOf(r), true)
	for resource, a := range p.answers {
		if a.verdict != TooLittleEvidence {
			t.advised[resource] = a.limit
		}
	}
}

func (h *History) add(t *trial) {
	n := t.run
	for r := range resources {
		if t.fits(r) {
			h.records[r].Runs++
			if t.advised[r] > 0 && n.need[r] > t.advised[r] {
				h.records[r].Outgrown++
			}
		}
	}
	entry(h.tracks, n.key()).add(n)
	if n.isTelling() {
		h.byShape[n.shape] = append(h.byShape[n.shape], n)
	}
	if n.batch != nil {
		h.lately = slices.DeleteFunc(h.lately, func(t *track) bool { return t == n.track })
		h.lately = last(append(h.lately, n.track), mostOthers)
		n.track.lastBatch = n.batch
	}
	// A saved file may lack any of these times.
	if began := cmp.Or(n.submit, t.job.Start, n.end); h.first.IsZero() || began.Before(h.first) {
		h.first = began
	}
	h.last = n.end
}

// trackOf returns a request's workload, which is empty where it has never run.
func (h *History) trackOf(r *request) *track {
	return cmp.Or(h.tracks[r.key()], &track{})
}
