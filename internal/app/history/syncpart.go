package history

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// syncPart is one window of a sync, from its first call of sacct to the write that covers it.
type syncPart struct {
	*syncRun
	query Query
	// side is the fetch of the ineligible records, which runs beside the other.
	fetch, side fetch
	listing     iter.Seq2[recordIn, error]
	ineligible  iter.Seq2[*job.Job, error]
	batch       store.Batch
	// records counts those fetched.
	records int
}

func (r *syncRun) newPart(
	ctx context.Context, asking *sync.WaitGroup, window units.Window, origin store.Origin,
) *syncPart {
	p := &syncPart{syncRun: r, fetch: fetch{Cluster: r.Slurm}}
	p.batch = store.Batch{Cluster: r.Scope.Cluster, Origin: origin}
	p.query.Filter = job.Filter{Window: window, Users: r.Scope.Users, Accounts: r.Scope.Accounts}
	p.query.AllocationsOnly = origin == store.Allocations
	if !r.Again {
		p.fetch.complete = func(records []*job.Job) (map[job.Key]bool, error) {
			return r.Store.Complete(ctx, r.Scope.Cluster, records)
		}
	}
	p.ineligible = p.endedIneligible(ctx, asking)
	asking.Go(func() { _ = r.Store.CheckBeforeWriting(ctx) }) //nolint:errcheck // the first write tells
	return p
}

// add writes final records as they come. The others wait for finish.
func (p *syncPart) add(ctx context.Context, records iter.Seq2[*job.Job, error]) error {
	for j, err := range records {
		if err != nil {
			return err
		}
		p.records++
		for _, event := range []time.Time{j.Submit, j.Start, j.End} {
			if !event.After(p.now) {
				p.lastEvent = latest(p.lastEvent, event)
			}
		}
		if !p.isFinal(j) {
			p.batch.Unfinished = append(p.batch.Unfinished, j)
			continue
		}
		p.batch.Ended = append(p.batch.Ended, j)
		if len(p.batch.Ended) == batchSize {
			ended := store.Batch{Cluster: p.batch.Cluster, Origin: p.batch.Origin, Ended: p.batch.Ended}
			if err := p.write(ctx, ended); err != nil {
				return err
			}
			p.batch.Ended = nil
		}
	}
	return nil
}

func (p *syncPart) write(ctx context.Context, batch store.Batch) error {
	changes, err := p.Store.Write(ctx, batch)
	p.Add(changes)
	return err
}

// finish writes the rest, and covers the window unless a row of it was unreadable.
func (p *syncPart) finish(ctx context.Context) error {
	window := p.query.Window
	if window.Until.IsZero() {
		window.Until = p.now
	}
	if p.fetch.unreadable+p.side.unreadable == 0 {
		covered := units.Window{Since: window.Since, Until: earliest(window.Until, p.settled())}
		p.batch.Covers = &store.Coverage{Scope: p.Scope, Window: covered, Viewer: p.viewer()}
		if p.batch.Origin == store.Steps {
			rest := units.Window{Since: latest(window.Since, covered.Until), Until: window.Until}
			p.batch.Saw = &store.Coverage{Scope: p.Scope, Window: rest, Viewer: p.viewer()}
		}
	}
	if p.follow {
		p.batch.Follows, p.follow = &store.Coverage{Scope: p.Scope, Window: p.Window}, false
	}
	if err := p.write(ctx, p.batch); err != nil {
		return err
	}
	p.Fetched = min(p.Fetched+window.Until.Sub(window.Since), p.Missing)
	if p.Progress != nil {
		p.Progress(p.Synced)
	}
	if p.IsThorough && p.records > 0 {
		return p.Store.Prepare(ctx, p.Scope.Cluster, window)
	}
	return nil
}

// fetchPresent fetches from a moment on, which gives every unfinished job. Those that the store had as unfinished,
// and that are not among them, have ended earlier, and are fetched by id.
func (r *syncRun) fetchPresent(ctx context.Context, since time.Time, state *store.State) error {
	before, err := r.Store.AllUnfinished(ctx, r.Scope)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()
	part := r.newPart(ctx, &asking, units.Window{Since: since}, store.Steps)
	seen := newSightings(before)
	for _, listed := range []iter.Seq2[*job.Job, error]{part.fetch.window(ctx, part.query), part.ineligible} {
		if err := part.add(ctx, seen.firstOf(listed, part.query.MatchesOwner)); err != nil {
			return err
		}
	}
	var ids []job.ID
	for _, j := range seen.missing() {
		switch {
		case r.waitsIneligible(j):
		case j.ID.Kind != job.Remainder:
			ids = append(ids, j.ID)
		case j.State.HasEnded() || state.Synced(r.Scope).Before(since):
			// Otherwise the window has every task that has started since.
			ids = append(ids, job.ID{Number: j.ID.Number})
		}
	}
	if err := part.add(ctx, seen.firstOf(part.fetch.byID(ctx, ids, indexedIDs), part.query.MatchesOwner)); err != nil {
		return err
	}
	had := slices.DeleteFunc(seen.missing(), func(j *job.Job) bool { return !r.waitsIneligible(j) })
	if err := part.add(ctx, seen.firstOf(part.waitingIneligible(ctx, had, seen), part.query.MatchesOwner)); err != nil {
		return err
	}
	for _, j := range seen.missing() {
		switch {
		case r.Store.IsShared() && r.viewer() != "" && j.User != r.Caller && !seen.numbers[j.ID.Number]: // hidden, perhaps
			part.batch.Unfinished = append(part.batch.Unfinished, j)
		case isStorable(j) && !j.IsStandIn(): // Slurm has purged it; a stand-in may have become a task of an array
			part.batch.Ended = append(part.batch.Ended, j)
		}
	}
	part.batch.Present = &store.Present{Scope: r.Scope, At: r.now, Generation: state.Generation}
	r.Unfinished = len(part.batch.Unfinished)
	r.adapt(r.now.Sub(since), part.records)
	return part.finish(ctx)
}

// sightings tells which of the records that were unfinished have been seen again.
type sightings struct {
	before []*job.Job
	byKey  map[job.Key]*job.Job
	// seen has the state of each record, which tells apart two attempts that began in one second.
	seen    map[job.Key]job.State
	numbers map[job.Number]bool
	// raws has the raw ids that were seen, and waiting those of them that wait.
	raws, waiting map[job.Number]bool
	// attempts leaves out the start, which a pending job does not have yet.
	attempts map[job.Key]bool
}

func newSightings(before []*job.Job) *sightings {
	s := &sightings{
		before: before, byKey: map[job.Key]*job.Job{}, seen: map[job.Key]job.State{},
		numbers: map[job.Number]bool{}, attempts: map[job.Key]bool{},
		raws: map[job.Number]bool{}, waiting: map[job.Number]bool{},
	}
	for _, j := range before {
		s.byKey[j.Key()] = j
	}
	return s
}

func attemptOf(j *job.Job) job.Key { return job.Key{ID: j.ID, Submit: j.Submit.Unix()} }

// firstOf passes on the wanted records that have not been seen yet.
func (s *sightings) firstOf(records iter.Seq2[*job.Job, error], wanted func(*job.Job) bool) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		for j, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			key := j.Key()
			if state, wasSeen := s.seen[key]; wasSeen && state.MayRunAgain() == j.State.MayRunAgain() || !wanted(j) {
				continue
			}
			s.seen[key], s.numbers[j.ID.Number], s.attempts[attemptOf(j)] = j.State, true, true
			s.raws[j.Raw] = s.raws[j.Raw] || j.State != job.Requeued
			s.waiting[j.Raw] = s.waiting[j.Raw] || j.State.IsWaiting()
			if old := s.byKey[key]; old != nil && old.State == j.State && j.State.HasEnded() && len(old.Steps) > len(j.Steps) {
				j = old // Slurm has purged its steps since
			}
			if !yield(j, nil) {
				return
			}
		}
	}
}

func (s *sightings) missing() []*job.Job {
	var missing []*job.Job
	for _, j := range s.before {
		if !s.attempts[attemptOf(j)] {
			missing = append(missing, j)
		}
	}
	return missing
}
