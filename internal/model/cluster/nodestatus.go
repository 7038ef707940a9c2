package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// NodeStatus is the state of one node, and why it is out of service if it is.
type NodeStatus struct {
	Name       string
	Partitions []string
	// Base is a state such as IDLE, MIXED or DOWN, and Flags what follows it, such as DRAIN or NOT_RESPONDING.
	Base  string
	Flags []string

	// CPUs leaves out the cores that the node keeps for itself.
	CPUs, AllocatedCPUs units.Maybe[int]
	// GPUs are known only where accounting counts them.
	GPUs, AllocatedGPUs     units.Maybe[int]
	Memory, AllocatedMemory units.Maybe[units.Bytes]
	GPUModels               []GPUStock
	Features                []string
	// SystemMemory is the part of Memory that no job can have.
	SystemMemory units.Bytes
	// Reason is an administrator's own text, or Slurm's.
	Reason, SetBy string
	Since         time.Time
}

// Has reports whether the node has a flag.
func (n *NodeStatus) Has(flag string) bool { return slices.Contains(n.Flags, flag) }

// IsDrained reports whether the node takes no new jobs. Some may still run.
func (n *NodeStatus) IsDrained() bool { return n.Has("DRAIN") }

// IsDown reports whether Slurm has given the node up.
func (n *NodeStatus) IsDown() bool { return n.Base == "DOWN" }

// IsOutOfService reports whether the node waits for somebody to resume it.
func (n *NodeStatus) IsOutOfService() bool { return n.IsDrained() || n.IsDown() || n.Has("FAIL") }

// IsBusy reports whether jobs run on the node, or are still ending.
func (n *NodeStatus) IsBusy() bool {
	return n.Base == "ALLOCATED" || n.Base == "MIXED" || n.Has("COMPLETING") || n.AllocatedCPUs.Or(0) > 0
}

// State returns one word for the state, as sinfo does: idle, mixed, allocated, draining, drained, down.
func (n *NodeStatus) State() string {
	switch {
	case n.IsDown():
		return "down"
	case n.IsDrained() && n.IsBusy():
		return "draining"
	case n.IsDrained():
		return "drained"
	}
	return strings.ToLower(n.Base)
}

// Outage is a time in which a node was down or drained. Its window has no end while it lasts.
type Outage struct {
	Node string
	units.Window
	// State is Slurm's word. Reason is an administrator's own text, or Slurm's.
	State, SetBy, Reason string
}

// Within returns how much of the outage lies in a closed window.
func (o *Outage) Within(w units.Window) time.Duration {
	from, to := max(o.Since.Unix(), w.Since.Unix()), min(cmp.Or(o.Until, w.Until).Unix(), w.Until.Unix())
	return time.Duration(max(to-from, 0)) * time.Second
}
