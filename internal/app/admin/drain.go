package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Drain is the plan to stop nodes taking new jobs.
type Drain struct {
	Change
	Nodes Nodes
	// Jobs still hold the nodes.
	Jobs []*sched.Entry
	// EmptyBy is when the last of them reaches its time limit. It is unknown if one has none, or is suspended.
	EmptyBy time.Time
}

// CheckReason refuses what Slurm would not keep as it is.
func CheckReason(reason string) error {
	const longest = 250
	if strings.TrimSpace(reason) == "" || len(reason) > longest || !utf8.ValidString(reason) || strings.ContainsFunc(reason, unicode.IsControl) {
		return fmt.Errorf("say why in one line of at most %d bytes, such as --reason 'bad disk'", longest)
	}
	return nil
}

// PlanDrain plans to drain the named nodes.
func (a *Admin) PlanDrain(ctx context.Context, names []string, reason string) (*Drain, error) {
	nodes, err := ReadNodes(ctx, a.Client, names)
	if err != nil {
		return nil, err
	}
	plan := &Drain{Nodes: nodes}
	if plan.Jobs, err = a.jobsOn(ctx, names); err != nil {
		return nil, err
	}
	plan.EmptyBy = lastEnd(plan.Jobs)
	isDone := func(n *cluster.NodeStatus) bool { return n.IsDrained() && n.Reason == reason }
	changed := nodes.Where(func(n *cluster.NodeStatus) bool { return !isDone(n) })
	if len(changed) == 0 {
		plan.Already = "already drained, with this reason"
		return plan, nil
	}
	plan.Commands = []slurm.Command{a.Client.Update("NodeName="+changed.List(), "State=DRAIN", "Reason="+keepingQuotes(reason))}
	plan.readBack = a.readNodesBack(names, isDone)

	if healthy := changed.Where(func(n *cluster.NodeStatus) bool { return !n.IsOutOfService() }); len(healthy) > 0 {
		plan.Undo = append(plan.Undo, a.sfit("resume", healthy.List()))
	}
	out := changed.Where((*cluster.NodeStatus).IsOutOfService)
	plan.Undo = append(plan.Undo, a.drainAgain(out)...)
	// A resume would return a node that was down to service.
	if down := out.Where(func(n *cluster.NodeStatus) bool { return !n.IsDrained() }); len(down) > 0 {
		plan.Undo = append(plan.Undo, a.Client.Update("NodeName="+down.List(), "State=UNDRAIN"))
	}
	if len(out) > 0 {
		plan.warn("This replaces the reason that %s has now.", out.List())
	}
	if starting := changed.Where(func(n *cluster.NodeStatus) bool { return n.Has("POWERING_UP") }); len(starting) > 0 {
		plan.warn("%s is still powering up, so Slurm will requeue the jobs that wait for it.", starting.List())
	}
	return plan, nil
}

// keepingQuotes guards a reason against scontrol, which strips one double quote from each end.
func keepingQuotes(reason string) string {
	if strings.HasPrefix(reason, `"`) || strings.HasSuffix(reason, `"`) {
		return `"` + reason + `"`
	}
	return reason
}

func (a *Admin) jobsOn(ctx context.Context, names []string) ([]*sched.Entry, error) {
	entries, err := a.Client.Queue(ctx, slurm.QueueQuery{})
	wanted := setOf(names)
	entries = slices.DeleteFunc(entries, func(e *sched.Entry) bool {
		hosts, err := hostlist.Expand(e.NodeList)
		return e.State.IsWaiting() || err != nil || !slices.ContainsFunc(hosts, func(host string) bool { return wanted[host] })
	})
	slices.SortFunc(entries, func(a, b *sched.Entry) int { return a.ID.Compare(b.ID) })
	return entries, err
}

func lastEnd(jobs []*sched.Entry) time.Time {
	var last time.Time
	for _, e := range jobs {
		// squeue gives a job with no limit an end a year away.
		if e.State != job.Completing && (!e.TimeLimit.IsKnown() || e.State == job.Suspended || e.End.IsZero()) {
			return time.Time{}
		}
		if e.End.After(last) {
			last = e.End
		}
	}
	return last
}

// WaitEmpty returns when no job holds any of the nodes. Between looks it calls pause, whose error ends the wait.
func (a *Admin) WaitEmpty(ctx context.Context, names []string, pause func() error) error {
	for {
		isEmpty, err := a.areEmpty(ctx, names)
		// A wait of days may outlast a restart of the controller.
		if isEmpty || err != nil && !errors.Is(err, slurm.ErrDown) && !errors.Is(err, slurm.ErrNoAnswer) {
			return err
		}
		if err := pause(); err != nil {
			return err
		}
	}
}

func (a *Admin) areEmpty(ctx context.Context, names []string) (bool, error) {
	nodes, err := ReadNodes(ctx, a.Client, names)
	if resumed := nodes.Where(func(n *cluster.NodeStatus) bool { return !n.IsOutOfService() }); len(resumed) > 0 {
		return false, fmt.Errorf("somebody has resumed %s, so it takes jobs again: drain it once more to wait for it", resumed.List())
	}
	if err != nil || len(nodes.Where((*cluster.NodeStatus).IsBusy)) > 0 {
		return false, err
	}
	// A node with only suspended jobs looks idle.
	jobs, err := a.jobsOn(ctx, names)
	return err == nil && len(jobs) == 0, err
}
