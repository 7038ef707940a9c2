package browse

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// readTree reads each account's parent. The last answer serves while Slurm gives none.
func (s *Site) readTree(ctx context.Context) error {
	if s.Scheduler == nil {
		return nil
	}
	parents, err := s.Scheduler.Client.AccountParents(ctx, s.Cluster)
	if err == nil {
		s.locked(func() { s.parents = parents })
	}
	return err
}

func (s *Site) tree() (parents map[string]string) {
	s.locked(func() { parents = s.parents })
	return parents
}

// Family returns accounts with those below them, as far as the viewer may see all their jobs.
func (v *View) Family(accounts []string) []string {
	return slices.DeleteFunc(report.WithDescendants(accounts, v.site.tree()), func(account string) bool {
		return !slices.Contains(accounts, account) && !v.Sees("", account)
	})
}

// Consumers is `sfit report users` or `accounts`. Only an operator gets a tree: anyone else's would show a part of a parent as its whole.
func (v *View) Consumers(ctx context.Context, filter job.Filter, g report.Grouping, asTree bool) (*report.Consumers, error) {
	var parents map[string]string
	if asTree && v.IsOperator {
		parents = v.site.tree()
	}
	return ask(ctx, v, fmt.Sprint("consumers", g, len(parents)), filter, func(ctx context.Context, filter job.Filter) (*report.Consumers, error) {
		return report.ConsumersOf(ctx, v.site.History.Source(), filter, g, parents)
	})
}

// Rankings ranks the users, accounts and workloads of some jobs.
func (v *View) Rankings(ctx context.Context, filter job.Filter) (*report.Rankings, error) {
	return ask(ctx, v, "rankings", filter, func(ctx context.Context, filter job.Filter) (*report.Rankings, error) {
		return report.RankingsOf(ctx, v.site.History.Source(), filter)
	})
}

// Sizes is `sfit report sizes`.
func (v *View) Sizes(ctx context.Context, filter job.Filter, g report.Grouping) (*report.Sizes, error) {
	return ask(ctx, v, fmt.Sprint("sizes", g), filter, func(ctx context.Context, filter job.Filter) (*report.Sizes, error) {
		return report.SizesOf(ctx, v.site.History.Source(), filter, g)
	})
}

// Waits is `sfit wait`, as of the last sync.
func (v *View) Waits(ctx context.Context, filter job.Filter, g report.Grouping) (*report.Waits, error) {
	return ask(ctx, v, fmt.Sprint("waits", g), filter, func(ctx context.Context, filter job.Filter) (*report.Waits, error) {
		return report.WaitsOf(ctx, v.site.History.Source(), filter, g, v.site.Status().Synced)
	})
}

// Waste is `sfit report waste`.
func (v *View) Waste(ctx context.Context, filter job.Filter, options report.WasteOptions) (*report.Waste, error) {
	question := fmt.Sprint("waste", options.By, " ", options.Rank, options.Top)
	options.Advice = advice.Options{Risk: v.site.Risk, Facts: v.Facts()}
	return ask(ctx, v, question, filter, func(ctx context.Context, filter job.Filter) (*report.Waste, error) {
		return report.WasteOf(ctx, v.site.History.Source(), filter, options)
	})
}

// ErrNoUtilization is sreport's having no answer, or there being no cluster to ask.
var ErrNoUtilization = errors.New("sreport has no figures for that time")

// Utilization is `sfit report utilization`, which is of everyone's jobs. It asks sreport once between two updates.
func (v *View) Utilization(ctx context.Context, window units.Window) (*report.Utilization, error) {
	window = report.WholeHours(window, v.Now())
	switch {
	case !v.IsOperator:
		return nil, access.ErrDenied
	case v.site.Scheduler == nil || !window.Since.Before(window.Until):
		return nil, ErrNoUtilization
	}
	return ask(ctx, v, "utilization", job.Filter{Window: window}, func(ctx context.Context, _ job.Filter) (*report.Utilization, error) {
		u, err := report.UtilizationOf(ctx, v.site.Scheduler.Client, v.site.History.Source(), window, report.Grouping{})
		if err != nil {
			err = errors.Join(ErrNoUtilization, err)
		}
		return u, err
	})
}
