package job

import (
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// The steps that Slurm makes by itself.
const (
	BatchStep       = "batch"
	ExternStep      = "extern"
	InteractiveStep = "interactive"
)

// ProbeName names the steps that sfit starts to look inside a job. They are left out of every figure.
const ProbeName = "sfit-probe"

// IsStepID reports whether text can follow the dot in a step's id.
func IsStepID(text string) bool {
	return text == BatchStep || text == ExternStep || text == InteractiveStep || text == "TBD" ||
		text != "" && strings.Trim(text, "0123456789+") == ""
}

// Step is one step of a job, with what Slurm measured of it.
type Step struct {
	// ID is the part after the dot: "batch", "extern", "0", "0+1".
	ID       string
	Name     string
	NodeList string
	State    State
	Exit     units.Maybe[Exit]

	Start, End time.Time
	Elapsed    units.Maybe[time.Duration]
	Allocated  Resources
	Tasks      units.Maybe[int]

	// TotalCPU is the kernel's figure at exit; SampledCPU is the last sample (TRESUsageInTot).
	TotalCPU, SampledCPU units.Maybe[units.Seconds]
	// BusiestTaskCPU is the CPU time of the task that used most (TRESUsageInMax).
	BusiestTaskCPU units.Maybe[units.Seconds]
	// MaxRSS is the largest task's peak, AveRSS the mean of the tasks' peaks, and TotalRSS their sum.
	// While the step runs, sstat gives the last two as they are now, not at their peak.
	MaxRSS, AveRSS, TotalRSS units.Maybe[units.Bytes]
	// GPUUse and GPUMemory are sums of the tasks' highest samples, not averages. One busy GPU is a use of 1.
	GPUUse    units.Maybe[units.Ratio]
	GPUMemory units.Maybe[units.Bytes]
}

// IsProbe reports whether sfit itself started the step.
func (s *Step) IsProbe() bool { return s.Name == ProbeName }

// IsLaunched reports whether srun started the step, as opposed to Slurm's own batch and extern steps.
func (s *Step) IsLaunched() bool {
	return s.ID != BatchStep && s.ID != ExternStep && s.ID != InteractiveStep && !s.IsProbe()
}

// IsSampled reports whether Slurm measured the step at least once.
func (s *Step) IsSampled() bool {
	return s.SampledCPU.IsKnown() || s.MaxRSS.IsKnown() || s.TotalRSS.IsKnown()
}

// CPUUsed takes the larger of Slurm's two figures: some releases lose TotalCPU for srun steps, and the
// last sample misses the final seconds.
func (s *Step) CPUUsed() units.Maybe[units.Seconds] {
	used := units.Max(s.TotalCPU, s.SampledCPU)
	if used.Or(0) == 0 && !s.IsSampled() {
		return units.Maybe[units.Seconds]{}
	}
	return used
}

// Basis tells how far a memory figure can be trusted.
type Basis string

// The bases of a memory figure.
const (
	Measured   Basis = "measured"
	Estimate   Basis = "estimate"    // as if every task were as large as the largest
	LowerBound Basis = "lower_bound" // the truth is this or more
)

// worse returns the basis of a figure that is made of two others.
func (b Basis) worse(other Basis) Basis {
	if b == "" || b == Measured || other == Estimate {
		return other
	}
	return b
}

// MemoryPeak returns the sum of the peaks of the step's tasks, as well as the record allows.
func (s *Step) MemoryPeak() (units.Maybe[units.Bytes], Basis) {
	tasks, tasksKnown := s.Tasks.Get()
	oneTask := tasks == 1 || s.ID == BatchStep || s.ID == ExternStep && !tasksKnown
	switch {
	case s.State.IsActive() && !oneTask:
		return units.Max(s.TotalRSS, s.MaxRSS), LowerBound
	case s.TotalRSS.IsKnown() || oneTask && s.MaxRSS.IsKnown():
		return units.Max(s.TotalRSS, s.MaxRSS), Measured
	case s.AveRSS.IsKnown() && tasksKnown:
		return units.Max(units.Known(s.AveRSS.Or(0)*units.Bytes(tasks)), s.MaxRSS), Measured
	case s.MaxRSS.IsKnown() && tasksKnown:
		return units.Known(s.MaxRSS.Or(0) * units.Bytes(tasks)), Estimate
	default:
		return s.MaxRSS, LowerBound
	}
}

// MeanTaskMemory returns the mean of the tasks' peaks.
func (s *Step) MeanTaskMemory() units.Maybe[units.Bytes] {
	if tasks := s.Tasks.Or(0); tasks > 0 && !s.AveRSS.IsKnown() {
		return units.NonZero(s.TotalRSS.Or(0) / units.Bytes(tasks))
	}
	return units.NonZero(s.AveRSS.Or(0))
}

// RanOutOfMemory reports a kill for lack of memory. The polling enforcer (OverMemoryKill) never gives the
// state OUT_OF_MEMORY: it cancels a step whose use has passed the limit.
func (s *Step) RanOutOfMemory(j *Job) bool {
	if s.State == OutOfMemory {
		return true
	}
	if s.State != Cancelled && s.State != Failed || j.State == Timeout || j.State.MayRunAgain() {
		return false
	}
	if j.State == Cancelled && j.CancelledBy != "0" && j.CancelledBy != "" {
		return false
	}
	limit, known := s.Allocated.Memory.Else(j.Memory()).Get()
	if !known || s.State == Failed && s.Exit.Or(Exit{}).Signal != sigKill {
		return false
	}
	nodes := max(s.Allocated.Nodes.Else(j.Nodes()).Or(1), 1)
	return s.MaxRSS.Or(0) > limit/units.Bytes(nodes) || s.TotalRSS.Or(0) > limit
}
