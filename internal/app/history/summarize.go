package history

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Summarize sums what a query selects in each of the ways requested, in one pass and over the query's window.
// A store answers from its summaries.
func Summarize(ctx context.Context, source Source, query Query, requests ...usage.Request) ([]*usage.Summary, error) {
	summaries := make([]*usage.Summary, len(requests))
	empty := func() []*usage.Summary {
		for i, request := range requests {
			request.Window = query.Window
			summaries[i] = usage.New(request)
		}
		return summaries
	}
	answered, err := WithStore(ctx, source, query, func(stored *Stored) error {
		return stored.Summarize(ctx, query, empty()...)
	})
	if !answered && err == nil {
		err = Fold(ctx, source, query, nil, empty()...)
	}
	return summaries, err
}

// Fold adds each job that a query selects to the summaries, and shows it to watch, if that is set.
func Fold(ctx context.Context, source Source, query Query, watch func(*job.Job), summaries ...*usage.Summary) error {
	for j, err := range Jobs(ctx, source, query) {
		if err != nil {
			return err
		}
		for _, summary := range summaries {
			summary.Add(j)
		}
		if watch != nil {
			watch(j)
		}
	}
	return nil
}
