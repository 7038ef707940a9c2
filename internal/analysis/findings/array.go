package findings

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// OfArray sums up the tasks' findings, each told by its costliest task. Failures and risks count in any task;
// waste and remarks only where they hold for most. All tasks share one request, so memory is too large only
// if it is for the largest.
func OfArray(tasks []*job.Job, facts *cluster.Facts) []Finding {
	type tally struct {
		worst Finding
		tasks int
		cost  units.Seconds
	}
	var tallies []*tally
	judged, someNeedMemory := 0, false
	for _, task := range tasks {
		use := task.Usage()
		if use.CPUUsed.IsKnown() || task.State.HasEnded() && task.HasStarted() {
			judged++
		}
		memoryShare := units.Divide(use.FullestNode, task.MemoryPerNode()).Or(0)
		someNeedMemory = someNeedMemory || task.RanOutOfMemory() || memoryShare >= tooLargeBelow
		for _, finding := range Of(task, facts) {
			at := slices.IndexFunc(tallies, func(t *tally) bool { return t.worst.Code == finding.Code })
			if at < 0 {
				at, tallies = len(tallies), append(tallies, &tally{worst: finding})
			}
			t := tallies[at]
			t.tasks, t.cost = t.tasks+1, t.cost+finding.Cost
			if finding.Cost > t.worst.Cost {
				t.worst = finding
			}
		}
	}
	var found []Finding
	for _, t := range tallies {
		isRare := 2*t.tasks < judged && t.worst.Severity != Failure && t.worst.Severity != Risk
		if isRare || t.worst.Code == MemoryTooLarge && someNeedMemory {
			continue
		}
		t.worst.Tasks, t.worst.Cost = t.tasks, t.cost
		found = append(found, t.worst)
	}
	rank(found)
	return found
}
