package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/usage"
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
	answered, err := WithStore(ctx, source, query, func(stored *Stored) error { return stored.Summarize(ctx, query, empty()...) })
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

// Recent returns a page of the jobs that a query selects: the unfinished first, then those that ended last.
// A store reads no further than the page, so a requeued job may lack its earlier attempts; Find has them all.
func Recent(ctx context.Context, source Source, query Query, skip, limit int) (page []*job.Job, more bool, err error) {
	var jobs []*job.Job
	answered, err := WithStore(ctx, source, query, func(stored *Stored) error {
		later := map[job.ID]*job.Job{}
		for j, err := range stored.Newest(ctx, query) {
			// Jobs that ended in the same second come in no order, so all of them are read.
			if err != nil || len(jobs) > skip+limit && j.End.Before(jobs[len(jobs)-1].End) {
				return err
			}
			next := later[j.ID]
			if later[j.ID] = j; (next == nil || !j.State.MayRunAgain() || !next.Continues(j)) && query.Matches(j) {
				jobs = append(jobs, j)
			}
		}
		return nil
	})
	if !answered && err == nil {
		jobs, err = collect(Jobs(ctx, source, query))
	}
	if err != nil {
		return nil, false, err
	}
	slices.SortFunc(jobs, newestFirst)
	return jobs[min(skip, len(jobs)):min(skip+limit, len(jobs))], len(jobs) > skip+limit, nil
}

func newestFirst(a, b *job.Job) int {
	switch {
	case a.End.IsZero() == b.End.IsZero():
		return cmp.Or(b.End.Compare(a.End), b.Submit.Compare(a.Submit), b.ID.Compare(a.ID))
	case a.End.IsZero():
		return -1
	}
	return 1
}
