package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Scope is the jobs of some users in some accounts of one cluster. An empty list selects all.
type Scope struct {
	Cluster         string
	Users, Accounts []string
}

// owner is one user in one account. An empty name stands for all.
type owner struct{ login, account string }

func (s *Scope) owners() []owner {
	orAll := func(names []string) []string {
		if len(names) == 0 {
			return []string{""}
		}
		return names
	}
	var owners []owner
	for _, login := range orAll(s.Users) {
		for _, account := range orAll(s.Accounts) {
			owners = append(owners, owner{column(login), column(account)})
		}
	}
	return owners
}

func (o owner) includes(other owner) bool {
	return (o.login == "" || o.login == other.login) && (o.account == "" || o.account == other.account)
}

// Origin tells where records came from. Its values are stored.
type Origin int

// The origins, from the least complete.
const (
	// Imported is a dump, of which nothing can be assumed.
	Imported Origin = iota
	// Allocations is Slurm's answer without the steps, and Steps its whole answer.
	Allocations
	Steps

	// unsettled marks the spans of Batch.Saw, which never spare a sync any work.
	unsettled Origin = -1
	// purged marks a time of which Slurm had purged some jobs before they were synced.
	purged Origin = -2
)

// Coverage says that the store has every record of a scope that overlaps a window.
type Coverage struct {
	Scope  Scope
	Window units.Window
	// Viewer is the login that asked, where Slurm may have hidden jobs from it.
	Viewer string
}

// State is what a store has of one cluster.
type State struct {
	// Generation counts the writes so far.
	Generation int64
	HasImports bool

	spans  []span
	scopes []scopeRow
}

type span struct {
	owner
	viewer       string
	origin       Origin
	since, until int64
}

type scopeRow struct {
	owner
	synced, keptSince sql.NullInt64
}

// State reads what the store has of a cluster.
func (s *Store) State(ctx context.Context, cluster string) (*State, error) {
	var state State
	return &state, s.within(ctx, s.snapshot, func(tx session) error {
		name := []any{column(cluster)}
		var imported int64
		const head = "SELECT generation, imported FROM sfit_clusters WHERE cluster = ?"
		if err := tx.one(ctx, head, name, &state.Generation, &imported); err != nil {
			return err
		}
		state.HasImports = imported > 0
		var c span
		const spans = `SELECT login, account, viewer, origin, since, until FROM sfit_coverage
			WHERE cluster = ? ORDER BY since`
		err := tx.each(ctx, spans, name, []any{&c.login, &c.account, &c.viewer, &c.origin, &c.since, &c.until}, func() error {
			state.spans = append(state.spans, c)
			return nil
		})
		if err != nil {
			return err
		}
		var row scopeRow
		const scopes = `SELECT login, account, synced, kept_since FROM sfit_scopes
			WHERE cluster = ? ORDER BY login, account`
		return tx.each(ctx, scopes, name, []any{&row.login, &row.account, &row.synced, &row.keptSince}, func() error {
			state.scopes = append(state.scopes, row)
			return nil
		})
	})
}

// Gaps returns the parts of a closed window that are not covered for a viewer from at least an origin, oldest first.
func (s *State) Gaps(wanted Coverage, origin Origin) []units.Window {
	return s.gaps(wanted, func(c span) bool { return c.origin >= origin })
}

// Lacks returns the parts of a window, up to the last sync, for which the store cannot answer by itself.
func (s *State) Lacks(wanted Coverage, origin Origin) []units.Window {
	synced, window := s.Synced(wanted.Scope), &wanted.Window
	isRecent := func(c span) bool { return c.origin == unsettled && c.until >= synced.Unix() }
	switch {
	case synced.IsZero() && window.Until.IsZero():
		window.Until = window.Since.Add(time.Second)
	case synced.IsZero():
	default:
		// The first release did not record how much of the last day it had seen.
		if !slices.ContainsFunc(s.spans, isRecent) {
			synced = synced.Add(-units.Day)
		}
		if window.Until.IsZero() || window.Until.After(synced) {
			window.Until = synced
		}
	}
	return s.gaps(wanted, func(c span) bool { return c.origin >= origin || c.origin == unsettled })
}

func (s *State) gaps(wanted Coverage, counts func(span) bool) []units.Window {
	var gaps [][2]int64
	for _, o := range wanted.Scope.owners() {
		since, until := wanted.Window.Since.Unix(), wanted.Window.Until.Unix()
		for _, c := range s.spans {
			isWhole := c.viewer == "" || c.viewer == wanted.Viewer
			if !c.includes(o) || !counts(c) || !isWhole || c.until <= since || c.since >= until {
				continue
			}
			if c.since > since {
				gaps = append(gaps, [2]int64{since, c.since})
			}
			since = c.until
		}
		if since < until {
			gaps = append(gaps, [2]int64{since, until})
		}
	}
	slices.SortFunc(gaps, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	var windows []units.Window
	for _, gap := range gaps {
		if last := len(windows) - 1; last >= 0 && gap[0] <= windows[last].Until.Unix() {
			windows[last].Until = time.Unix(max(gap[1], windows[last].Until.Unix()), 0)
		} else {
			windows = append(windows, units.Window{Since: time.Unix(gap[0], 0), Until: time.Unix(gap[1], 0)})
		}
	}
	return windows
}

// Covers reports whether the store has been filled for all of a scope, over any time.
func (s *State) Covers(scope Scope) bool {
	return !slices.ContainsFunc(scope.owners(), func(o owner) bool {
		return !slices.ContainsFunc(s.spans, func(c span) bool { return c.includes(o) })
	})
}

// Synced returns when all of a scope was last brought up to the present, or the zero time.
func (s *State) Synced(scope Scope) time.Time {
	var times []int64
	for _, o := range scope.owners() {
		var latest int64
		for _, row := range s.scopes {
			if row.includes(o) {
				latest = max(latest, row.synced.Int64)
			}
		}
		times = append(times, latest)
	}
	if oldest := slices.Min(times); oldest > 0 {
		return time.Unix(oldest, 0)
	}
	return time.Time{}
}

// Followed returns the scopes that are to be kept, leaving out those that another includes.
func (s *State) Followed(cluster string) []Scope {
	var kept []Scope
	for _, row := range s.scopes {
		isIncluded := slices.ContainsFunc(s.scopes, func(other scopeRow) bool {
			return other != row && other.keptSince.Valid && other.includes(row.owner) &&
				other.keptSince.Int64 <= row.keptSince.Int64
		})
		if !row.keptSince.Valid || isIncluded {
			continue
		}
		scope := Scope{Cluster: cluster}
		if row.login != "" {
			scope.Users = []string{row.login}
		}
		if row.account != "" {
			scope.Accounts = []string{row.account}
		}
		kept = append(kept, scope)
	}
	return kept
}

// FollowedSince returns the time from which all of a scope is to be kept, or the zero time.
func (s *State) FollowedSince(scope Scope) time.Time {
	var since int64
	for _, o := range scope.owners() {
		earliest := int64(farFuture)
		for _, row := range s.scopes {
			if row.keptSince.Valid && row.includes(o) {
				earliest = min(earliest, row.keptSince.Int64)
			}
		}
		since = max(since, earliest)
	}
	if since == farFuture {
		return time.Time{}
	}
	return time.Unix(since, 0)
}

// follow leaves an earlier start that is recorded already.
func (w *writer) follow(ctx context.Context, c *Coverage) error {
	for _, o := range c.Scope.owners() {
		err := w.exec(ctx, `INSERT INTO sfit_scopes (cluster, login, account, kept_since) VALUES (?, ?, ?, ?)
			ON CONFLICT (cluster, login, account) DO UPDATE SET kept_since = excluded.kept_since
			WHERE sfit_scopes.kept_since IS NULL OR sfit_scopes.kept_since > excluded.kept_since`,
			w.cluster, o.login, o.account, c.Window.Since.Unix())
		if err != nil {
			return err
		}
	}
	return nil
}

// Clusters returns the names of the clusters in the store.
func (s *Store) Clusters(ctx context.Context) ([]string, error) {
	var names []string
	var name string
	err := s.alone().each(ctx, "SELECT cluster FROM sfit_clusters ORDER BY cluster", nil, []any{&name}, func() error {
		names = append(names, name)
		return nil
	})
	return names, s.failure(ctx, err)
}

// cover records a span, joined with those that it touches.
func (w *writer) cover(ctx context.Context, c *Coverage, origin Origin) error {
	if c == nil || c.Window.Since.Unix() >= c.Window.Until.Unix() {
		return nil
	}
	for _, o := range c.Scope.owners() {
		const touching = ` FROM sfit_coverage WHERE cluster = ? AND login = ? AND account = ? AND viewer = ?
			AND origin = ? AND until >= ? AND since <= ?`
		since, until := c.Window.Since.Unix(), c.Window.Until.Unix()
		args := []any{w.cluster, o.login, o.account, c.Viewer, origin, since, until}
		var from, to int64
		err := w.each(ctx, "DELETE"+touching+" RETURNING since, until", args, []any{&from, &to}, func() error {
			since, until = min(since, from), max(until, to)
			return nil
		})
		if err == nil {
			err = w.exec(ctx, "INSERT INTO sfit_coverage VALUES (?, ?, ?, ?, ?, ?, ?)", append(args[:5:5], since, until)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
