package findings

import (
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	tooLargeBelow  = 0.25
	leastUnused    = units.GiB
	nearLimitAbove = 0.9
	// usualMemoryPerCore weighs memory against cores where the nodes are unknown.
	usualMemoryPerCore = 4 * units.GiB
)

func outOfMemory(s *subject) Finding {
	if !s.RanOutOfMemory() {
		return Finding{}
	}
	finding := Finding{Code: OutOfMemory, Severity: Failure, Cost: s.use.CPUAllocated.Or(0)}
	limit, nodes := s.Memory(), s.Nodes().Or(1)
	for i := range s.Steps {
		if step := &s.Steps[i]; step.ID != job.BatchStep && !step.IsProbe() && step.RanOutOfMemory(s.Job) {
			finding.Step = step
			if step.Allocated.Memory.IsKnown() {
				limit, nodes = step.Allocated.Memory, step.Allocated.Nodes.Or(nodes)
			}
			break
		}
	}
	finding.Limit, finding.Nodes = limit.Or(0)/units.Bytes(max(nodes, 1)), nodes
	if s.use.MemoryEfficiency().Or(1) < nearLimitAbove && nodes == 1 && limit == s.Memory() {
		finding.Detail = MissedSpike
	}
	return finding
}

// memoryUse compares the fullest node with the limit, since that is what Slurm enforces.
func memoryUse(s *subject) Finding {
	share, known := units.Divide(s.use.FullestNode, s.MemoryPerNode()).Get()
	if !known || s.RanOutOfMemory() {
		return Finding{}
	}
	peak, limit := s.use.FullestNode.Or(0), s.MemoryPerNode().Or(0)
	if share >= nearLimitAbove {
		return nearLimit(s, peak, limit)
	}
	// A run that was cut short, or a figure that is only a lower bound, does not show what the work needs.
	showsNeed := s.didItsWork() && s.use.MemoryBasis != job.LowerBound && s.ranLongEnough()
	if share >= tooLargeBelow || limit-peak < leastUnused || !showsNeed {
		return Finding{}
	}
	perCore := usualMemoryPerCore
	if memory, cpus := s.partition.NodeMemory.Or(0), s.partition.NodeCPUs.Or(0); memory > 0 && cpus > 0 {
		perCore = memory / units.Bytes(cpus)
	}
	// Memory that comes with the job's cores keeps nobody else waiting, so only the rest is a cost.
	surplus := max(s.Memory().Or(0)-max(s.use.MemoryPeak.Or(0), perCore*units.Bytes(s.cpus())), 0)
	cost := units.Seconds(float64(surplus) / float64(perCore) * s.elapsed.Seconds() / 2)
	return Finding{Code: MemoryTooLarge, Severity: Waste, Cost: cost, Peak: peak, Limit: limit}
}

func nearLimit(s *subject, peak, limit units.Bytes) Finding {
	finding := Finding{Code: MemoryNearLimit, Severity: Risk, Peak: peak, Limit: limit}
	cacheCounts, known := s.facts.CountsPageCache().Get()
	if s.use.IsMemoryExact() {
		cacheCounts, known = false, true
	}
	switch {
	case cacheCounts:
		finding.Code, finding.Severity = MaybePageCache, Remark
	case s.Nodes().Or(1) == 1 && s.use.MemoryBasis != job.Estimate && s.use.MemoryEfficiency().Or(0) > overusedAbove:
		finding.Detail = OverRequest
	case !known:
		finding.Detail = MayCountCache
	}
	return finding
}
