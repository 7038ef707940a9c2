package cli

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/history"
)

// clusterSource returns the real cluster's history.
func (a *app) clusterSource(context.Context) history.Source { return a.slurm }
