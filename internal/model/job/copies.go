package job

import (
	"slices"
	"time"
)

// IsRicherThan reports whether j tells more than another copy of the same record, as when dumps overlap or one is
// imported again. The answer does not depend on which came first, and is false for equal copies.
func (j *Job) IsRicherThan(other *Job) bool {
	return slices.Compare(j.richness(), other.richness()) > 0
}

// richness lists what makes a copy better, the weightiest first. More steps count before measured ones: a window
// that cut steps off gives a wrong figure, where missing columns give only an unknown one.
func (j *Job) richness() []int {
	ended := j.State.HasEnded() || j.State == "" && !j.End.IsZero()
	var runningFor time.Duration
	if j.State.IsActive() {
		runningFor = j.Elapsed.Or(0)
	}
	settledSteps, known := 0, j.knownValues()
	for i := range j.Steps {
		settledSteps += countTrue(!j.Steps[i].State.IsActive())
		known += j.Steps[i].knownValues()
	}
	use := j.accountedUsage()
	return []int{
		countTrue(ended), countTrue(j.State.IsActive()), int(runningFor.Seconds()),
		len(j.Steps), countTrue(!j.StepsLost), settledSteps, countTrue(use.CPUUsed.IsKnown(), use.MemoryPeak.IsKnown()),
		countTrue(j.State == Requeued), // a later requeue rewrites the state of a record that had ended
		known, len(j.Name) + len(j.User) + len(j.Account) + len(j.Partition) + len(j.NodeList),
		int(use.CPUUsed.Or(0) * 1000), int(use.MemoryPeak.Or(0)),
	}
}

func (j *Job) knownValues() int {
	known := j.Requested.knownValues() + j.Allocated.knownValues() + countTrue(
		j.Raw != 0, j.Exit.IsKnown(), j.Priority.IsKnown(), j.Elapsed.IsKnown(), j.Suspended.IsKnown(),
		j.TimeLimit.IsKnown(), j.TotalCPU.IsKnown(), j.Energy.IsKnown(),
		!j.Submit.IsZero(), !j.Eligible.IsZero(), !j.Start.IsZero(), !j.End.IsZero(), j.Jobstats != nil)
	for _, text := range []string{
		j.User, j.Group, j.Account, j.Partition, j.QOS, j.Reservation, j.Name, j.Comment, j.WorkDir, j.StdOut,
		j.SubmitLine, j.NodeList, string(j.State), j.CancelledBy,
	} {
		known += countTrue(text != "")
	}
	return known
}

func (s *Step) knownValues() int {
	return s.Allocated.knownValues() + countTrue(
		s.Name != "", s.NodeList != "", s.State != "", s.Exit.IsKnown(), !s.Start.IsZero(), !s.End.IsZero(),
		s.Elapsed.IsKnown(), s.Tasks.IsKnown(), s.TotalCPU.IsKnown(), s.SampledCPU.IsKnown(), s.BusiestTaskCPU.IsKnown(),
		s.MaxRSS.IsKnown(), s.AveRSS.IsKnown(), s.TotalRSS.IsKnown(), s.GPUUse.IsKnown(), s.GPUMemory.IsKnown())
}

func (r *Resources) knownValues() int {
	return countTrue(r.CPUs.IsKnown(), r.Nodes.IsKnown(), r.GPUs.IsKnown(), r.Billing.IsKnown(), r.Memory.IsKnown())
}

func countTrue(conditions ...bool) (count int) {
	for _, holds := range conditions {
		if holds {
			count++
		}
	}
	return count
}
