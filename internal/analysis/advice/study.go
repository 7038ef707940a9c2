package advice

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// efficientCPUs is what `sfit scaling` makes of a workload that ran on several CPU counts.
type efficientCPUs struct {
	// most is zero where the runs cannot tell.
	most int
	// isFirm says that three runs or more fit the law, which two of different inputs can do by chance.
	isFirm bool
}

// study is a fit, and the number of runs that it was made from.
type study struct {
	efficientCPUs
	runs int
}

// efficientCPUs fits the workload's runs. A fit is slow, so a replay repeats it only when they have grown by a quarter.
func (h *History) efficientCPUs(t *track) efficientCPUs {
	if !slices.ContainsFunc(t.strands, func(s *strand) bool { return s.cpus != t.strands[0].cpus }) {
		return efficientCPUs{}
	}
	isReplay := h.now.Before(afterAll)
	if t.study != nil && (t.study.runs == len(t.runs) || isReplay && 4*len(t.runs) < 5*t.study.runs) {
		return t.study.efficientCPUs
	}
	var jobs []*job.Job
	for _, n := range where(t.runs, func(n *run) bool { return n.isTimed }) {
		asked := job.Resources{CPUs: units.Known(n.cpus)}
		jobs = append(jobs, &job.Job{State: job.Completed, Requested: asked, Elapsed: units.Known(n.elapsed)})
	}
	t.study = &study{runs: len(t.runs)}
	fit, err := scaling.Of(jobs, scaling.DefaultEfficiency)
	if err == nil && fit.Method == scaling.Fitted {
		t.study.efficientCPUs = efficientCPUs{fit.Recommended.Or(0), fit.Low.IsKnown() && len(fit.Problems) == 0}
	}
	return t.study.efficientCPUs
}

// perTask returns the largest natural number of CPUs for each task that stays within the efficient count.
func (e efficientCPUs) perTask(tasks int) int {
	count := 1
	for tasks*nextCPUCount(count) <= e.most {
		count = nextCPUCount(count)
	}
	return count
}
