package report

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Waits says how long the jobs that started in a window had waited.
type Waits struct {
	Grouping
	// Rows are in order of their keys.
	Rows  []*WaitRow
	Total *WaitRow
	// Unknown counts the jobs that started, but whose wait is unknown.
	Unknown int
}

// WaitRow is one group's waits. Jobs that still wait are counted apart, and in no period.
type WaitRow struct {
	usage.Key
	usage.Waits
	Waiting int
	// LongestWaiting is how long the first of those has waited so far.
	LongestWaiting units.Maybe[time.Duration]
}

// WaitsOf measures how long jobs waited. It needs no steps.
func WaitsOf(ctx context.Context, s *app.Session, request Request) (Answer[*Waits], error) {
	s.Notes.KeepTo(history.Waits)
	return run(ctx, s, request, usage.Partition, "waits", func(ctx context.Context, q question) (*Waits, error) {
		return waitsOf(ctx, q, s.JobsAsOf())
	})
}

func waitsOf(ctx context.Context, q question, now time.Time) (*Waits, error) {
	g := q.Grouping
	request := g.request(g.Period)
	request.Waits = true
	requests := []usage.Request{request}
	if g.Period != "" { // the jobs that still wait are in no period
		requests = append(requests, usage.Request{Waits: true})
	}
	query := history.Query{Filter: q.filter, AllocationsOnly: true}
	summaries, err := history.Summarize(ctx, q.source, query, requests...)
	if err != nil {
		return nil, err
	}
	describe := func(row *usage.Tally) *WaitRow {
		return &WaitRow{row.Key, row.Waits(), row.Waiting, waitedSince(row.WaitingSince, now)}
	}
	whole, total := summaries[len(summaries)-1], usage.Empty(usage.Key{})
	if rows := whole.Rows(); len(rows) == 1 && rows[0].Key == (usage.Key{}) {
		total = rows[0]
	} else if len(rows) > 0 {
		total = usage.Total(rows)
	}
	w := &Waits{Grouping: g, Total: describe(total)}
	w.Unknown = total.Started() - w.Total.Count + whole.Untimed
	for _, row := range summaries[0].Rows() {
		described := w.Total
		if g.By != 0 || g.Period != "" {
			described = describe(row)
		}
		if described.Count > 0 || described.Waiting > 0 {
			w.Rows = append(w.Rows, described)
		}
	}
	return w, nil
}

func waitedSince(since, now time.Time) units.Maybe[time.Duration] {
	return units.KnownIf(max(now.Sub(since), 0).Truncate(time.Second), !since.IsZero() && !now.IsZero())
}

// Waiter is an attempt that started in a window, or a job that still waits.
type Waiter struct {
	*job.Job
	// SoFar is set for one that still waits.
	SoFar units.Maybe[time.Duration]
}

// WaitersOf lists the jobs behind Waits, in order of submission.
func WaitersOf(ctx context.Context, s *app.Session, request Request) (Answer[[]Waiter], error) {
	return run(ctx, s, request, 0, "waiters", func(ctx context.Context, q question) ([]Waiter, error) {
		return waitersOf(ctx, q, s.JobsAsOf())
	})
}

func waitersOf(ctx context.Context, q question, now time.Time) ([]Waiter, error) {
	jobs, err := history.Collect(ctx, q.source, history.Query{Filter: q.filter, AllocationsOnly: true})
	var waiters []Waiter
	for _, j := range jobs {
		for _, attempt := range j.Attempts() {
			if usage.StartedWithin(attempt, q.filter.Window) {
				waiters = append(waiters, Waiter{Job: attempt})
			} else if attempt.State.IsWaiting() && attempt.Overlaps(q.filter.Window) {
				waiters = append(waiters, Waiter{attempt, waitedSince(attempt.WaitingSince(), now)})
			}
		}
	}
	slices.SortStableFunc(waiters, func(a, b Waiter) int { return a.Submit.Compare(b.Submit) })
	return waiters, err
}
