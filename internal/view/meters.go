package view

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Meter is one resource of a job: the share of it that was used, and the figures behind that in words.
// Mail and web pages draw the same meters as the terminal.
type Meter struct {
	Label  string
	Share  units.Maybe[units.Ratio]
	Style  doc.Tone
	Detail string
}

// Meters returns CPU, memory, time and any GPUs of a job that has started.
func Meters(r *review.Job) []Meter {
	meters := []Meter{cpuMeter(r), memoryMeter(r), timeMeter(r)}
	if r.GPUs().Or(0) > 0 {
		meters = append(meters, gpuMeter(r))
	}
	for i := range meters {
		if meter := &meters[i]; meter.Style == doc.Normal {
			meter.Style = ShareStyle(meter.Share)
		}
		if r.State.IsActive() && meters[i].Share.IsKnown() {
			meters[i].Detail += " so far"
		}
	}
	return meters
}

// unmeasured tells why a figure is unknown.
func unmeasured(r *review.Job) string {
	switch {
	case r.State.IsActive():
		return "use not known yet"
	case !r.IsSettled() && r.State != "":
		return "use has not reached accounting"
	}
	return "use not recorded"
}

func cpuMeter(r *review.Job) Meter {
	meter := Meter{Label: "CPU", Share: r.Use.CPUEfficiency()}
	cpus, cpusKnown := r.CPUs().Get()
	cores := units.Plural(cpus, "core")
	switch used, usedKnown := r.Use.CPUUsed.Get(); {
	case meter.Share.IsKnown():
		meter.Detail = fmt.Sprintf("%s of %s (%s of CPU time)", units.FormatNumber(r.Use.BusyCPUs().Or(0)), cores, used.InHours())
	case r.Elapsed.Or(1) == 0 && cpusKnown:
		meter.Detail = cores + "; too short to measure"
	case usedKnown:
		meter.Detail = fmt.Sprintf("%s of CPU time; the allocation is unknown", used.InHours())
	case cpusKnown:
		meter.Detail = cores + "; " + unmeasured(r)
	default:
		meter.Detail = unmeasured(r)
	}
	return meter
}

func memoryMeter(r *review.Job) Meter {
	meter := Meter{Label: "Memory", Share: r.Use.MemoryEfficiency()}
	allocated, allocatedKnown := r.Use.MemoryAllocated.Get()
	switch peak, peakKnown := r.Use.MemoryPeak.Get(); {
	case peakKnown && allocatedKnown:
		meter.Detail = Peak(peak, r.Use.MemoryBasis) + " of " + allocated.String()
		if r.Nodes().Or(1) > 1 {
			meter.Detail += fmt.Sprintf(" (fullest node: up to %s of %s)", r.Use.FullestNode.Or(0), r.MemoryPerNode().Or(0))
		}
	case peakKnown:
		meter.Detail = Peak(peak, r.Use.MemoryBasis) + " at its peak; the allocation is unknown"
	case allocatedKnown:
		meter.Detail = allocated.String() + "; " + unmeasured(r)
	default:
		meter.Detail = unmeasured(r)
	}
	if r.RanOutOfMemory() {
		meter.Style = doc.Bad
	}
	return meter
}

func timeMeter(r *review.Job) Meter {
	meter := Meter{Label: "Time", Share: r.Use.TimeEfficiency(), Detail: "not recorded"}
	if elapsed, known := r.Elapsed.Get(); known {
		if meter.Detail = units.FormatDuration(elapsed); elapsed == 0 {
			meter.Detail = "under a second"
		}
		if limit, known := r.TimeLimit.Get(); known {
			meter.Detail += " of " + units.FormatDuration(limit)
		} else {
			meter.Detail += "; no limit is recorded"
		}
	}
	if r.State == job.Timeout {
		meter.Style = doc.Bad
	} else if r.State.IsActive() {
		meter.Style = doc.Command
	}
	return meter
}

func gpuMeter(r *review.Job) Meter {
	gpus := units.Plural(r.GPUs().Or(0), "GPU")
	if r.Allocated.GPUType != "" {
		gpus += " (" + r.Allocated.GPUType + ")"
	}
	meter := Meter{Label: "GPU", Share: r.Use.GPUUse, Detail: gpus + "; " + unmeasured(r)}
	if meter.Share.IsKnown() {
		meter.Detail = "peak use of " + gpus
	}
	if memory := r.Use.GPUMemory.Or(0); memory > 0 {
		meter.Detail += ", with " + memory.String()
	}
	return meter
}
