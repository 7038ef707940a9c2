package scaling

import (
	"cmp"
	"math"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// mostCPUs returns the most on which the partition can hold a run, and zero where it can hold none.
func (p *planner) mostCPUs() int {
	const unlimited = 1 << 20
	ofATask := p.memoryPerCPU() * units.Bytes(p.perTask)
	if p.script.MemoryOption == sbatch.Mem {
		ofATask = p.script.Memory.Or(0)
	}
	if ofATask > min(p.partition.NodeMemory.Or(math.MaxInt64), p.partition.MaxMemPerNode.Or(math.MaxInt64)) {
		return 0
	}
	if p.tasks == 1 {
		return p.nodeCPUs(unlimited)
	}
	perNode := p.tasksOnANode(unlimited)
	if p.tasksPerNode() > perNode {
		return 0
	}
	tasks := min(cmp.Or(p.tasksPerNode(), perNode)*p.partition.MostNodes().Or(unlimited), unlimited)
	return min(tasks, p.partition.Number("TotalCPUs").Or(math.MaxInt)/p.perTask) * p.perTask
}

// nodeCPUs returns how many CPUs a job can have on the partition's largest node.
func (p *planner) nodeCPUs(unknown int) int {
	cpus := p.partition.NodeCPUs.Or(unknown)
	if used, isGiven := p.script.ThreadsPerCore.Get(); isGiven {
		threads := p.partition.ThreadsPerCore.Or(1)
		cpus = cpus / threads * min(used, threads)
	}
	return min(cpus, p.partition.Number("MaxCPUsPerNode").Or(cpus))
}

// tasksOnANode returns how many tasks a node has CPUs and memory for.
func (p *planner) tasksOnANode(unknown int) int {
	tasks := p.nodeCPUs(unknown*p.perTask) / p.perTask
	if size, known := p.partition.NodeMemory.Get(); known && p.memoryPerCPU() > 0 {
		tasks = min(tasks, int(size/p.memoryPerCPU())/p.perTask)
	}
	return tasks
}

// tasksPerNode returns how many tasks the script puts on a node, and zero where it leaves that to Slurm.
func (p *planner) tasksPerNode() int {
	nodes, hasNodes := p.script.Nodes.Get()
	if !hasNodes && !p.script.TasksPerNode.IsKnown() {
		return 0
	}
	perNode := p.script.TasksPerNode.Or(ceilDivide(p.tasks, max(nodes, 1)))
	if nodes == 1 {
		return max(perNode, p.tasksOnANode(0))
	}
	return perNode
}

// memoryPerCPU is zero where memory does not go with the CPUs.
func (p *planner) memoryPerCPU() units.Bytes {
	if p.script.MemoryOption != sbatch.MemPerCPU && p.script.MemoryOption != "" {
		return 0
	}
	return p.script.Memory.Else(p.partition.DefMemPerCPU).Or(0)
}
