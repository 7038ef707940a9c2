package findings

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	gpuIdleBelow = 0.05
	// usualCoresPerGPU weighs a GPU against cores where billing does not.
	usualCoresPerGPU = 10
)

func idleGPU(s *subject) Finding {
	use, known := s.use.GPUUse.Get()
	if !known || use >= gpuIdleBelow || !s.ranLongEnough() {
		return Finding{}
	}
	gpus := s.GPUs().Or(1)
	cost := max(s.use.Billing.Or(0)-s.use.CPUAllocated.Or(0), 0)
	if cost == 0 {
		cost = s.use.GPUAllocated.Or(0) * usualCoresPerGPU
	}
	return Finding{
		Code: IdleGPU, Severity: Waste, Cost: cost,
		Evidence: fmt.Sprintf("The job held %s, and the highest use that Slurm sampled%s was %s.", units.Plural(gpus, "GPU"), s.soFar(), use),
		Action:   "Check with nvidia-smi that the program uses the GPU. If it needs none, use a CPU partition.",
	}
}
