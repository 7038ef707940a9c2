package usage

import (
	"math"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// measure is one sum. The order is part of the stored format.
type measure uint8

const (
	// started counts the runs that began in the span, and carried those already running as it began.
	started measure = iota
	carried
	failed
	// CPU and GPU time is in milliseconds where it is measured use, and in seconds where it is held.
	cpuAllocated
	cpuMeasured
	cpuUsed
	cpuUnused
	gpuAllocated
	gpuMeasured
	gpuUnused
	// Memory is in MiB-seconds, of the runs whose peak is known.
	memoryMeasured
	memoryUsed
	memoryUnused
	billing
	// Nodes and MiB are multiplied by the time that they were held, and elapsed is that time itself.
	nodeAllocated
	memoryAllocated
	elapsed
	energy
	// suspended counts the seconds for which runs were suspended.
	suspended

	// The rest are of whole jobs, and cannot be spread over a run. See Totals.
	jobs
	unmeasured
	// cpuUnmatched is the CPU time used where the time held is unknown or zero, which stays out of cpuUsed.
	cpuUnmatched
	// limited is the run time of the attempts that have ended and had a limit, and allowed the sum of those.
	limited
	allowed
	waited
	waitCount
	// These two are maxima. A peak is in bytes, with its basis in the lowest bits.
	longest
	highestPeak
	measures
)

// Amounts is what a group of jobs held and used. A figure that no job of the group has is unknown.
type Amounts struct {
	values [measures]int64
	known  uint32
}

func (a *Amounts) add(m measure, amount int64) {
	a.combine(m, amount)
	a.known |= 1 << m
}

func (a *Amounts) combine(m measure, amount int64) {
	if m >= longest {
		a.values[m] = max(a.values[m], amount)
	} else {
		a.values[m] += amount
	}
}

func (a *Amounts) merge(other *Amounts) {
	for m, value := range &other.values {
		a.combine(measure(m), value)
	}
	a.known |= other.known
}

func (a *Amounts) addScaled(m measure, amount units.Maybe[units.Seconds], scale float64) {
	if value, known := amount.Get(); known {
		a.add(m, max(int64(math.Round(float64(value)*scale)), 0))
	}
}

// addUse counts all that one attempt held and used.
func (a *Amounts) addUse(j *job.Job, u *job.Usage) {
	a.addScaled(cpuAllocated, u.CPUAllocated, 1)
	a.addScaled(gpuAllocated, u.GPUAllocated, 1)
	a.addScaled(billing, u.Billing, 1)
	a.addScaled(nodeAllocated, u.NodeTime, 1)
	a.addScaled(memoryAllocated, u.MemoryTime, 1)
	if ran, known := u.Elapsed.Get(); known {
		a.add(elapsed, int64(ran.Seconds()))
	}
	a.addScaled(energy, units.Known(units.Seconds(j.Energy.Or(0))), 1)
	a.add(suspended, int64(j.Suspended.Or(0).Seconds()))
	if u.CPUEfficiency().IsKnown() {
		a.addScaled(cpuMeasured, u.CPUAllocated, 1)
		a.addScaled(cpuUsed, u.CPUUsed, 1000)
		a.addScaled(cpuUnused, u.CPUUnused(), 1000)
	}
	if use, known := u.GPULoad().Get(); known && u.GPUAllocated.IsKnown() {
		a.addScaled(gpuMeasured, u.GPUAllocated, 1)
		a.addScaled(gpuUnused, u.GPUAllocated, 1000*float64(1-min(use, 1)))
	}
	// A peak that is only a lower bound would overstate the waste.
	if u.MemoryEfficiency().IsKnown() && u.MemoryBasis != job.LowerBound && u.Elapsed.Or(0) > 0 {
		ran := units.Known(units.Seconds(u.Elapsed.Or(0).Seconds()))
		held, peak := float64(u.MemoryAllocated.Or(0))/float64(units.MiB), float64(u.MemoryPeak.Or(0))/float64(units.MiB)
		a.addScaled(memoryMeasured, ran, held)
		a.addScaled(memoryUsed, ran, peak)
		a.addScaled(memoryUnused, ran, held-peak)
	}
}

func (a *Amounts) has(m measure) bool { return a.known&(1<<m) != 0 }

func (a *Amounts) seconds(m measure, scale float64) units.Maybe[units.Seconds] {
	return units.KnownIf(units.Seconds(float64(a.values[m])/scale), a.has(m))
}

// CPUAllocated is the CPU time held.
func (a *Amounts) CPUAllocated() units.Maybe[units.Seconds] { return a.seconds(cpuAllocated, 1) }

// CPUMeasured is the part of CPUAllocated whose use is known. That of a running job is not.
func (a *Amounts) CPUMeasured() units.Maybe[units.Seconds] { return a.seconds(cpuMeasured, 1) }

// CPUBusy is the part of CPUMeasured in which the CPUs worked.
func (a *Amounts) CPUBusy() units.Maybe[units.Seconds] { return a.seconds(cpuUsed, 1000) }

// CPUUsed is CPUBusy, and for whole jobs also the use of those that held no known CPU time.
func (a *Amounts) CPUUsed() units.Maybe[units.Seconds] {
	used := units.Seconds(a.values[cpuUsed]+a.values[cpuUnmatched]) / 1000
	return units.KnownIf(used, a.has(cpuUsed) || a.has(cpuUnmatched))
}

// CPUUnused sums what each job left idle; one that used more than it held makes up for no other.
func (a *Amounts) CPUUnused() units.Maybe[units.Seconds] { return a.seconds(cpuUnused, 1000) }

// CPUEfficiency is CPUBusy over CPUMeasured.
func (a *Amounts) CPUEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(a.CPUBusy(), a.CPUMeasured())
}

// GPUAllocated is the GPU time held.
func (a *Amounts) GPUAllocated() units.Maybe[units.Seconds] { return a.seconds(gpuAllocated, 1) }

// GPUMeasured is the part of GPUAllocated whose use is known.
func (a *Amounts) GPUMeasured() units.Maybe[units.Seconds] { return a.seconds(gpuMeasured, 1) }

// GPUUnused is a lower bound, since Slurm records only a GPU's busiest moment.
func (a *Amounts) GPUUnused() units.Maybe[units.Seconds] { return a.seconds(gpuUnused, 1000) }

// GPUUsed is an upper bound: the rest of GPUMeasured.
func (a *Amounts) GPUUsed() units.Maybe[units.Seconds] {
	return units.KnownIf(a.GPUMeasured().Or(0)-a.GPUUnused().Or(0), a.GPUUnused().IsKnown())
}

// GPUSuspected is the GPU time that was probably idle, where its use is not recorded: the CPUs hardly worked, and a
// GPU at work usually keeps one of them busy. It is no measurement.
func (a *Amounts) GPUSuspected() units.Seconds {
	const busyCPUsPerGPU = 0.1
	if a.values[gpuMeasured] > 0 || a.values[cpuMeasured] == 0 {
		return 0
	}
	held := a.GPUAllocated().Or(0) * a.CPUMeasured().Or(0) / a.CPUAllocated().Or(0)
	if a.CPUBusy().Or(0) >= busyCPUsPerGPU*held {
		return 0
	}
	return held
}

// SuspectFrom is the least GPUSuspected that is worth anyone's attention.
const SuspectFrom units.Seconds = 12 * 3600

// MemoryUnused is the memory above each job's peak, in GiB, multiplied by the time that it was held.
func (a *Amounts) MemoryUnused() units.Maybe[units.Seconds] { return a.seconds(memoryUnused, 1024) }

// MemoryEfficiency is peak over allocation, weighed by time. Peaks that are only lower bounds stay out.
func (a *Amounts) MemoryEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(a.seconds(memoryUsed, 1), a.seconds(memoryMeasured, 1))
}

// Billing is the billing weight multiplied by the time that it was held.
func (a *Amounts) Billing() units.Maybe[units.Seconds] { return a.seconds(billing, 1) }

// Energy is unknown where the cluster records none.
func (a *Amounts) Energy() units.Maybe[units.Joules] {
	return units.NonZero(units.Joules(a.values[energy]))
}
