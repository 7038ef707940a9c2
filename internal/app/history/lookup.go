package history

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

func isOutage(err error) bool {
	return errors.Is(err, slurm.ErrDown) || errors.Is(err, slurm.ErrNoAnswer)
}

// Stale is the error of a lookup that Slurm did not answer. It comes with the records that a store had.
type Stale struct{ Cause error }

func (e *Stale) Error() string { return e.Cause.Error() }
func (e *Stale) Unwrap() error { return e.Cause }

// Lookup implements Source. Slurm answers; the store is opened only for what it may have purged, or while it is away.
func (c *Cached) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	records, err := c.Syncer.Slurm.Lookup(ctx, refs)
	c.stoodIn.Store(isOutage(err))
	if isOutage(err) {
		kept, storeErr := c.storedRecords(ctx, refs)
		if storeErr != nil {
			return nil, err
		}
		return kept, &Stale{err}
	}
	if err != nil || !mayBePurged(refs, records, c.Syncer.Now()) {
		return records, err
	}
	kept, err := c.storedRecords(ctx, refs)
	if c.givesUp(err) {
		return records, nil
	}
	return withPurged(records, slices.DeleteFunc(kept, func(j *job.Job) bool { return !isStorable(j) })), err
}

func (c *Cached) storedRecords(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	opened, err := c.open(ctx, false)
	if opened == nil {
		return nil, err
	}
	return opened.Lookup(ctx, c.Syncer.Slurm.Name(ctx), numbersOf(refs))
}

// withPurged adds the attempts that only the store has, and takes the store's where it has more steps.
func withPurged(live, kept []*job.Job) []*job.Job {
	places := map[job.Key][]int{}
	for i, j := range live {
		places[attemptOf(j)] = append(places[attemptOf(j)], i)
	}
	for _, j := range kept {
		if len(places[attemptOf(j)]) == 0 {
			live = append(live, j)
		}
		for _, at := range places[attemptOf(j)] {
			if live[at].State == j.State && live[at].Start.Equal(j.Start) && len(j.Steps) > len(live[at].Steps) {
				live[at] = j
			}
		}
	}
	return live
}

// mayBePurged reports a job that is missing or has lost its steps, and an array that is old enough to have lost tasks.
func mayBePurged(refs []job.Ref, records []*job.Job, now time.Time) bool {
	found := indexByNumber(records)
	return slices.ContainsFunc(refs, func(ref job.Ref) bool { return len(found[ref.Number]) == 0 }) ||
		slices.ContainsFunc(records, func(j *job.Job) bool {
			return j.State.HasEnded() && j.HasStarted() && len(j.Steps) == 0 ||
				j.ID.Kind != job.Plain && now.Sub(j.Submit) > units.Day
		})
}
