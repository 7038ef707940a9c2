package usage

import (
	"math"
	"math/bits"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// run is one attempt's whole amounts, and the seconds over which they are spread.
type run struct {
	start, end int64
	// isTimed is false for a record with no times, which can be neither clipped nor put in a period.
	isTimed bool
	whole   Sums
}

func runOf(j *job.Job) run {
	r := timesOf(j)
	r.whole.addWhole(j)
	return r
}

// Extent returns the first and last moment to which an attempt adds anything.
func Extent(j *job.Job) (first, last time.Time) {
	r := timesOf(j)
	return time.Unix(r.start, 0), time.Unix(r.end, 0)
}

func timesOf(j *job.Job) run {
	r := run{start: j.Start.Unix(), end: j.End.Unix(), isTimed: true}
	length := int64((j.Elapsed.Or(0) + j.Suspended.Or(0)).Seconds())
	switch {
	case j.Start.IsZero() && j.End.IsZero():
		r.start, r.end, r.isTimed = 0, length, false
	case j.Start.IsZero():
		r.start = r.end - length
	case j.End.IsZero() || r.end < r.start: // still running, or local times as daylight saving ends
		r.end = r.start + length
	}
	return r
}

func (s *Sums) addWhole(j *job.Job) {
	u := j.Usage()
	set := func(m measure, amount units.Maybe[units.Seconds], scale float64) {
		if value, known := amount.Get(); known {
			s.add(m, max(int64(math.Round(float64(value)*scale)), 0))
		}
	}
	set(cpuAllocated, u.CPUAllocated, 1)
	set(gpuAllocated, u.GPUAllocated, 1)
	set(billing, u.Billing, 1)
	set(energy, units.Known(units.Seconds(j.Energy.Or(0))), 1)
	set(suspended, units.Known(units.Seconds(j.Suspended.Or(0).Seconds())), 1)
	if u.CPUEfficiency().IsKnown() {
		set(cpuMeasured, u.CPUAllocated, 1)
		set(cpuUsed, u.CPUUsed, 1000)
		set(cpuUnused, u.CPUUnused(), 1000)
	}
	if use, known := u.GPUUse.Get(); known && u.GPUAllocated.IsKnown() {
		set(gpuMeasured, u.GPUAllocated, 1)
		set(gpuUnused, u.GPUAllocated, 1000*float64(1-min(use, 1)))
	}
	// A peak that is only a lower bound would overstate the waste.
	if u.MemoryEfficiency().IsKnown() && u.MemoryBasis != job.LowerBound && u.Elapsed.Or(0) > 0 {
		elapsed := units.Known(units.Seconds(u.Elapsed.Or(0).Seconds()))
		held, peak := float64(u.MemoryAllocated.Or(0))/float64(units.MiB), float64(u.MemoryPeak.Or(0))/float64(units.MiB)
		set(memoryMeasured, elapsed, held)
		set(memoryUsed, elapsed, peak)
		set(memoryUnused, elapsed, held-peak)
	}
}

// addPart adds the share of a run that lies between two of its moments. Each share is the difference of two
// rounded running totals, so the shares of any cut add up to the whole.
func (s *Sums) addPart(r *run, from, to int64) {
	s.known |= r.whole.known
	isWhole := from == r.start && to == r.end
	for m, whole := range &r.whole.values {
		switch {
		case isWhole:
			s.values[m] += whole
		case whole > 0:
			s.values[m] += r.upTo(whole, to) - r.upTo(whole, from)
		}
	}
}

func (r *run) upTo(whole, moment int64) int64 {
	high, low := bits.Mul64(uint64(whole), uint64(moment-r.start))
	part, _ := bits.Div64(high, low, uint64(r.end-r.start))
	return int64(part)
}
