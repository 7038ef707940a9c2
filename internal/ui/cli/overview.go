package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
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
	ended  *live.Panel[[]*review.Line]
	quotas *live.Panel[[]quota.Quota]
	advice *live.Panel[*advice.Advice]
}

// runOverview is `sfit` with no arguments. Its flags are those of `sfit ID`.
func runOverview(cmd *cobra.Command, a *program) error {
	if a.choice.File != "" {
		return app.Invalidf("the overview is of a cluster as it is now: give a job id, or use `sfit jobs --from %s`", a.choice.File)
	}
	var misplaced string
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "json" {
			misplaced = flag.Name
		}
	})
	if misplaced != "" {
		return app.Invalidf("--%s is for a job's report: give the job's id too; `sfit jobs` lists yours", misplaced)
	}
	o, err := readOverview(cmd.Context(), a)
	if err != nil {
		return err
	}
	done := a.Working("Asking Slurm")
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

func readOverview(ctx context.Context, a *program) (*overview, error) {
	me, err := a.Me()
	if err != nil {
		return nil, err
	}
	patience, mine := time.Duration(cmp.Or(a.choice.Timeout, config.Duration(panelPatience))), job.Filter{Users: []string{me}}
	monitor, err := a.monitor(ctx, mine, nil)
	if err != nil {
		return nil, err
	}
	a.Accounting.ClientVersion(ctx) // starts to read the cluster's facts, which must outlive the panel that first needs them
	source := sync.OnceValue(func() history.Source { return a.Jobs() })
	return &overview{
		me:    me,
		queue: live.Read(ctx, patience, func(ctx context.Context) (*live.Snapshot, error) { return monitor.Once(ctx, live.Order{}) }),
		ended: live.Read(ctx, patience, func(ctx context.Context) ([]*review.Line, error) {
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
func (a *program) hoursLeft(ctx context.Context, me string, patience time.Duration) ([]quota.Quota, error) {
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
func (a *program) bestAdvice(ctx context.Context, source history.Source) (*advice.Advice, error) {
	filter, err := (&selection{since: a.Settings.Advice.Since}).filter(ctx, a, defaults{window: defaultAdviceWindow})
	if err != nil {
		return nil, err
	}
	jobs, err := history.Collect(ctx, source, history.Query{Filter: filter})
	if err != nil {
		return nil, err
	}
	facts := source.Facts(ctx)
	all := advice.Workloads(jobs, advice.Options{Risk: units.Ratio(a.Settings.Advice.Risk), Facts: &facts})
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
