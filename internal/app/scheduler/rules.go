package scheduler

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

// RulesOf returns the limits that may bind a user's jobs.
func RulesOf(ctx context.Context, s *app.Session, facts *cluster.Facts, user string) (*quota.Rules, error) {
	return (&reader{source: s.Source, client: s.Slurm}).rules(ctx, facts, user)
}
