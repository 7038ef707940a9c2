package store

import (
	"context"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Batch is records of one cluster that are written together, or not at all.
type Batch struct {
	Cluster string
	Origin  Origin
	// Ended records are final, and have a Submit and an End. Unfinished ones may still change.
	Ended, Unfinished []*job.Job
	// Covers, if it is set, is complete with this batch.
	Covers *Coverage
	// Saw, if it is set, has been fetched with its steps; but more records of that time may yet reach accounting.
	Saw *Coverage
	// Follows, if it is set, records that a scope is to be kept from the window's start on.
	Follows *Coverage
	// Present, if it is set, says that Unfinished has all of a scope's unfinished records.
	Present *Present
}

// Present is the moment at which all the unfinished records of a scope were seen.
type Present struct {
	Scope Scope
	At    time.Time
	// Generation is the store's before they were fetched. Rows that others have written since then stay.
	Generation int64
}

// Changes counts the ended records that a write added, made richer, and had already.
type Changes struct{ Added, Replaced, Unchanged int }

// Add sums two counts.
func (c *Changes) Add(other Changes) {
	c.Added, c.Replaced, c.Unchanged = c.Added+other.Added, c.Replaced+other.Replaced, c.Unchanged+other.Unchanged
}

// key tells one record of a cluster from every other. It is made of what dumps have: Slurm gives ids out again,
// but not with the same submit time; and attempts that share that differ in their start.
type key struct {
	jobKey
	submit, attempt int64
}

// jobKey is what the records of one id have in common.
type jobKey struct{ number, part int64 }

func keyOf(j *job.Job) key {
	k := key{jobKey: jobKey{int64(j.ID.Number), int64(j.ID.Index)<<2 | int64(j.ID.Kind)}, submit: j.Submit.Unix()}
	if j.ID.Kind == job.Remainder && j.State.HasEnded() {
		for first := range j.ID.Tasks().All() { // an array may have several ranges that were cancelled
			k.part |= (int64(first) + 1) << 2
			break
		}
	}
	if j.State.MayRunAgain() && !j.Start.IsZero() {
		k.attempt = j.Start.Unix()
	}
	return k
}

// column makes a name fit for a column of text. The record keeps its exact bytes.
func column(name string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(name, "\x00", ""), "?")
}

// writer is a transaction that has a cluster's rows to itself.
type writer struct {
	session
	cluster    string
	generation int64
}

func (s *Store) write(ctx context.Context, cluster string, work func(*writer) error) error {
	return s.within(ctx, nil, func(tx session) error {
		w := &writer{session: tx, cluster: column(cluster)}
		err := tx.one(ctx, `INSERT INTO sfit_clusters (cluster, generation) VALUES (?, 1)
			ON CONFLICT (cluster) DO UPDATE SET generation = sfit_clusters.generation + 1 RETURNING generation`,
			[]any{w.cluster}, &w.generation)
		if err != nil {
			return err
		}
		return work(w)
	})
}

// Write stores a batch. Writing a record again changes nothing, and a poorer one never replaces a richer one.
func (s *Store) Write(ctx context.Context, batch Batch) (changes Changes, err error) {
	// Encoding comes before the lock, which readers wait for.
	rows, unfinished := newRows(batch.Ended, batch.Origin), newRows(batch.Unfinished, batch.Origin)
	err = s.write(ctx, batch.Cluster, func(w *writer) (err error) {
		requeued, err := w.requeuedSince(ctx, unfinished)
		if err != nil {
			return err
		}
		changes, err = w.putEnded(ctx, append(rows, requeued...))
		if err != nil {
			return err
		}
		if err := w.putUnfinished(ctx, unfinished, batch.Present); err != nil {
			return err
		}
		if batch.Origin == Imported {
			return w.exec(ctx, "UPDATE sfit_clusters SET imported = 1 WHERE cluster = ?", w.cluster)
		}
		if batch.Follows != nil {
			if err := w.follow(ctx, batch.Follows); err != nil {
				return err
			}
		}
		if err := w.cover(ctx, batch.Saw, unsettled); err != nil {
			return err
		}
		return w.cover(ctx, batch.Covers, batch.Origin)
	})
	if err != nil {
		return Changes{}, err
	}
	return changes, nil
}
