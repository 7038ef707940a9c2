package live

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/growth"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// cpuWindow is how far back "now" reaches. sstat counts whole seconds, so 10 s alone could be a tenth off.
	cpuWindow = 25 * time.Second
	// trendLength is how many samples a job keeps.
	trendLength = 60
	// quietCPU is the use, in CPUs, below which nothing worth the name is running.
	quietCPU units.Ratio = 0.05
	// quietLife is the same for the mean of a whole run. It is lower, since a mean can hide work that began lately.
	quietLife units.Ratio = 0.02
)

// Use is what a job was last seen to use. Once in a Snapshot it never changes.
type Use struct {
	// At is when it was sampled, and zero if never.
	At time.Time
	// CPU is the use between the latest samples, and MeanCPU that since the job started. One busy CPU is 1.
	CPU, MeanCPU units.Maybe[units.Ratio]
	// Memory is the total now. Peak is the highest total known: Slurm keeps no peak for a running step of many tasks.
	Memory, Peak units.Maybe[units.Bytes]
	// FullestNode bounds what any one node holds now, as a share of its limit.
	FullestNode units.Maybe[units.Ratio]
	// GPU is a share of all the job's GPUs.
	GPU       units.Maybe[units.Ratio]
	GPUMemory units.Maybe[units.Bytes]
	// Quiet is for how long it has done next to nothing.
	Quiet time.Duration
	// The trends have one value for each sample, oldest first, in CPUs and in bytes.
	CPUTrend, MemoryTrend []float64
	// Steps are those that run.
	Steps []job.Step
	// Failure says why the latest try brought nothing, so that the figures, if any, are stale.
	Failure string

	// totalCPU includes the steps that have ended, where accounting could tell.
	totalCPU  units.Maybe[units.Seconds]
	recent    []span
	fullness  []growth.Reading
	untilFull units.Maybe[time.Duration]
}

// span is the CPU time used between two samples.
type span struct {
	cpu    units.Seconds
	length time.Duration
}

// next returns the use after one more sample. The job is as the queue has it; its record in accounting may be nil.
func (u *Use) next(j, record *job.Job, sampled []job.Step, at time.Time) *Use {
	running, whole := joinSteps(record, sampled, at)
	now := usageOf(j, withoutPeaks(running), at)
	next := &Use{At: at, Steps: running, GPU: now.GPUUse, GPUMemory: now.GPUMemory}
	for i := range running {
		next.Memory = units.Sum(next.Memory, running[i].TotalRSS)
	}
	next.FullestNode = units.Divide(now.FullestNode, j.MemoryPerNode())
	next.Peak = units.Max(units.Max(u.Peak, next.Memory), usageOf(j, running, at).MemoryPeak)
	if whole != nil {
		usage := usageOf(j, whole, at)
		next.totalCPU, next.Peak = usage.CPUUsed, units.Max(next.Peak, usage.MemoryPeak)
		if elapsed := j.Elapsed.Or(0); elapsed >= shortestSpan {
			next.MeanCPU = units.Divide(usage.CPUUsed, units.Known(units.Seconds(elapsed.Seconds())))
		}
	}
	next.measureCPU(u, j.Elapsed.Or(0))
	next.followGrowth(u)
	next.CPUTrend, next.MemoryTrend = extend(u.CPUTrend, next.CPU), extend(u.MemoryTrend, next.Memory)
	return next
}

// measureCPU sets the CPU now and the quiet time, from the sample before.
func (u *Use) measureCPU(before *Use, elapsed time.Duration) {
	if used, known := u.cpuSince(before).Get(); known {
		u.recent = []span{{used, u.At.Sub(before.At)}}
		total := u.recent[0]
		for _, earlier := range before.recent {
			if total.length >= cpuWindow {
				break
			}
			u.recent = append(u.recent, earlier)
			total = span{total.cpu + earlier.cpu, total.length + earlier.length}
		}
		u.CPU = units.Divide(units.Known(total.cpu), units.Known(units.Seconds(total.length.Seconds())))
	}
	switch {
	case u.GPU.Or(0) >= quietCPU, u.CPU.Or(0) >= quietCPU:
	case u.CPU.IsKnown():
		u.Quiet = before.Quiet + u.At.Sub(before.At)
	case before.At.IsZero() && u.MeanCPU.Or(1) < quietLife:
		u.Quiet = elapsed
	}
}

// cpuSince is unknown where work may have gone uncounted: sstat forgets steps and tasks as they end.
func (u *Use) cpuSince(before *Use) units.Maybe[units.Seconds] {
	if before.At.IsZero() || !u.At.After(before.At) {
		return units.Maybe[units.Seconds]{}
	}
	used := u.totalCPU.Or(0) - before.totalCPU.Or(0)
	if !u.totalCPU.IsKnown() || !before.totalCPU.IsKnown() {
		alike := func(a, b job.Step) bool { return a.ID == b.ID && a.Tasks == b.Tasks }
		if !slices.EqualFunc(u.Steps, before.Steps, alike) {
			return units.Maybe[units.Seconds]{}
		}
		used = 0
		for i := range u.Steps {
			used += u.Steps[i].SampledCPU.Or(0) - before.Steps[i].SampledCPU.Or(0)
		}
	}
	return units.KnownIf(used, used >= 0)
}

// joinSteps returns the sampled steps, named from accounting and without probes; and the same with the ended steps
// added, or nil if that would not be all of the job's work.
func joinSteps(record *job.Job, sampled []job.Step, at time.Time) (running, whole []job.Step) {
	isWhole := record != nil && !record.StepsLost
	if record == nil {
		record = &job.Job{}
	}
	for _, step := range sampled {
		step.State, step.Start = job.Running, at
		if known := record.Step(step.ID); known != nil {
			step.Name, step.NodeList, step.Allocated = known.Name, known.NodeList, known.Allocated
			step.Start, step.Elapsed = known.Start, known.Elapsed
			isWhole = isWhole && (known.IsProbe() || !step.IsSampled() || step.Tasks.Or(0) >= known.Tasks.Or(0))
		}
		if step.IsSampled() && !step.IsProbe() {
			running = append(running, step)
		}
	}
	slices.SortFunc(running, func(a, b job.Step) int {
		return cmp.Or(cmp.Compare(stepPlace(&a), stepPlace(&b)), strings.Compare(a.ID, b.ID))
	})
	whole = slices.Clone(running)
	for _, step := range record.Steps {
		switch {
		case step.IsProbe(), slices.ContainsFunc(running, func(s job.Step) bool { return s.ID == step.ID }):
		case step.State.HasEnded():
			whole = append(whole, step)
		case step.ID != job.ExternStep && at.Sub(step.Start) > time.Second:
			isWhole = false // its end has not reached accounting
		}
	}
	if !isWhole {
		return running, nil
	}
	return running, whole
}

// stepPlace puts Slurm's own steps first, and 9 before 10.
func stepPlace(s *job.Step) int {
	if s.IsLaunched() {
		return len(s.ID)
	}
	return 0
}

// withoutPeaks keeps an old peak of one task from counting as memory held now.
func withoutPeaks(steps []job.Step) []job.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		if total, known := steps[i].TotalRSS.Get(); known {
			steps[i].MaxRSS = units.Known(min(steps[i].MaxRSS.Or(total), total))
		}
	}
	return steps
}

// usageOf computes with the job report's own arithmetic.
func usageOf(j *job.Job, steps []job.Step, at time.Time) job.Usage {
	with := *j
	with.Steps, with.SampledAt = steps, at
	return with.Usage()
}

func extend[T units.Number](trend []float64, value units.Maybe[T]) []float64 {
	if !value.IsKnown() {
		return trend
	}
	return slices.Concat(trend[max(len(trend)+1-trendLength, 0):], []float64{float64(value.Or(0))})
}
