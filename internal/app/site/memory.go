package site

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Memory is a history small enough to need no store: a saved file, or the demo.
type Memory struct {
	From history.Source
	// Since is where to start reading. Now is nil for a file, which never changes. Update must be called before all else.
	Since time.Time
	Now   func() time.Time

	loaded atomic.Pointer[loaded]
}

type loaded struct {
	records, newest []*job.Job
	at              time.Time
}

// Update implements History.
func (m *Memory) Update(ctx context.Context, _ func()) error {
	if m.Now == nil && m.loaded.Load() != nil {
		return nil
	}
	var fresh loaded
	var query history.Query
	query.Window.Since = m.Since
	if m.Now != nil {
		fresh.at = m.Now()
	}
	for record, err := range m.From.Records(ctx, query) {
		if err != nil {
			return err
		}
		fresh.records = append(fresh.records, record)
	}
	fresh.newest = slices.Clone(fresh.records)
	slices.Reverse(fresh.newest)
	slices.SortStableFunc(fresh.newest, func(a, b *job.Job) int { return cmp.Compare(app.EndOf(b), app.EndOf(a)) })
	m.loaded.Store(&fresh)
	return nil
}

// Extent implements History.
func (m *Memory) Extent(context.Context) (Extent, error) {
	return Extent{Synced: m.loaded.Load().at, IsFixed: m.Now == nil}, nil
}

// Source implements History.
func (m *Memory) Source() history.Source { return m }

// Newest implements History.
func (m *Memory) Newest(_ context.Context, filter job.Filter) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		for _, record := range m.loaded.Load().newest {
			if filter.MatchesOwner(record) && record.Overlaps(filter.Window) && !yield(copyOf(record), nil) {
				return
			}
		}
	}
}

// LastEvent returns the latest time in any record, or the zero time.
func (m *Memory) LastEvent() (last time.Time) {
	for _, j := range m.loaded.Load().records {
		last = slices.MaxFunc([]time.Time{last, j.Submit, j.Start, j.End}, time.Time.Compare)
	}
	return last
}

// Records implements history.Source. Its readers link and sample the jobs that they get, so each gets copies.
func (m *Memory) Records(_ context.Context, query history.Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		for _, record := range m.loaded.Load().records {
			if query.MatchesOwner(record) && record.Overlaps(query.Window) && !yield(copyOf(record), nil) {
				return
			}
		}
	}
}

// Lookup implements history.Source.
func (m *Memory) Lookup(_ context.Context, refs []job.Ref) (found []*job.Job, _ error) {
	for _, record := range m.loaded.Load().records {
		if slices.ContainsFunc(refs, func(ref job.Ref) bool { return ref.MayName(record) }) {
			found = append(found, copyOf(record))
		}
	}
	return found, nil
}

// Facts implements history.Source.
func (m *Memory) Facts(ctx context.Context) cluster.Facts { return m.From.Facts(ctx) }

func copyOf(j *job.Job) *job.Job {
	copied := *j
	if j.State.IsActive() {
		copied.Steps = slices.Clone(j.Steps)
	}
	return &copied
}
