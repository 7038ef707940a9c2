package slurm

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// nodeShapeFormat gives partition, CPUs, memory, threads per core, sockets and cores in each: one line for each kind
// of node.
const nodeShapeFormat = "%R|%c|%m|%Z|%X|%Y"

func addNodeShapes(partitions []cluster.Partition, text string) {
	count := func(cell string) units.Maybe[int] {
		number, err := units.ParseCount(cell)
		return units.KnownIf(number, err == nil && number > 0)
	}
	for i := range partitions {
		partition, first := &partitions[i], true
		for line := range strings.Lines(text) {
			cells := strings.Split(strings.TrimSpace(line), "|")
			if len(cells) != 6 || cells[0] != partition.Name {
				continue
			}
			partition.NodeCPUs = units.Max(partition.NodeCPUs, count(cells[1]))
			partition.NodeMemory = units.Max(partition.NodeMemory, mebibytes(cells[2]))
			threads := count(cells[3])
			if count(cells[1]).Or(-1) == count(cells[4]).Or(0)*count(cells[5]).Or(0) {
				threads = units.Known(1) // the site counts whole cores as its CPUs
			}
			if first {
				partition.ThreadsPerCore, first = threads, false
			} else if threads != partition.ThreadsPerCore {
				partition.ThreadsPerCore = units.Maybe[int]{}
			}
		}
	}
}
