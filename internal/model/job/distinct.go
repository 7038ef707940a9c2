package job

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Distinct returns the records of joined dumps as one sacct call would have: the richest copy of each, every task
// once, and each job's attempts oldest first. It also counts the copies that it left out.
func Distinct(records []*Job) (distinct []*Job, repeats int) {
	ordered := slices.Clone(records)
	slices.SortStableFunc(ordered, func(a, b *Job) int {
		return cmp.Or(a.ID.Compare(b.ID), strings.Compare(a.ID.Range, b.ID.Range), a.began().Compare(b.began()))
	})
	// Copies lie near each other, and the bound keeps an id that is there very often from costing seconds.
	const mostCompared = 100
	for _, record := range ordered {
		near := distinct[max(len(distinct)-mostCompared, 0):]
		at := slices.IndexFunc(near, record.isCopyOf)
		if at < 0 {
			distinct = append(distinct, record)
			continue
		}
		richer, poorer := near[at], record
		if record.IsRicherThan(richer) {
			richer, poorer = poorer, richer
		}
		near[at] = richer.completedFrom(poorer)
		repeats++
	}
	slices.SortStableFunc(distinct, func(a, b *Job) int { return a.began().Compare(b.began()) })
	return CountTasksOnce(distinct), repeats
}

// began orders attempts, whichever times the input has.
func (j *Job) began() time.Time { return cmp.Or(j.Start, j.Submit, j.End) }

// isCopyOf allows for dumps with other columns, time zones and precision, and for a view of a job that went on since.
func (j *Job) isCopyOf(other *Job) bool {
	if j.ID != other.ID || !mayEqual(strings.ToLower(j.Cluster), strings.ToLower(other.Cluster)) ||
		!mayEqual(j.User, other.User) {
		return false
	}
	mayBeTwoAttempts := j.State.MayRunAgain() || other.State.MayRunAgain()
	sameOutcome := mayEqual(j.State, other.State) && mayEqual(j.Elapsed, other.Elapsed)
	switch {
	case j.isOutdatedBy(other) || other.isOutdatedBy(j):
		return true
	case !j.Submit.IsZero() && j.Submit.Equal(other.Submit):
		return !mayBeTwoAttempts || mayEqual(j.Start, other.Start) || sameOutcome && j.End.Equal(other.End)
	case j.State.IsActive() || j.State.IsWaiting() || other.State.IsActive() || other.State.IsWaiting():
		return mayEqual(j.Submit, other.Submit) && mayEqual(j.Start, other.Start) &&
			(!mayBeTwoAttempts || !j.Start.IsZero() && !other.Start.IsZero())
	}
	// A spreadsheet drops the seconds, and another zone moves every time by the same quarters of an hour.
	const zoneStep, widestShift = 15 * time.Minute, 26 * time.Hour
	var shifts []time.Duration
	for _, times := range [][2]time.Time{{j.Submit, other.Submit}, {j.Start, other.Start}, {j.End, other.End}} {
		if !times[0].IsZero() && !times[1].IsZero() {
			shifts = append(shifts, times[0].Truncate(time.Minute).Sub(times[1].Truncate(time.Minute)).Abs())
		}
	}
	shifts = slices.Compact(shifts)
	if len(shifts) == 0 || len(shifts) == 1 && shifts[0] == 0 {
		return sameOutcome
	}
	return sameOutcome && !mayBeTwoAttempts && len(shifts) == 1 && shifts[0]%zoneStep == 0 && shifts[0] <= widestShift
}

// isOutdatedBy recognises an unfinished record of a job that has been requeued since, which reset its Submit.
func (j *Job) isOutdatedBy(later *Job) bool {
	const longestUnfinished = 30 * units.Day
	unfinished := j.State.IsActive() || j.State.IsWaiting()
	return unfinished && later.State.HasEnded() && !j.Submit.IsZero() && later.Submit.After(j.Submit) &&
		later.Submit.Sub(j.Submit) < longestUnfinished
}

func mayEqual[T comparable](a, b T) bool {
	var unknown T
	return a == unknown || b == unknown || a == b
}

// completedFrom returns the record with the owner, times and request that only a poorer copy has.
func (j *Job) completedFrom(poorer *Job) *Job {
	whole := *j
	whole.Raw, whole.Cluster = cmp.Or(j.Raw, poorer.Raw), cmp.Or(j.Cluster, poorer.Cluster)
	whole.User, whole.Account = cmp.Or(j.User, poorer.User), cmp.Or(j.Account, poorer.Account)
	whole.Partition, whole.QOS = cmp.Or(j.Partition, poorer.Partition), cmp.Or(j.QOS, poorer.QOS)
	whole.Name, whole.TimeLimit = cmp.Or(j.Name, poorer.Name), j.TimeLimit.Else(poorer.TimeLimit)
	whole.Submit, whole.Start = cmp.Or(j.Submit, poorer.Submit), cmp.Or(j.Start, poorer.Start)
	if poorer.State.HasEnded() {
		whole.State, whole.End = cmp.Or(j.State, poorer.State), cmp.Or(j.End, poorer.End)
		whole.Elapsed = j.Elapsed.Else(poorer.Elapsed)
	}
	whole.Allocated.CPUs = j.Allocated.CPUs.Else(poorer.Allocated.CPUs)
	whole.Allocated.GPUs = j.Allocated.GPUs.Else(poorer.Allocated.GPUs)
	if !j.Memory().IsKnown() {
		whole.Allocated.Memory = poorer.Memory()
	}
	return &whole
}

// TaskLedger finds the tasks that a range of waiting ones still lists, though they have a record of their own.
// An older dump has such ranges, and so does sacct for a moment as a task starts.
type TaskLedger map[arrayKey]*listedTasks

type arrayKey struct {
	cluster string
	number  Number
}

type listedTasks struct {
	// bits has one for each index, in words of 64.
	bits map[uint32]uint64
	// latest is the last Submit among them, which tells an earlier array with the same number.
	latest time.Time
}

// Add lists the tasks of a record, if it has any.
func (l TaskLedger) Add(j *Job) {
	if !j.ID.InArray() {
		return
	}
	key := arrayKey{j.Cluster, j.ID.Number}
	if l[key] == nil || l[key].isBefore(j) {
		l[key] = &listedTasks{bits: map[uint32]uint64{}}
	}
	listed := l[key]
	for index := range j.ID.Tasks().All() {
		listed.bits[index/64] |= 1 << (index % 64)
	}
	if j.Submit.After(listed.latest) {
		listed.latest = j.Submit
	}
}

func (t *listedTasks) has(index uint32) bool { return t.bits[index/64]&(1<<(index%64)) != 0 }

func (t *listedTasks) isBefore(j *Job) bool {
	return !t.latest.IsZero() && j.Submit.Sub(t.latest) > longestSubmissionSpread
}

// Unlisted returns a range without the tasks that are listed, or nil if that leaves none. It returns any other
// record as it is.
func (l TaskLedger) Unlisted(j *Job) *Job {
	listed := l[arrayKey{j.Cluster, j.ID.Number}]
	if j.ID.Kind != Remainder || listed == nil || listed.isBefore(j) ||
		!j.Submit.IsZero() && listed.latest.Sub(j.Submit) > longestSubmissionSpread {
		return j
	}
	left := slices.DeleteFunc(slices.Collect(j.ID.Tasks().All()), listed.has)
	switch len(left) {
	case 0:
		return nil
	case j.ID.Count():
		return j
	}
	narrowed := *j
	narrowed.ID.Range = TasksOf(left).String()
	if _, throttle, isThrottled := strings.Cut(j.ID.Range, "%"); isThrottled {
		narrowed.ID.Range += "%" + throttle
	}
	return &narrowed
}

// CountTasksOnce takes out of each range the tasks that another record tells more of: their own, a range that was
// cancelled, or a shorter and so later view of the same range. It reuses the slice.
func CountTasksOnce(records []*Job) []*Job {
	var ranges []int
	for at, j := range records {
		if j.ID.Kind == Remainder {
			ranges = append(ranges, at)
		}
	}
	if len(ranges) == 0 {
		return records
	}
	ledger := TaskLedger{}
	for _, j := range records {
		if j.ID.Kind == Task {
			ledger.Add(j)
		}
	}
	slices.SortStableFunc(ranges, func(a, b int) int {
		x, y := records[a], records[b]
		return cmp.Or(countTrue(y.State.HasEnded())-countTrue(x.State.HasEnded()), x.ID.Count()-y.ID.Count())
	})
	for n, at := range ranges {
		records[at] = ledger.Unlisted(records[at])
		if records[at] != nil && n < len(ranges)-1 {
			ledger.Add(records[at])
		}
	}
	return slices.DeleteFunc(records, func(j *Job) bool { return j == nil })
}
