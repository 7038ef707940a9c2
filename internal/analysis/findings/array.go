package findings

import (
	"fmt"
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
		worst   Finding
		example job.ID
		tasks   int
		cost    units.Seconds
	}
	var tallies []*tally
	judged, someNeedMemory := 0, false
	for _, task := range tasks {
		use := task.Usage()
		if use.CPUUsed.IsKnown() || task.State.HasEnded() && task.HasStarted() {
			judged++
		}
		someNeedMemory = someNeedMemory || task.RanOutOfMemory() || units.Divide(use.FullestNode, task.MemoryPerNode()).Or(0) >= tooLargeBelow
		for _, finding := range Of(task, facts) {
			at := slices.IndexFunc(tallies, func(t *tally) bool { return t.worst.Code == finding.Code })
			if at < 0 {
				at, tallies = len(tallies), append(tallies, &tally{worst: finding, example: task.ID})
			}
			t := tallies[at]
			if t.tasks, t.cost = t.tasks+1, t.cost+finding.Cost; finding.Cost > t.worst.Cost {
				t.worst, t.example = finding, task.ID
			}
		}
	}
	var found []Finding
	for _, t := range tallies {
		isRare := 2*t.tasks < judged && t.worst.Severity != Failure && t.worst.Severity != Risk
		if isRare || t.worst.Code == MemoryTooLarge && someNeedMemory {
			continue
		}
		finding, where := t.worst, "Task "+t.example.String()
		if t.tasks > 1 {
			where = fmt.Sprintf("In %s, such as %s", units.Plural(t.tasks, "task"), t.example)
		}
		finding.Cost, finding.Evidence = t.cost, where+": "+finding.Evidence
		found = append(found, finding)
	}
	rank(found)
	return found
}
