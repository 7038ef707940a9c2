package slurm

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/cluster"
	"github.com/sfit-hpc/sfit/internal/units"
)

// nodeShapeFormat gives partition, CPUs, memory and threads per core: one line for each kind of node.
const nodeShapeFormat = "%R|%c|%m|%Z"

func addNodeShapes(partitions []cluster.Partition, text string) {
	count := func(cell string) units.Maybe[int] {
		number, err := units.ParseCount(cell)
		return units.KnownIf(number, err == nil && number > 0)
	}
	for i := range partitions {
		partition, first := &partitions[i], true
		for line := range strings.Lines(text) {
			cells := strings.Split(strings.TrimSpace(line), "|")
			if len(cells) != 4 || cells[0] != partition.Name {
				continue
			}
			partition.NodeCPUs = units.Max(partition.NodeCPUs, count(cells[1]))
			partition.NodeMemory = units.Max(partition.NodeMemory, mebibytes(cells[2]))
			if threads := count(cells[3]); first {
				partition.ThreadsPerCore, first = threads, false
			} else if threads != partition.ThreadsPerCore {
				partition.ThreadsPerCore = units.Maybe[int]{}
			}
		}
	}
}
