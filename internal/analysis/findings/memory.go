package findings

import (
	"fmt"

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
	who, limit, nodes := "The job", s.Memory(), s.Nodes().Or(1)
	for i := range s.Steps {
		if step := &s.Steps[i]; step.ID != job.BatchStep && !step.IsProbe() && step.RanOutOfMemory(s.Job) {
			who = "Step " + step.ID
			if step.Allocated.Memory.IsKnown() {
				limit, nodes = step.Allocated.Memory, step.Allocated.Nodes.Or(nodes)
			}
			break
		}
	}
	evidence, action := who+" ran out of memory", "Ask for more memory."
	if size, known := limit.Get(); known {
		size /= units.Bytes(max(nodes, 1))
		evidence += fmt.Sprintf(" at its limit of %s%s", size, perNode(nodes))
		action = fmt.Sprintf("Ask for more than %s%s.", size, perNode(nodes))
	}
	evidence += " and was killed."
	if s.State == job.Completed {
		evidence += " The job still says COMPLETED, so check its results."
	}
	if s.use.MemoryEfficiency().Or(1) < nearLimitAbove && nodes == 1 && limit == s.Memory() {
		evidence += " The peak shown is lower because the samples missed the spike."
	}
	return Finding{Code: OutOfMemory, Severity: Failure, Cost: s.use.CPUAllocated.Or(0), Evidence: evidence, Action: action}
}

func perNode(nodes int) string {
	if nodes > 1 {
		return " per node"
	}
	return ""
}

// memoryUse compares the fullest node with the limit, since that is what Slurm enforces.
func memoryUse(s *subject) Finding {
	share, known := units.Divide(s.use.FullestNode, s.MemoryPerNode()).Get()
	if !known || s.RanOutOfMemory() {
		return Finding{}
	}
	peak, limit := s.use.FullestNode.Or(0), s.MemoryPerNode().Or(0)
	what := fmt.Sprintf("the peak%s was %s of %s", s.soFar(), peak, limit)
	if s.Nodes().Or(1) > 1 || s.use.MemoryBasis == job.Estimate {
		what = fmt.Sprintf("the fullest node used up to %s of %s%s", peak, limit, s.soFar())
	}
	if share >= nearLimitAbove {
		return nearLimit(s, what)
	}
	// A run that was cut short, or a figure that is only a lower bound, does not show what the work needs.
	if share >= tooLargeBelow || limit-peak < leastUnused || s.State != job.Completed || s.use.MemoryBasis == job.LowerBound || !s.ranLongEnough() {
		return Finding{}
	}
	perCore := usualMemoryPerCore
	if memory, cpus := s.partition.NodeMemory.Or(0), s.partition.NodeCPUs.Or(0); memory > 0 && cpus > 0 {
		perCore = memory / units.Bytes(cpus)
	}
	// Memory that comes with the job's cores keeps nobody else waiting, so only the rest is a cost.
	surplus := float64(s.Memory().Or(0)-max(s.use.MemoryPeak.Or(0), perCore*units.Bytes(s.cpus()))) / float64(perCore)
	return Finding{
		Code: MemoryTooLarge, Severity: Waste, Cost: units.Seconds(max(surplus, 0) * s.elapsed.Seconds() / 2),
		Evidence: "The memory request is far too large: " + what + ".",
		Action:   "Ask for less, and the job will start sooner.",
	}
}

func nearLimit(s *subject, what string) Finding {
	counted, known := s.facts.CountsPageCache().Get()
	if counted {
		return Finding{
			Code: MaybePageCache, Severity: Remark,
			Evidence: "Memory looks full (" + what + "), but this cluster also counts cached files, which fill any limit.",
			Action:   "If the job reads or writes large files, it may need much less. Raise the request only if it runs out of memory.",
		}
	}
	if s.Nodes().Or(1) == 1 && s.use.MemoryBasis != job.Estimate && s.use.MemoryEfficiency().Or(0) > overusedAbove {
		return Finding{
			Code: MemoryNearLimit, Severity: Risk, Evidence: "The job used more memory than it asked for: " + what + ".",
			Action: "Ask for more, or it may be killed, or take memory from other jobs.",
		}
	}
	action := "A slightly larger input could kill the job: ask for more."
	if !known {
		action = "Ask for more, unless this is page cache: some clusters count the files that a job reads or writes."
	}
	return Finding{Code: MemoryNearLimit, Severity: Risk, Evidence: "Memory is near its limit: " + what + ".", Action: action}
}
