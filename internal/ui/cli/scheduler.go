package cli

import (
	"context"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/source/demo"
)

// scheduler returns the reader of the queue, limits and fairshare, with the budgets from the settings.
func (a *program) scheduler(ctx context.Context) (*scheduler.Reader, error) {
	budgets, err := a.Settings.Quota.Allowances()
	if err != nil {
		return nil, app.AsInvalid(err)
	}
	reader := a.schedulerWithoutBudgets(ctx)
	if reader.Budgets = budgets; a.choice.Demo {
		reader.Budgets = demo.Budgets()
	}
	return reader, nil
}

func (a *program) schedulerWithoutBudgets(ctx context.Context) *scheduler.Reader {
	reader := &scheduler.Reader{Client: a.Slurm, History: a.Jobs(), Notes: a.Notes, Now: a.Now, PaceOver: time.Duration(a.Settings.Quota.Pace)}
	if me, err := a.Me(); err == nil {
		reader.Caller = me
	}
	return reader
}

// onCluster names the cluster in a title, unless it is the local one.
func (a *program) onCluster() string {
	if a.Slurm.Cluster == "" {
		return ""
	}
	return ", on cluster " + a.Slurm.Cluster
}
