package history

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Cluster is the Source that asks Slurm's accounting.
type Cluster struct {
	Client *slurm.Client
	Notes  *Notes
	// CacheDir keeps the cluster's facts between runs. If it is empty they are asked for each time.
	CacheDir string
	// Now is the clock by which a window with no end is split. If it is nil, the real one.
	Now func() time.Time

	facts factsLoader
	// widest is the longest window that Slurm is thought to take, once it has refused one.
	widest atomic.Int64
}

// Records implements Source.
func (c *Cluster) Records(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		for j, err := range (&fetch{Cluster: c}).window(ctx, query) {
			// Only a window that ends in the future has a job whose --begin is still to come.
			isEarly := err == nil && !query.Window.Until.IsZero() && j.IsDeferredAt(c.now())
			if !isEarly && !yield(j, err) {
				return
			}
		}
	}
}

// Lookup implements Source, with one call of sacct unless a task is still among its array's pending ones.
func (c *Cluster) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	f := fetch{Cluster: c}
	var ids, arrays []job.ID
	for _, ref := range refs {
		if ref.Kind != job.Task {
			ref.ID = job.ID{Number: ref.Number}
		}
		ids = append(ids, ref.ID)
	}
	records, err := collect(f.byID(ctx, ids, idsPerCall))
	if err != nil {
		return nil, err
	}
	found := map[job.ID]bool{}
	for _, record := range records {
		found[record.ID] = true
	}
	for _, ref := range refs {
		if ref.Kind == job.Task && !found[ref.ID] {
			arrays = append(arrays, job.ID{Number: ref.Number})
		}
	}
	rest, err := collect(f.byID(ctx, arrays, idsPerCall))
	// Calls overlap where one names a task and another its array.
	seen := map[job.Key]bool{}
	return slices.DeleteFunc(append(records, rest...), func(j *job.Job) bool {
		again := seen[j.Key()] && j.State != job.Requeued
		seen[j.Key()] = j.State != job.Requeued
		return again
	}), err
}
