package history

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// Outcome is what `sfit sync` has done, and to which store.
type Outcome struct {
	store.Changes
	Unfinished int
	// Fetched is the time that the store had lacked.
	Fetched time.Duration
	// Orders is empty for an import.
	Orders   []Order
	Clusters []string
	Store    string
	Size     units.Bytes
}

func (o *Outcome) describe(ctx context.Context, s *store.Store) (err error) {
	o.Store = s.Name()
	o.Size, err = s.Size(ctx)
	return err
}

// Follow syncs each order, and records it in the store, so that a later sync can go on with it.
func (s *Syncer) Follow(ctx context.Context, orders []Order) (Outcome, error) {
	outcome := Outcome{Orders: orders}
	for _, order := range orders {
		order.follow = true
		synced, err := s.Sync(ctx, order)
		if err != nil {
			return outcome, err
		}
		if synced.QueueErr != nil {
			s.Slurm.Notes.AddFailure("The store may lack jobs that are held or deferred", synced.QueueErr)
		}
		outcome.Add(synced.Changes)
		outcome.Unfinished, outcome.Fetched = outcome.Unfinished+synced.Unfinished, outcome.Fetched+synced.Fetched
		outcome.Clusters = slices.Compact(append(outcome.Clusters, order.Scope.Cluster))
	}
	err := outcome.describe(ctx, s.Store)
	return outcome, err
}
