package live

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Gone is the state of a job that left the controller's list before its end was seen.
const Gone job.State = "GONE"

// Row is a job with its use, or an array folded into one.
type Row struct {
	// Entry is, for an array, the task that is furthest on.
	*sched.Entry
	// Use is never nil. An array's is per task: the mean CPU, and the highest memory, of the tasks sampled lately.
	Use *Use
	// IsHidden says that Slurm does not show the caller this job's use.
	IsHidden bool
	// Tasks are a folded array's, in order of id.
	Tasks []*Row
}

// notSampled is shared by every row that has no figures.
var notSampled = &Use{}

// IsArray reports whether the row folds others.
func (r *Row) IsArray() bool { return len(r.Tasks) > 0 }

// Members returns an array's tasks, or else the row itself.
func (r *Row) Members() []*Row {
	if r.IsArray() {
		return r.Tasks
	}
	return []*Row{r}
}

// Unfold returns the rows with each array replaced by its tasks.
func Unfold(rows []*Row) []*Row {
	unfolded := make([]*Row, 0, len(rows))
	for _, row := range rows {
		unfolded = append(unfolded, row.Members()...)
	}
	return unfolded
}

// Ref names the row's jobs.
func (r *Row) Ref() job.Ref {
	if r.IsArray() {
		return job.Ref{ID: job.ID{Number: r.ID.Number}}
	}
	return job.Ref{ID: r.ID}
}

// Key stays the same from one snapshot to the next, though the id of an array's waiting tasks does not.
type Key struct {
	Raw     job.Number
	IsArray bool
}

// Key returns the row's key.
func (r *Row) Key() Key {
	if r.IsArray() {
		return Key{r.ID.Number, true}
	}
	return Key{Raw: r.Raw}
}

// Flag is something about a running job that its owner should know. Its name appears in JSON.
type Flag string

// The flags, the most urgent first.
const (
	NearMemoryLimit Flag = "near_memory_limit"
	MemoryGrowing   Flag = "memory_growing"
	NearTimeLimit   Flag = "near_time_limit"
	Idle            Flag = "idle"
)

const (
	nearLimit units.Ratio = 0.9
	idleAfter             = time.Minute
)

// Flags returns what applies to the job, or to any task of an array.
func (r *Row) Flags() []Flag {
	if r.State != job.Running {
		return nil
	}
	var flags []Flag
	if r.Use.FullestNode.Or(0) >= nearLimit {
		flags = append(flags, NearMemoryLimit)
	}
	if r.MemoryFullIn().IsKnown() {
		flags = append(flags, MemoryGrowing)
	}
	if units.Divide(r.Elapsed, r.TimeLimit).Or(0) >= nearLimit {
		flags = append(flags, NearTimeLimit)
	}
	if r.Use.Quiet >= idleAfter {
		flags = append(flags, Idle)
	}
	return flags
}

// IsOverMemory reports whether the job holds more than it was given, as it can where Slurm does not enforce memory.
// It goes by the total, since the fullest node's figure is only a bound.
func (r *Row) IsOverMemory() bool { return units.Divide(r.Use.Memory, r.Memory).Or(0) > 1 }

// Counts is how many jobs and tasks are in each part of their life. Failed ones also count as Ended.
type Counts struct{ Running, Waiting, Ended, Failed, Sampled int }

// Count counts the rows' jobs, each task of an array as one.
func Count(rows ...*Row) Counts {
	var counts Counts
	for _, row := range rows {
		for _, r := range row.Members() {
			switch {
			case r.State.IsWaiting():
				counts.Waiting += r.ID.Count()
			case r.State.HasEnded():
				counts.Ended += r.ID.Count()
			default:
				counts.Running++
			}
			if r.State.IsFailure() {
				counts.Failed++
			}
			if !r.Use.At.IsZero() {
				counts.Sampled++
			}
		}
	}
	return counts
}

// fold puts the tasks of each array under one row.
func fold(rows []*Row) []*Row {
	folded := make([]*Row, 0, len(rows))
	arrays := map[job.Number][]*Row{}
	for _, row := range rows {
		if row.ID.InArray() {
			arrays[row.ID.Number] = append(arrays[row.ID.Number], row)
		} else {
			folded = append(folded, row)
		}
	}
	for _, tasks := range arrays {
		if len(tasks) == 1 {
			folded = append(folded, tasks[0])
			continue
		}
		slices.SortFunc(tasks, func(a, b *Row) int { return a.ID.Compare(b.ID) })
		lead := slices.MinFunc(tasks, func(a, b *Row) int {
			return cmp.Or(cmp.Compare(phase(a.State), phase(b.State)), cmp.Compare(b.Elapsed.Or(0), a.Elapsed.Or(0)))
		})
		folded = append(folded, &Row{Entry: lead.Entry, Use: perTask(tasks), IsHidden: lead.IsHidden, Tasks: tasks})
	}
	return folded
}

// phase orders states as a list shows them.
func phase(state job.State) int {
	switch {
	case state == job.Running:
		return 0
	case state.IsWaiting():
		return 2
	case state.IsActive():
		return 1
	}
	return 3
}

// perTask describes a typical task. A sum would mislead while only some have been sampled.
func perTask(tasks []*Row) *Use {
	const lately = 5 * time.Minute
	newest := slices.MaxFunc(tasks, func(a, b *Row) int { return a.Use.At.Compare(b.Use.At) }).Use
	if newest.At.IsZero() {
		return newest
	}
	use := &Use{At: newest.At, CPUTrend: newest.CPUTrend, MemoryTrend: newest.MemoryTrend}
	var cpu, meanCPU, gpu mean
	for _, task := range tasks {
		u := task.Use
		use.Peak = units.Max(use.Peak, u.Peak)
		if u.At.IsZero() || newest.At.Sub(u.At) > lately {
			continue
		}
		if u.At.Before(use.At) {
			use.At = u.At
		}
		cpu, meanCPU, gpu = cpu.with(u.CPU), meanCPU.with(u.MeanCPU), gpu.with(u.GPU)
		use.Memory, use.GPUMemory = units.Max(use.Memory, u.Memory), units.Max(use.GPUMemory, u.GPUMemory)
		use.FullestNode, use.Quiet = units.Max(use.FullestNode, u.FullestNode), max(use.Quiet, u.Quiet)
		use.Failure = cmp.Or(use.Failure, u.Failure)
	}
	use.CPU, use.MeanCPU, use.GPU = cpu.value(), meanCPU.value(), gpu.value()
	return use
}

// mean leaves unknowns out.
type mean struct{ sum, count units.Ratio }

func (m mean) with(value units.Maybe[units.Ratio]) mean {
	if !value.IsKnown() {
		return m
	}
	return mean{m.sum + value.Or(0), m.count + 1}
}

func (m mean) value() units.Maybe[units.Ratio] {
	return units.Divide(units.Known(m.sum), units.Known(m.count))
}
