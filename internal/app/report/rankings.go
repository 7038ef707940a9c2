package report

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Rankings are the same jobs ranked in three ways.
type Rankings struct{ Users, Accounts, Workloads *Consumers }

// RankingsOf makes all three in one pass.
func RankingsOf(ctx context.Context, source history.Source, filter job.Filter) (*Rankings, error) {
	summaries, err := history.Summarize(ctx, source, history.Query{Filter: filter}, usage.Request{By: usage.User | usage.Account | usage.Workload})
	if err != nil {
		return nil, err
	}
	rows := thatRan(summaries[0])
	total := usage.Total(rows)
	rank := func(by usage.Dimensions) *Consumers {
		c := &Consumers{Grouping: Grouping{By: by}, Total: share(total, total), Untimed: summaries[0].Untimed}
		c.addRows(usage.Regroup(rows, by), nil)
		return c
	}
	return &Rankings{rank(usage.User), rank(usage.Account), rank(usage.User | usage.Workload)}, nil
}
