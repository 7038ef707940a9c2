package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// longestTopUp bounds the time whose jobs a reader fetches anew for each question, and holds in memory.
const longestTopUp = 7 * units.Day

// topUp is Sync for one who may only read the store: what came after its last sync is fetched into memory. It returns
// nil, with a note, where the store lacks more than that.
func (s *Syncer) topUp(ctx context.Context, order Order, state *store.State) (*Stored, error) {
	stored := &Stored{Store: s.Store, Clusters: []string{order.Scope.Cluster}}
	// This answers where Slurm hides jobs that the store has.
	asLastSynced := &Stored{Store: s.Store, Clusters: stored.Clusters, Notes: s.Slurm.Notes, Caller: s.Caller}
	run := s.newRun(ctx, order)
	if run.viewer() != "" {
		return asLastSynced, nil
	}
	rest := units.Window{Since: order.Window.Since, Until: run.now}
	gaps := state.Gaps(store.Coverage{Scope: order.Scope, Window: rest, Viewer: s.Caller}, run.origin)
	rest.Since = run.now
	if last := len(gaps) - 1; last >= 0 && gaps[last].Until.Equal(run.now) {
		rest, gaps = gaps[last], gaps[:last]
	}
	if len(gaps) > 0 && order.Window.Contains(gaps[0].Since) {
		s.noteLack(gaps[0])
		return nil, nil
	}
	if !order.Window.Contains(rest.Since) { // then only the jobs that were unfinished can have changed
		if unfinished, err := s.Store.Unfinished(ctx, order.Scope, order.Window); err != nil || len(unfinished) == 0 {
			return stored, err
		}
	}
	if run.now.Sub(rest.Since) > longestTopUp {
		s.noteLack(rest)
		return nil, nil
	}
	filter := job.Filter{Window: units.Window{Since: rest.Since}, Users: order.Scope.Users, Accounts: order.Scope.Accounts}
	records, err := collect(s.Slurm.Records(ctx, Query{Filter: filter, AllocationsOnly: order.AllocationsOnly}))
	if err != nil {
		return nil, err
	}
	unfinished, err := s.Store.Unfinished(ctx, order.Scope, filter.Window)
	if err != nil {
		return nil, err
	}
	if !rest.Since.After(state.Synced(order.Scope)) && s.lacksOthers(records, unfinished) {
		return asLastSynced, nil
	}
	stored.Store = s.Store.WithRecent(rest.Since, records)
	return stored, nil
}

// lacksOthers reports whether Slurm left out other people's jobs that the last sync saw in the same time. Slurm 26.05
// does not say that it hides them.
func (s *Syncer) lacksOthers(fetched, seen []*job.Job) bool {
	found := indexByNumber(fetched)
	return slices.ContainsFunc(seen, func(j *job.Job) bool { return j.User != s.Caller && len(found[j.ID.Number]) == 0 })
}

func (s *Syncer) noteLack(gap units.Window) {
	const note = "Slurm was asked instead, as the store %s lacks the jobs %s, and only its owner can sync it."
	s.Slurm.Notes.Add(fmt.Sprintf(note, s.Store.Name(), gap))
}
