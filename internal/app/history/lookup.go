package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

func isOutage(err error) bool {
	return errors.Is(err, slurm.ErrDown) || errors.Is(err, slurm.ErrNoAnswer)
}

// Lookup implements Source. While accounting is away the store stands in, if it has any of the jobs.
func (c *Cached) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	records, err := withoutStandIn{c}.Lookup(ctx, refs)
	if !isOutage(err) {
		return records, err
	}
	records, storeErr := c.storedRecords(ctx, refs)
	if storeErr != nil || len(records) == 0 {
		return nil, err
	}
	c.stoodIn.Store(true)
	c.Syncer.Slurm.Notes.AddMissing(fmt.Sprintf("This is from the store, and may be old or incomplete: %v.", err))
	return records, nil
}

// withoutStandIn has Slurm answer a lookup. It opens the store only for what Slurm may have purged.
type withoutStandIn struct{ *Cached }

func (c withoutStandIn) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	records, err := c.Syncer.Slurm.Lookup(ctx, refs)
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
