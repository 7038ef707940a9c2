package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

func init() { register(newTopCommand) }

type topOptions struct {
	selection
	format
	once     bool
	sort     string
	interval config.Duration
	probe    config.Probe
}

func newTopCommand(a *program) *cobra.Command {
	var options topOptions
	cmd := &cobra.Command{
		Use: "top [ID...]", GroupID: groupQueue, Short: "What your jobs are using now, on a full screen",
		Long: "What your jobs are using now, on a full screen. Press ? there for the keys.\n\n" +
			"With --once, --json or --csv, or in a pipe, it prints one snapshot. That has the\n" +
			"mean CPU since each job started; add --interval to also get the CPU now.",
		Example: "  sfit top --demo\n  sfit top -A bio --sort -mem\n  sfit top 4812\n  sfit top --json --interval 20s",
		RunE:    func(cmd *cobra.Command, args []string) error { return options.run(cmd.Context(), a, args) },
	}
	options.addOwners(cmd)
	options.addStates(cmd)
	options.format.add(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&options.once, "once", false, "print one snapshot, and exit")
	flags.StringVar(&options.sort, "sort", "state", "the `order`: "+strings.Join(live.OrderNames(), ", ")+"; -cpu puts the highest first")
	flags.Var(&options.interval, "interval", "time between refreshes (default 10s, at least 5s)")
	addProbeFlag(cmd, &options.probe)
	return cmd
}

func (o *topOptions) run(ctx context.Context, a *program, args []string) error {
	refs, err := app.ParseRefs(args)
	if err != nil {
		return err
	}
	order, err := live.ParseOrder(o.sort)
	if err != nil {
		return app.BadOptionf("sort", "%w", err)
	}
	interval := time.Duration(cmp.Or(o.interval, a.Settings.Live.Interval, config.Duration(live.DefaultInterval)))
	if interval < live.ShortestInterval {
		return app.Invalidf("an interval of %s would burden Slurm's controller: give %s or more", interval, live.ShortestInterval)
	}
	// Every call from here on counts against the budget. The demo has no controller to spare.
	budget := live.NewBudget(a.Slurm.Runner, a.Now, interval)
	if !a.choice.Demo {
		a.Slurm.Runner = budget
	}
	filter, err := a.SelectQueued(ctx, o.asked(), len(refs) > 0)
	if err != nil {
		return err
	}
	monitor, err := a.monitor(ctx, filter.Filter, refs)
	if err != nil {
		return err
	}
	if o.once || o.json || o.csv || terminalWidth(a.process.Stdout) == 0 || !isKeyboard(a.process.Stdin) || os.Getenv("TERM") == "dumb" {
		return o.printOnce(ctx, a, monitor, order)
	}
	return o.show(ctx, a, monitor, budget, order, interval)
}

var errLiveOffline = app.Invalidf("the store cannot tell what jobs do now: leave out --offline, or use `sfit jobs --offline`")

func (a *program) monitor(ctx context.Context, filter job.Filter, refs []job.Ref) (*live.Monitor, error) {
	if a.choice.Offline {
		return nil, errLiveOffline
	}
	me, err := a.Me()
	return &live.Monitor{Client: a.Slurm, Accounting: a.Accounting, Filter: filter, Refs: refs, User: me, Now: a.Now}, err
}

// liveScope says whose jobs a monitor lists.
func (a *program) liveScope(monitor *live.Monitor) string {
	if len(monitor.Refs) == 0 {
		return "Jobs " + a.scope(monitor.Filter)
	}
	ids := make([]string, len(monitor.Refs))
	for i, ref := range monitor.Refs {
		ids[i] = ref.String()
	}
	if len(ids) == 1 {
		return "Job " + ids[0]
	}
	return "Jobs " + strings.Join(ids, ", ")
}

func (o *topOptions) printOnce(ctx context.Context, a *program, monitor *live.Monitor, order live.Order) error {
	done := a.Working("Asking the nodes")
	defer done()
	snapshot, err := monitor.Once(ctx, order)
	if err == nil && o.interval > 0 {
		select {
		case <-time.After(time.Duration(o.interval)):
		case <-ctx.Done():
		}
		snapshot, err = monitor.Once(ctx, order)
	}
	if done(); err != nil {
		return err
	}
	if err := a.noteNotQueued(monitor.Refs, snapshot.Rows); err != nil {
		return err
	}
	rows := live.Arrange(snapshot.Rows, order, live.Search{})
	a.noteUnsampled(rows)
	switch {
	case o.json:
		return a.writeJSON(field.Named("time", field.Time(snapshot.At)), field.Named("jobs", now.JobFields.List(live.Unfold(rows))))
	case o.csv:
		return now.JobFields.WriteCSV(a.out, live.Unfold(rows))
	}
	isShared := len(monitor.Refs) == 0 && !slices.Equal(monitor.Filter.Users, []string{monitor.User})
	now.PrintJobs(a.out, rows, a.liveScope(monitor), isShared || now.HasOthers(rows, monitor.User), snapshot.At)
	return nil
}

// noteNotQueued names the ids that the queue lacks. If it lacks all, that is the error.
func (a *program) noteNotQueued(refs []job.Ref, rows []*live.Row) error {
	var entries []*sched.Entry
	for _, row := range live.Unfold(rows) {
		entries = append(entries, row.Entry)
	}
	for _, ref := range refs {
		if len(entries) == 0 {
			return notQueued(ref)
		} else if len(queue.Named(entries, ref)) == 0 {
			a.Notes.AddMissing(notQueued(ref).Error())
		}
	}
	return nil
}

func notQueued(ref job.Ref) error {
	return fmt.Errorf("job %s is not in the queue: if it has ended, `sfit %s` shows what it used", ref, ref)
}

// noteUnsampled says why some running jobs have no figures.
func (a *program) noteUnsampled(rows []*live.Row) {
	passedOver := 0
	for _, row := range live.Unfold(rows) {
		switch {
		case row.State != job.Running:
		case row.IsHidden:
			a.Notes.Add(now.OwnerOnly)
		case row.Use.Failure == live.NoSteps:
		case row.Use.Failure != "":
			a.Notes.AddMissing(fmt.Sprintf("Job %s could not be sampled: %s.", row.ID, row.Use.Failure))
		case row.Use.At.IsZero():
			passedOver++
		}
	}
	if passedOver > 0 {
		a.Notes.Add(fmt.Sprintf("To spare Slurm's controller, the use of %s was not asked for. Name jobs by id, or watch them take turns in `sfit top`.",
			units.Plural(passedOver, "more running job")))
	}
}
