package report

import (
	"context"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Whole is every report over one window.
type Whole struct {
	OverTime, Accounts, Users *Consumers
	Sizes                     *Sizes
	Waits                     *Waits
	Waste                     *Waste
	// Utilization is left to the caller, since only a whole cluster has one.
	Utilization *Utilization
}

// WholeOptions has what the single reports need besides their jobs.
type WholeOptions struct {
	Parents map[string]string
	Now     time.Time
	Advice  advice.Options
}

// WholeOf makes every report. It reads the jobs only once, and returns a source that has them for further questions.
func WholeOf(ctx context.Context, source history.Source, filter job.Filter, options WholeOptions) (whole *Whole, again history.Source, err error) {
	answered, err := history.WithStore(ctx, source, history.Query{Filter: filter}, func(stored *history.Stored) (err error) {
		whole, err = wholeOf(ctx, stored, filter, options)
		again = stored
		return err
	})
	if answered || err != nil {
		return whole, again, err
	}
	held := history.Held{Source: source}
	for record, err := range source.Records(ctx, history.Query{Filter: filter}) {
		if err != nil {
			return nil, nil, err
		}
		if filter.MatchesOwner(record) {
			held.Read = append(held.Read, record)
		}
	}
	whole, err = wholeOf(ctx, held, filter, options)
	return whole, held, err
}

func wholeOf(ctx context.Context, source history.Source, filter job.Filter, options WholeOptions) (w *Whole, err error) {
	const mostUsers, mostWasteful, mostDays = 20, 10, 100
	w = &Whole{}
	if w.OverTime, err = ConsumersOf(ctx, source, filter, Grouping{Period: usage.Day}, nil); err == nil && len(w.OverTime.Total.Series) > mostDays {
		w.OverTime, err = ConsumersOf(ctx, source, filter, Grouping{Period: usage.Month}, nil)
	}
	if err != nil {
		return nil, err
	}
	// An ancestor of the chosen accounts would be shown with only a part of its jobs.
	if len(filter.Accounts)+len(filter.Users) > 0 {
		options.Parents = nil
	}
	if w.Accounts, err = ConsumersOf(ctx, source, filter, Grouping{By: usage.Account}, options.Parents); err != nil {
		return nil, err
	}
	if w.Users, err = ConsumersOf(ctx, source, filter, Grouping{By: usage.User | usage.Account}, nil); err != nil {
		return nil, err
	}
	w.Users.Keep(mostUsers)
	if w.Sizes, err = SizesOf(ctx, source, filter, Grouping{Sizes: DefaultSizes}); err != nil {
		return nil, err
	}
	if w.Waits, err = WaitsOf(ctx, source, filter, Grouping{By: usage.Partition}, options.Now); err != nil {
		return nil, err
	}
	w.Waste, err = WasteOf(ctx, source, filter, WasteOptions{By: usage.User, Rank: CPU, Top: mostWasteful, Advice: options.Advice})
	return w, err
}
