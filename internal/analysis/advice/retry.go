package advice

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Floor is the least that a raise should give, such as the request that a job had before it was cut. Zero is none.
type Floor struct {
	MemoryPerNode units.Bytes
	Time          time.Duration
}

// Raised returns the request with which to run a killed job again: more of what it ran out of, within the limits, and
// the rest unchanged. Killed is set on that resource. The verdict is not Raise for a job that ended in another way,
// or that is at a limit already; a note then names the limit.
func Raised(j *job.Job, floor Floor, options Options) Advice {
	h := Learn([]*job.Job{j}, options)
	n := newRun(j, h.options.Facts)
	p := h.newPlan(&n.request, h.trackOf(&n.request))
	for r, least := range [resources]float64{float64(floor.MemoryPerNode), floor.Time.Seconds()} {
		q := h.question(&p, resource(r))
		p.answers[r] = answer{verdict: AboutRight, limit: q.asked(), ceiling: q.ceiling}
		if n.reading[r] == killed {
			p.answers[r].killed = 1
			p.answers[r] = q.raise(p.answers[r], max(n.need[r]*afterKill, least))
		}
	}
	return h.describe(&p)
}
