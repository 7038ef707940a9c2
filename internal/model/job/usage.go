package job

import (
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Usage is what one attempt used, beside what it held.
type Usage struct {
	CPUUsed, CPUAllocated units.Maybe[units.Seconds]
	// GPUAllocated and Billing are the GPUs and the billing weight, multiplied by the time that they were held.
	GPUAllocated, Billing units.Maybe[units.Seconds]
	// NodeTime and MemoryTime are the same for nodes, and for memory in MiB.
	NodeTime, MemoryTime units.Maybe[units.Seconds]

	// MemoryPeak is the total over all nodes. FullestNode bounds the use of any one node, which is what --mem limits.
	MemoryPeak, FullestNode, MemoryAllocated units.Maybe[units.Bytes]
	MemoryBasis                              Basis

	// GPUUse is the highest sample as a share of all the job's GPUs, and GPUMemory the highest sample of their memory.
	GPUUse    units.Maybe[units.Ratio]
	GPUMemory units.Maybe[units.Bytes]
	// GPUMean and GPUsAtWork are as in Summary. Slurm knows neither.
	GPUMean                 units.Maybe[units.Ratio]
	GPUsAtWork              units.Maybe[int]
	MemorySource, GPUSource Source

	Elapsed, TimeLimit units.Maybe[time.Duration]
}

// Usage computes the figures of the job's last attempt.
func (j *Job) Usage() Usage {
	u := j.accountedUsage()
	u.lookCloser(j)
	return u
}

func (j *Job) accountedUsage() Usage {
	if len(j.Parts) > 0 || j.State != Resizing && !j.ResumesAfterResize() {
		return j.usage()
	}
	u := j.ownShare().usage()
	// A peak above what the job had left must have come before the resize.
	if limit, known := u.MemoryAllocated.Get(); known && j.ResumesAfterResize() && u.MemoryPeak.Or(0) > limit {
		u.MemoryPeak, u.FullestNode = u.MemoryAllocated, j.MemoryPerNode()
	}
	return u
}

// held multiplies a resource by the time for which the job had it.
func (j *Job) held(count func(*Job) units.Maybe[int]) (total units.Maybe[units.Seconds]) {
	for _, part := range j.Parts {
		total = units.Sum(total, part.held(count))
	}
	amount, known := count(j).Get()
	return total.Else(units.KnownIf(units.Times(amount, j.Elapsed.Or(0)), known && j.Elapsed.IsKnown()))
}

func (j *Job) usage() Usage {
	u := Usage{MemoryAllocated: j.Memory(), Elapsed: j.Elapsed, TimeLimit: j.TimeLimit}
	u.CPUAllocated, u.GPUAllocated = j.held((*Job).CPUs), j.held((*Job).GPUs)
	u.Billing = j.held(func(j *Job) units.Maybe[int] { return j.Allocated.Billing })
	u.NodeTime = j.held(func(j *Job) units.Maybe[int] { return j.Allocated.Nodes })
	u.MemoryTime = j.held(func(j *Job) units.Maybe[int] {
		return units.KnownIf(int(j.Allocated.Memory.Or(0)/units.MiB), j.Allocated.Memory.IsKnown())
	})

	// Accounting knows nothing of a step until it ends, so without sstat a running job would look idle.
	if !j.HasStarted() || j.StepsLost || j.SampledAt.IsZero() && (j.State.IsActive() || j.awaitsSteps()) {
		return u
	}
	u.CPUUsed = j.cpuUsed()
	u.MemoryPeak, u.FullestNode, u.MemoryBasis = j.memoryPeak()
	// A MIG slice, such as 1g.5gb, is never measured, and shows a use of 0.
	if gpus := j.GPUs().Or(0); gpus > 0 && !strings.Contains(j.Allocated.GPUType, "g.") {
		use := HighestSum(j.Steps, func(s *Step) units.Maybe[units.Ratio] { return s.GPUUse })
		u.GPUUse = units.Divide(use, units.Known(units.Ratio(gpus)))
		u.GPUMemory = HighestSum(j.Steps, func(s *Step) units.Maybe[units.Bytes] { return s.GPUMemory })
	}
	return u
}

// awaitsSteps reports whether a step with work in it has yet to send its use to accounting.
func (j *Job) awaitsSteps() bool {
	for i := range j.Steps {
		if step := &j.Steps[i]; step.State.IsActive() && !step.IsSampled() && step.ID != ExternStep && !step.IsProbe() {
			return true
		}
	}
	return false
}

func (j *Job) cpuUsed() units.Maybe[units.Seconds] {
	var steps, probes units.Seconds
	measured, missed := false, false
	for i := range j.Steps {
		step := &j.Steps[i]
		if step.IsProbe() {
			probes += step.TotalCPU.Or(0)
			continue
		}
		used, known := step.CPUUsed().Get()
		if !known && step.IsLaunched() && step.Elapsed.Or(0) > max(j.Elapsed.Or(0)/10, time.Second) {
			return units.Maybe[units.Seconds]{} // as when a node fails: the rest would read as an idle job
		}
		steps += used
		if step.ID != ExternStep {
			measured, missed = measured || known, missed || !known
		}
	}
	// sacct cuts each row to milliseconds, so a little of the probes is left after subtracting them.
	whole := j.TotalCPU.Or(0) - probes
	if probes > 0 && whole-steps < 0.001*units.Seconds(len(j.Steps)) {
		whole = steps
	}
	used := max(steps, whole)
	return units.KnownIf(used, measured || used > 0 && !missed)
}

// CPUEfficiency is CPU time used over CPU time allocated.
func (u *Usage) CPUEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(u.CPUUsed, u.CPUAllocated)
}

// MemoryEfficiency is the peak over the allocation.
func (u *Usage) MemoryEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(u.MemoryPeak, u.MemoryAllocated)
}

// TimeEfficiency is the run time over the limit, and unknown for a job that has not run.
func (u *Usage) TimeEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(units.NonZero(u.Elapsed.Or(0)), u.TimeLimit)
}

// BusyCPUs is the mean number of CPUs at work.
func (u *Usage) BusyCPUs() units.Maybe[float64] {
	seconds := u.Elapsed.Or(0).Seconds()
	return units.KnownIf(float64(u.CPUUsed.Or(0))/seconds, u.CPUUsed.IsKnown() && seconds > 0)
}

// CPUUnused is the CPU time that was allocated and not used.
func (u *Usage) CPUUnused() units.Maybe[units.Seconds] {
	return units.KnownIf(max(u.CPUAllocated.Or(0)-u.CPUUsed.Or(0), 0), u.CPUEfficiency().IsKnown())
}

// RanOutOfMemory reports whether the job, or any step of it, was killed for lack of memory.
func (j *Job) RanOutOfMemory() bool {
	for i := range j.Steps {
		if !j.Steps[i].IsProbe() && j.Steps[i].RanOutOfMemory(j) {
			return true
		}
	}
	return j.State == OutOfMemory
}

// MainStep returns the launched step that held most CPU time, or nil if srun was not used.
func (j *Job) MainStep() *Step {
	var main *Step
	size := func(s *Step) units.Seconds { return units.Times(s.Allocated.CPUs.Or(1), s.Elapsed.Or(0)) }
	for i := range j.Steps {
		if step := &j.Steps[i]; step.IsLaunched() && (main == nil || size(step) > size(main)) {
			main = step
		}
	}
	return main
}

// Step returns the step with the given id, or nil.
func (j *Job) Step(id string) *Step {
	for i := range j.Steps {
		if j.Steps[i].ID == id {
			return &j.Steps[i]
		}
	}
	return nil
}
