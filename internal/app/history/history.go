// Package history yields the same jobs for the same query from any source, so that no command knows which it has.
package history

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

// Query selects jobs.
type Query struct {
	job.Filter
	// AllocationsOnly lets a source leave out the steps, which cost sacct twenty times more.
	AllocationsOnly bool
	// IsAside says that the jobs only add to an answer, which is whole even if a store lacks some of them.
	IsAside bool

	// endedIn is slurm.RecordQuery's.
	endedIn []job.State
}

func (q *Query) detail() sacct.Detail {
	if q.AllocationsOnly {
		return sacct.Allocations
	}
	return sacct.Use
}

// Source has accounting records: one for each attempt of each job, with all its steps.
type Source interface {
	// Records yields at least the records that the query selects, each job's attempts oldest first.
	Records(ctx context.Context, query Query) iter.Seq2[*job.Job, error]
	// Lookup returns at least the records that the references may name, whenever they ran.
	Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error)
	// Facts returns what is known of the cluster, which may be nothing.
	Facts(ctx context.Context) cluster.Facts
}

// Jobs yields each job that the query selects, with its attempts merged, in no fixed order. An error ends the sequence.
func Jobs(ctx context.Context, source Source, query Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		// A federation leaves a REVOKED record on each cluster that did not get the job.
		emit := func(j *job.Job) bool { return j.State == job.Revoked || !query.Matches(j) || yield(j, nil) }
		// Only the few records that a later one may continue or replace are held back.
		type identity struct {
			cluster string
			id      job.ID
		}
		open, tasks := map[identity]*job.Job{}, job.TaskLedger{}
		for record, err := range source.Records(ctx, query) {
			if err != nil {
				yield(nil, err)
				return
			}
			if record.ID.Kind == job.Task {
				tasks.Add(record)
			}
			key := identity{record.Cluster, record.ID}
			if earlier := open[key]; earlier != nil {
				delete(open, key)
				if !succeed(earlier, record) && !emit(earlier) {
					return
				}
			}
			if state := record.State; state.MayRunAgain() || state.IsActive() || state.IsWaiting() {
				open[key] = record
			} else if !emit(record) {
				return
			}
		}
		for _, j := range slices.SortedFunc(maps.Values(open), inOrder) {
			if j := tasks.Unlisted(j); j != nil && !emit(j) {
				return
			}
		}
	}
}

// succeed makes the record take the earlier one's place, if it is the same job: seen again, or tried again.
func succeed(earlier, record *job.Job) bool {
	switch {
	case !earlier.State.HasEnded() && earlier.Submit.Equal(record.Submit):
		record.Earlier = earlier.Earlier
	case record.Continues(earlier):
		record.Follow(earlier)
	default:
		return false
	}
	return true
}

// Collect returns the jobs that the query selects, in order of submission.
func Collect(ctx context.Context, source Source, query Query) ([]*job.Job, error) {
	jobs, err := collect(Jobs(ctx, source, query))
	slices.SortFunc(jobs, inOrder)
	return jobs, err
}

func collect(records iter.Seq2[*job.Job, error]) ([]*job.Job, error) {
	var jobs []*job.Job
	for j, err := range records {
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

func inOrder(a, b *job.Job) int {
	if order := a.FirstSubmit().Compare(b.FirstSubmit()); order != 0 {
		return order
	}
	return a.ID.Compare(b.ID)
}

// Found is what one reference names: a job, the tasks of an array, the components of a heterogeneous job, or nothing.
type Found struct {
	Ref  job.Ref
	Jobs []*job.Job
}

// Find looks the references up together, and answers each once, in the order given.
func Find(ctx context.Context, source Source, refs []job.Ref) ([]Found, error) {
	records, err := source.Lookup(ctx, refs)
	if err != nil {
		return nil, err
	}
	byNumber := indexByNumber(records)
	var found []Found
	answered := map[job.Ref]bool{}
	for _, ref := range refs {
		if !answered[ref] {
			found, answered[ref] = append(found, Found{ref, ref.Pick(byNumber[ref.Number])}), true
		}
	}
	return found, nil
}

// indexByNumber lists each record under its array's number, and under its own.
func indexByNumber(records []*job.Job) map[job.Number][]*job.Job {
	index := map[job.Number][]*job.Job{}
	for _, j := range records {
		index[j.ID.Number] = append(index[j.ID.Number], j)
		if j.Raw != j.ID.Number {
			index[j.Raw] = append(index[j.Raw], j)
		}
	}
	return index
}
