package usage

import (
	"time"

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
	energy
	// suspended counts the seconds for which runs were suspended.
	suspended
	measures
)

// Sums is what a group of jobs held and used. A figure that no job of the group has is unknown.
type Sums struct {
	values [measures]int64
	known  uint32
	// waits are in seconds.
	waits []uint32

	// Waiting counts the jobs that are still in the queue. The first of them has waited since WaitingSince.
	Waiting      int
	WaitingSince time.Time
}

func (s *Sums) add(m measure, amount int64) {
	s.values[m] += amount
	s.known |= 1 << m
}

// Add counts another group too. The two must have no job in common, or else it is counted twice.
func (s *Sums) Add(other *Sums) {
	for m, value := range &other.values {
		s.values[m] += value
	}
	s.known |= other.known
	s.waits = append(s.waits, other.waits...)
	s.addWaiting(other.Waiting, other.WaitingSince)
}

func (s *Sums) addWaiting(count int, since time.Time) {
	if s.Waiting += count; !since.IsZero() && (s.WaitingSince.IsZero() || since.Before(s.WaitingSince)) {
		s.WaitingSince = since
	}
}

func (s *Sums) seconds(m measure, scale float64) units.Maybe[units.Seconds] {
	return units.KnownIf(units.Seconds(float64(s.values[m])/scale), s.known&(1<<m) != 0)
}

// Jobs counts the jobs that ran. As in sreport, a requeued job counts once for each time that it ran.
func (s *Sums) Jobs() int { return int(s.values[started] + s.values[carried]) }

// Started counts those of the jobs that started in the span.
func (s *Sums) Started() int { return int(s.values[started]) }

// Failures counts the runs that ended in a failure.
func (s *Sums) Failures() int { return int(s.values[failed]) }

// CPUAllocated is the CPU time held.
func (s *Sums) CPUAllocated() units.Maybe[units.Seconds] { return s.seconds(cpuAllocated, 1) }

// CPUMeasured is the part of CPUAllocated whose use is known. That of a running job is not.
func (s *Sums) CPUMeasured() units.Maybe[units.Seconds] { return s.seconds(cpuMeasured, 1) }

// CPUUsed is the part of CPUMeasured in which the CPUs worked.
func (s *Sums) CPUUsed() units.Maybe[units.Seconds] { return s.seconds(cpuUsed, 1000) }

// CPUUnused sums what each job left idle; one that used more than it held makes up for no other.
func (s *Sums) CPUUnused() units.Maybe[units.Seconds] { return s.seconds(cpuUnused, 1000) }

// CPUEfficiency is CPUUsed over CPUMeasured.
func (s *Sums) CPUEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(s.CPUUsed(), s.CPUMeasured())
}

// GPUAllocated is the GPU time held.
func (s *Sums) GPUAllocated() units.Maybe[units.Seconds] { return s.seconds(gpuAllocated, 1) }

// GPUMeasured is the part of GPUAllocated whose use is known.
func (s *Sums) GPUMeasured() units.Maybe[units.Seconds] { return s.seconds(gpuMeasured, 1) }

// GPUUnused is a lower bound, since Slurm records only a GPU's busiest moment.
func (s *Sums) GPUUnused() units.Maybe[units.Seconds] { return s.seconds(gpuUnused, 1000) }

// GPUUsed is an upper bound: the rest of GPUMeasured.
func (s *Sums) GPUUsed() units.Maybe[units.Seconds] {
	return units.KnownIf(s.GPUMeasured().Or(0)-s.GPUUnused().Or(0), s.GPUUnused().IsKnown())
}

// MemoryUnused is the memory above each job's peak, in GiB, multiplied by the time that it was held.
func (s *Sums) MemoryUnused() units.Maybe[units.Seconds] { return s.seconds(memoryUnused, 1024) }

// MemoryEfficiency is peak over allocation, weighed by time.
func (s *Sums) MemoryEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(s.seconds(memoryUsed, 1), s.seconds(memoryMeasured, 1))
}

// Billing is the billing weight multiplied by the time that it was held.
func (s *Sums) Billing() units.Maybe[units.Seconds] { return s.seconds(billing, 1) }

// Energy is unknown where the cluster records none.
func (s *Sums) Energy() units.Maybe[units.Joules] {
	return units.NonZero(units.Joules(s.values[energy]))
}

// WasSuspended reports whether any job was suspended, so that its time is only spread evenly, not placed exactly.
func (s *Sums) WasSuspended() bool { return s.values[suspended] > 0 }
