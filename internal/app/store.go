package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// storePlace says where history is kept. Its location is empty where none was chosen and the user has no home.
type storePlace struct {
	location         string
	wasChosen, isOff bool
	// isScratch keeps made-up jobs out of the user's own store.
	isScratch bool
}

func storePlaceOf(choice Choice, settings *config.Store) storePlace {
	place := storePlace{isOff: choice.NoStore || settings.Off && choice.Store == "" && !choice.Offline}
	if chosen := cmp.Or(choice.Store, settings.Location); chosen != "" {
		place.location, place.wasChosen = config.ExpandHome(chosen), true
	} else if dir := config.DataDir(); dir != "" {
		place.location = filepath.Join(dir, store.FileName(dir))
	}
	return place
}

// StoreLocation returns where the history is kept, or "" if none is.
func (s *Source) StoreLocation() string {
	if s.store.isOff || s.store.isScratch {
		return ""
	}
	return s.store.location
}

// OpenStore opens the store for a question that cannot do without it. It is closed with the source.
func (s *Session) OpenStore(ctx context.Context, create bool) (*store.Store, error) {
	location := s.store.location
	switch {
	case s.store.isOff:
		return nil, Invalidf(
			"the store is turned off: leave out --no-store and the setting store.off, or name one with --store")
	case s.store.isScratch:
		dir, err := os.MkdirTemp("", "sfit-demo-")
		if err != nil {
			return nil, err
		}
		location = filepath.Join(dir, "history.db")
		s.CloseLater(scratchDir(dir))
		s.Notes.Add("The demo's store is removed again; name one with --store to keep it.")
	case location == "":
		return nil, errors.New("there is no home directory for the store: name a file with --store")
	}
	opened, err := store.Open(ctx, location, store.Options{Create: create, Now: s.Now})
	if err == nil {
		s.CloseLater(opened)
	}
	return opened, err
}

type scratchDir string

func (d scratchDir) Close() error { return os.RemoveAll(string(d)) }

// Syncer fills a store from the cluster, as the caller.
func (s *Source) Syncer(into *store.Store) history.Syncer {
	caller, _ := s.Caller() //nolint:errcheck // a caller with no name owns no jobs, and none are kept unasked
	return history.Syncer{Store: into, Slurm: s.Accounting, Now: s.Now, Caller: caller, Hides: s.hidesFromCaller}
}

// hidesFromCaller is HidesJobs for all but operators and SlurmUser, so that what those sync is whole for any reader.
func (s *Source) hidesFromCaller(ctx context.Context) bool {
	if !s.HidesJobs(ctx) {
		return false
	}
	caller, err := s.Caller()
	if err != nil {
		return true
	}
	settings, err := s.Slurm.AccountingFacts(ctx)
	if slurmUser, _, _ := strings.Cut(settings.Setting("SlurmUser"), "("); err == nil && slurmUser == caller {
		return false
	}
	sight, err := s.Slurm.SightOf(ctx, caller)
	return err != nil || !sight.Everything
}

// throughStore returns the cluster's history with the store before it, unless there is none to be had.
func (s *Source) throughStore() history.Source {
	if s.StoreLocation() == "" {
		return s.Accounting
	}
	cached := &history.Cached{Syncer: s.Syncer(nil), Location: s.store.location, WasChosen: s.store.wasChosen}
	s.CloseLater(cached)
	return cached
}

// storeAlone reads the cluster that was named, else the local one if the store has it, else all in the store.
func (s *Session) storeAlone(ctx context.Context) history.Source {
	opened, err := s.OpenStore(ctx, false)
	if err != nil {
		return failedSource{err}
	}
	names, err := opened.Clusters(ctx)
	if err != nil {
		return failedSource{err}
	}
	if len(names) == 0 {
		const message = "the store %s has no jobs, as no sync has succeeded yet: run `sfit sync`"
		return failedSource{fmt.Errorf(message, opened.Name())}
	}
	stored := &history.Stored{Store: opened, Notes: s.Notes, Caller: s.Syncer(opened).Caller}
	if s.Origin.Cluster == "" {
		if facts := s.Accounting.Facts(ctx); slices.Contains(names, facts.Name()) {
			stored.Clusters, stored.Known = []string{facts.Name()}, facts
		}
	} else if s.Origin.Cluster != "all" {
		stored.Clusters = strings.Split(strings.ToLower(s.Origin.Cluster), ",")
	}
	for _, name := range stored.Clusters {
		if !slices.Contains(names, name) {
			return failedSource{fmt.Errorf("the store has no cluster %q: it has %s", name, strings.Join(names, ", "))}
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
func (failedSource) Facts(context.Context) cluster.Facts                     { return cluster.Facts{} }
