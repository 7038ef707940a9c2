package history

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// A window of sacct gives only the jobs that have been eligible to start. It leaves out those that are held, wait for
// a dependency, an array's throttle or their --begin, and those that were cancelled meanwhile. By id it gives them
// all, and so must the store. This file finds them.

// endedIneligible starts to read the jobs of a part that ended before they were eligible.
func (p *syncPart) endedIneligible(ctx context.Context, asking *sync.WaitGroup) iter.Seq2[*job.Job, error] {
	query := p.query
	query.AllocationsOnly, query.endedIn = false, []job.State{job.Cancelled, job.Deadline}
	p.side.Cluster = p.Slurm
	return readAhead(ctx, asking, func(yield func(*job.Job, error) bool) {
		for j, err := range p.side.inParts(ctx, query) {
			isWanted := err != nil || j.Eligible.IsZero() || j.Eligible.After(j.End)
			if isWanted && !yield(j.Job, err) {
				return
			}
		}
	})
}

func (r *syncRun) waitsIneligible(j *job.Job) bool {
	return j.State.IsWaiting() && (j.Eligible.IsZero() || j.IsDeferredAt(r.now))
}

// waitingIneligible yields the jobs that wait and are not yet eligible, given those that the store had. Only a
// thorough sync asks the controller for them; any other leaves them as they were.
func (p *syncPart) waitingIneligible(ctx context.Context, had []*job.Job, seen *sightings) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		var ids []job.ID
		if p.IsThorough {
			queue, err := p.Slurm.Client.Queue(ctx, slurm.QueueQuery{Filter: p.query.Filter, Local: true})
			if err == nil {
				had, ids = compareWithQueue(had, queue, seen)
			}
			p.QueueErr = err
		}
		for _, j := range had {
			if !seen.raws[j.Raw] && !yield(j, nil) {
				return
			}
		}
		asked := slurm.RecordQuery{IDs: ids, Detail: sacct.Use, WithoutSteps: true}
		for j, err := range p.fetch.inBatches(ctx, asked, indexedIDs) {
			isWanted := err != nil || p.waitsIneligible(j) && p.query.MatchesOwner(j)
			if isWanted && !yield(j, err) {
				return
			}
		}
	}
}

// compareWithQueue returns the records that still hold, and the ids of the waiting jobs that are new or have changed.
// A pipeline may have thousands, which would cost accounting many calls at each sync.
func compareWithQueue(had []*job.Job, queue []*sched.Entry, seen *sightings) (unchanged []*job.Job, ids []job.ID) {
	byRaw := map[job.Number]*job.Job{}
	for _, j := range had {
		byRaw[j.Raw] = j
	}
	for _, e := range queue {
		j := byRaw[e.Raw]
		switch {
		case !e.State.IsWaiting() || seen.waiting[e.Raw]:
		case j != nil && isAsQueued(j, e):
			unchanged = append(unchanged, j)
		case e.ID.Kind == job.Task && e.Raw != e.ID.Number:
			ids = append(ids, e.ID)
		default:
			ids = append(ids, job.ID{Number: e.ID.Number})
		}
	}
	return unchanged, ids
}

func isAsQueued(j *job.Job, e *sched.Entry) bool {
	return j.ID == e.ID && j.Submit.Equal(e.Submit) && j.Eligible.Equal(e.Eligible) && j.Name == e.Name &&
		j.Account == e.Account && j.Partition == e.Partition && j.QOS == e.QOS && j.TimeLimit == e.TimeLimit &&
		j.CPUs() == e.CPUs && j.Memory() == e.Memory
}

// ErrLacksTasks says what LacksTasks has found.
var ErrLacksTasks = errors.New("the store lacks some tasks of the array: run `sfit sync --refresh`")

// LacksTasks reports whether stored records show only a part of an array that is asked for.
func LacksTasks(refs []job.Ref, records []*job.Job) bool {
	byNumber := indexByNumber(records)
	return slices.ContainsFunc(refs, func(ref job.Ref) bool {
		return ref.Kind != job.Task && lacksLastTask(byNumber[ref.Number], ref.Number)
	})
}

// An array's last task takes the array's own number. Until then, that is the number of the record of those that wait.
func lacksLastTask(records []*job.Job, array job.Number) bool {
	hasTask := false
	for _, j := range records {
		if j.ID.Number == array && j.ID.InArray() {
			if j.Raw == array || j.Raw == 0 {
				return false
			}
			hasTask = true
		}
	}
	return hasTask
}
