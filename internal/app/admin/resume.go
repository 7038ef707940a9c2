package admin

import (
	"context"
	"fmt"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Resume is the plan to return nodes to service.
type Resume struct {
	Change
	Nodes Nodes
	// Slurm will set those down again that stay Silent, and those that are Rebooting will not.
	Silent, Rebooting Nodes
}

// PlanResume plans to resume the nodes of some host lists. It never goes by way of DOWN, which kills their jobs.
func PlanResume(ctx context.Context, s *app.Session, lists []string) (*Resume, error) {
	a, nodes, err := openWithNodes(ctx, s, lists)
	if err != nil {
		return nil, err
	}
	if invalid := nodes.Where(func(n *cluster.NodeStatus) bool { return n.Has("INVALID_REG") }); len(invalid) > 0 {
		return nil, fmt.Errorf("%s cannot be resumed, since its hardware does not match slurm.conf (%s): "+
			"mend that, and restart its slurmd", invalid.List(), invalid[0].Reason)
	}
	plan := &Resume{Change: Change{site: a}, Nodes: nodes}
	// Slurm fails a RESUME that names a healthy node.
	out := nodes.Where((*cluster.NodeStatus).IsOutOfService)
	if len(out) == 0 {
		return plan, nil
	}
	plan.Commands = []slurm.Command{a.Slurm.Update("NodeName="+out.List(), "State=RESUME")}
	plan.Undo = a.drainAgain(out)
	plan.readBack = a.readNodesBack(nodes.Names(), func(n *cluster.NodeStatus) bool { return !n.IsOutOfService() })
	plan.Silent = out.Where(func(n *cluster.NodeStatus) bool { return n.Has("NOT_RESPONDING") })
	plan.Rebooting = out.Where(func(n *cluster.NodeStatus) bool { return n.Has("REBOOT_REQUESTED") })
	return plan, nil
}
