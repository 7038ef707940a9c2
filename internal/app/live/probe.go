package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// MostNodes is how many of a job's nodes one probe visits.
const MostNodes = 64

// Prober looks inside running jobs.
type Prober struct {
	Client *slurm.Client
	// User is the caller, and Host the name of the node on which sfit runs.
	User, Host string
	BySSH      bool
	Version    cluster.Version
	// Only, if it is not empty, chooses among the job's nodes.
	Only []string
	// IsMadeUp says that there are no real nodes.
	IsMadeUp bool
}

// Inside is what a job is doing on its nodes.
type Inside struct {
	Job       *sched.Entry
	Processes []job.Process
	GPUs      []job.GPU
	// Gaps has a sentence for each part that could not be seen.
	Gaps []string
	// MemoryFullIn is when a node's memory, at its present growth, reaches the limit, if that is before the job's end.
	MemoryFullIn units.Maybe[time.Duration]
}

// Look probes a job once. It fails only if no node could be read.
func (p *Prober) Look(ctx context.Context, e *sched.Entry) (Inside, error) {
	inside := Inside{Job: e}
	nodes, err := p.nodesOf(e)
	if err != nil {
		return inside, err
	}
	if len(nodes) > MostNodes {
		const tooMany = "Only the first %d of the %d nodes of job %s were read: name others with --node."
		inside.Gaps = append(inside.Gaps, fmt.Sprintf(tooMany, MostNodes, len(nodes), e.ID))
		nodes = nodes[:MostNodes]
	}
	views, err := p.visit(ctx, e, nodes)
	var silent, empty []string
	for _, node := range nodes {
		switch view, answered := views[node]; {
		case !answered:
			silent = append(silent, node)
		case !view.IsListed:
			empty = append(empty, node)
		default:
			inside.add(view)
		}
	}
	switch {
	case ctx.Err() != nil:
		return inside, ctx.Err()
	case len(silent) == len(nodes):
		return inside, errors.New(p.explain(e, silent, err))
	case len(silent) > 0:
		inside.Gaps = append(inside.Gaps, "Some processes are missing, since "+p.explain(e, silent, err)+".")
	}
	if len(empty) > 0 {
		inside.Gaps = append(inside.Gaps, fmt.Sprintf("The processes of job %s on %s cannot be told from others: "+
			"that needs scontrol on the node, or Slurm's cgroups.", e.ID, hostlist.Compress(empty)))
	}
	return inside, nil
}

// nodesOf returns the nodes to visit, or why there are none.
func (p *Prober) nodesOf(e *sched.Entry) ([]string, error) {
	switch {
	case p.Client.Cluster != "":
		return nil, fmt.Errorf("the nodes of cluster %s cannot be reached from here: "+
			"run sfit on its login node, without --cluster", p.Client.Cluster)
	case e.State.IsWaiting():
		return nil, fmt.Errorf("job %s has not started, so it has no processes: `sfit why %s` tells what it waits for",
			e.ID, e.ID.Number)
	case e.State != job.Running:
		return nil, fmt.Errorf("job %s is %s, not running: `sfit %s` shows what it used", e.ID, e.State, e.ID)
	}
	nodes, err := hostlist.Expand(e.NodeList)
	if len(p.Only) > 0 {
		nodes = slices.DeleteFunc(nodes, func(node string) bool { return !slices.Contains(p.Only, node) })
	}
	isAway := slices.ContainsFunc(nodes, func(node string) bool { return node != p.Host })
	switch {
	case err != nil:
		return nil, err
	case len(nodes) == 0:
		return nil, fmt.Errorf("job %s runs on %s: give --node one of those", e.ID, e.NodeList)
	case e.User != p.User && p.User != "root":
		return nil, fmt.Errorf("job %s belongs to %s, and Slurm shows a job's processes only to its owner: "+
			"ask them to run `sfit ps %s`", e.ID, e.User, e.ID)
	case e.User != p.User && isAway && !p.BySSH:
		return nil, fmt.Errorf("job %s belongs to %s, and srun lets only the owner in: "+
			"add --probe ssh, or run sfit as that user", e.ID, e.User)
	}
	return nodes, nil
}

// visit returns each node that answered, and the first failure.
func (p *Prober) visit(ctx context.Context, e *sched.Entry, nodes []string) (map[string]slurm.NodeView, error) {
	const mostAtOnce = 16
	var group errgroup.Group
	var mutex sync.Mutex
	group.SetLimit(mostAtOnce)
	byNode := map[string]slurm.NodeView{}
	keep := func(views []slurm.NodeView, err error) error {
		mutex.Lock()
		defer mutex.Unlock()
		for _, view := range views {
			byNode[view.Node] = view
		}
		return err
	}
	var byStep []string
	for _, node := range nodes {
		switch {
		case node == p.Host:
			group.Go(func() error { return keep(p.Client.ProbeHere(ctx, e.Raw, node)) })
		case p.BySSH:
			group.Go(func() error { return keep(p.Client.ProbeBySSH(ctx, e.Raw, node)) })
		default:
			byStep = append(byStep, node)
		}
	}
	if len(byStep) > 0 {
		group.Go(func() error { return keep(p.Client.ProbeByStep(ctx, e.ID, e.Raw, byStep, p.Version)) })
	}
	return byNode, group.Wait()
}

func (p *Prober) explain(e *sched.Entry, silent []string, err error) string {
	where := hostlist.Compress(silent)
	other := "--probe ssh"
	if p.BySSH {
		other = "--probe srun"
	}
	said := strings.ToLower(fmt.Sprint(err))
	isOver := strings.Contains(said, "expired") || strings.Contains(said, "already completing")
	switch {
	case errors.Is(err, slurm.ErrUnknownJob), isOver:
		return fmt.Sprintf("job %s has just ended: `sfit %s` shows what it used", e.ID, e.ID)
	case err == nil, errors.Is(err, slurm.ErrNoAnswer):
		return fmt.Sprintf("%s did not answer for job %s: "+
			"choose nodes with --node, allow longer with --timeout 60s, or try %s", where, e.ID, other)
	}
	return fmt.Sprintf("%s could not be reached for job %s (%v): try %s", where, e.ID, err, other)
}

func (i *Inside) add(view slurm.NodeView) {
	i.Processes = append(i.Processes, view.Processes...)
	// A job that was given as many GPUs as the node shows has them all.
	if (len(view.GPUs)+len(view.OtherGPUs))*i.Job.Nodes.Or(1) == i.Job.GPUs.Or(0) {
		view.GPUs = append(view.GPUs, view.OtherGPUs...)
	}
	i.GPUs = append(i.GPUs, view.GPUs...)
}

// NodeUse sums a job's processes on one node. Pages that they share count once for each.
type NodeUse struct {
	Node       string
	Processes  int
	CPU        units.Maybe[units.Ratio]
	RSS, Grown units.Bytes
}

// Nodes returns the sums of each node that has a process.
func (i *Inside) Nodes() []NodeUse {
	var nodes []NodeUse
	for _, process := range i.Processes {
		if len(nodes) == 0 || nodes[len(nodes)-1].Node != process.Node {
			nodes = append(nodes, NodeUse{Node: process.Node})
		}
		node := &nodes[len(nodes)-1]
		node.Processes, node.CPU, node.RSS = node.Processes+1, units.Sum(node.CPU, process.CPU), node.RSS+process.RSS
		node.Grown += process.Grown
	}
	return nodes
}
