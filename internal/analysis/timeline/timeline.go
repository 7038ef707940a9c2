// Package timeline finds the shapes in a recording that one peak and one total cannot show.
package timeline

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// IsLongEnough reports whether there are enough samples to speak of a shape.
func IsLongEnough(r *recording.Recording) bool {
	const leastSamples = 20
	return len(r.Timeline) >= leastSamples
}

// Phase is a stretch of time in which a job used one core or none.
type Phase struct {
	// After counts from the start of the recording.
	After, Length time.Duration
	IsIdle        bool
	// Program was the busiest in it, and BusyOtherwise is the mean number of cores at work when more were.
	Program       string
	BusyOtherwise float64
}

// LongPhase returns the longest idle phase, or else serial one, if it took a quarter of a job that did more at other
// times. A job is not idle while its GPUs work.
func LongPhase(r *recording.Recording) (Phase, bool) {
	// Slots smooth over the moments in which a serial script runs a pipeline.
	const mostSlots, idleUpTo, serialUpTo, working, parallel = 100, 0.05, 1.15, 0.5, 1.5
	slots := r.Slots(min(len(r.Timeline), mostSlots))
	idle, isIdle := longestUnder(r, slots, idleUpTo, working)
	serial, isSerial := longestUnder(r, slots, serialUpTo, parallel)
	if isIdle && (!isSerial || 3*idle.Length >= 2*serial.Length) {
		idle.IsIdle = true
		return idle, true
	}
	return serial, isSerial
}

func longestUnder(r *recording.Recording, slots []recording.Sample, most, otherwise float64) (Phase, bool) {
	const leastIntervals = 12
	var longest, busy []recording.Sample
	first := 0
	for i, slot := range slots {
		gpusRest := r.GPUs() == 0 || slot.GPUUse.Or(1) < recording.GPUIdleBelow
		if slot.Span > 0 && slot.BusyCPUs() >= otherwise {
			busy = append(busy, slot)
		}
		if slot.Span == 0 || slot.BusyCPUs() > most || !gpusRest {
			first = i + 1
		} else if i+1-first > len(longest) {
			longest = slots[first : i+1]
		}
	}
	quiet, rest := recording.Merge(longest), recording.Merge(busy)
	if 4*len(longest) < len(slots) || 20*len(busy) < len(slots) || quiet.Span < leastIntervals*r.Nodes[0].Interval {
		return Phase{}, false
	}
	phase := Phase{After: max(quiet.Start().Sub(r.Start), 0), Length: quiet.Span, BusyOtherwise: rest.BusyCPUs()}
	if len(quiet.Programs) > 0 {
		phase.Program = quiet.Programs[0].Name
	}
	return phase, true
}

// Growth is memory that rose on a node from early on to the end.
type Growth struct {
	Node              string
	From, To, PerHour units.Bytes
}

// SteadyGrowth returns that of the node on which it was fastest. Memory that is loaded and then held does not count.
func SteadyGrowth(r *recording.Recording) (fastest Growth, found bool) {
	for _, node := range r.Nodes {
		if growth, grows := growthOn(node); grows && growth.PerHour > fastest.PerHour {
			fastest, found = growth, true
		}
	}
	return fastest, found
}

// growthOn compares the peaks of six equal parts. Each must add its share, and together a quarter of the last.
func growthOn(node recording.Node) (Growth, bool) {
	const parts, least = 6, 100 * units.MiB
	slots := recording.Of([]recording.Node{node}).Slots(parts)
	first, last := slots[0], slots[parts-1]
	grown := last.Memory.Or(0) - first.Memory.Or(0)
	for i := range parts - 1 {
		before, known := slots[i].Memory.Get()
		if !known || slots[i+1].Memory.Or(0)-before < grown/(parts-1)/4 {
			return Growth{}, false
		}
	}
	perHour := units.Bytes(float64(grown) / last.At.Sub(first.At).Hours())
	return Growth{node.Name, first.Memory.Or(0), last.Memory.Or(0), perHour}, grown >= max(least, last.Memory.Or(0)/4)
}

// Imbalance sets the node with most of something beside the mean of the others.
type Imbalance[T units.Number] struct {
	Node         string
	Most, Others T
}

func imbalance[T units.Number](r *recording.Recording, figure func(*recording.Sample) T) Imbalance[T] {
	values, sum := make([]T, len(r.Wholes)), T(0)
	for i := range r.Wholes {
		values[i] = figure(&r.Wholes[i])
		sum += values[i]
	}
	most := slices.Max(values)
	return Imbalance[T]{r.Nodes[slices.Index(values, most)].Name, most, (sum - most) / T(max(len(values)-1, 1))}
}

// UnevenCPU finds a node that kept over one and a half times as many cores busy as the others.
func UnevenCPU(r *recording.Recording) (Imbalance[float64], bool) {
	const leastGap = 0.5
	found := imbalance(r, (*recording.Sample).BusyCPUs)
	return found, len(r.Nodes) > 1 && found.Most > 1.5*found.Others && found.Most-found.Others >= leastGap
}

// UnevenMemory finds a node that needed over twice the memory of the others.
func UnevenMemory(r *recording.Recording) (Imbalance[units.Bytes], bool) {
	const leastGap = 256 * units.MiB
	found := imbalance(r, func(s *recording.Sample) units.Bytes { return s.Memory.Or(0) })
	isKnown := !slices.ContainsFunc(r.Wholes, func(s recording.Sample) bool { return !s.Memory.IsKnown() })
	return found, isKnown && len(r.Nodes) > 1 && found.Most > 2*found.Others && found.Most-found.Others >= leastGap
}

// OfGPUs returns the share of the measured time in which no GPU worked, and the rest of it as one sample.
func OfGPUs(r *recording.Recording) (idle units.Ratio, working recording.Sample) {
	var measured time.Duration
	var atWork []recording.Sample
	for _, s := range r.Timeline {
		use, known := s.GPUUse.Get()
		if known {
			measured += s.Span
		}
		if use*units.Ratio(r.GPUs()) >= recording.GPUIdleBelow {
			atWork = append(atWork, s)
		}
	}
	working = recording.Merge(atWork)
	return 1 - units.Ratio(working.Span)/units.Ratio(max(measured, 1)), working
}

// WaitingForStorage is the share of the job's time in which its processes waited for storage, and did not compute.
func WaitingForStorage(r *recording.Recording) units.Ratio {
	var waited float64
	for _, s := range r.Timeline {
		if s.Blocked > 0 {
			waited += float64(s.Blocked/(s.Blocked+s.CPU)) * s.Span.Seconds()
		}
	}
	return units.Ratio(waited / r.Whole.Span.Seconds())
}
