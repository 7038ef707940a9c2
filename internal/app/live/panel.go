package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Panel is one part of the overview. Each is read beside the others, so a source that fails or is slow costs no other.
type Panel[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// Read starts reading a panel, and gives it so long.
func Read[T any](ctx context.Context, patience time.Duration, read func(context.Context) (T, error)) *Panel[T] {
	p := &Panel[T]{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		ctx, cancel := context.WithTimeoutCause(ctx, patience, slurm.ErrNoAnswer)
		defer cancel()
		if p.value, p.err = read(ctx); errors.Is(p.err, context.DeadlineExceeded) {
			p.err = &slurm.Error{Command: "Slurm", Kind: slurm.ErrNoAnswer}
		}
	}()
	return p
}

// Wait returns the panel, once it has been read or has failed.
func (p *Panel[T]) Wait() (T, error) {
	<-p.done
	return p.value, p.err
}

// Err waits too, and returns only the failure.
func (p *Panel[T]) Err() error {
	<-p.done
	return p.err
}

// LastEnded returns the jobs that ended last, newest first, with each array on one row. Steps cost twenty times
// what allocations do, so they are fetched only for those.
func LastEnded(ctx context.Context, source history.Source, filter job.Filter, count int) ([]*review.Line, error) {
	jobs, err := history.Collect(ctx, source, history.Query{Filter: filter, AllocationsOnly: true})
	if err != nil {
		return nil, err
	}
	// An array is over when all its tasks are.
	passedOver := map[job.Ref]bool{}
	for _, j := range jobs {
		passedOver[wholeOf(j)] = passedOver[wholeOf(j)] || !j.State.HasEnded()
	}
	slices.SortStableFunc(jobs, func(a, b *job.Job) int { return cmp.Or(b.End.Compare(a.End), b.ID.Compare(a.ID)) })
	var refs []job.Ref
	for _, j := range jobs {
		if ref := wholeOf(j); !passedOver[ref] && len(refs) < count {
			refs, passedOver[ref] = append(refs, ref), true
		}
	}
	found, err := history.Find(ctx, source, refs)
	if err != nil {
		return nil, err
	}
	facts := source.Facts(ctx)
	var rows []*review.Line
	for _, f := range found {
		rows = append(rows, review.FoldedLines(f.Jobs, &facts)...)
	}
	return rows[:min(len(rows), count)], nil
}

func wholeOf(j *job.Job) job.Ref { return job.Ref{ID: job.ID{Number: j.ID.Number}} }
