package review

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Array is the review of a whole array, or of some of its tasks.
type Array struct {
	Number job.Number
	// Tasks has one record for each task that started, and one for all that did not.
	Tasks  []*job.Job
	Totals usage.Totals
	Bill   *cost.Bill
	Facts  *cluster.Facts
	// Running counts the tasks that run now, and Sampled those of them whose use is in the figures.
	Running, Sampled int

	// The spreads are over the tasks that have ended. If none has, they are over the sampled ones, and SoFar is set.
	Memory Spread[units.Bytes]
	Time   Spread[time.Duration]
	CPU    Spread[units.Ratio]
	SoFar  bool

	// Rerun has the tasks that failed. Cancelled ones may have been stopped on purpose.
	Rerun, Cancelled job.Tasks
	Findings         []findings.Finding
	Next             Next
}

// OfArray reviews the tasks of one array.
func OfArray(tasks []*job.Job, facts *cluster.Facts) *Array {
	a := &Array{Number: tasks[0].ID.Number, Tasks: tasks, Totals: usage.TotalsOf(tasks), Facts: facts}
	a.Findings = findings.OfArray(tasks, facts)
	var ended, sampled []*job.Job
	for _, task := range tasks {
		if task.State.IsActive() {
			a.Running++
			if !task.SampledAt.IsZero() {
				sampled = append(sampled, task)
			}
		} else if task.HasStarted() {
			ended = append(ended, task)
		}
	}
	a.Rerun, a.Sampled = FailedTasks(tasks), len(sampled)
	a.Cancelled = tasksWhere(tasks, func(task *job.Job) bool {
		return task.State == job.Cancelled && !task.RanOutOfMemory()
	})
	a.SoFar = len(ended) == 0 && len(sampled) > 0
	if a.SoFar {
		ended = sampled
	}
	a.measure(ended)
	return a
}

// FailedTasks returns the tasks that failed, or lost a step for lack of memory.
func FailedTasks(tasks []*job.Job) job.Tasks {
	return tasksWhere(tasks, func(task *job.Job) bool {
		return task.State.IsFailure() || task.State.HasEnded() && task.RanOutOfMemory()
	})
}

func tasksWhere(tasks []*job.Job, wanted func(*job.Job) bool) job.Tasks {
	var indexes []uint32
	for _, task := range tasks {
		if wanted(task) {
			indexes = slices.AppendSeq(indexes, task.ID.Tasks().All())
		}
	}
	return job.TasksOf(indexes)
}

func (a *Array) measure(tasks []*job.Job) {
	var memory []Reading[units.Bytes]
	var times []Reading[time.Duration]
	var cpu []Reading[units.Ratio]
	for _, task := range tasks {
		use := task.Usage()
		memory, times = addReading(memory, task, use.MemoryPeak), addReading(times, task, use.Elapsed)
		cpu = addReading(cpu, task, use.CPUEfficiency())
	}
	a.Memory, a.Time = spreadOf(memory, farAbove(64*units.MiB)), spreadOf(times, farAbove(10*time.Second))
	a.CPU = spreadOf(cpu, farBelow)
	if outliers := a.Memory.Outliers; len(outliers) > 0 {
		uneven := findings.Finding{
			Code: findings.UnevenTasks, Severity: findings.Remark,
			Tasks: len(outliers), Peak: a.Memory.Max, UsualPeak: a.Memory.Median,
		}
		if slices.ContainsFunc(tasks, func(task *job.Job) bool {
			return task.RanOutOfMemory() && task.Usage().MemoryPeak.Or(0) == a.Memory.Max
		}) {
			uneven.Detail = findings.LargestKilled
		}
		a.Findings = append(a.Findings, uneven)
	}
}

func addReading[T units.Number](readings []Reading[T], task *job.Job, figure units.Maybe[T]) []Reading[T] {
	if value, known := figure.Get(); known {
		return append(readings, Reading[T]{task.ID, value})
	}
	return readings
}
