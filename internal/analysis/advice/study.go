package advice

import (
	"fmt"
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

func (t *track) efficientCPUs() efficientCPUs {
	if !slices.ContainsFunc(t.runs, func(n *run) bool { return n.cpus != t.runs[0].cpus }) {
		return efficientCPUs{}
	}
	jobs := make([]*job.Job, len(t.runs))
	for i, n := range t.runs {
		jobs[i] = n.job
	}
	study, err := scaling.Of(jobs, scaling.DefaultEfficiency)
	if err != nil || study.Method != scaling.Fitted {
		return efficientCPUs{}
	}
	return efficientCPUs{study.Recommended.Or(0), study.Low.IsKnown() && len(study.Problems) == 0}
}

// perTask returns the largest natural number of CPUs for each task that stays within the efficient count.
func (e efficientCPUs) perTask(tasks int) int {
	count := 1
	for tasks*nextCPUCount(count) <= e.most {
		count = nextCPUCount(count)
	}
	return count
}

// annotateScaling sets the advised CPUs beside the answer of `sfit scaling`.
func annotateScaling(a *Advice, p *plan) {
	e := p.efficient
	found := fmt.Sprintf("Its runs on several counts keep %s efficiency up to %s (`sfit scaling`)",
		scaling.DefaultEfficiency, units.Plural(e.most, "CPU"))
	switch isAbove := p.cpus.total > e.most; {
	case e.most == 0:
	case e.isFirm && isAbove:
		a.note("see_scaling", found+". More are kept, since a cut would be small, change its tasks or nodes, or pass a limit.")
	case e.isFirm && a.CPUs.Verdict == Lower:
		a.note("see_scaling", found+", and the advice follows that.")
	case isAbove || a.CPUs.Verdict == Lower:
		a.note("see_scaling", fmt.Sprintf("`sfit scaling` suggests %s, but from runs too few or too uneven to act on. "+
			"The advice follows how busy the CPUs were.", units.Plural(e.most, "CPU")))
	}
}
