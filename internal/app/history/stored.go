package history

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// Stored is the Source that answers from a store alone, as it was last synced. It is safe for concurrent use.
type Stored struct {
	Store *store.Store
	// Clusters are those to read. With none, all are.
	Clusters []string
	// Known is what Facts returns.
	Known cluster.Facts
	// Notes, if it is set, is told how old each answer is, and what it lacks for the Caller.
	Notes  *Notes
	Caller string
}

// Facts implements Source.
func (s *Stored) Facts(context.Context) cluster.Facts { return s.Known }

func (s *Stored) scopes(ctx context.Context, filter *job.Filter) ([]store.Scope, error) {
	names := s.Clusters
	if len(names) == 0 {
		var err error
		names, err = s.Store.Clusters(ctx)
		if err != nil {
			return nil, err
		}
	}
	var scopes []store.Scope
	for _, name := range names {
		if len(filter.Clusters) == 0 || slices.Contains(filter.Clusters, name) {
			scopes = append(scopes, store.Scope{Cluster: name, Users: filter.Users, Accounts: filter.Accounts})
		}
	}
	return scopes, nil
}

// Records implements Source.
func (s *Stored) Records(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		scopes, err := s.checkedScopes(ctx, &query)
		if err != nil {
			yield(nil, err)
		}
		for _, scope := range scopes {
			for j, err := range selected(s.Store.Records(ctx, scope, query.Window), query.Filter) {
				if !yield(j, err) || err != nil {
					return
				}
			}
		}
	}
}

// selected keeps the records that sacct would: it selects each attempt by itself, but not by name.
func selected(records iter.Seq2[*job.Job, error], filter job.Filter) iter.Seq2[*job.Job, error] {
	filter.Name, filter.Nodes = job.Glob{}, nil
	return func(yield func(*job.Job, error) bool) {
		for j, err := range records {
			if (err != nil || filter.MatchesOwner(j)) && !yield(j, err) {
				return
			}
		}
	}
}

// Newest yields the records of a query's owners and window, each attempt by itself, in the order of newestFirst.
func (s *Stored) Newest(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		scopes, err := s.scopes(ctx, &query.Filter)
		heads, nexts := make([]*job.Job, len(scopes)), make([]func() (*job.Job, error, bool), len(scopes))
		for i := 0; i < len(scopes) && err == nil; i++ {
			next, stop := iter.Pull2(selected(s.Store.Newest(ctx, scopes[i], query.Window), query.Filter))
			defer stop()
			nexts[i] = next
			heads[i], err, _ = next()
		}
		for err == nil {
			first := -1
			for i, head := range heads {
				if head != nil && (first < 0 || newestFirst(head, heads[first]) < 0) {
					first = i
				}
			}
			if first < 0 || !yield(heads[first], nil) {
				return
			}
			heads[first], err, _ = nexts[first]()
		}
		yield(nil, err)
	}
}

func newestFirst(a, b *job.Job) int {
	switch {
	case a.End.IsZero() == b.End.IsZero():
		return cmp.Or(b.End.Compare(a.End), b.Submit.Compare(a.Submit), b.ID.Compare(a.ID))
	case a.End.IsZero():
		return -1
	}
	return 1
}

// Lookup implements Source.
func (s *Stored) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	scopes, err := s.scopes(ctx, &job.Filter{})
	var records []*job.Job
	for i := 0; i < len(scopes) && err == nil; i++ {
		var found []*job.Job
		found, err = s.Store.Lookup(ctx, scopes[i].Cluster, numbersOf(refs))
		records = append(records, found...)
		if err == nil {
			err = s.noteLookup(ctx, scopes[i], refs, found)
		}
	}
	return records, err
}

// noteLookup says how old the records are that may have changed, and which arrays lack tasks.
func (s *Stored) noteLookup(ctx context.Context, scope store.Scope, refs []job.Ref, found []*job.Job) error {
	if LacksTasks(refs, found) {
		s.Notes.AddMissing(fmt.Sprintf("This is incomplete, as %v.", ErrLacksTasks))
	}
	at := slices.IndexFunc(found, func(j *job.Job) bool { return !j.State.HasEnded() })
	if at < 0 || s.Notes == nil {
		return nil
	}
	state, err := s.Store.State(ctx, scope.Cluster)
	if err == nil {
		scope.Users, scope.Accounts = []string{found[at].User}, []string{found[at].Account}
		s.noteAge(state, scope)
	}
	return err
}

func numbersOf(refs []job.Ref) []job.Number {
	numbers := make([]job.Number, len(refs))
	for i, ref := range refs {
		numbers[i] = ref.Number
	}
	return numbers
}

// Summarize adds what a query selects to each summary.
func (s *Stored) Summarize(ctx context.Context, query Query, summaries ...*usage.Summary) error {
	if _, byRows := usage.NeededBy(&query.Filter); !byRows {
		return Fold(ctx, s, query, nil, summaries...)
	}
	scopes, err := s.checkedScopes(ctx, &query)
	for i := 0; i < len(scopes) && err == nil; i++ {
		err = s.Store.Summarize(ctx, scopes[i].Cluster, &query.Filter, summaries...)
	}
	return err
}

// LastSync returns when every cluster had last been brought up to the present for a filter's users and accounts.
// It is the zero time if none has been.
func (s *Stored) LastSync(ctx context.Context, filter job.Filter) (time.Time, error) {
	scopes, err := s.scopes(ctx, &filter)
	var oldest time.Time
	for _, scope := range scopes {
		state, err := s.Store.State(ctx, scope.Cluster)
		if err != nil {
			return time.Time{}, err
		}
		if at := state.Synced(scope); !at.IsZero() && (oldest.IsZero() || at.Before(oldest)) {
			oldest = at
		}
	}
	return oldest, err
}

// checkedScopes returns a query's scopes, and notes what the store lacks of them.
func (s *Stored) checkedScopes(ctx context.Context, query *Query) ([]store.Scope, error) {
	scopes, err := s.scopes(ctx, &query.Filter)
	if err != nil || s.Notes == nil || query.IsAside {
		return scopes, err
	}
	for _, scope := range scopes {
		state, err := s.Store.State(ctx, scope.Cluster)
		if err != nil {
			return nil, err
		}
		s.noteGaps(state, scope, query)
	}
	return scopes, nil
}

func (s *Stored) noteAge(state *store.State, scope store.Scope) {
	if synced := state.Synced(scope); !synced.IsZero() {
		const note = "This is what the store had of %s at %s; Slurm was not asked."
		s.Notes.Add(fmt.Sprintf(note, scope.Cluster, units.FormatTime(synced)))
	}
}

func (s *Stored) noteGaps(state *store.State, scope store.Scope, query *Query) {
	synced, origin := state.Synced(scope), store.Steps
	if query.AllocationsOnly {
		origin = store.Allocations
	}
	s.noteAge(state, scope)
	s.notePurge(state, scope, query.Window)
	gaps := state.Lacks(store.Coverage{Scope: scope, Window: query.Window, Viewer: s.Caller}, origin)
	switch {
	case !synced.IsZero() && query.Window.Since.After(synced) && !state.HasImports:
		s.Notes.AddMissing(fmt.Sprintf("All this time is after the last sync of %s: run `sfit sync`.", scope.Cluster))
	case len(gaps) == 0:
	case state.HasImports:
		const note = "For some of this time, the store has only the jobs of %s that were imported from files."
		s.Notes.Add(fmt.Sprintf(note, scope.Cluster))
	case synced.IsZero():
		const note = "The store has not been synced for all of these jobs of %s: run `sfit sync` for them."
		s.Notes.AddMissing(fmt.Sprintf(note, scope.Cluster))
	default:
		const note = "The store may lack jobs of %s %s: run `sfit sync --since` for that time."
		s.Notes.AddMissing(fmt.Sprintf(note, scope.Cluster, gaps[0]))
	}
}

func (s *Stored) notePurge(state *store.State, scope store.Scope, window units.Window) {
	before := state.PurgedBefore(scope, window)
	if before.IsZero() {
		return
	}
	note := fmt.Sprintf("Slurm had purged jobs from before %s when the store was filled, so any use that reaches "+
		"back there is a lower bound", units.FormatDay(before))
	if state.HasImports {
		s.Notes.Add(note + ", unless those jobs were imported from files.")
	} else {
		s.Notes.AddMissing(note + ".")
	}
}
