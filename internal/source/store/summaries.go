package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Summarize adds a cluster's records that a filter selects to each summary, from one state of the store. Whole
// days and months come from stored summaries, which are made where they are missing. The filter must be one that
// usage.NeededBy accepts; each summary has its own window.
func (s *Store) Summarize(ctx context.Context, cluster string, filter *job.Filter, summaries ...*usage.Summary) error {
	scope := Scope{cluster, filter.Users, filter.Accounts}
	needed, _ := usage.NeededBy(filter)
	return s.readSummaries(ctx, cluster, func(cache *summaryCache) error {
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
			} else if summary.By == usage.Placed {
				grain = usage.Placed
			}
			extent, err := cache.extent(ctx, cluster, summary.Window)
			if err != nil {
				return err
			}
			pieces := cut(extent, summary.Period == "" || summary.Period == usage.Month)
			if err := cache.addPieces(ctx, summary, pieces, grain, filter); err != nil {
				return err
			}
		}
		return nil
	})
}

// readSummaries keeps, if it can, the summaries that a question had to make.
func (s *Store) readSummaries(ctx context.Context, cluster string, work func(*summaryCache) error) error {
	cache, err := s.withSummaries(ctx, cluster, work)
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
	span := units.Window{Since: time.Unix(k.since, 0), Until: time.Unix(k.until, 0)}
	return usage.New(usage.Request{Window: span, By: k.grain, Waits: true})
}

// isSummary selects a row by a key's args.
const isSummary = "cluster = ? AND format = ? AND dimensions = ? AND since = ? AND until = ?"

func (k summaryKey) args(cluster string) []any {
	return []any{column(cluster), usage.Format, int64(k.grain), k.since, k.until}
}

func (s *Store) withSummaries(
	ctx context.Context, cluster string, work func(*summaryCache) error,
) (*summaryCache, error) {
	cache := &summaryCache{cluster: cluster, made: map[summaryKey][]byte{}}
	return cache, s.within(ctx, s.snapshot, func(tx session) error {
		cache.session = tx
		const query = "SELECT generation FROM sfit_clusters WHERE cluster = ?"
		if err := tx.one(ctx, query, []any{column(cluster)}, &cache.generation); err != nil {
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
		const lock = "UPDATE sfit_clusters SET generation = generation WHERE cluster = ? RETURNING generation"
		err := tx.one(ctx, lock, []any{name}, &generation)
		if err != nil || generation != cache.generation {
			return err
		}
		const older = "DELETE FROM sfit_summaries WHERE cluster = ? AND format < ?"
		if err := tx.exec(ctx, older, name, usage.Format); err != nil {
			return err
		}
		for k, data := range cache.made {
			const statement = `INSERT INTO sfit_summaries VALUES (?, ?, ?, ?, ?, ?)
				ON CONFLICT (cluster, format, dimensions, since, until) DO UPDATE SET summary = excluded.summary`
			if err := tx.exec(ctx, statement, append(k.args(name), seal(data))...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *summaryCache) addPieces(
	ctx context.Context, summary *usage.Summary, pieces []piece, grain usage.Dimensions, filter *job.Filter,
) (err error) {
	for len(pieces) > 0 && err == nil {
		first, alike := pieces[0], 1
		if first.isWhole {
			for alike < len(pieces) && pieces[alike].isWhole && pieces[alike].isMonth() == first.isMonth() {
				alike++
			}
			err = c.merge(ctx, summary, pieces[:alike], grain, filter)
		} else {
			err = c.fold(ctx, summary, first.Window, filter)
		}
		pieces = pieces[alike:]
	}
	return err
}

func (c *summaryCache) fold(ctx context.Context, summary *usage.Summary, span units.Window, filter *job.Filter) error {
	scope := Scope{c.cluster, filter.Users, filter.Accounts}
	records := c.ended(ctx, scope, span, false)
	if summary.By.Has(usage.Outcome) {
		records = c.endedWithin(ctx, scope, span)
	}
	for j, err := range records {
		if err != nil {
			return err
		}
		if filter.MatchesOwner(j) {
			summary.AddWithin(j, span)
		}
	}
	return nil
}

// merge adds adjoining days, or adjoining months. One query reads those that are stored, to spare a server's round
// trips.
func (c *summaryCache) merge(
	ctx context.Context, summary *usage.Summary, pieces []piece, grain usage.Dimensions, filter *job.Filter,
) error {
	left := map[summaryKey]units.Window{}
	for _, p := range pieces {
		left[keyOfSummary(p.Window, grain)] = p.Window
	}
	const query = `SELECT since, until, summary FROM sfit_summaries
		WHERE cluster = ? AND format = ? AND dimensions = ? AND since >= ? AND until <= ? AND (until - since > ?) = ?`
	k := keyOfSummary(units.Window{Since: pieces[0].Since, Until: pieces[len(pieces)-1].Until}, grain)
	var sealed sql.RawBytes
	args := append(k.args(c.cluster), int64(longerThanADay.Seconds()), pieces[0].isMonth())
	err := c.each(ctx, query, args, []any{&k.since, &k.until, &sealed}, func() error {
		span, isWanted := left[k]
		data, isSound := intact(sealed)
		if !isWanted || !isSound {
			return nil
		}
		delete(left, k)
		return summary.Merge(data, span, filter)
	})
	if err != nil {
		return err
	}
	for _, p := range pieces {
		k := keyOfSummary(p.Window, grain)
		if _, isLeft := left[k]; !isLeft {
			continue
		}
		data, err := c.get(ctx, k)
		if err == nil {
			err = summary.Merge(data, p.Window, filter)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	if err := c.build(ctx, summary); err != nil {
		return nil, err
	}
	c.made[k] = summary.Encode()
	return c.made[k], nil
}

// storedSummary returns nil if there is none, or a damaged one.
func (s session) storedSummary(ctx context.Context, cluster string, k summaryKey) ([]byte, error) {
	var sealed []byte
	err := s.one(ctx, "SELECT summary FROM sfit_summaries WHERE "+isSummary, k.args(cluster), &sealed)
	data, _ := intact(sealed)
	return data, err
}

// build makes a month from its days, a day's owners from its finer rows, and those from the records.
func (c *summaryCache) build(ctx context.Context, summary *usage.Summary) error {
	all, days := &job.Filter{}, cut(summary.Window, false)
	switch {
	case len(days) == 1 && summary.By != usage.Owners:
		return c.fold(ctx, summary, summary.Window, all)
	case len(days) == 1:
		return c.merge(ctx, summary, days, usage.Everything, all)
	}
	return c.merge(ctx, summary, days, summary.By, all)
}
