package history

import (
	"cmp"
	"context"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Summarize sums what a query selects in each of the ways requested, in one pass. A request with no window of its own
// has the query's. A store answers from its summaries.
func Summarize(ctx context.Context, source Source, query Query, requests ...usage.Request) ([]*usage.Summary, error) {
	summaries, _, err := summarize(ctx, source, query, requests, false)
	return summaries, err
}

// SummarizeWithRunning is Summarize, and also returns the jobs that still run.
func SummarizeWithRunning(
	ctx context.Context, source Source, query Query, requests ...usage.Request,
) ([]*usage.Summary, []*job.Job, error) {
	return summarize(ctx, source, query, requests, true)
}

func summarize(
	ctx context.Context, source Source, query Query, requests []usage.Request, withRunning bool,
) (summaries []*usage.Summary, running []*job.Job, err error) {
	begin := func() {
		summaries, running = make([]*usage.Summary, len(requests)), nil
		for i, request := range requests {
			request.Window = cmp.Or(request.Window, query.Window)
			summaries[i] = usage.New(request)
		}
	}
	watch := func(j *job.Job) {
		if withRunning && j.State.IsActive() {
			running = append(running, j)
		}
	}
	answered, err := WithStore(ctx, source, query, func(stored *Stored) error {
		begin()
		if err := stored.Summarize(ctx, query, summaries...); err != nil || !withRunning {
			return err
		}
		return stored.eachUnfinished(ctx, query, watch)
	})
	if !answered && err == nil {
		begin()
		err = Fold(ctx, source, query, watch, summaries...)
	}
	return summaries, running, err
}

func (s *Stored) eachUnfinished(ctx context.Context, query Query, visit func(*job.Job)) error {
	scopes, err := s.scopes(ctx, &query.Filter)
	for i := 0; i < len(scopes) && err == nil; i++ {
		var unfinished []*job.Job
		unfinished, err = s.Store.Unfinished(ctx, scopes[i], query.Window)
		for _, j := range unfinished {
			if query.MatchesOwner(j) {
				visit(j)
			}
		}
	}
	return err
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
