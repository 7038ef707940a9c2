package cli

import (
	"context"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/ui/tui"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

func init() { register(newTopCommand) }

func newTopCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "top [ID...]", GroupID: groupQueue, Short: "What your jobs are using now, on a full screen",
		Long: `What your jobs are using now, on a full screen. Press ? there for the keys.

With --once, --json or --csv, or in a pipe, it prints one snapshot. That has the
mean CPU since each job started; add --interval to also get the CPU now.

To spare Slurm, the rows in view take turns to be sampled, and a snapshot
samples at most 8 jobs. An array's row has the mean CPU and the highest memory
of its tasks.`,
		Example: "  sfit top --demo\n  sfit top -A bio --sort -mem\n  sfit top 48130\n  sfit top --json --interval 5s",
	}
	var request live.TopRequest
	var probe config.Probe
	var output outputFlags
	f := catalog.NewForm()
	f.Owners(&request.Selection)
	f.States(&request.Selection)
	once := f.Bool("once", false, "print one snapshot, and exit")
	f.StringVar(&request.Sort, "sort", "state",
		"the `order`: "+strings.Join(live.OrderNames(), ", ")+"; -cpu puts the highest first")
	f.Var(&request.Interval, "interval", "time between refreshes (default 10s, at least 5s)")
	f.Probe(&probe)
	addForm(cmd, f)
	output.addData(cmd, true)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.IDs = args
		top, err := live.OpenTop(cmd.Context(), a.Session, request)
		if err != nil {
			return err
		}
		if *once || output.json || output.csv || a.out.Width == 0 || !a.hasKeyboard() || os.Getenv("TERM") == "dumb" {
			return a.showSnapshot(cmd.Context(), top, output)
		}
		return a.showFullScreen(cmd.Context(), top, probe)
	}
	return cmd
}

func (a *program) showSnapshot(ctx context.Context, top *live.Top, output outputFlags) error {
	const roomy = 100
	snapshot, err := top.Once(ctx)
	if err != nil {
		return err
	}
	brevity := now.InFull
	if a.out.Width > 0 && a.out.Width < roomy {
		brevity = now.ShortCounts
	}
	return a.show(now.Snapshot(top, snapshot, brevity), output)
}

func (a *program) showFullScreen(ctx context.Context, top *live.Top, probe config.Probe) error {
	// Two copies of a long queue exist while it is read again. Collecting early keeps a login node's memory for others.
	const gcPercent = 30
	debug.SetGCPercent(gcPercent)
	if err := top.Start(ctx); err != nil {
		return err
	}
	prober, err := live.NewProber(ctx, a.Session, probe)
	if err != nil {
		return err
	}
	a.Progress = nil
	err = tui.Run(ctx, a.process.Stdin, a.process.Stdout, tui.Options{
		Look: a.out.Look, Scope: now.ScreenTitle(top), User: top.User, Order: top.Order, OpensOnlyJob: len(top.Refs) == 1,
		Interval: top.Interval, Now: a.Now, Follow: top.Run, Watch: top.Watch, Probe: prober.Look,
		Why: func(ctx context.Context, ref job.Ref) (*doc.Document, error) {
			explanations, err := scheduler.Why(ctx, a.Session, scheduler.WhyRequest{IDs: []string{ref.String()}})
			return view.Why(explanations).Doc(), err
		},
		Report: func(ctx context.Context, ref job.Ref) (*doc.Document, bool, error) {
			report, isFinal, err := top.Report(ctx, ref)
			if err != nil {
				return nil, false, err
			}
			return view.Report(report, view.ReportOptions{}), isFinal, nil
		},
	})
	if err != nil {
		return err
	}
	return exitCode(exitDone) // whatever was missing from a page
}
