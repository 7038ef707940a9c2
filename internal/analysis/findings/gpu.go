package findings

import "github.com/sfit-hpc/sfit/internal/model/units"

const (
	gpuIdleBelow = 0.05
	// usualCoresPerGPU weighs a GPU against cores where billing does not.
	usualCoresPerGPU = 10
)

func idleGPU(s *subject) Finding {
	use, known := s.use.GPULoad().Get()
	if !known || use >= gpuIdleBelow || !s.ranLongEnough() {
		return Finding{}
	}
	return Finding{Code: IdleGPU, Severity: Waste, Cost: s.gpuCost()}
}

func (s *subject) gpuCost() units.Seconds {
	cost := max(s.use.Billing.Or(0)-s.use.CPUAllocated.Or(0), 0)
	if cost == 0 {
		cost = s.use.GPUAllocated.Or(0) * usualCoresPerGPU
	}
	return cost
}
