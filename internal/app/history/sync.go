package history

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// Syncer copies records from Slurm's accounting into a store. Syncs may run at once, or be killed at any moment:
// a span counts as covered only in the transaction that writes its last records.
type Syncer struct {
	Store *store.Store
	Slurm *Cluster
	Now   func() time.Time
	// Caller is the login that asks. Hides, if it is set, reports whether Slurm may hide other people's jobs from it.
	Caller string
	Hides  func(context.Context) bool
	// Progress, if it is set, is called after each part.
	Progress func(Synced)
}

// Order says what to sync.
type Order struct {
	Scope store.Scope
	// Window has a start. With no end it reaches the present.
	Window units.Window
	// AllocationsOnly leaves out the steps of all but the newest jobs.
	AllocationsOnly bool
	// Again fetches what is covered already, too.
	Again bool
	// IsThorough is for a store that is to answer by itself: the sync also makes the summaries for reports, and asks
	// the controller for the jobs that are not yet eligible.
	IsThorough bool

	// follow records the order once Slurm has accepted it, so that a misspelt one is not tried for ever.
	follow bool
}

// Synced is what a sync has done so far.
type Synced struct {
	store.Changes
	// Unfinished counts the records that may still change.
	Unfinished int
	// Fetched is the part of the Missing time that is done.
	Fetched, Missing time.Duration
	// QueueErr is why the controller did not tell of the jobs that wait and are not eligible. All else was synced.
	QueueErr error
}

const (
	// settleTime is how long after its end a record may still change, and how far clocks may differ.
	settleTime = 10 * time.Minute
	// longestBacklog is how late a record may reach accounting, when nothing shows that later ones have.
	longestBacklog = units.Day
	batchSize      = 4000
)

// syncRun is one call of Sync.
type syncRun struct {
	*Syncer
	Order
	Synced
	origin store.Origin
	// viewer is the caller, where Slurm may have hidden jobs from it. It is asked for only when it is needed.
	viewer func() string
	now    time.Time
	// lastEvent is the latest event in any record so far, and length that of the next part.
	lastEvent time.Time
	length    time.Duration
}

// Sync fetches what the store lacks of an order, newest first.
func (s *Syncer) Sync(ctx context.Context, order Order) (Synced, error) {
	r := s.newRun(ctx, order)
	err := r.run(ctx)
	if err == nil {
		err = r.catchRequeues(ctx)
	}
	if err == nil && order.IsThorough {
		months := units.Window{Since: usage.Month.Around(order.Window.Since).Since}
		err = s.Store.Prepare(ctx, order.Scope.Cluster, months)
	}
	return r.Synced, err
}

func (s *Syncer) newRun(ctx context.Context, order Order) *syncRun {
	r := &syncRun{Syncer: s, Order: order, origin: store.Steps, now: s.Now().Truncate(time.Second), length: 2 * units.Day}
	if order.AllocationsOnly {
		r.origin = store.Allocations
	} else if len(order.Scope.Users) == 1 {
		r.length = 100 * units.Day
	}
	hidden := make(chan bool, 1)
	go func() {
		hidden <- s.Hides != nil && !slices.Equal(order.Scope.Users, []string{s.Caller}) && s.Hides(ctx)
	}()
	r.viewer = sync.OnceValue(func() string {
		if <-hidden {
			return s.Caller
		}
		return ""
	})
	return r
}

func (r *syncRun) run(ctx context.Context) error {
	state, err := r.Store.State(ctx, r.Scope.Cluster)
	if err != nil {
		return err
	}
	recently, window, reachesPresent := r.now.Add(-settleTime), r.Window, r.reachesPresent()
	if reachesPresent {
		window.Until = r.now
	}
	gaps := []units.Window{window}
	if !r.Again {
		gaps = state.Gaps(store.Coverage{Scope: r.Scope, Window: window, Viewer: r.Caller}, r.origin)
	}
	for _, gap := range gaps {
		r.Missing += gap.Until.Sub(gap.Since)
	}
	if reachesPresent {
		if last := len(gaps) - 1; last >= 0 && gaps[last].Until.Equal(r.now) {
			recently = earliest(recently, latest(gaps[last].Since, r.now.Add(-r.length)))
			gaps[last].Until = recently
		}
		if err := r.fetchPresent(ctx, recently, state); err != nil {
			return err
		}
	}
	for _, gap := range slices.Backward(gaps) {
		if err := r.fetchGap(ctx, gap); err != nil {
			return err
		}
	}
	if reachesPresent {
		return nil
	}
	// Jobs of a past window that were unfinished when they were last seen have run on since.
	if unfinished, err := r.Store.Unfinished(ctx, r.Scope, window); err != nil || len(unfinished) == 0 {
		return err
	}
	state, err = r.Store.State(ctx, r.Scope.Cluster)
	if err != nil {
		return err
	}
	return r.fetchPresent(ctx, recently, state)
}

// catchRequeues follows a past window's jobs for as long as the controller could requeue them, which rewrites their
// records. By default it forgets a job before its record counts as final.
func (r *syncRun) catchRequeues(ctx context.Context) error {
	facts := r.Slurm.Facts(ctx)
	remembered := facts.RemembersJobsFor()
	if r.reachesPresent() || remembered <= settleTime {
		return nil
	}
	for j, err := range r.Store.Newest(ctx, r.Scope, r.Window) {
		if err != nil {
			return err
		}
		if !j.End.IsZero() {
			r.Window = units.Window{Since: r.Window.Until, Until: j.End.Add(remembered + settleTime)}
			break
		}
	}
	if r.Again || !r.Window.Since.Before(r.Window.Until) {
		return nil
	}
	return r.run(ctx)
}

func (r *syncRun) reachesPresent() bool {
	return r.Window.Until.IsZero() || r.Window.Until.After(r.now.Add(-settleTime))
}

// fetchGap asks for each part as soon as the one before has been listed, so that Slurm works while the store does.
func (r *syncRun) fetchGap(ctx context.Context, gap units.Window) error {
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()
	ask := func() *syncPart {
		if !gap.Since.Before(gap.Until) {
			return nil
		}
		window := units.Window{Since: latest(gap.Since, gap.Until.Add(-r.length)), Until: gap.Until}
		gap.Until = window.Since
		part := r.newPart(ctx, &asking, window, r.origin)
		part.listing = readAhead(ctx, &asking, part.fetch.inParts(ctx, part.query))
		return part
	}
	for next := ask(); next != nil; {
		part := next
		err := part.add(ctx, part.fetch.withAllSteps(ctx, part.query, part.listing, func(records int) {
			r.adapt(part.query.Window.Until.Sub(part.query.Window.Since), records)
			next = ask()
		}))
		if err == nil {
			err = part.add(ctx, part.ineligible)
		}
		if err == nil {
			err = part.finish(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readAhead starts to read records at once, and stays up to a batch ahead of their reader until the context ends.
func readAhead[T any](ctx context.Context, group *sync.WaitGroup, records iter.Seq2[T, error]) iter.Seq2[T, error] {
	ready := make(chan T, batchSize)
	var failure error
	group.Go(func() {
		defer close(ready)
		for record, err := range records {
			if err != nil {
				failure = err
				return
			}
			select {
			case ready <- record:
			case <-ctx.Done():
				failure = ctx.Err()
				return
			}
		}
	})
	return func(yield func(T, error) bool) {
		for record := range ready {
			if !yield(record, nil) {
				return
			}
		}
		if failure != nil {
			var none T
			yield(none, failure)
		}
	}
}

// adapt sizes the next part by the last one. sacct holds its whole reply in memory, at about 6 KB a job with its
// steps; and each call has a fixed cost.
func (r *syncRun) adapt(length time.Duration, records int) {
	const growth, shortest = 3, time.Hour
	target, longest := 20_000.0, 32*units.Day
	if r.AllocationsOnly {
		target *= 3
	}
	if len(r.Scope.Users) == 1 {
		longest = 400 * units.Day
	}
	fitting := min(float64(length)*target/float64(max(records, 1)), growth*float64(r.length), float64(longest))
	r.length = max(time.Duration(fitting), shortest).Truncate(time.Second)
}

// settled returns the moment up to which accounting can be taken to be complete. The controller sends its
// messages in order, and keeps them while slurmdbd is away: so all that happened before a known event has arrived.
func (r *syncRun) settled() time.Time {
	return latest(r.now.Add(-longestBacklog), earliest(r.lastEvent.Add(time.Second), r.now.Add(-settleTime)))
}

// isFinal reports whether a record will not change any more. A step whose end was lost stays running for ever.
func (r *syncRun) isFinal(j *job.Job) bool {
	age, patience := r.now.Sub(j.End), longestBacklog
	if j.State == job.Resizing { // its steps run on
		patience += j.TimeLimit.Or(365 * units.Day)
	}
	return isStorable(j) && age > settleTime && (j.IsSettled() || age > patience)
}

func isStorable(j *job.Job) bool { return j.State.HasEnded() && !j.Submit.IsZero() && !j.End.IsZero() }

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
