package history

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// fetch is one question to accounting, which may take several calls of sacct.
type fetch struct {
	*Cluster
	// complete, if it is set, names the records that the caller has with all their steps, and that need no second call.
	complete func([]*job.Job) (map[job.Key]bool, error)
	// unreadable counts the rows and values that could not be read.
	unreadable int
}

// window yields the records of a query. A window also drops the steps outside it, which would shrink a job's use
// while its run time stayed whole; so the jobs that cross an edge are fetched again by id.
func (f *fetch) window(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return f.withAllSteps(ctx, query, f.inParts(ctx, query), func(int) {})
}

// withAllSteps passes on a window's records, and fetches again those that lost steps at its edges. It first tells
// listed how many records there were.
func (f *fetch) withAllSteps(
	ctx context.Context, query Query, records iter.Seq2[recordIn, error], listed func(int),
) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		var crossing []*job.Job
		waiting, count := map[job.ID]bool{}, 0
		for found, err := range records {
			record := found.Job
			count++
			// Later attempts wait too, to stay in order.
			if err == nil && !query.AllocationsOnly && (crosses(record, found.part) || waiting[record.ID]) {
				crossing, waiting[record.ID] = append(crossing, record), true
			} else if !yield(record, err) || err != nil {
				return
			}
		}
		listed(count)
		f.refetch(ctx, crossing)(yield)
	}
}

func crosses(j *job.Job, w units.Window) bool {
	if j.Start.IsZero() {
		return false
	}
	// A RESIZING record may have steps that began after its own end.
	runsOn := j.End.IsZero() || !j.End.Before(w.Until) || j.State == job.Resizing
	return j.Start.Before(w.Since) || !w.Until.IsZero() && runsOn
}

// refetch fetches records once more, with no window.
func (f *fetch) refetch(ctx context.Context, records []*job.Job) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		var had map[job.Key]bool
		if f.complete != nil && len(records) > 0 {
			var err error
			had, err = f.complete(records)
			if err != nil {
				yield(nil, err)
				return
			}
		}
		var ids []job.ID
		wanted := map[job.Key]int{}
		for _, record := range records {
			if key := record.Key(); !had[key] {
				ids = append(ids, record.ID)
				wanted[key]++
			}
		}
		for record, err := range f.byID(ctx, ids, indexedIDs) {
			if err != nil {
				yield(nil, err)
				return
			}
			if key := record.Key(); wanted[key] > 0 {
				wanted[key]--
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

// recordIn is a record, with the window of the call that gave it.
type recordIn struct {
	*job.Job
	part units.Window
}

// inParts yields each record of a query once, from as many calls as MaxQueryTimeRange makes necessary.
func (f *fetch) inParts(ctx context.Context, query Query) iter.Seq2[recordIn, error] {
	return func(yield func(recordIn, error) bool) {
		whole := query.Window
	parts:
		for rest := whole; ; {
			query.Window = f.firstPart(rest)
			asked := slurm.RecordQuery{Filter: query.Filter, Detail: query.detail()}
			asked.EndedIn, asked.WithoutSteps = query.endedIn, query.endedIn != nil
			for record, err := range f.ask(ctx, asked) {
				if errors.Is(err, slurm.ErrWindowTooWide) && f.narrow(ctx, query.Window) {
					continue parts
				}
				wasSeen := err == nil && query.endedIn == nil && rest.Since.After(whole.Since) &&
					record.WaitingSince().Before(rest.Since)
				if !wasSeen && !yield(recordIn{record, query.Window}, err) || err != nil {
					return
				}
			}
			rest.Since = query.Window.Until
			if rest.Since.Equal(whole.Until) {
				return
			}
		}
	}
}

func (c *Cluster) now() time.Time {
	if c.Now == nil {
		return time.Now()
	}
	return c.Now()
}

// lengthOf measures a window as Slurm will, by the time that it has been asked.
func (c *Cluster) lengthOf(w units.Window) time.Duration {
	const delay = 20 * time.Second
	if w.Until.IsZero() {
		return c.now().Sub(w.Since) + delay
	}
	return w.Until.Sub(w.Since)
}

func (c *Cluster) firstPart(w units.Window) units.Window {
	widest := time.Duration(c.widest.Load())
	if widest > 0 && !w.Since.IsZero() && c.lengthOf(w) > widest {
		isOpen := w.Until.IsZero()
		w.Until = w.Since.Add(widest).Truncate(time.Second)
		if isOpen && w.Until.After(c.now()) {
			w.Until = c.now().Truncate(time.Second)
		}
	}
	return w
}

// narrow learns from a refused window, and reports whether a shorter one is worth a try.
func (c *Cluster) narrow(ctx context.Context, refused units.Window) bool {
	const shortest, mostParts = time.Minute, 10_000
	length := c.lengthOf(refused)
	widest := length / 2 // for a reply that was too large, or a limit that cannot be read
	if accounting, err := c.Client.AccountingFacts(ctx); err == nil {
		limit, err := units.ParseTimeLimit(accounting.Setting("MaxQueryTimeRange"))
		if err == nil && limit.Or(length) < length {
			widest = limit.Or(0)
		}
	}
	if refused.Since.IsZero() || widest < shortest || length/widest > mostParts {
		return false
	}
	c.widest.Store(int64(widest))
	return true
}

const (
	// idsPerCall keeps sacct's --jobs argument well under the kernel's 128 KiB.
	idsPerCall = 4000
	// indexedIDs stays under the 200 ids from which MariaDB may scan the whole table of jobs, in place of an index.
	indexedIDs = 190
)

func (f *fetch) byID(ctx context.Context, ids []job.ID, perCall int) iter.Seq2[*job.Job, error] {
	return f.inBatches(ctx, slurm.RecordQuery{IDs: ids, Detail: sacct.Use}, perCall)
}

func (f *fetch) inBatches(ctx context.Context, query slurm.RecordQuery, perCall int) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		ids := slices.Compact(slices.SortedFunc(slices.Values(query.IDs), job.ID.Compare))
		for batch := range slices.Chunk(ids, perCall) {
			query := query
			query.IDs = batch
			for record, err := range f.ask(ctx, query) {
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
	}
}

func (f *fetch) ask(ctx context.Context, query slurm.RecordQuery) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		query.Version = f.ClientVersion(ctx)
		var report sacct.Report
		// The facts are waited for only at the first record, since they are fetched beside the call.
		spots := sync.OnceValue(func() blindSpots { return blindSpotsOf(new(f.Facts(ctx))) })
		f.Client.Records(ctx, query, &report)(func(record *job.Job, err error) bool {
			if err == nil {
				spots().forget(record)
			}
			return yield(record, err)
		})
		f.Notes.AddProblems("sacct", &report)
		f.unreadable += report.Unreadable.Count + report.Unclear.Count
	}
}
