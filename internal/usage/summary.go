package usage

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/units"
)

// Summary is the fold of some records.
type Summary struct {
	Request
	// Untimed counts the records that ran at no known time, and are left out because a window or period was asked for.
	Untimed int

	rows map[Key]*Row
}

// Row is one group's sums.
type Row struct {
	Key
	Sums
}

// New returns an empty summary.
func New(request Request) *Summary { return &Summary{Request: request, rows: map[Key]*Row{}} }

func (s *Summary) row(key Key) *Row {
	row := s.rows[key]
	if row == nil {
		// A name may be a slice of a large buffer, which must not stay alive for it.
		for _, name := range key.names() {
			*name = strings.Clone(*name)
		}
		row = &Row{Key: key}
		s.rows[key] = row
	}
	return row
}

func (s *Summary) keyOf(j *job.Job) Key {
	key := Key{Cluster: j.Cluster, User: j.User, Account: j.Account, Partition: j.Partition, QOS: j.QOS, CPUs: j.CPUs()}
	if s.By.Has(Workload) {
		key.Workload = WorkloadOf(j)
	}
	return s.project(key)
}

// Add counts a job, with all its attempts.
func (s *Summary) Add(j *job.Job) {
	for _, earlier := range j.Earlier {
		s.AddWithin(earlier, s.Window)
	}
	s.AddWithin(j, s.Window)
}

// AddWithin counts the part of one attempt that lies in a span of the window.
func (s *Summary) AddWithin(j *job.Job, span units.Window) {
	if j.State.IsWaiting() && s.Period == "" && j.Overlaps(span) {
		s.row(s.keyOf(j)).addWaiting(j.ID.Count(), j.WaitingSince())
	}
	if !j.HasStarted() || neverRan(j) {
		return
	}
	r := runOf(j)
	if !r.isTimed && (s.Period != "" || span != units.Window{}) {
		s.Untimed++
		return
	}
	since, until := bounds(span)
	from, last := max(r.start, since), min(r.end, until)
	if r.start >= until || r.start < since && r.end <= since {
		return
	}
	key := s.keyOf(j)
	for {
		to, rowSince := last, s.Window.Since.Unix()
		if s.Period != "" {
			period := s.Period.Around(time.Unix(from, 0))
			key.Start, to = period.Since.Unix(), min(last, period.Until.Unix())
			rowSince = max(rowSince, key.Start)
		}
		s.addPiece(&s.row(key).Sums, j, &r, from, to, from == rowSince)
		if from = to; from >= last {
			return
		}
	}
}

// neverRan allows for releases before 22.05, where a job cancelled in the queue starts as it ends.
func neverRan(j *job.Job) bool {
	return j.State == job.Cancelled && j.Start.Equal(j.End) && j.Elapsed.Or(0) == 0 && j.NodeList == "" && len(j.Steps) == 0
}

func (s *Summary) addPiece(sums *Sums, j *job.Job, r *run, from, to int64, opensRow bool) {
	sums.addPart(r, from, to)
	if from == r.start {
		sums.values[started]++
		if wait, known := j.Wait().Get(); known && s.Waits {
			sums.waits = append(sums.waits, uint32(min(wait/time.Second, math.MaxUint32)))
		}
	} else if opensRow {
		sums.values[carried]++
	}
	if to == r.end && j.State.IsFailure() {
		sums.values[failed]++
	}
}

func bounds(w units.Window) (since, until int64) {
	if w.Until.IsZero() {
		return w.Since.Unix(), math.MaxInt64
	}
	return w.Since.Unix(), w.Until.Unix()
}

// StartedWithin reports whether an attempt's wait counts in a window.
func StartedWithin(j *job.Job, w units.Window) bool {
	return j.HasStarted() && !neverRan(j) && j.Wait().IsKnown() && w.Contains(j.Start)
}

// Rows returns the rows in order of their keys.
func (s *Summary) Rows() []*Row {
	rows := make([]*Row, 0, len(s.rows))
	for _, row := range s.rows {
		rows = append(rows, row)
	}
	return sorted(rows)
}

func sorted(rows []*Row) []*Row {
	slices.SortFunc(rows, func(a, b *Row) int { return a.Compare(&b.Key) })
	return rows
}

// Regroup adds rows up under fewer dimensions. Periods stay apart.
func Regroup(rows []*Row, by Dimensions) []*Row {
	return Spread(rows, func(key Key) []Key { return []Key{key.Only(by)} })
}

// Spread adds each row to the rows of the keys that it is given, such as those of an account and its ancestors.
func Spread(rows []*Row, keys func(Key) []Key) []*Row {
	spread := New(Request{})
	for _, row := range rows {
		for _, key := range keys(row.Key) {
			spread.row(key).Add(&row.Sums)
		}
	}
	return spread.Rows()
}

// Total adds up rows of one period.
func Total(rows []*Row) *Row {
	var total Row
	waits := 0
	for _, row := range rows {
		waits += len(row.waits)
	}
	total.waits = make([]uint32, 0, waits)
	for _, row := range rows {
		total.Add(&row.Sums)
	}
	return &total
}

// Empty returns the row of a group that is known to have held nothing.
func Empty(key Key) *Row {
	row := &Row{Key: key}
	row.add(cpuAllocated, 0)
	row.add(gpuAllocated, 0)
	return row
}
