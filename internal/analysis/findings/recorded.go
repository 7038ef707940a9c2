package findings

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/timeline"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// The codes that need a recording. GPUUnderfed can also come from jobstats.
const (
	// SerialPhase: Only one core was busy for a quarter of the job at a stretch. It needs a recording.
	SerialPhase Code = "serial_phase"
	// IdlePhase: No core was busy for a quarter of the job at a stretch. It needs a recording.
	IdlePhase Code = "idle_phase"
	// MemoryGrows: Memory rose throughout, by 100 MiB and a quarter of its peak. It needs a recording.
	MemoryGrows Code = "memory_grows"
	// UnevenNodes: One node had 1.5 times the others' CPU use, or twice their memory. It needs a recording.
	UnevenNodes Code = "uneven_nodes"
	// GPUMostlyIdle: No GPU worked for half of the time. It needs a recording.
	GPUMostlyIdle Code = "gpu_mostly_idle"
	// GPUUnderfed: The mean GPU use was under 40%.
	GPUUnderfed Code = "gpu_underfed"
	// WaitsForIO: Processes waited for storage for 30% of the time. It needs a recording.
	WaitsForIO Code = "waits_for_io"
)

// Shape is what a recording showed. Each code sets its own part.
type Shape struct {
	Phase  timeline.Phase
	Growth timeline.Growth
	CPU    timeline.Imbalance[float64]
	Memory timeline.Imbalance[units.Bytes]
	// Share is of the job's time, or for GPUUnderfed the GPUs' mean use. IsCPUBound says that the cores were full.
	Share      units.Ratio
	IsCPUBound bool
}

// explains has the findings from totals that a closer look makes needless, or wrong.
var explains = map[Code][]Code{
	SerialPhase: {OneBusyCore, LowCPU, UnevenTasks},
	IdlePhase:   {OneBusyCore, LowCPU},
	UnevenNodes: {UnevenTasks},
	WaitsForIO:  {IdleJob, LowCPU, IdlePhase},
	IdleGPU:     {GPUMostlyIdle, GPUUnderfed},
	// The other nodes had nothing to balance.
	FirstNodeOnly: {UnevenNodes},
}

// withCloserLook adds what a recording or jobstats shows.
func (s *subject) withCloserLook(found []Finding) []Finding {
	closer := []rule{gpuUnderused}
	if s.Recorded == nil && s.Jobstats == nil {
		return found
	} else if s.hasTimeline() {
		closer = append(closer, longPhase, memoryGrows, unevenNodes, waitsForIO)
	}
	for _, apply := range closer {
		if finding := apply(s); finding.Code != "" {
			finding.Job = s.Job
			found = append(found, finding)
		}
	}
	var needless []Code
	for _, finding := range found {
		needless = append(needless, explains[finding.Code]...)
	}
	return slices.DeleteFunc(found, func(f Finding) bool { return slices.Contains(needless, f.Code) })
}

func (s *subject) hasTimeline() bool {
	return s.Recorded != nil && s.Recorded.IsWhole && timeline.IsLongEnough(s.Recorded.Recording)
}

func longPhase(s *subject) Finding {
	phase, found := timeline.LongPhase(s.Recorded.Recording)
	switch {
	case !found || s.GPUs().Or(0) > s.Recorded.GPUs():
		return Finding{}
	case phase.IsIdle:
		saved := units.Times(s.cpus(), phase.Length)
		return Finding{Code: IdlePhase, Severity: Waste, Cost: saved, Shape: &Shape{Phase: phase}}
	case s.cpus() <= s.threadsPerCore():
		return Finding{}
	}
	saved := units.Times(s.cpus()-s.threadsPerCore(), phase.Length)
	return Finding{Code: SerialPhase, Severity: Waste, Cost: saved, Shape: &Shape{Phase: phase}}
}

func memoryGrows(s *subject) Finding {
	growth, found := timeline.SteadyGrowth(s.Recorded.Recording)
	if !found {
		return Finding{}
	}
	return Finding{Code: MemoryGrows, Severity: Risk, Limit: s.MemoryPerNode().Or(0), Shape: &Shape{Growth: growth}}
}

func unevenNodes(s *subject) Finding {
	cpu, isUneven := timeline.UnevenCPU(s.Recorded.Recording)
	// Nodes that gave the job different numbers of CPUs are meant to differ.
	nodes, batch := s.Nodes().Or(1), s.Step(job.BatchStep)
	if isUneven && batch != nil && batch.Allocated.CPUs.Or(0)*nodes == s.cpus() {
		cost := units.Seconds((cpu.Most - cpu.Others) * float64(nodes-1) * s.elapsed.Seconds())
		return Finding{Code: UnevenNodes, Severity: Waste, Cost: cost, Shape: &Shape{CPU: cpu}}
	}
	if memory, isUneven := timeline.UnevenMemory(s.Recorded.Recording); isUneven {
		return Finding{Code: UnevenNodes, Severity: Remark, Shape: &Shape{Memory: memory}}
	}
	return Finding{}
}

func waitsForIO(s *subject) Finding {
	const mostWaiting = 0.3
	share := timeline.WaitingForStorage(s.Recorded.Recording)
	if share < mostWaiting {
		return Finding{}
	}
	cost := s.use.CPUAllocated.Or(0) * units.Seconds(share)
	return Finding{Code: WaitsForIO, Severity: Waste, Cost: cost, Shape: &Shape{Share: share}}
}

// gpuUnderused judges by the mean alone where there is no timeline.
func gpuUnderused(s *subject) Finding {
	const underfedBelow, mostlyIdleFrom, fullFrom = 0.4, 0.5, 0.85
	mean, known := s.use.GPUMean.Get()
	if !known || !s.ranLongEnough() {
		return Finding{}
	}
	finding := Finding{Code: GPUUnderfed, Severity: Waste, Cost: s.gpuCost() * units.Seconds(1-mean)}
	finding.Shape = &Shape{Share: mean, IsCPUBound: s.use.CPUEfficiency().Or(0) >= fullFrom}
	if s.use.GPUSource == job.FromRecording && s.hasTimeline() {
		idle, working := timeline.OfGPUs(s.Recorded.Recording)
		if idle >= mostlyIdleFrom {
			finding.Code, finding.Shape.Share = GPUMostlyIdle, idle
			return finding
		}
		finding.Shape.IsCPUBound = working.BusyCPUs() >= fullFrom*float64(s.cpus())
	}
	if mean >= underfedBelow {
		return Finding{}
	}
	return finding
}
