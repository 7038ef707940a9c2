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

	"github.com/sfit-hpc/sfit/internal/app"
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
	Now, EmptyBy time.Time
	// Relabelled lose the reason that they have, and Slurm requeues the jobs that wait for those PoweringUp.
	Relabelled, PoweringUp Nodes
}

// PlanDrain plans to drain the nodes of some host lists. It refuses a reason that Slurm would not keep as it is.
func PlanDrain(ctx context.Context, s *app.Session, lists []string, reason string) (*Drain, error) {
	const longest = 250
	isOneLine := len(reason) <= longest && utf8.ValidString(reason) && !strings.ContainsFunc(reason, unicode.IsControl)
	reason = strings.TrimSpace(reason)
	if reason == "" || !isOneLine {
		const wanted = "say why in one line of at most %d bytes, such as --reason 'bad disk'"
		return nil, app.BadOptionf("reason", wanted, longest)
	}
	a, nodes, err := openWithNodes(ctx, s, lists)
	if err != nil {
		return nil, err
	}
	plan, names := &Drain{Change: Change{site: a}, Nodes: nodes, Now: s.Now()}, nodes.Names()
	if plan.Jobs, err = a.jobsOn(ctx, names); err != nil {
		return nil, err
	}
	plan.EmptyBy = lastEnd(plan.Jobs)
	isDone := func(n *cluster.NodeStatus) bool { return n.IsDrained() && n.Reason == reason }
	changed := nodes.Where(func(n *cluster.NodeStatus) bool { return !isDone(n) })
	if len(changed) == 0 {
		return plan, nil
	}
	drain := a.Slurm.Update("NodeName="+changed.List(), "State=DRAIN", "Reason="+keepingQuotes(reason))
	plan.Commands, plan.readBack = []slurm.Command{drain}, a.readNodesBack(names, isDone)

	if healthy := changed.Where(func(n *cluster.NodeStatus) bool { return !n.IsOutOfService() }); len(healthy) > 0 {
		plan.Undo = append(plan.Undo, a.sfit("resume", healthy.List()))
	}
	out := changed.Where((*cluster.NodeStatus).IsOutOfService)
	plan.Undo = append(plan.Undo, a.drainAgain(out)...)
	// A resume would return a node that was down to service.
	if down := out.Where(func(n *cluster.NodeStatus) bool { return !n.IsDrained() }); len(down) > 0 {
		plan.Undo = append(plan.Undo, a.Slurm.Update("NodeName="+down.List(), "State=UNDRAIN"))
	}
	plan.Relabelled = out
	plan.PoweringUp = changed.Where(func(n *cluster.NodeStatus) bool { return n.Has("POWERING_UP") })
	return plan, nil
}

// keepingQuotes guards a reason against scontrol, which strips one double quote from each end.
func keepingQuotes(reason string) string {
	if strings.HasPrefix(reason, `"`) || strings.HasSuffix(reason, `"`) {
		return `"` + reason + `"`
	}
	return reason
}

func (a *site) jobsOn(ctx context.Context, names []string) ([]*sched.Entry, error) {
	entries, err := a.Slurm.Queue(ctx, slurm.QueueQuery{})
	wanted := setOf(names)
	entries = slices.DeleteFunc(entries, func(e *sched.Entry) bool {
		hosts, err := hostlist.Expand(e.NodeList)
		isThere := err == nil && slices.ContainsFunc(hosts, func(host string) bool { return wanted[host] })
		return e.State.IsWaiting() || !isThere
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

// WaitEmpty returns when no job holds any of the nodes.
func (d *Drain) WaitEmpty(ctx context.Context) error {
	const betweenLooks = 5 * time.Second
	for {
		isEmpty, err := d.site.areEmpty(ctx, d.Nodes.Names())
		// A wait of days may outlast a restart of the controller.
		if isEmpty || err != nil && !errors.Is(err, slurm.ErrDown) && !errors.Is(err, slurm.ErrNoAnswer) {
			return err
		}
		if err := pause(ctx, betweenLooks); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

func (a *site) areEmpty(ctx context.Context, names []string) (bool, error) {
	nodes, err := readNodes(ctx, a.Session, names)
	if resumed := nodes.Where(func(n *cluster.NodeStatus) bool { return !n.IsOutOfService() }); len(resumed) > 0 {
		return false, fmt.Errorf("somebody has resumed %s, so it takes jobs again: drain it once more to wait for it",
			resumed.List())
	}
	if err != nil || len(nodes.Where((*cluster.NodeStatus).IsBusy)) > 0 {
		return false, err
	}
	// A node with only suspended jobs looks idle.
	jobs, err := a.jobsOn(ctx, names)
	return err == nil && len(jobs) == 0, err
}
