package sbatch

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Size is the least that a request can be given. Slurm may round it up, or spread it over more nodes.
type Size struct {
	Nodes, CPUs, GPUs        int
	CPUsPerNode, GPUsPerNode int
	Memory, MemoryPerNode    units.Maybe[units.Bytes]
}

// Size works that out.
func (r *Request) Size() Size {
	share := func(total, parts int) int { return (total + parts - 1) / parts }
	perTask, perNode := r.CPUsPerTask.Or(1), r.TasksPerNode.Or(1)
	s := Size{Nodes: r.Nodes.Or(1)}
	tasks := r.Tasks.Or(s.Nodes * perNode)
	switch {
	case r.Nodes.IsKnown() && !r.HasNodeRange:
		perNode = share(tasks, s.Nodes)
	case r.TasksPerNode.IsKnown():
		s.Nodes, perNode = max(s.Nodes, share(tasks, perNode)), min(perNode, tasks)
	}
	s.CPUs, s.CPUsPerNode = tasks*perTask, perNode*perTask
	s.GPUs, s.GPUsPerNode = r.GPUs.Or(0)*s.Nodes, r.GPUs.Or(0)
	if r.GPUOption.Name == GPUs {
		s.GPUs, s.GPUsPerNode = r.GPUs.Or(0), min(r.GPUs.Or(0), 1)
	}
	times := func(count int) units.Maybe[units.Bytes] {
		return units.NonZero(r.Memory.Or(0) * units.Bytes(count))
	}
	switch r.MemoryOption {
	case Mem:
		s.Memory, s.MemoryPerNode = times(s.Nodes), times(1)
	case MemPerCPU:
		s.Memory, s.MemoryPerNode = times(s.CPUs), times(s.CPUsPerNode)
	case MemPerGPU:
		s.Memory, s.MemoryPerNode = times(s.GPUs), times(s.GPUsPerNode)
	}
	return s
}

// GPUModel returns the model that the request names, or "".
func (r *Request) GPUModel() string {
	for _, found := range findGPUs(r.GPUOption) {
		item := strings.TrimRight(found.before[strings.LastIndexByte(found.before, ',')+1:], ":=")
		if model := item[strings.LastIndexAny(item, ":/")+1:]; model != "gpu" {
			return model
		}
	}
	return ""
}
