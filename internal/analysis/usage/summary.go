package usage

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Summary is the fold of some records.
type Summary struct {
	Request
	// Untimed counts the records that ran at no known time, and so lie in no window or period.
	Untimed int
	// SetAside names the jobs that a summary by Outcome has left out, as they do not stand alone.
	SetAside []job.ID
	// Placements are all that a summary by Nodes has.
	Placements Placements

	series map[Key]*series
}

// Tally is the sums of the jobs that have one key: a row of a summary.
type Tally struct {
	Key
	Sums
}

// series is the rows of one key's periods, oldest first. A map of all the rows would be a hundred times as large.
type series struct {
	key  Key
	rows []*Tally
}

// New returns an empty summary.
func New(request Request) *Summary { return &Summary{Request: request, series: map[Key]*series{}} }

func (s *Summary) row(key Key) *Tally {
	start := key.Start
	key.Start = 0
	of := s.series[key]
	if of == nil {
		// A name may be a slice of a large buffer, which must not stay alive for it.
		for _, name := range key.names() {
			*name = strings.Clone(*name)
		}
		of = &series{key: key}
		s.series[key] = of
	}
	at, exists := len(of.rows), false
	if at > 0 && of.rows[at-1].Start >= start {
		byStart := func(row *Tally, start int64) int { return cmp.Compare(row.Start, start) }
		at, exists = slices.BinarySearchFunc(of.rows, start, byStart)
	}
	if !exists {
		of.rows = slices.Insert(of.rows, at, &Tally{Key: of.key})
		of.rows[at].Start = start
	}
	return of.rows[at]
}

func (s *Summary) keyOf(j *job.Job) Key {
	key := Key{Cluster: j.Cluster, User: j.User, Account: j.Account, Partition: j.Partition, QOS: j.QOS}
	key.Outcome, key.GPUModel, key.CPUs = j.State, j.Allocated.GPUType, j.CPUs()
	if s.By.Has(Workload) {
		key.Workload = WorkloadOf(j)
	}
	return s.project(key)
}

// Add counts a job, with all its attempts.
func (s *Summary) Add(j *job.Job) {
	for _, record := range j.Records() {
		s.AddWithin(record, s.Window)
	}
}

// AddWithin counts the part of one attempt that lies in a span of the window.
func (s *Summary) AddWithin(j *job.Job, span units.Window) {
	if s.By.Has(Nodes) {
		s.Placements.addWithin(j, span)
		return
	}
	if s.By.Has(Outcome) {
		s.addOutcome(j, span)
		return
	}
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
		if to >= last {
			return
		}
		from = to
	}
}

// neverRan allows for releases before 22.05, where a job cancelled in the queue starts as it ends.
func neverRan(j *job.Job) bool {
	return j.State == job.Cancelled && j.Start.Equal(j.End) && j.Elapsed.Or(0) == 0 &&
		j.NodeList == "" && len(j.Steps) == 0
}

func (s *Summary) addPiece(sums *Sums, j *job.Job, r *run, from, to int64, opensRow bool) {
	sums.addPart(r, from, to)
	count := int64(1)
	if j.State == job.Resizing { // the run's last record counts it
		count = 0
	}
	if from == r.start {
		sums.values[started] += count
		if wait, known := j.Wait().Get(); known && s.Waits {
			sums.waits = append(sums.waits, uint32(min(wait/time.Second, math.MaxUint32)))
		}
	} else if opensRow {
		sums.values[carried] += count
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
func (s *Summary) Rows() []*Tally {
	periods := map[int64][]*Tally{}
	byKey := func(a, b *series) int { return a.key.Compare(&b.key) }
	for _, of := range slices.SortedFunc(maps.Values(s.series), byKey) {
		for _, row := range of.rows {
			periods[row.Start] = append(periods[row.Start], row)
		}
	}
	var rows []*Tally
	for _, start := range slices.Sorted(maps.Keys(periods)) {
		rows = append(rows, periods[start]...)
	}
	return rows
}

// Regroup adds rows up under fewer dimensions. Periods stay apart.
func Regroup(rows []*Tally, by Dimensions) []*Tally {
	groups := New(Request{})
	for _, row := range rows {
		groups.row(row.Only(by)).Add(&row.Sums)
	}
	return groups.Rows()
}

// Spread adds each row to the rows of the keys that it is given, such as those of an account and its ancestors.
func Spread(rows []*Tally, keys func(Key) []Key) []*Tally {
	spread := New(Request{})
	for _, row := range rows {
		for _, key := range keys(row.Key) {
			spread.row(key).Add(&row.Sums)
		}
	}
	return spread.Rows()
}

// Total adds up rows of one period.
func Total(rows []*Tally) *Tally {
	var total Tally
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
func Empty(key Key) *Tally {
	row := &Tally{Key: key}
	row.add(cpuAllocated, 0)
	row.add(gpuAllocated, 0)
	return row
}
