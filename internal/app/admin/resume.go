package admin

import (
	"context"
	"fmt"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Resume is the plan to return nodes to service.
type Resume struct {
	Change
	Nodes Nodes
}

// PlanResume plans to resume the named nodes. It never goes by way of DOWN, which kills a node's jobs.
func (a *Admin) PlanResume(ctx context.Context, names []string) (*Resume, error) {
	nodes, err := ReadNodes(ctx, a.Client, names)
	if err != nil {
		return nil, err
	}
	if invalid := nodes.Where(func(n *cluster.NodeStatus) bool { return n.Has("INVALID_REG") }); len(invalid) > 0 {
		return nil, fmt.Errorf("%s cannot be resumed, since its hardware does not match slurm.conf (%s): mend that, and restart its slurmd",
			invalid.List(), invalid[0].Reason)
	}
	plan := &Resume{Nodes: nodes}
	// Slurm fails a RESUME that names a healthy node.
	out := nodes.Where((*cluster.NodeStatus).IsOutOfService)
	if len(out) == 0 {
		plan.Already = "already in service"
		return plan, nil
	}
	plan.Commands = []slurm.Command{a.Client.Update("NodeName="+out.List(), "State=RESUME")}
	plan.Undo = a.drainAgain(out)
	plan.readBack = a.readNodesBack(names, func(n *cluster.NodeStatus) bool { return !n.IsOutOfService() })
	if silent := out.Where(func(n *cluster.NodeStatus) bool { return n.Has("NOT_RESPONDING") }); len(silent) > 0 {
		plan.warn("%s is not responding. Unless its slurmd answers, Slurm will set it down.", silent.List())
	}
	if rebooting := out.Where(func(n *cluster.NodeStatus) bool { return n.Has("REBOOT_REQUESTED") }); len(rebooting) > 0 {
		plan.warn("This cancels the reboot that %s waits for.", rebooting.List())
	}
	return plan, nil
}
