package job

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Process is one process of a running job, as it is now.
type Process struct {
	Node        string
	PID, Parent int
	// Step is the id of the step that it belongs to, and State the kernel's letter: R, S, D or T.
	Step, State string
	// CPU is its use over about the last second. One busy CPU is 1.
	CPU     units.Maybe[units.Ratio]
	CPUTime units.Seconds
	Elapsed time.Duration
	RSS     units.Bytes
	// Grown is how much RSS rose over about the last second.
	Grown   units.Bytes
	Threads int
	// GPUUse is that of the whole GPUs on which the process runs, since nvidia-smi does not divide it among processes.
	GPUUse    units.Maybe[units.Ratio]
	GPUMemory units.Maybe[units.Bytes]
	// Command is the user's own text.
	Command string
}

// GPU is one GPU of a running job, as it is now.
type GPU struct {
	Node, Index, Name  string
	Use                units.Maybe[units.Ratio]
	Memory, MemorySize units.Maybe[units.Bytes]
}
