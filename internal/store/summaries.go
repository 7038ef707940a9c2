package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/units"
	"github.com/sfit-hpc/sfit/internal/usage"
)

// Summarize adds a cluster's records that a filter selects to each summary, from one state of the store. Whole
// days and months come from stored summaries, which are made where they are missing. The filter must be one that
// usage.NeededBy accepts; each summary has its own window.
func (s *Store) Summarize(ctx context.Context, cluster string, filter *job.Filter, summaries ...*usage.Summary) error {
	scope := Scope{cluster, filter.Users, filter.Accounts}
	needed, _ := usage.NeededBy(filter)
	cache, err := s.withSummaries(ctx, cluster, func(cache *summaryCache) error {
		for _, summary := range summaries {
			unfinished, err := cache.unfinished(ctx, scope, summary.Window)
			if err != nil {
				return err
			}
			for _, j := range unfinished {
				if filter.MatchesOwner(j) {
					summary.Add(j)
				}
			}
			grain := usage.Everything
			if usage.Owners.Has(needed | summary.By) {
				grain = usage.Owners
			}
			if err := cache.addEnded(ctx, summary, grain, scope, filter); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		_ = s.saveSummaries(ctx, cache) //nolint:errcheck // a store that cannot be written has still answered
	}
	return err
}

// summaryCache reads a cluster's summaries in one transaction, and remembers those that it had to make.
type summaryCache struct {
	session
	cluster    string
	generation int64
	made       map[summaryKey][]byte
}

// summaryKey names the summary of a day or a month.
type summaryKey struct {
	grain        usage.Dimensions
	since, until int64
}

func keyOfSummary(span units.Window, grain usage.Dimensions) summaryKey {
	return summaryKey{grain, span.Since.Unix(), span.Until.Unix()}
}

func (k summaryKey) newSummary() *usage.Summary {
	return usage.New(usage.Request{Window: units.Window{Since: time.Unix(k.since, 0), Until: time.Unix(k.until, 0)}, By: k.grain, Waits: true})
}

// isSummary selects a row by a key's args.
const isSummary = "cluster = ? AND format = ? AND dimensions = ? AND since = ? AND until = ?"

func (k summaryKey) args(cluster string) []any {
	return []any{column(cluster), usage.Format, int64(k.grain), k.since, k.until}
}

func (s *Store) withSummaries(ctx context.Context, cluster string, work func(*summaryCache) error) (*summaryCache, error) {
	cache := &summaryCache{cluster: cluster, made: map[summaryKey][]byte{}}
	return cache, s.within(ctx, s.snapshot, func(tx session) error {
		cache.session = tx
		if err := tx.one(ctx, "SELECT generation FROM sfit_clusters WHERE cluster = ?", []any{column(cluster)}, &cache.generation); err != nil {
			return err
		}
		err := work(cache)
		if errors.Is(err, usage.ErrDamaged) {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		return err
	})
}

// saveSummaries keeps what was made, unless records have been written since.
func (s *Store) saveSummaries(ctx context.Context, cache *summaryCache) error {
	if len(cache.made) == 0 {
		return nil
	}
	return s.within(ctx, nil, func(tx session) error {
		var generation int64
		name := column(cache.cluster)
		err := tx.one(ctx, "UPDATE sfit_clusters SET generation = generation WHERE cluster = ? RETURNING generation", []any{name}, &generation)
		if err != nil || generation != cache.generation {
			return err
		}
		for k, data := range cache.made {
			const statement = "INSERT INTO sfit_summaries VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
			if err := tx.exec(ctx, statement, append(k.args(name), seal(data))...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *summaryCache) addEnded(ctx context.Context, summary *usage.Summary, grain usage.Dimensions, scope Scope, filter *job.Filter) error {
	extent, err := c.extent(ctx, c.cluster, summary.Window)
	if err != nil {
		return err
	}
	for _, piece := range cut(extent, summary.Period == "" || summary.Period == usage.Month) {
		if !piece.isWhole {
			err = c.fold(ctx, summary, piece.Window, scope, filter)
		} else {
			err = c.merge(ctx, summary, piece.Window, grain, filter)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *summaryCache) fold(ctx context.Context, summary *usage.Summary, span units.Window, scope Scope, filter *job.Filter) error {
	for j, err := range c.ended(ctx, scope, span, false) {
		if err != nil {
			return err
		}
		if filter.MatchesOwner(j) {
			summary.AddWithin(j, span)
		}
	}
	return nil
}

func (c *summaryCache) merge(ctx context.Context, summary *usage.Summary, span units.Window, grain usage.Dimensions, filter *job.Filter) error {
	data, err := c.get(ctx, keyOfSummary(span, grain))
	if err != nil {
		return err
	}
	return summary.Merge(data, span, filter)
}

// get returns an encoded summary, and makes it if it is not stored.
func (c *summaryCache) get(ctx context.Context, k summaryKey) ([]byte, error) {
	if data, isMade := c.made[k]; isMade {
		return data, nil
	}
	if data, err := c.storedSummary(ctx, c.cluster, k); data != nil || err != nil {
		return data, err
	}
	summary := k.newSummary()
	if err := c.make(ctx, summary); err != nil {
		return nil, err
	}
	c.made[k] = summary.Encode()
	return c.made[k], nil
}

// storedSummary returns nil if there is none.
func (s session) storedSummary(ctx context.Context, cluster string, k summaryKey) (data []byte, err error) {
	if err = s.one(ctx, "SELECT summary FROM sfit_summaries WHERE "+isSummary, k.args(cluster), &data); data == nil || err != nil {
		return nil, err
	}
	return unseal(data)
}

// make builds a month from its days, a day's owners from its finer rows, and those from the records.
func (c *summaryCache) make(ctx context.Context, summary *usage.Summary) error {
	all, days := &job.Filter{}, cut(summary.Window, false)
	switch {
	case len(days) == 1 && summary.By == usage.Everything:
		return c.fold(ctx, summary, summary.Window, Scope{Cluster: c.cluster}, all)
	case len(days) == 1:
		return c.merge(ctx, summary, summary.Window, usage.Everything, all)
	}
	for _, day := range days {
		if err := c.merge(ctx, summary, day.Window, summary.By, all); err != nil {
			return err
		}
	}
	return nil
}

// extent narrows a window to the months in which a cluster has ended records. It is empty if there are none.
func (s session) extent(ctx context.Context, cluster string, window units.Window) (units.Window, error) {
	var firstEnd, lastEnd, firstLong sql.NullInt64
	name := column(cluster)
	err := s.one(ctx, `SELECT (SELECT min(ended) FROM sfit_jobs WHERE cluster = ?), (SELECT max(ended) FROM sfit_jobs WHERE cluster = ?)`,
		[]any{name, name}, &firstEnd, &lastEnd)
	if err != nil || !firstEnd.Valid {
		return units.Window{}, err
	}
	first := firstEnd.Int64 - longJob
	if window.Since.Unix() < first {
		query := fmt.Sprintf("SELECT min(began) FROM %s WHERE cluster = ? AND ended - began > %d", s.from("sfit_jobs", "sfit_jobs_long"), longJob)
		if err := s.one(ctx, query, []any{name}, &firstLong); err != nil {
			return units.Window{}, err
		}
		if firstLong.Valid {
			first = min(first, firstLong.Int64)
		}
	}
	if since := usage.Month.Around(time.Unix(first, 0)).Since; window.Since.Before(since) {
		window.Since = since
	}
	if until := usage.Month.Around(time.Unix(lastEnd.Int64, 0)).Until; window.Until.IsZero() || window.Until.After(until) {
		window.Until = until
	}
	return window, nil
}

// piece is a whole day or month, or a part of a day.
type piece struct {
	units.Window
	isWhole bool
}

// cut divides a closed window into as few pieces as it can.
func cut(window units.Window, inMonths bool) []piece {
	var pieces []piece
	for at := window.Since; at.Before(window.Until); at = pieces[len(pieces)-1].Until {
		day, month := usage.Day.Around(at), usage.Month.Around(at)
		switch {
		case inMonths && month.Since.Equal(at) && !month.Until.After(window.Until):
			pieces = append(pieces, piece{month, true})
		case day.Until.After(window.Until):
			pieces = append(pieces, piece{units.Window{Since: at, Until: window.Until}, false})
		default:
			pieces = append(pieces, piece{units.Window{Since: at, Until: day.Until}, day.Since.Equal(at)})
		}
	}
	return pieces
}
