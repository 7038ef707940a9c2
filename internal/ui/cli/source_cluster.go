package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// clusterSource returns the real cluster's history: through the store, unless there is none to be had.
func (a *app) clusterSource(ctx context.Context) history.Source {
	if a.store.offline {
		return a.offlineSource(ctx)
	}
	location, wasChosen := a.storeLocation()
	if location == "" || a.storeIsOff() {
		return a.slurm
	}
	kept := &history.Cached{Syncer: a.syncer(ctx, nil), Location: location, WasChosen: wasChosen}
	a.closers = append(a.closers, kept)
	return kept
}

func (a *app) storeIsOff() bool {
	return a.store.isOff || a.settings.Store.Off && a.store.location == "" && !a.store.offline
}

// storeLocation is empty where none was chosen and the user has no home.
func (a *app) storeLocation() (location string, wasChosen bool) {
	if chosen := cmp.Or(a.store.location, a.settings.Store.Location); chosen != "" {
		return config.ExpandHome(chosen), true
	}
	if dir := config.DataDir(); dir != "" {
		return filepath.Join(dir, store.FileName(dir)), false
	}
	return "", false
}

// openStore opens the store for a command that cannot do without it. It is closed when the command returns.
func (a *app) openStore(ctx context.Context, create bool) (*store.Store, error) {
	location, _ := a.storeLocation()
	switch {
	case a.storeIsOff():
		return nil, usagef("the store is turned off: leave out --no-store and the setting store.off, or name one with --store")
	case location == "":
		return nil, errors.New("there is no home directory for the store: name a file with --store")
	}
	opened, err := store.Open(ctx, location, store.Options{Create: create})
	if err == nil {
		a.closers = append(a.closers, opened)
	}
	return opened, err
}

// syncer fills a store from the cluster, as the caller.
func (a *app) syncer(ctx context.Context, into *store.Store) history.Syncer {
	// A caller with no name owns no jobs, and none are kept unasked.
	me, _ := a.me(ctx) //nolint:errcheck // see above
	return history.Syncer{Store: into, Slurm: a.slurm, Now: a.Now, Caller: me, Hides: a.hidesJobs}
}

// offlineSource reads the cluster that was named, else the local one if the store has it, else all in the store.
func (a *app) offlineSource(ctx context.Context) history.Source {
	opened, err := a.openStore(ctx, false)
	if err != nil {
		return failedSource{err}
	}
	names, err := opened.Clusters(ctx)
	if err != nil {
		return failedSource{err}
	}
	stored := &history.Stored{Store: opened, Notes: a.notes, Caller: a.syncer(ctx, opened).Caller}
	if a.cluster != "" && a.cluster != "all" {
		stored.Clusters = strings.Split(strings.ToLower(a.cluster), ",")
	}
	for _, name := range stored.Clusters {
		if !slices.Contains(names, name) {
			return failedSource{fmt.Errorf("the store has no cluster %q: it has %s", name, cmp.Or(strings.Join(names, ", "), "none yet"))}
		}
	}
	if a.cluster == "" {
		if facts := a.slurm.Facts(ctx); slices.Contains(names, facts.Name()) {
			stored.Clusters, stored.Known = []string{facts.Name()}, facts
		}
	}
	return stored
}

// failedSource answers every question with the reason that a source could not be opened.
type failedSource struct{ err error }

func (s failedSource) Records(context.Context, history.Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) { yield(nil, s.err) }
}

func (s failedSource) Lookup(context.Context, []job.Ref) ([]*job.Job, error) { return nil, s.err }

func (failedSource) Facts(context.Context) cluster.Facts { return cluster.Facts{} }
