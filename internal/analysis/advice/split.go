package advice

import (
	"cmp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// Split divides an array whose few large tasks decide its request. The large ones take the main advice.
type Split struct {
	Usual, Large job.Tasks
	// Options are the request for the usual tasks.
	Options []sbatch.Option
}

const (
	// One task in outlierShare may be an outlier, and at least one of smallestSplit.
	outlierShare, smallestSplit = 10, 6
	// outlierGap is how many times more than the rest an outlier needs.
	outlierGap = 2.5
	// worthASplit is the share of the main advice that the usual tasks may need at most.
	worthASplit = 0.6
)

// split sizes a task's array again without its outliers.
func (h *History) split(whole *plan, task job.ID) *Split {
	if task.Kind != job.Task {
		return nil
	}
	tasks := where(whole.track.runs, func(n *run) bool { return n.id.Number == task.Number })
	large := map[uint32]bool{}
	for r := range resources {
		for _, n := range outliers(tasks, r) {
			large[n.id.Index] = true
		}
	}
	if len(large) == 0 {
		return nil
	}
	rest := &track{}
	for _, n := range whole.track.runs {
		if n.id.Kind == job.Task && !large[n.id.Index] {
			usual := *n
			rest.submit(&usual)
			rest.end(&usual)
		}
	}
	if rest.latest == nil {
		return nil
	}
	p := h.plan(whole.request, rest, h.options.KeepCPUs, burst{})
	saves := func(r resource) bool { return p.answers[r].limit < worthASplit*whole.answers[r].limit }
	if !saves(memory) && !saves(wallTime) {
		return nil
	}
	indices := map[bool][]uint32{}
	for _, n := range tasks {
		indices[large[n.id.Index]] = append(indices[large[n.id.Index]], n.id.Index)
	}
	return &Split{Usual: job.TasksOf(indices[false]), Large: job.TasksOf(indices[true]), Options: p.options()}
}

// outliers returns the few tasks that lie beyond a wide gap.
func outliers(tasks []*run, r resource) []*run {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(n *run) bool { return n.need[r] == 0 })
	if len(tasks) < smallestSplit {
		return nil
	}
	slices.SortFunc(tasks, func(a, b *run) int { return cmp.Compare(b.need[r], a.need[r]) })
	for count := max(len(tasks)/outlierShare, 1); count > 0; count-- {
		if tasks[count-1].need[r] >= outlierGap*tasks[count].need[r] {
			return tasks[:count]
		}
	}
	return nil
}
