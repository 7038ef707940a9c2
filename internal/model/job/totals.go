package job

import (
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Share sums a part and its whole over the jobs where both are known, so that an unknown stays out of both sides.
type Share struct{ Part, Whole float64 }

func addShare[T units.Number](s *Share, part, whole units.Maybe[T], weight float64) {
	if units.Divide(part, whole).IsKnown() {
		s.Part += float64(part.Or(0)) * weight
		s.Whole += float64(whole.Or(0)) * weight
	}
}

func (s Share) plus(other Share) Share { return Share{s.Part + other.Part, s.Whole + other.Whole} }

// Ratio is unknown until something has been added.
func (s Share) Ratio() units.Maybe[units.Ratio] {
	return units.Divide(units.Known(s.Part), units.Known(s.Whole))
}

// Totals sums a group of jobs: an array, a user, a day. Its ratios are ratios of sums, and every attempt counts.
type Totals struct {
	// Jobs counts pending array tasks too, and a requeued job once.
	Jobs   int
	States map[State]int
	// Unmeasured counts the jobs that ran with no record of their CPU use.
	Unmeasured int

	CPUUsed, CPUAllocated, CPUUnused units.Maybe[units.Seconds]
	GPUAllocated, Billing            units.Maybe[units.Seconds]
	// Elapsed and Waited are sums of wall time; Waits counts the attempts in Waited.
	Elapsed, Waited units.Maybe[units.Seconds]
	Waits           int

	// CPU is in CPU-seconds and Time in seconds. Memory is in byte-seconds: each peak is weighed by its run time.
	CPU, Memory, Time Share

	// MemoryPeak and Longest are those of the largest and the longest attempt.
	MemoryPeak  units.Maybe[units.Bytes]
	MemoryBasis Basis
	Longest     units.Maybe[time.Duration]
}

// Total sums the jobs.
func Total(jobs []*Job) Totals {
	var totals Totals
	for _, j := range jobs {
		totals.Add(j)
	}
	return totals
}

// Add counts one more job.
func (t *Totals) Add(j *Job) {
	if t.States == nil {
		t.States = map[State]int{}
	}
	count := j.ID.Count()
	t.Jobs += count
	t.States[j.State] += count
	for _, earlier := range j.Earlier {
		t.addAttempt(earlier)
	}
	if measured := t.addAttempt(j); !measured && j.HasStarted() {
		t.Unmeasured++
	}
}

func (t *Totals) addAttempt(j *Job) (measured bool) {
	u := j.Usage()
	t.CPUUsed = units.Sum(t.CPUUsed, u.CPUUsed)
	t.CPUAllocated = units.Sum(t.CPUAllocated, u.CPUAllocated)
	t.CPUUnused = units.Sum(t.CPUUnused, u.CPUUnused())
	t.GPUAllocated = units.Sum(t.GPUAllocated, u.GPUAllocated)
	t.Billing = units.Sum(t.Billing, u.Billing)
	elapsed := u.Elapsed.Or(0).Seconds()
	t.Elapsed = units.Sum(t.Elapsed, units.KnownIf(units.Seconds(elapsed), u.Elapsed.IsKnown()))
	if wait, known := j.Wait().Get(); known {
		t.Waited = units.Sum(t.Waited, units.Known(units.Seconds(wait.Seconds())))
		t.Waits++
	}
	addShare(&t.CPU, u.CPUUsed, u.CPUAllocated, 1)
	addShare(&t.Memory, u.MemoryPeak, u.MemoryAllocated, elapsed)
	if elapsed > 0 && !j.State.IsActive() {
		addShare(&t.Time, u.Elapsed, u.TimeLimit, 1/float64(time.Second))
	}
	if u.MemoryPeak.Or(0) > t.MemoryPeak.Or(0) {
		t.MemoryPeak, t.MemoryBasis = u.MemoryPeak, u.MemoryBasis
	}
	t.Longest = units.Max(t.Longest, u.Elapsed)
	return u.CPUUsed.IsKnown() || u.Elapsed == units.Known(time.Duration(0))
}

// Merge adds another group's sums.
func (t *Totals) Merge(other *Totals) {
	if t.States == nil {
		t.States = map[State]int{}
	}
	for state, count := range other.States {
		t.States[state] += count
	}
	t.Jobs, t.Unmeasured, t.Waits = t.Jobs+other.Jobs, t.Unmeasured+other.Unmeasured, t.Waits+other.Waits
	t.CPUUsed, t.CPUAllocated = units.Sum(t.CPUUsed, other.CPUUsed), units.Sum(t.CPUAllocated, other.CPUAllocated)
	t.CPUUnused, t.GPUAllocated = units.Sum(t.CPUUnused, other.CPUUnused), units.Sum(t.GPUAllocated, other.GPUAllocated)
	t.Billing, t.Elapsed, t.Waited = units.Sum(t.Billing, other.Billing), units.Sum(t.Elapsed, other.Elapsed), units.Sum(t.Waited, other.Waited)
	t.CPU, t.Memory, t.Time = t.CPU.plus(other.CPU), t.Memory.plus(other.Memory), t.Time.plus(other.Time)
	if other.MemoryPeak.Or(0) > t.MemoryPeak.Or(0) {
		t.MemoryPeak, t.MemoryBasis = other.MemoryPeak, other.MemoryBasis
	}
	t.Longest = units.Max(t.Longest, other.Longest)
}

// MeanWait is the mean wait of the attempts that started.
func (t *Totals) MeanWait() units.Maybe[time.Duration] {
	return units.KnownIf((t.Waited.Or(0) / units.Seconds(max(t.Waits, 1))).Duration().Round(time.Second), t.Waits > 0)
}

// Failures counts the jobs that ended in a failure.
func (t *Totals) Failures() int {
	failures := 0
	for state, count := range t.States {
		if state.IsFailure() {
			failures += count
		}
	}
	return failures
}

// StatesInOrder returns the states that occur, the usual ones first.
func (t *Totals) StatesInOrder() []State {
	return slices.SortedFunc(maps.Keys(t.States), State.Compare)
}
