package history

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// Cached is the Source that puts a store before the cluster: it syncs what the store lacks of a query, and then
// answers from the store. Whatever goes wrong with the store, Slurm answers instead, with a note.
//
// Homes are small, so by itself it keeps only the caller's own jobs, and others' once they have been synced.
type Cached struct {
	// Syncer needs no Store: that is opened when it is first needed.
	Syncer Syncer
	// Location is the store's. WasChosen says that it is meant for everyone's jobs.
	Location  string
	WasChosen bool

	mutex  sync.Mutex
	failed bool
	// bypassed is set by a query that was not one for the store.
	bypassed, stoodIn atomic.Bool
}

// WasBypassed reports whether Slurm had to answer a query alone, since its jobs have never been synced.
func (c *Cached) WasBypassed() bool { return c.bypassed.Load() }

// StoodIn reports whether the store had to answer the last lookup alone, since accounting was away.
func (c *Cached) StoodIn() bool { return c.stoodIn.Load() }

// lockPatience is short, since Slurm can answer instead.
const lockPatience = 3 * time.Second

// Close closes the store, if it was opened.
func (c *Cached) Close() error {
	if c.Syncer.Store == nil {
		return nil
	}
	return c.Syncer.Store.Close()
}

// Facts implements Source.
func (c *Cached) Facts(ctx context.Context) cluster.Facts { return c.Syncer.Slurm.Facts(ctx) }

// Name returns the name of the one cluster that is asked, or "" if that is unknown or there are several.
func (c *Cluster) Name(ctx context.Context) string {
	name := c.Client.Cluster
	if name == "" {
		facts := c.Facts(ctx)
		name = facts.Name()
	}
	if strings.Contains(name, ",") || name == "all" || name == "-1" {
		return ""
	}
	return strings.ToLower(name)
}

// open returns the store, or nil if there is none to use.
func (c *Cached) open(ctx context.Context, create bool) (*store.Store, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.failed {
		return nil, nil
	}
	if c.Syncer.Store == nil {
		options := store.Options{Create: create, Patience: lockPatience, Now: c.Syncer.Now}
		opened, err := store.Open(ctx, c.Location, options)
		if errors.Is(err, store.ErrAbsent) {
			return nil, nil
		}
		c.Syncer.Store = opened
		return opened, err
	}
	return c.Syncer.Store, nil
}

// givesUp reports whether an error is the store's, which is then left alone for the rest of the run.
func (c *Cached) givesUp(err error) bool {
	failure, isStores := errors.AsType[*store.Error](err)
	if isStores {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.failed = true
		c.Syncer.Slurm.Notes.Add(fmt.Sprintf("Slurm was asked instead, as %v.", failure))
	}
	return isStores
}

// update brings the store up to date for a query. It returns nil if the query is not one for the store.
func (c *Cached) update(ctx context.Context, query Query) (*Stored, error) {
	scope := store.Scope{Users: query.Users, Accounts: query.Accounts}
	isOwn := slices.Equal(query.Users, []string{c.Syncer.Caller})
	if isOwn {
		scope.Accounts = nil
	}
	if query.Window.Since.IsZero() {
		return nil, nil
	}
	scope.Cluster = c.Syncer.Slurm.Name(ctx)
	if scope.Cluster == "" {
		return nil, nil
	}
	opened, err := c.open(ctx, isOwn || c.WasChosen)
	if opened == nil {
		return nil, err
	}
	state, err := opened.State(ctx, scope.Cluster)
	if err != nil || !isOwn && !c.WasChosen && !state.HasImports && !state.Covers(scope) {
		return nil, err
	}
	order := Order{Scope: scope, Window: query.Window, AllocationsOnly: query.AllocationsOnly}
	stored, err := c.catchUp(ctx, order, state)
	// sacct cannot name a user whose login is gone, but everyone's jobs include theirs.
	order.Scope.Users = nil
	if errors.Is(err, slurm.ErrUnknownName) && state.Covers(order.Scope) && hasEveryUser(ctx, opened, scope) {
		stored, err = c.catchUp(ctx, order, state)
	}
	if isOutage(err) && state.Covers(scope) {
		return nil, fmt.Errorf("%w; --offline answers from the store, as it was last synced", err)
	}
	return stored, err
}

// catchUp syncs the store, unless it is somebody else's.
func (c *Cached) catchUp(ctx context.Context, order Order, state *store.State) (*Stored, error) {
	if c.WasChosen && c.Syncer.Store.IsReadOnly() {
		return c.Syncer.topUp(ctx, order, state)
	}
	if _, err := c.Syncer.Sync(ctx, order); err != nil {
		return nil, err
	}
	return &Stored{Store: c.Syncer.Store, Clusters: []string{order.Scope.Cluster}}, nil
}

// hasEveryUser tells users who have left from a misspelt name.
func hasEveryUser(ctx context.Context, in *store.Store, scope store.Scope) bool {
	return !slices.ContainsFunc(scope.Users, func(user string) bool {
		for _, err := range in.Newest(ctx, store.Scope{Cluster: scope.Cluster, Users: []string{user}}, units.Window{}) {
			return err != nil
		}
		return true
	})
}

// Records implements Source.
func (c *Cached) Records(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		// Should the store fail halfway, Slurm gives the rest.
		seed, given := maphash.MakeSeed(), []uint64(nil)
		answered, err := WithStore(ctx, c, query, func(stored *Stored) error {
			for j, err := range stored.Records(ctx, query) {
				if err != nil || !yield(j, nil) {
					return err
				}
				given = append(given, maphash.Comparable(seed, j.Key()))
			}
			return nil
		})
		if err != nil {
			yield(nil, err)
		}
		if answered || err != nil {
			return
		}
		slices.Sort(given)
		for j, err := range c.Syncer.Slurm.Records(ctx, query) {
			wasGiven := false
			if err == nil && len(given) > 0 {
				_, wasGiven = slices.BinarySearch(given, maphash.Comparable(seed, j.Key()))
			}
			if !wasGiven && !yield(j, err) {
				return
			}
		}
	}
}

// WithStore calls use with a source's store, up to date for a query, and reports whether that answered. If not,
// there is no store for the query or it has failed, and the caller starts again from the source's records.
func WithStore(ctx context.Context, source Source, query Query, use func(*Stored) error) (answered bool, err error) {
	switch source := source.(type) {
	case *Stored:
		return true, use(source)
	case *Cached:
		stored, err := source.update(ctx, query)
		if stored != nil {
			err = use(stored)
		}
		if source.givesUp(err) {
			return false, nil
		}
		if stored == nil {
			source.bypassed.Store(true)
		}
		return stored != nil, err
	}
	return false, nil
}
