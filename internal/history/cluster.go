package history

import (
	"context"
	"iter"
	"slices"

	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/sacct"
	"github.com/sfit-hpc/sfit/internal/slurm"
	"github.com/sfit-hpc/sfit/internal/units"
)

// Cluster is the Source that asks Slurm's accounting.
type Cluster struct {
	Client *slurm.Client
	Notes  *Notes
	// CacheDir keeps the cluster's facts between runs. If it is empty they are asked for each time.
	CacheDir string

	facts factsLoader
}

// idsPerCall keeps sacct's --jobs argument well under the kernel's 128 KiB.
const idsPerCall = 4000

// Records implements Source. A window also drops the steps outside it, which would shrink a job's use while its
// run time stayed whole; so the jobs that cross an edge are fetched again by id.
func (c *Cluster) Records(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		var ids []job.ID
		crossing, waiting := map[job.Key]bool{}, map[job.ID]bool{}
		for record, err := range c.ask(ctx, slurm.RecordQuery{Filter: query.Filter, Detail: query.detail()}) {
			// Later attempts wait too, to stay in order.
			if err == nil && !query.AllocationsOnly && (crosses(record, query.Window) || waiting[record.ID]) {
				if crossing[record.Key()] = true; !waiting[record.ID] {
					ids, waiting[record.ID] = append(ids, record.ID), true
				}
			} else if !yield(record, err) || err != nil {
				return
			}
		}
		for record, err := range c.askByID(ctx, ids) {
			if err != nil {
				yield(nil, err)
				return
			}
			if key := record.Key(); crossing[key] {
				if delete(crossing, key); !yield(record, nil) {
					return
				}
			}
		}
	}
}

func crosses(j *job.Job, w units.Window) bool {
	if j.Start.IsZero() {
		return false
	}
	return j.Start.Before(w.Since) || !w.Until.IsZero() && (j.End.IsZero() || !j.End.Before(w.Until))
}

// Lookup implements Source, with one call of sacct unless a task is still among its array's pending ones.
func (c *Cluster) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	var ids, arrays []job.ID
	for _, ref := range refs {
		if ref.Kind != job.Task {
			ref.ID = job.ID{Number: ref.Number}
		}
		ids = append(ids, ref.ID)
	}
	records, err := collect(c.askByID(ctx, ids))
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
	rest, err := collect(c.askByID(ctx, arrays))
	// Calls overlap where one names a task and another its array.
	seen := map[job.Key]bool{}
	return slices.DeleteFunc(append(records, rest...), func(j *job.Job) bool {
		again := seen[j.Key()] && j.State != job.Requeued
		seen[j.Key()] = j.State != job.Requeued
		return again
	}), err
}

func (c *Cluster) askByID(ctx context.Context, ids []job.ID) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		slices.SortFunc(ids, job.ID.Compare)
		for batch := range slices.Chunk(slices.Compact(ids), idsPerCall) {
			for record, err := range c.ask(ctx, slurm.RecordQuery{IDs: batch, Detail: sacct.Use}) {
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
	}
}

func (c *Cluster) ask(ctx context.Context, query slurm.RecordQuery) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		query.Version = c.ClientVersion(ctx)
		var report sacct.Report
		c.Client.Records(ctx, query, &report)(yield)
		c.Notes.AddProblems("sacct", &report)
	}
}
