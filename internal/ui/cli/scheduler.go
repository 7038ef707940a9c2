package cli

import (
	"context"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/source/demo"
)

// scheduler returns the reader of the queue, limits and fairshare, with the budgets from the settings.
func (a *app) scheduler(ctx context.Context) (*scheduler.Reader, error) {
	budgets, err := a.settings.Quota.Allowances()
	if err != nil {
		return nil, asUsage(err)
	}
	reader := a.schedulerWithoutBudgets(ctx)
	if reader.Budgets = budgets; a.isDemo {
		reader.Budgets = demo.Budgets()
	}
	return reader, nil
}

func (a *app) schedulerWithoutBudgets(ctx context.Context) *scheduler.Reader {
	reader := &scheduler.Reader{Client: a.client, History: a.source(ctx), Notes: a.notes, Now: a.Now, PaceOver: time.Duration(a.settings.Quota.Pace)}
	if me, err := a.me(ctx); err == nil {
		reader.Caller = me
	}
	return reader
}

// onCluster names the cluster in a title, unless it is the local one.
func (a *app) onCluster() string {
	if a.client.Cluster == "" {
		return ""
	}
	return ", on cluster " + a.client.Cluster
}
