package report

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Rankings are the same jobs ranked in three ways.
type Rankings struct{ Users, Accounts, Workloads *Consumers }

// RankingsOf makes all three in one pass.
func RankingsOf(ctx context.Context, s *app.Session, request Request) (Answer[*Rankings], error) {
	return run(ctx, s, request, usage.User|usage.Account|usage.Workload, "rankings", rankingsOf)
}

func rankingsOf(ctx context.Context, q question) (*Rankings, error) {
	summaries, err := history.Summarize(ctx, q.source, history.Query{Filter: q.filter}, usage.Request{By: q.By})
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

// Trend is everyone's time by day, or by month over a long window, and their waits.
type Trend struct {
	OverTime *Consumers
	Waits    *Waits
}

// TrendOf makes both side by side.
func TrendOf(ctx context.Context, s *app.Session, request Request) (Answer[Trend], error) {
	return run(ctx, s, request, 0, "trend", func(ctx context.Context, q question) (trend Trend, err error) {
		const longestByDay = 100 * units.Day
		period := usage.Day
		if WholeHours(q.filter.Window, s.Now()).Until.Sub(q.filter.Window.Since) > longestByDay {
			period = usage.Month
		}
		var reading errgroup.Group
		reading.Go(func() (err error) {
			trend.Waits, err = waitsOf(ctx, q, s.JobsAsOf())
			return err
		})
		trend.OverTime, err = consumersOf(ctx, q.by(0, period), nil)
		err = cmp.Or(reading.Wait(), err)
		return trend, err
	})
}
