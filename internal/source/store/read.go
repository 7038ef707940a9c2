package store

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// longJob is the span, in seconds, past which a job is in the index sfit_jobs_long. A shorter one that overlaps
// a window ends within that time after it, which bounds the search.
const longJob = 172800

// Records yields a scope's records that overlap a window: the ended ones as they ended, then the unfinished.
// It holds no lock while it yields, so a slow reader never holds up a sync.
func (s *Store) Records(ctx context.Context, scope Scope, window units.Window) iter.Seq2[*job.Job, error] {
	return s.scan(ctx, scope, window, false)
}

// Newest yields the same records as Records, in the opposite order.
func (s *Store) Newest(ctx context.Context, scope Scope, window units.Window) iter.Seq2[*job.Job, error] {
	return s.scan(ctx, scope, window, true)
}

func (s *Store) scan(
	ctx context.Context, scope Scope, window units.Window, newestFirst bool,
) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		// These are read first, so that a job that ends meanwhile is seen twice and dropped once, and never missed.
		unfinished, err := s.Unfinished(ctx, scope, window)
		if err != nil {
			yield(nil, err)
			return
		}
		type attempt struct {
			id     job.ID
			submit int64
		}
		earlier := map[attempt]*job.Job{}
		for _, j := range unfinished {
			earlier[attempt{j.ID, j.Submit.Unix()}] = j
		}
		for i := len(unfinished) - 1; i >= 0 && newestFirst; i-- {
			if !yield(unfinished[i], nil) {
				return
			}
		}
		for j, err := range s.alone().ended(ctx, scope, window, newestFirst) {
			if err == nil && len(earlier) > 0 {
				other := earlier[attempt{j.ID, j.Submit.Unix()}]
				if other != nil && (keyOf(j).attempt == 0 || other.Start.Equal(j.Start)) {
					continue
				}
			}
			if !yield(j, s.failure(ctx, err)) || err != nil {
				return
			}
		}
		for i := 0; i < len(unfinished) && !newestFirst; i++ {
			if !yield(unfinished[i], nil) {
				return
			}
		}
	}
}

// ended yields the ended records that overlap a window.
func (s session) ended(
	ctx context.Context, scope Scope, window units.Window, newestFirst bool,
) iter.Seq2[*job.Job, error] {
	where, index := scope.selection(), scope.index()
	where.and("began < ?", endOf(window))
	ranges, now := []timeRange{{where, index, window.Since.Unix(), farFuture}}, s.now()
	if !window.Until.IsZero() {
		long, soon := where, window.Until.Unix()+longJob
		long.and(fmt.Sprintf("ended - began > %d", longJob))
		ranges = []timeRange{{where, index, window.Since.Unix(), soon}, {long, "sfit_jobs_long", soon, farFuture}}
	}
	if newestFirst {
		slices.Reverse(ranges)
	}
	return func(yield func(*job.Job, error) bool) {
		for _, r := range ranges {
			for j, err := range s.pages(ctx, scope.Cluster, r, newestFirst) {
				if err == nil && j.IsDeferredAt(now) {
					continue
				}
				if !yield(j, err) || err != nil {
					return
				}
			}
		}
	}
}

// endedWithin yields the records whose end lies in a closed window.
func (s session) endedWithin(ctx context.Context, scope Scope, window units.Window) iter.Seq2[*job.Job, error] {
	r := timeRange{scope.selection(), scope.index(), window.Since.Unix(), window.Until.Unix()}
	r.where.and("began < ?", int64(farFuture))
	return s.pages(ctx, scope.Cluster, r, false)
}

func (s *Scope) index() string {
	switch {
	case len(s.Users) > 0:
		return "sfit_jobs_login"
	case len(s.Accounts) > 0:
		return "sfit_jobs_account"
	}
	return "sfit_jobs_time"
}

const farFuture = 1 << 40

func endOf(window units.Window) int64 {
	if window.Until.IsZero() {
		return farFuture
	}
	return window.Until.Unix()
}

// timeRange selects the rows that ended from one moment up to another.
type timeRange struct {
	where        selection
	index        string
	since, until int64
}

// pages reads a range in pages that grow, each starting after the last row of the one before.
func (s session) pages(ctx context.Context, cluster string, r timeRange, newestFirst bool) iter.Seq2[*job.Job, error] {
	const firstPage = 128
	largestPage := 2048
	if newestFirst {
		largestPage = 256 // its readers stop early
	}
	return func(yield func(*job.Job, error) bool) {
		where, after, order := r.where, "(ended, began, id) > (?, ?, ?)", "ended, began, id"
		ended, began, id := r.since, int64(-farFuture), int64(0)
		if newestFirst {
			where.and("ended >= ?", r.since)
			after, order, ended = "(ended, began, id) < (?, ?, ?)", "ended DESC, began DESC, id DESC", r.until
		} else {
			where.and("ended < ?", r.until)
		}
		for size := firstPage; ; size = min(4*size, largestPage) {
			page := where
			page.and(after, ended, began, id)
			records := make([]*job.Job, 0, size)
			var data sql.RawBytes
			query := fmt.Sprintf("SELECT ended, began, id, record FROM %s WHERE %s ORDER BY %s LIMIT %d",
				s.from("sfit_jobs", r.index), page.text, order, size)
			err := s.each(ctx, query, page.args, []any{&ended, &began, &id, &data}, func() error {
				j, err := decode(data, cluster)
				records = append(records, j)
				return err
			})
			if err != nil {
				yield(nil, err)
				return
			}
			for _, j := range records {
				if !yield(j, nil) {
					return
				}
			}
			if len(records) < size {
				return
			}
		}
	}
}

// Lookup returns the records that have one of the numbers, as their own or their array's.
func (s *Store) Lookup(ctx context.Context, cluster string, numbers []job.Number) (records []*job.Job, err error) {
	wanted := map[job.Number]bool{}
	for _, number := range numbers {
		wanted[number] = true
	}
	err = s.within(ctx, s.snapshot, func(tx session) error {
		for _, table := range []string{"sfit_jobs", "sfit_unfinished"} {
			for _, by := range []string{"number", "raw"} {
				found, err := tx.numbered(ctx, table, selection{"cluster = ?", []any{column(cluster)}}, by, cluster, numbers)
				if err != nil {
					return err
				}
				isFoundTwice := func(j *job.Job) bool { return by == "raw" && wanted[j.ID.Number] }
				records = append(records, slices.DeleteFunc(found, isFoundTwice)...)
			}
		}
		return nil
	})
	return records, err
}

// Complete tells which of some records are stored with all their steps, and have not been requeued since.
func (s *Store) Complete(ctx context.Context, cluster string, records []*job.Job) (map[job.Key]bool, error) {
	numbers := make([]job.Number, len(records))
	for i, j := range records {
		numbers[i] = j.ID.Number
	}
	where := selection{"cluster = ? AND origin = ?", []any{column(cluster), int64(Steps)}}
	stored, err := s.alone().numbered(ctx, "sfit_jobs", where, "number", cluster, numbers)
	type ending struct {
		job.Key
		state job.State
		end   int64
	}
	endings, keys := map[ending]bool{}, map[job.Key]bool{}
	for _, j := range stored {
		endings[ending{j.Key(), j.State, j.End.Unix()}] = true
	}
	for _, j := range records {
		keys[j.Key()] = endings[ending{j.Key(), j.State, j.End.Unix()}]
	}
	return keys, s.failure(ctx, err)
}

func (s session) numbered(
	ctx context.Context, table string, others selection, by, cluster string, numbers []job.Number,
) ([]*job.Job, error) {
	values := make([]int64, len(numbers))
	for i, number := range numbers {
		values[i] = int64(number)
	}
	slices.Sort(values)
	var records []*job.Job
	for some := range slices.Chunk(slices.Compact(values), listLength) {
		where := others
		where.amongSorted(by, some)
		found, err := s.records(ctx, cluster, "SELECT record FROM "+table+" WHERE "+where.text, where.args)
		if err != nil {
			return nil, err
		}
		records = append(records, found...)
	}
	slices.SortStableFunc(records, func(a, b *job.Job) int { return a.End.Compare(b.End) })
	return records, nil
}
