package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// ProcessRequest names running jobs, and perhaps a host list of some of their nodes.
type ProcessRequest struct {
	IDs   []string
	Nodes string
	Probe config.Probe
}

// Processes looks into the jobs side by side. It fails only if none could be read.
func Processes(ctx context.Context, s *app.Session, request ProcessRequest) ([]*Inside, error) {
	if len(request.IDs) == 0 {
		return nil, app.Invalidf("name a job: `sfit top` lists those that run")
	}
	refs, err := s.Refs(ctx, request.IDs)
	if err = cmp.Or(s.Need(app.FollowJobs), err); err != nil {
		return nil, err
	}
	only, err := hostlist.Expand(request.Nodes)
	if err != nil {
		return nil, app.BadOptionf("node", "%w", err)
	}
	defer s.Working("Looking at the nodes")()
	entries, err := jobsToProbe(ctx, s, refs)
	if err != nil {
		return nil, err
	}
	prober, err := NewProber(ctx, s, request.Probe)
	if err != nil {
		return nil, err
	}
	prober.Only = only
	insides, failures := make([]Inside, len(entries)), make([]error, len(entries))
	var group sync.WaitGroup
	for i, e := range entries {
		group.Go(func() { insides[i], failures[i] = prober.LookForGrowth(ctx, e) })
	}
	group.Wait()
	var read []*Inside
	for i := range entries {
		switch {
		case failures[i] == nil:
			read = append(read, &insides[i])
		case len(entries) == 1 || ctx.Err() != nil:
			return nil, failures[i]
		default:
			s.Notes.AddMissing(failures[i].Error())
		}
		for _, gap := range insides[i].Gaps {
			s.Notes.AddMissing(gap)
		}
	}
	if len(read) == 0 {
		return nil, errors.New("none of the jobs could be read")
	}
	return read, nil
}

// NewProber returns what looks inside the caller's jobs.
func NewProber(ctx context.Context, s *app.Session, probe config.Probe) (*Prober, error) {
	me, err := s.Caller()
	prober := &Prober{Client: s.Slurm, User: me, Version: s.Accounting.ClientVersion(ctx)}
	if !s.Can(app.ReachHosts) {
		prober.IsMadeUp = true
		return prober, err
	}
	// Inside a job, Slurm names the node. A login through ssh has only the host's name.
	prober.Host, prober.BySSH = os.Getenv("SLURMD_NODENAME"), cmp.Or(probe, s.Settings.Live.Probe) == config.ProbeSSH
	if host, err := os.Hostname(); err == nil && prober.Host == "" {
		prober.Host, _, _ = strings.Cut(host, ".")
	}
	return prober, err
}

// jobsToProbe returns the running jobs that each reference names, or else one of its jobs, to be told why not.
func jobsToProbe(ctx context.Context, s *app.Session, refs []job.Ref) ([]*sched.Entry, error) {
	const mostProbed = 6 // each costs the controller four requests
	query := slurm.QueueQuery{Ended: true}
	for _, ref := range refs {
		query.Numbers = append(query.Numbers, ref.Number)
	}
	all, err := s.Slurm.Queue(ctx, query)
	if err != nil {
		return nil, err
	}
	var entries []*sched.Entry
	for _, ref := range refs {
		named := queue.Named(all, ref)
		running := slices.DeleteFunc(slices.Clone(named), func(e *sched.Entry) bool { return e.State != job.Running })
		switch {
		case len(named) == 0 && len(refs) == 1:
			return nil, notQueued(ref)
		case len(named) == 0:
			s.Notes.AddMissing(notQueued(ref).Error())
		case len(running) == 0:
			running = named[len(named)-1:]
		}
		running = slices.DeleteFunc(running, func(e *sched.Entry) bool { return slices.Contains(entries, e) })
		entries = append(entries, running...)
	}
	if len(entries) > mostProbed {
		s.Notes.AddMissing(fmt.Sprintf("Only the first %d of %d jobs were read. Name the next, as in `sfit ps %s`.",
			mostProbed, len(entries), entries[mostProbed].ID))
	}
	return entries[:min(len(entries), mostProbed)], nil
}
