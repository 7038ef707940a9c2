package cluster

import "slices"

// GPUStock counts the GPUs of one model, which is empty where the site names none.
type GPUStock struct {
	Model       string
	Total, Free int
}

// Stock returns the node's GPUs by model, or else as accounting counts them.
func (n *NodeStatus) Stock() []GPUStock {
	if total := n.GPUs.Or(0); len(n.GPUModels) == 0 && total > 0 {
		return []GPUStock{{Total: total, Free: total - n.AllocatedGPUs.Or(0)}}
	}
	return n.GPUModels
}

// TakesJobs reports whether Slurm would start a job on the node, if it had room. One that is powered down to save
// energy does.
func (n *NodeStatus) TakesJobs() bool {
	away := []string{"NOT_RESPONDING", "INVALID_REG", "POWERING_DOWN", "REBOOT_REQUESTED", "REBOOT_ISSUED", "BLOCKED"}
	return !n.IsOutOfService() && !slices.Contains([]string{"FUTURE", "UNKNOWN", "ERROR"}, n.Base) &&
		!slices.ContainsFunc(away, n.Has)
}
