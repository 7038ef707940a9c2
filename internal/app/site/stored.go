package site

import (
	"context"
	"iter"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// Stored is the history of one cluster in a store.
type Stored struct {
	*history.Stored
	// Orders are what the site shows. With IsOffline, something else syncs them.
	Orders    []history.Order
	Syncer    history.Syncer
	IsOffline bool
}

// Source implements History.
func (s *Stored) Source() history.Source { return s.Stored }

// Newest implements History.
func (s *Stored) Newest(ctx context.Context, filter job.Filter) iter.Seq2[*job.Job, error] {
	return s.Stored.Newest(ctx, history.Query{Filter: filter})
}

// Update implements History.
func (s *Stored) Update(ctx context.Context, changed func()) error {
	syncer := s.Syncer
	syncer.Progress = func(history.Synced) { changed() }
	for i := 0; i < len(s.Orders) && !s.IsOffline; i++ {
		if _, err := syncer.Sync(ctx, s.Orders[i]); err != nil {
			return err
		}
	}
	return nil
}

// Extent implements History, for the first order, which is the widest.
func (s *Stored) Extent(ctx context.Context) (Extent, error) {
	scope := s.Orders[0].Scope
	state, err := s.Store.State(ctx, scope.Cluster)
	if err != nil {
		return Extent{}, err
	}
	extent := Extent{Synced: state.Synced(scope)}
	if extent.Synced.IsZero() {
		extent.IsFixed = s.IsOffline && state.HasImports
		return extent, nil
	}
	past := store.Coverage{Scope: scope, Window: units.Window{Since: time.Unix(0, 0)}, Viewer: s.Syncer.Caller}
	extent.Gaps = state.Lacks(past, store.Steps)
	return extent, nil
}
