// Package live follows running jobs from the login node. It reads the queue, samples the jobs that are being
// looked at within a budget of controller requests, and on request looks at a job's processes.
package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

const (
	// DefaultInterval is the time between two readings of the queue.
	DefaultInterval = 10 * time.Second
	// ShortestInterval spares the controller.
	ShortestInterval = 5 * time.Second
	// shortestSpan is the least time over which whole seconds of CPU make a usable rate.
	shortestSpan = 4 * time.Second
	// MostEnded is how many ended jobs stay in the list.
	MostEnded = 100
)

// Monitor follows the jobs that a filter selects. Only Watch may be called while another of its methods runs.
type Monitor struct {
	Client *slurm.Client
	// Accounting names the steps, and has those that ended. Without its answer, only running steps count.
	Accounting history.Source
	Filter     job.Filter
	// Refs, if there are any, narrows the list to those jobs.
	Refs []job.Ref
	// User is the caller.
	User string
	Now  func() time.Time

	opened, readAt  time.Time
	failure         error
	entries, ended  []*sched.Entry
	tracks          map[job.Number]*track
	accountingAfter time.Time
	countsPageCache bool

	mutex   sync.Mutex
	watched []*Row
	changed chan struct{}
}

// track is what is remembered of a running job whose use the caller may see.
type track struct {
	entry *sched.Entry
	use   *Use
	tried time.Time
}

// Snapshot is the list at one moment. It never changes, so it may be shared.
type Snapshot struct {
	// At is when the queue was last read, and zero if never.
	At time.Time
	// Failure is why the latest reading failed. The rows are then those of At.
	Failure error
	// Rows has each array folded. Only Once puts them in order.
	Rows   []*Row
	Counts Counts
	// CountsPageCache says that this cluster's memory figures include files that the kernel keeps.
	CountsPageCache bool
}

// Refresh reads the queue. On failure the last list stays.
func (m *Monitor) Refresh(ctx context.Context) error {
	if m.opened.IsZero() {
		m.opened = m.Now()
	}
	query := slurm.QueueQuery{Filter: m.Filter, Ended: true, Local: true}
	query.Filter.States = nil // a job that ends must not just vanish
	for _, ref := range m.Refs {
		query.Numbers = append(query.Numbers, ref.Number)
	}
	entries, err := m.Client.Queue(ctx, query)
	m.failure = err
	if err != nil {
		return err
	}
	if len(m.Refs) > 0 {
		entries = Named(entries, m.Refs)
	}
	m.keepEnded(entries)
	m.readAt = m.Now()
	m.entries = slices.DeleteFunc(entries, func(e *sched.Entry) bool {
		return e.State.HasEnded() || len(m.Filter.States) > 0 && !slices.Contains(m.Filter.States, e.State)
	})
	tracks := map[job.Number]*track{}
	for _, e := range m.entries {
		if e.State != job.Running || !m.maySee(e) {
			continue
		}
		t := m.tracks[e.Raw]
		if t == nil || !t.entry.Start.Equal(e.Start) { // a requeued job starts afresh
			t = &track{use: notSampled}
		}
		t.entry, tracks[e.Raw] = e, t
	}
	m.tracks = tracks
	return nil
}

// Named returns the entries that any of the references names, each once.
func Named(entries []*sched.Entry, refs []job.Ref) []*sched.Entry {
	var named []*sched.Entry
	seen := map[job.Number]bool{}
	for _, ref := range refs {
		for _, e := range queue.Named(entries, ref) {
			if !seen[e.Raw] {
				named, seen[e.Raw] = append(named, e), true
			}
		}
	}
	return named
}

// maySee reports whether sstat would answer. It cannot reach another cluster.
func (m *Monitor) maySee(e *sched.Entry) bool {
	return (e.User == m.User || m.User == "root") && m.Client.Cluster == ""
}

// keepEnded remembers the jobs that ended under the user's eyes: their own, and those on the screen.
func (m *Monitor) keepEnded(entries []*sched.Entry) {
	missing := map[job.Number]*sched.Entry{}
	for _, e := range m.ended {
		missing[e.Raw] = e
	}
	for _, row := range m.watchedRows() {
		for _, r := range row.Members() {
			if missing[r.Raw] == nil && !r.State.HasEnded() {
				missing[r.Raw] = r.Entry
			}
		}
	}
	var ended []*sched.Entry
	for _, e := range entries {
		isOwnAndNew := e.User == m.User && e.End.After(m.opened) && len(m.Filter.States) == 0
		if e.State.HasEnded() && (missing[e.Raw] != nil || isOwnAndNew || len(m.Refs) > 0) {
			ended = append(ended, e)
		}
		delete(missing, e.Raw)
	}
	for _, e := range missing {
		if e.State.IsActive() {
			gone := *e
			gone.State, gone.End = Gone, m.Now()
			e = &gone
		}
		if e.State.HasEnded() {
			ended = append(ended, e)
		}
	}
	slices.SortFunc(ended, func(a, b *sched.Entry) int { return cmp.Or(b.End.Compare(a.End), b.ID.Compare(a.ID)) })
	m.ended = slices.Clone(ended[:min(len(ended), MostEnded)])
}

// Snapshot returns the list as it is now.
func (m *Monitor) Snapshot() *Snapshot {
	entries := slices.Concat(m.entries, m.ended)
	block, rows := make([]Row, len(entries)), make([]*Row, len(entries))
	for i, e := range entries {
		block[i], rows[i] = Row{Entry: e, Use: notSampled, IsHidden: !m.maySee(e)}, &block[i]
		if t := m.tracks[e.Raw]; t != nil && e.State == job.Running {
			block[i].Use = t.use
		}
	}
	return &Snapshot{m.readAt, m.failure, fold(rows), Count(rows...), m.countsPageCache}
}

// Once reads the queue and samples the first rows of an order. Called again, it samples the same jobs.
func (m *Monitor) Once(ctx context.Context, order Order) (*Snapshot, error) {
	if err := m.Refresh(ctx); err != nil {
		return nil, err
	}
	rows := Arrange(m.Snapshot().Rows, order, Search{})
	if sampled := sampledOf(rows); len(sampled) > 0 {
		rows = sampled
	}
	m.Sample(ctx, rows, history.MostSampled, func() {})
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	snapshot := m.Snapshot() // a deadline costs only the samples that were late
	snapshot.Rows = Arrange(snapshot.Rows, order, Search{})
	return snapshot, nil
}

// sampledOf narrows rows, and the tasks of arrays, to those that have figures.
func sampledOf(rows []*Row) []*Row {
	var sampled []*Row
	for _, row := range rows {
		if !row.Use.At.IsZero() {
			narrowed := *row
			narrowed.Tasks = sampledOf(row.Tasks)
			sampled = append(sampled, &narrowed)
		}
	}
	return sampled
}

// Watch says which rows are on the screen. Only those are sampled.
func (m *Monitor) Watch(rows []*Row) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.watched = slices.Clone(rows)
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

func (m *Monitor) watchedRows() []*Row {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.watched
}

// Follow reads the queue at each tick, and samples what Watch names as far as the budget goes, until the
// context ends. It publishes each new state.
func (m *Monitor) Follow(ctx context.Context, ticks <-chan time.Time, budget *Budget, publish func(*Snapshot)) {
	// The first figures are borrowed for, and paid back within half a minute.
	loan := 4
	changed := make(chan struct{}, 1)
	m.mutex.Lock()
	m.changed = changed
	m.mutex.Unlock()
	publish(m.Snapshot())
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticks:
			_ = m.Refresh(ctx) //nolint:errcheck // the snapshot carries it
			publish(m.Snapshot())
		case <-changed:
			calls := m.Sample(ctx, m.watchedRows(), budget.samples(loan), func() { publish(m.Snapshot()) })
			if calls > 0 {
				loan = 0
			}
		}
	}
}
