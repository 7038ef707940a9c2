package view

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// meters returns CPU, memory, time and any GPUs of a job that has started.
func meters(r *review.Job) doc.Meters {
	all := doc.Meters{cpuMeter(r), memoryMeter(r), timeMeter(r)}
	if r.GPUs().Or(0) > 0 {
		all = append(all, gpuMeter(r))
	}
	for i := range all {
		if meter := &all[i]; meter.Tone == doc.Normal {
			meter.Tone = ShareStyle(meter.Share)
		}
		if r.State.IsActive() && all[i].Share.IsKnown() {
			all[i].Detail += " so far"
		}
	}
	return all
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

func cpuMeter(r *review.Job) doc.Meter {
	meter := doc.Meter{Label: "CPU", Share: r.Use.CPUEfficiency()}
	cpus, cpusKnown := r.CPUs().Get()
	cores := units.Plural(cpus, "core")
	used, usedKnown := r.Use.CPUUsed.Get()
	switch {
	case meter.Share.IsKnown():
		meter.Detail = fmt.Sprintf("%s of %s (%s of CPU time)", units.FormatNumber(r.Use.BusyCPUs().Or(0)), cores,
			used.InHours())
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

func memoryMeter(r *review.Job) doc.Meter {
	meter := doc.Meter{Label: "Memory", Share: r.Use.MemoryEfficiency()}
	allocated, allocatedKnown := r.Use.MemoryAllocated.Get()
	peak, peakKnown := r.Use.MemoryPeak.Get()
	switch {
	case peakKnown && allocatedKnown:
		meter.Detail = Peak(peak, r.Use.MemoryBasis) + " of " + allocated.String()
		if r.Nodes().Or(1) > 1 && r.Use.IsMemoryExact() {
			meter.Detail += fmt.Sprintf(" (fullest node: %s of %s)", r.Use.FullestNode.Or(0), r.MemoryPerNode().Or(0))
		} else if r.Nodes().Or(1) > 1 {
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
		meter.Tone = doc.Bad
	}
	return meter
}

func timeMeter(r *review.Job) doc.Meter {
	meter := doc.Meter{Label: "Time", Share: r.Use.TimeEfficiency(), Detail: "not recorded"}
	if elapsed, known := r.Elapsed.Get(); known {
		meter.Detail = units.FormatDuration(elapsed)
		if elapsed == 0 {
			meter.Detail = "under a second"
		}
		if limit, known := r.TimeLimit.Get(); known {
			meter.Detail += " of " + units.FormatDuration(limit)
		} else {
			meter.Detail += "; no limit is recorded"
		}
	}
	if r.State == job.Timeout {
		meter.Tone = doc.Bad
	} else if r.State.IsActive() {
		meter.Tone = doc.Command
	}
	return meter
}

func gpuMeter(r *review.Job) doc.Meter {
	gpus := units.Plural(r.GPUs().Or(0), "GPU")
	if r.Allocated.GPUType != "" {
		gpus += " (" + r.Allocated.GPUType + ")"
	}
	meter := doc.Meter{Label: "GPU", Share: r.Use.GPULoad(), Detail: gpus + "; " + unmeasured(r)}
	if r.Use.GPUMean.IsKnown() {
		meter.Detail = "mean use of " + gpus
	} else if meter.Share.IsKnown() {
		meter.Detail = "peak use of " + gpus
	}
	if memory := r.Use.GPUMemory.Or(0); memory > 0 {
		meter.Detail += ", with " + memory.String()
	}
	return meter
}
