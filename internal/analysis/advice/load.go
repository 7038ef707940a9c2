package advice

import "github.com/sfit-hpc/sfit/internal/model/units"

// load is the most work that some runs gave their CPUs and GPUs.
type load struct {
	// runs counts those whose use of CPUs is known.
	runs, tasks                     int
	busyCPUs, busiestTask, busyGPUs units.Maybe[float64]
	gpusAtWork                      int
	gpuMemory                       units.Bytes
	// parallel is the largest share of a run that may have used all its CPUs.
	parallel units.Maybe[float64]
	// A crash may have come before the parallel part, so these say that a run got further.
	sawCPUsFinish, sawGPUsFinish bool
}

func (l *load) add(n *run) {
	one := load{
		tasks: n.tasks, busyCPUs: n.busyCPUs, busyGPUs: n.busyGPUs, gpusAtWork: n.gpusAtWork, gpuMemory: n.gpuMemory,
		sawGPUsFinish: n.busyGPUs.IsKnown() && (n.succeeded || n.hung),
	}
	if n.busyCPUs.IsKnown() {
		one.runs, one.busiestTask, one.parallel = 1, n.busiestTask, units.Known(n.parallelShare())
		one.sawCPUsFinish = n.reading[wallTime] == exactly
	}
	l.merge(&one)
}

func (l *load) merge(other *load) {
	l.runs, l.tasks = l.runs+other.runs, max(l.tasks, other.tasks)
	l.busyCPUs, l.busiestTask = units.Max(l.busyCPUs, other.busyCPUs), units.Max(l.busiestTask, other.busiestTask)
	l.busyGPUs, l.parallel = units.Max(l.busyGPUs, other.busyGPUs), units.Max(l.parallel, other.parallel)
	l.gpusAtWork, l.gpuMemory = max(l.gpusAtWork, other.gpusAtWork), max(l.gpuMemory, other.gpuMemory)
	l.sawCPUsFinish, l.sawGPUsFinish = l.sawCPUsFinish || other.sawCPUsFinish, l.sawGPUsFinish || other.sawGPUsFinish
}

// loadWhere merges the loads under the requests that pass a test.
func (t *track) loadWhere(passes func(shape) bool) (merged load) {
	for _, s := range t.strands {
		if passes(s.shape) {
			merged.merge(&s.load)
		}
	}
	return merged
}
