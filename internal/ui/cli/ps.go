package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

func init() { register(newPsCommand) }

// mostProbed is how many jobs one command looks into, at four controller requests each.
const mostProbed = 6

type psOptions struct {
	format
	layout
	nodes string
	probe config.Probe
}

func newPsCommand(a *program) *cobra.Command {
	var options psOptions
	cmd := &cobra.Command{
		Use: "ps ID...", GroupID: groupQueue, Short: "The processes of a running job, on each of its nodes",
		Long: "Show the processes of a running job, on each of its nodes.\n\n" +
			"It gets there with `srun --overlap`, which takes one step number of the job.\nsfit leaves that step out of its figures.\n\n" +
			"Columns:\n" + now.ProcessFields.Help(),
		Example: "  sfit ps 4812\n  sfit ps 4812 --sort -rss --node cn03\n  sfit ps 4812 --probe ssh",
		RunE:    func(cmd *cobra.Command, args []string) error { return options.run(cmd.Context(), a, args) },
	}
	options.format.add(cmd)
	options.layout.add(cmd)
	cmd.Flags().StringVarP(&options.nodes, "node", "w", "", "only these `nodes`, such as cn[01-04]")
	addProbeFlag(cmd, &options.probe)
	return cmd
}

func addProbeFlag(cmd *cobra.Command, probe *config.Probe) {
	cmd.Flags().Var(probe, "probe", "how to reach the nodes: srun or ssh (default srun)")
}

// prober returns what looks inside the caller's jobs.
func (a *program) prober(ctx context.Context, probe config.Probe) (*live.Prober, error) {
	me, err := a.Me()
	prober := &live.Prober{Client: a.Slurm, User: me, Version: a.Accounting.ClientVersion(ctx)}
	if a.choice.Demo {
		return prober, err
	}
	prober.BySSH = probe == config.ProbeSSH || probe == "" && a.Settings.Live.Probe == config.ProbeSSH
	// Inside a job, Slurm names the node. A login through ssh has only the host's name.
	if prober.Host = os.Getenv("SLURMD_NODENAME"); prober.Host == "" {
		if host, err := os.Hostname(); err == nil {
			prober.Host, _, _ = strings.Cut(host, ".")
		}
	}
	return prober, err
}

func (o *psOptions) run(ctx context.Context, a *program, args []string) error {
	if len(args) == 0 {
		return app.Invalidf("name a job: `sfit top` lists those that run")
	}
	if a.choice.Offline {
		return errLiveOffline
	}
	refs, err := app.ParseRefs(args)
	if err != nil {
		return err
	}
	if _, err := arrange(o.layout, now.ProcessFields, nil, nil); err != nil {
		return err
	}
	only, err := hostlist.Expand(o.nodes)
	if err != nil {
		return app.BadOptionf("node", "%w", err)
	}
	done := a.Working("Looking at the nodes")
	defer done()
	entries, err := a.jobsToProbe(ctx, refs)
	if err != nil {
		return err
	}
	prober, err := a.prober(ctx, o.probe)
	if err != nil {
		return err
	}
	prober.Only = only
	insides, err := a.lookInside(ctx, prober, entries)
	if done(); err != nil {
		return err
	}
	return o.print(a, insides)
}

// jobsToProbe returns the running jobs that each reference names, or else one of its jobs, to be told why not.
func (a *program) jobsToProbe(ctx context.Context, refs []job.Ref) ([]*sched.Entry, error) {
	query := slurm.QueueQuery{Ended: true}
	for _, ref := range refs {
		query.Numbers = append(query.Numbers, ref.Number)
	}
	all, err := a.Slurm.Queue(ctx, query)
	if err != nil {
		return nil, err
	}
	var entries []*sched.Entry
	for _, ref := range refs {
		named := queue.Named(all, ref)
		running := slices.DeleteFunc(slices.Clone(named), func(e *sched.Entry) bool { return e.State != job.Running })
		if len(named) == 0 {
			if len(refs) == 1 {
				return nil, notQueued(ref)
			}
			a.Notes.AddMissing(notQueued(ref).Error())
		} else if len(running) == 0 {
			running = named[len(named)-1:]
		}
		entries = append(entries, slices.DeleteFunc(running, func(e *sched.Entry) bool { return slices.Contains(entries, e) })...)
	}
	if len(entries) > mostProbed {
		a.Notes.AddMissing(fmt.Sprintf("Only the first %d of %d jobs were read. Name the next, as in `sfit ps %s`.",
			mostProbed, len(entries), entries[mostProbed].ID))
	}
	return entries[:min(len(entries), mostProbed)], nil
}

// lookInside probes the jobs side by side. It fails only if none could be read.
func (a *program) lookInside(ctx context.Context, prober *live.Prober, entries []*sched.Entry) ([]*live.Inside, error) {
	insides, failures := make([]live.Inside, len(entries)), make([]error, len(entries))
	var group sync.WaitGroup
	for i, e := range entries {
		group.Go(func() { insides[i], failures[i] = prober.Look(ctx, e) })
	}
	group.Wait()
	var read []*live.Inside
	for i := range entries {
		switch {
		case failures[i] == nil:
			read = append(read, &insides[i])
		case len(entries) == 1 || ctx.Err() != nil:
			return nil, failures[i]
		default:
			a.Notes.AddMissing(failures[i].Error())
		}
		for _, gap := range insides[i].Gaps {
			a.Notes.AddMissing(gap)
		}
	}
	if len(read) == 0 {
		return nil, exitCode(exitFailed)
	}
	return read, nil
}

func (o *psOptions) print(a *program, insides []*live.Inside) error {
	var all []now.Process
	var gpus []field.Value
	for i, inside := range insides {
		processes := now.ProcessesOf(inside)
		all = append(all, processes...)
		for _, gpu := range inside.GPUs {
			gpus = append(gpus, field.Object(slices.Insert(now.GPUFields.Members(gpu), 0, field.Named("job_id", field.Text(inside.Job.ID.String())))...))
		}
		if o.json || o.csv {
			continue
		}
		columns, err := arrange(o.layout, now.ProcessFields, now.ProcessColumns(processes), processes)
		if err != nil {
			return err
		}
		if i > 0 {
			a.out.Line()
		}
		now.PrintTitle(a.out, inside.Job)
		a.out.Line()
		now.PrintInside(a.out, inside, columns, processes)
	}
	columns, err := arrange(o.layout, now.ProcessFields, now.ProcessFields, all)
	switch {
	case err != nil:
		return err
	case o.json:
		return a.writeJSON(field.Named("processes", columns.List(all)), field.Named("gpus", field.List(gpus, func(v field.Value) field.Value { return v })))
	case o.csv:
		return columns.WriteCSV(a.out, all)
	}
	return nil
}
