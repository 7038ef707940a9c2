package findings

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// tally counts the tasks that have findings of one cause.
type tally struct {
	worst Finding
	tasks int
	cost  units.Seconds
}

// cause is what tasks must share for the words about one of them to be true of all.
type cause struct {
	code   Code
	detail Detail
	exit   job.Exit
}

func causeOf(f *Finding) cause {
	c := cause{code: f.Code}
	switch f.Code {
	case Failed:
		c.exit = f.Job.Exit.Or(job.Exit{})
	case FailedStep:
		c.exit = f.Step.Exit.Or(job.Exit{})
	case Timeout:
		c.detail = f.Detail
	default:
	}
	return c
}

// joinRareExits keeps the commonest exit codes apart, and makes one tally of the rest.
func joinRareExits(tallies []*tally) []*tally {
	const mostTold = 4
	for _, code := range []Code{Failed, FailedStep} {
		exits := slices.DeleteFunc(slices.Clone(tallies), func(t *tally) bool { return t.worst.Code != code })
		if len(exits) <= mostTold+1 {
			continue
		}
		slices.SortStableFunc(exits, func(a, b *tally) int { return b.tasks - a.tasks })
		rest, joined := exits[mostTold], exits[mostTold+1:]
		rest.worst.Detail = OtherExits
		for _, t := range joined {
			rest.tasks, rest.cost = rest.tasks+t.tasks, rest.cost+t.cost
		}
		tallies = slices.DeleteFunc(tallies, func(t *tally) bool { return slices.Contains(joined, t) })
	}
	return tallies
}

// OfArray sums up the tasks' findings, each told by its costliest task. Failures and risks count in any task;
// waste and remarks only where they hold for most. All tasks share one request, so memory is too large only
// if it is for the largest.
func OfArray(tasks []*job.Job, facts *cluster.Facts) []Finding {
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
			at := slices.IndexFunc(tallies, func(t *tally) bool { return causeOf(&t.worst) == causeOf(&finding) })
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
	for _, t := range joinRareExits(tallies) {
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
