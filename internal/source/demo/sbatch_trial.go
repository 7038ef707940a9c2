package demo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/source/script"
)

func init() {
	programs["sbatch"] = (*Cluster).try
	programs["sacctmgr show user withassoc"] = printing("bio|bio|normal|grant,normal\n")
}

// try answers --test-only from the size of the nodes alone. A job that takes over half a node has to wait.
func (c *Cluster) try(call call, out *strings.Builder) error {
	if !call.has("test-only") {
		return errCannot
	}
	last := len(call.args) - 1
	draft, err := script.ReadDraft(call.args[last], call.args[:last])
	if err != nil {
		return err
	}
	if slices.ContainsFunc(draft.Mistakes, func(m sbatch.Mistake) bool { return m.Code.IsRefused() }) {
		return errors.New("the made-up cluster cannot read this script")
	}
	name, _, _ := strings.Cut(cmp.Or(draft.Request.Partition, partitions[0].name), ",")
	p, size := partitionNamed(name), draft.Request.Size()
	switch {
	case p.name != name:
		return errors.New("allocation failure: Invalid partition name specified")
	case size.CPUsPerNode > p.cpus, size.MemoryPerNode.Or(0) > p.memory, size.GPUsPerNode > p.gpus,
		size.Nodes > p.nodes, size.CPUs > p.nodes*p.cpus:
		return errors.New("allocation failure: Requested node configuration is not available")
	}
	var wait time.Duration
	if size.CPUs > p.cpus/2 {
		wait = 10 * hour
	}
	fmt.Fprintf(out, "sbatch: Job 48200 to start at %s using %d processors on nodes %s in partition %s\n",
		epoch(c.Now().Add(wait)), size.CPUs, p.nodeList(1, size.Nodes), p.name)
	return nil
}
