package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/sfit-hpc/sfit/internal/advice"
	"github.com/sfit-hpc/sfit/internal/config"
	"github.com/sfit-hpc/sfit/internal/field"
	"github.com/sfit-hpc/sfit/internal/history"
	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/live"
	"github.com/sfit-hpc/sfit/internal/quota"
	"github.com/sfit-hpc/sfit/internal/render"
	"github.com/sfit-hpc/sfit/internal/render/now"
	"github.com/sfit-hpc/sfit/internal/review"
	"github.com/sfit-hpc/sfit/internal/scheduler"
	"github.com/sfit-hpc/sfit/internal/slurm"
	"github.com/sfit-hpc/sfit/internal/units"
)

const (
	// panelPatience is how long the overview waits for each panel, unless --timeout says otherwise.
	panelPatience = 5 * time.Second
	endedShown    = 3
)

var panelNames = [...]string{"jobs", "ended", "quotas", "advice"}

// overview has its panels, which are being read.
type overview struct {
	me     string
	queue  *live.Panel[*live.Snapshot]
	ended  *live.Panel[[]*review.Row]
	quotas *live.Panel[[]quota.Quota]
	advice *live.Panel[*advice.Advice]
}

// runOverview is `sfit` with no arguments. Its flags are those of `sfit ID`.
func runOverview(cmd *cobra.Command, a *app) error {
	if a.from != "" {
		return usagef("the overview is of a cluster as it is now: give a job id, or use `sfit jobs --from %s`", a.from)
	}
	var misplaced string
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "json" {
			misplaced = flag.Name
		}
	})
	if misplaced != "" {
		return usagef("--%s is for a job's report: give the job's id too; `sfit jobs` lists yours", misplaced)
	}
	o, err := readOverview(cmd.Context(), a)
	if err != nil {
		return err
	}
	done := a.working("Asking Slurm")
	_, err = o.queue.Wait()
	// Where there is no Slurm at all, one message says it.
	if err != nil && len(o.failures()) == len(panelNames) {
		done()
		return err
	}
	if done(); cmd.Flags().Lookup("json").Value.String() == "true" {
		err = o.writeJSON(a)
	} else {
		err = o.print(a)
	}
	if failures := o.failures(); err == nil && len(failures) > 0 {
		return cmp.Or(cmd.Context().Err(), error(exitCode(exitPartial)))
	}
	return err
}

func readOverview(ctx context.Context, a *app) (*overview, error) {
	me, err := a.me(ctx)
	if err != nil {
		return nil, err
	}
	patience, mine := time.Duration(cmp.Or(a.timeout, config.Duration(panelPatience))), job.Filter{Users: []string{me}}
	monitor, err := a.monitor(ctx, mine, nil)
	if err != nil {
		return nil, err
	}
	a.slurm.ClientVersion(ctx) // starts to read the cluster's facts, which must outlive the panel that first needs them
	source := sync.OnceValue(func() history.Source { return a.source(ctx) })
	return &overview{
		me:    me,
		queue: live.Read(ctx, patience, func(ctx context.Context) (*live.Snapshot, error) { return monitor.Once(ctx, live.Order{}) }),
		ended: live.Read(ctx, patience, func(ctx context.Context) ([]*review.Row, error) {
			recent := mine
			recent.Window.Since = a.Now().Add(-defaultJobsWindow)
			return live.LastEnded(ctx, source(), recent, endedShown)
		}),
		quotas: live.Read(ctx, patience, func(ctx context.Context) ([]quota.Quota, error) {
			source()
			return a.hoursLeft(ctx, me, patience/2)
		}),
		advice: live.Read(ctx, patience, func(ctx context.Context) (*advice.Advice, error) { return a.bestAdvice(ctx, source()) }),
	}, nil
}

// hoursLeft returns the user's quotas of time. Their pace needs past jobs, and is left out if those are slow to come.
func (a *app) hoursLeft(ctx context.Context, me string, patience time.Duration) ([]quota.Quota, error) {
	reader, err := a.scheduler(ctx)
	if err != nil {
		return nil, err
	}
	quotas, err := live.Read(ctx, patience, func(ctx context.Context) ([]quota.Quota, error) {
		return reader.Quotas(ctx, scheduler.QuotaQuery{User: me})
	}).Wait()
	if errors.Is(err, slurm.ErrNoAnswer) {
		quotas, err = reader.Quotas(ctx, scheduler.QuotaQuery{User: me, Quick: true})
	}
	return slices.DeleteFunc(quotas, func(q quota.Quota) bool { return !q.Reaches(0) }), err
}

// bestAdvice returns the first change that `sfit advise` would list, preferring one that matters, or nil.
func (a *app) bestAdvice(ctx context.Context, source history.Source) (*advice.Advice, error) {
	filter, err := (&selection{since: a.settings.Advice.Since}).filter(ctx, a, defaults{window: defaultAdviceWindow})
	if err != nil {
		return nil, err
	}
	jobs, err := history.Collect(ctx, source, history.Query{Filter: filter})
	if err != nil {
		return nil, err
	}
	facts := source.Facts(ctx)
	all := advice.Workloads(jobs, advice.Options{Risk: units.Ratio(a.settings.Advice.Risk), Facts: &facts})
	if len(all) == 0 || len(all[0].Options) == 0 {
		return nil, nil
	}
	return &all[max(slices.IndexFunc(all, func(given advice.Advice) bool { return given.Matters() }), 0)], nil
}

// failures waits for every panel, and names those that could not be read.
func (o *overview) failures() []field.Member {
	var failures []field.Member
	for i, err := range []error{o.queue.Err(), o.ended.Err(), o.quotas.Err(), o.advice.Err()} {
		if err != nil {
			failures = append(failures, field.Named(panelNames[i], field.Text(err.Error())))
		}
	}
	return failures
}

// print shows each panel as soon as it and those above it are in.
func (o *overview) print(a *app) error {
	const otherLines, fewestRows, mostQuotas = 17, 4, 3
	room := max(terminalHeight(a.Stdout)-otherLines, fewestRows)
	return errors.Join(
		printPanel(a, now.QueueLabel, o.queue, func(snapshot *live.Snapshot) {
			scope := "Jobs " + a.scope(job.Filter{Users: []string{o.me}})
			now.PrintQueue(a.out, live.Arrange(snapshot.Rows, live.Order{}, ""), scope, snapshot.At, room)
		}),
		printPanel(a, now.EndedLabel, o.ended, func(rows []*review.Row) { now.PrintEnded(a.out, rows, defaultJobsWindow) }),
		printPanel(a, now.QuotaLabel, o.quotas, func(quotas []quota.Quota) {
			now.PrintQuotas(a.out, quotas[:min(len(quotas), max(room/fewestRows, 1), mostQuotas)])
		}),
		printPanel(a, now.AdviceLabel, o.advice, func(best *advice.Advice) { now.PrintAdvice(a.out, best) }),
	)
}

func printPanel[T any](a *app, label string, panel *live.Panel[T], show func(T)) error {
	value, err := panel.Wait()
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case err != nil:
		now.PrintFailure(a.out, label, err)
	default:
		show(value)
	}
	return a.out.Flush()
}

// terminalHeight takes a pipe for a tall terminal.
func terminalHeight(out io.Writer) int {
	if file, isFile := out.(*os.File); isFile {
		if _, height, err := term.GetSize(int(file.Fd())); err == nil && height > 0 {
			return height
		}
	}
	const tall = 40
	return tall
}

// writeJSON has null for a panel that failed.
func (o *overview) writeJSON(a *app) error {
	return a.writeJSON(
		panelJSON("jobs", o.queue, func(snapshot *live.Snapshot) field.Value {
			return now.JobFields.List(live.Unfold(live.Arrange(snapshot.Rows, live.Order{}, "")))
		}),
		panelJSON("ended", o.ended, render.JobFields.List),
		panelJSON("quotas", o.quotas, func(quotas []quota.Quota) field.Value {
			return field.List(quotas, func(q quota.Quota) field.Value { return render.QuotaFields.Object(&q) })
		}),
		panelJSON("advice", o.advice, func(best *advice.Advice) field.Value {
			if best == nil {
				return render.AdviceFields.List(nil)
			}
			return render.AdviceFields.List([]advice.Advice{*best})
		}),
		field.Named("failures", field.Object(o.failures()...)),
	)
}

func panelJSON[T any](name string, panel *live.Panel[T], export func(T) field.Value) field.Member {
	value, err := panel.Wait()
	if err != nil {
		return field.Named(name, field.Value{})
	}
	return field.Named(name, export(value))
}
