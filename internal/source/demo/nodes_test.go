package demo

import (
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
)

func TestNoNodeIsOverfull(t *testing.T) {
	jobs := New(func() time.Time { return Start }).Unfinished()
	for _, p := range partitions {
		for number := 1; number <= p.nodes; number++ {
			name, cpus, memory := p.nodeList(number, 1), p.cpus, p.memory
			for _, j := range jobs {
				if hostlist.Contains(j.NodeList, name) {
					cpus, memory = cpus-j.CPUs().Or(0)/j.Nodes().Or(1), memory-j.MemoryPerNode().Or(0)
				}
			}
			if cpus < 0 || memory < 0 {
				t.Errorf("%s has %d CPUs and %d bytes left", name, cpus, memory)
			}
		}
	}
}
