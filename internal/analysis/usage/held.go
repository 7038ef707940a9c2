package usage

import (
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var heldAs = map[limits.Resource]measure{
	limits.CPU: cpuAllocated, limits.GPU: gpuAllocated, limits.Billing: billing, limits.Node: nodeAllocated,
	limits.Memory: memoryAllocated, limits.Wall: elapsed,
}

// Held returns a resource multiplied by the time that it was held: what quotas, budgets and rates charge for.
// It is unknown for one that records leave out, such as a licence. A model of GPU needs a row by GPUModel.
func (t *Tally) Held(resource limits.Resource) units.Maybe[units.Seconds] {
	if model, isModel := resource.GPUModel(); isModel {
		if model != t.GPUModel {
			return units.Known[units.Seconds](0)
		}
		resource = limits.GPU
	}
	m, isSummed := heldAs[resource]
	return units.KnownIf(units.Seconds(t.values[m]), isSummed && t.has(m))
}
