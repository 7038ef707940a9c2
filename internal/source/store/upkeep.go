package store

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Prepare makes the summaries of a window that are missing, so that no report has to.
func (s *Store) Prepare(ctx context.Context, cluster string, window units.Window) error {
	// A writer waits for each transaction, and new readers wait for the writer.
	const longestRead = 250 * time.Millisecond
	missing, err := s.alone().missingSummaries(ctx, cluster, window)
	for err == nil && len(missing) > 0 {
		var cache *summaryCache
		cache, err = s.withSummaries(ctx, cluster, func(cache *summaryCache) (err error) {
			for began := time.Now(); err == nil && len(missing) > 0 && time.Since(began) < longestRead; missing = missing[1:] {
				_, err = cache.get(ctx, missing[0])
			}
			return err
		})
		if err == nil {
			err = s.saveSummaries(ctx, cache)
		}
	}
	return s.failure(ctx, err)
}

// missingSummaries lists the days before the months, which are made from them.
func (s session) missingSummaries(
	ctx context.Context, cluster string, window units.Window,
) (missing []summaryKey, err error) {
	extent, err := s.extent(ctx, cluster, window)
	if err != nil {
		return nil, err
	}
	stored, err := s.summariesBetween(ctx, cluster, extent.Since.Unix(), extent.Until.Unix())
	isListed := map[summaryKey]bool{}
	for _, k := range stored {
		isListed[k] = true
	}
	for _, piece := range slices.Concat(cut(extent, false), cut(extent, true)) {
		for _, grain := range []usage.Dimensions{usage.Everything, usage.Owners, usage.Outcomes, usage.Placed} {
			if k := keyOfSummary(piece.Window, grain); piece.isWhole && !isListed[k] {
				missing, isListed[k] = append(missing, k), true
			}
		}
	}
	return missing, err
}

func (s session) summariesBetween(
	ctx context.Context, cluster string, first, last int64,
) (keys []summaryKey, err error) {
	var k summaryKey
	const query = `SELECT dimensions, since, until FROM sfit_summaries
		WHERE cluster = ? AND format = ? AND until > ? AND since <= ?`
	err = s.each(ctx, query, []any{column(cluster), usage.Format, first, last}, []any{&k.grain, &k.since, &k.until},
		func() error {
			keys = append(keys, k)
			return nil
		})
	return keys, err
}

// updateSummaries adds new records to the summaries that are stored. Making those again would cost every day that a
// long job ran on. A record cannot be taken out, so the summaries of a removed one are dropped.
func (w *writer) updateSummaries(ctx context.Context, c *change) error {
	const drop = "DELETE FROM sfit_summaries WHERE cluster = ? AND until > ? AND since <= ?"
	if len(c.removed) > 0 {
		first, last := extentOf(c.removed...)
		if err := w.exec(ctx, drop, w.cluster, first, last); err != nil {
			return err
		}
	}
	if len(c.added) == 0 {
		return nil
	}
	first, last := extentOf(c.added...)
	if err := w.exec(ctx, drop+" AND format <> ?", w.cluster, first, last, usage.Format); err != nil {
		return err
	}
	keys, err := w.summariesBetween(ctx, w.cluster, first, last)
	for i := 0; i < len(keys) && err == nil; i++ {
		err = w.addToSummary(ctx, keys[i], c.added)
	}
	return err
}

func (w *writer) addToSummary(ctx context.Context, k summaryKey, added []*row) error {
	summary, isTouched := k.newSummary(), false
	for _, r := range added {
		if first, last := extentOf(r); first < k.until && last >= k.since && r.began() < farFuture {
			summary.AddWithin(r.job, summary.Window)
			isTouched = true
		}
	}
	if !isTouched {
		return nil
	}
	data, err := w.storedSummary(ctx, w.cluster, k)
	if err != nil {
		return err
	}
	if summary.Merge(data, summary.Window, &job.Filter{}) != nil { // it is damaged, and will be made again
		return w.exec(ctx, "DELETE FROM sfit_summaries WHERE "+isSummary, k.args(w.cluster)...)
	}
	return w.exec(ctx, "UPDATE sfit_summaries SET summary = ? WHERE "+isSummary,
		append([]any{seal(summary.Encode())}, k.args(w.cluster)...)...)
}

// extentOf returns the first and last second to which some records add anything.
func extentOf(rows ...*row) (first, last int64) {
	first, last = math.MaxInt64, math.MinInt64
	for _, r := range rows {
		since, until := usage.Extent(r.job)
		first, last = min(first, since.Unix()), max(last, until.Unix())
	}
	return first, last
}
