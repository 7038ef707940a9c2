package usage

import (
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Totals sums whole jobs: an array, a list, a user's. Its ratios are ratios of sums, and every attempt counts.
type Totals struct {
	Amounts
	// Jobs counts pending array tasks too, and a requeued job once.
	Jobs   int
	States map[job.State]int
}

// TotalsOf sums the jobs.
func TotalsOf(jobs []*job.Job) Totals {
	var totals Totals
	for _, j := range jobs {
		totals.Add(j)
	}
	return totals
}

// Add counts one more job.
func (t *Totals) Add(j *job.Job) {
	t.count(j.State, j.ID.Count())
	records := j.Records()
	for i, record := range records {
		t.addAttempt(record, i == len(records)-1)
	}
}

// AddEarlier counts the earlier records of a job whose last one has been counted.
func (t *Totals) AddEarlier(j *job.Job) {
	records := j.Records()
	for _, earlier := range records[:len(records)-1] {
		t.addAttempt(earlier, false)
	}
}

// AddTally counts a row of a summary by Outcome.
func (t *Totals) AddTally(tally *Tally) {
	t.count(tally.Outcome, int(tally.values[jobs]))
	t.merge(&tally.Amounts)
}

// Merge counts another group too.
func (t *Totals) Merge(other *Totals) {
	for state, count := range other.States {
		t.count(state, count)
	}
	t.merge(&other.Amounts)
}

func (t *Totals) count(state job.State, count int) {
	if t.States == nil {
		t.States = map[job.State]int{}
	}
	t.Jobs += count
	t.States[state] += count
}

// StandsAlone reports whether an ended record counts in every window that holds its end, whatever other records
// there are. One that may run again does not, nor one that was cancelled before its --begin.
func StandsAlone(j *job.Job) bool {
	return !j.State.MayRunAgain() && j.State != job.Revoked && !j.WaitingSince().After(j.End)
}

func (s *Summary) addOutcome(j *job.Job, span units.Window) {
	switch {
	case !span.Contains(j.End):
	case StandsAlone(j):
		tally := s.row(s.keyOf(j))
		tally.add(jobs, int64(j.ID.Count()))
		tally.addAttempt(j, true)
	default:
		s.SetAside = append(s.SetAside, j.ID)
	}
}

// bases settles which of two equal peaks is a group's: the later.
var bases = [...]job.Basis{"", job.Measured, job.Estimate, job.LowerBound}

func (a *Amounts) addAttempt(j *job.Job, isLast bool) {
	u := j.Usage()
	a.addUse(j, &u)
	if !u.CPUEfficiency().IsKnown() {
		a.addScaled(cpuUnmatched, u.CPUUsed, 1000)
	}
	if isLast && j.HasStarted() && !u.CPUUsed.IsKnown() && u.Elapsed != units.Known(time.Duration(0)) {
		a.add(unmeasured, 1)
	}
	if ran, known := u.Elapsed.Get(); known {
		a.add(longest, int64(ran))
	}
	if u.TimeEfficiency().IsKnown() && !j.State.IsActive() {
		a.add(limited, int64(u.Elapsed.Or(0).Seconds()))
		if j.State != job.Resizing { // the parts of a run share one limit
			a.add(allowed, int64(u.TimeLimit.Or(0).Seconds()))
		}
	}
	if wait, known := j.Wait().Get(); known && !j.ResumesAfterResize() {
		a.add(waited, int64(wait.Seconds()))
		a.add(waitCount, 1)
	}
	if peak := int64(u.MemoryPeak.Or(0)); peak > 0 {
		a.add(highestPeak, peak*int64(len(bases))+int64(slices.Index(bases[:], u.MemoryBasis)))
	}
}

// Unmeasured counts the jobs that ran with no record of their CPU use.
func (t *Totals) Unmeasured() int { return int(t.values[unmeasured]) }

// Elapsed is the sum of the run times.
func (t *Totals) Elapsed() units.Maybe[units.Seconds] { return t.seconds(elapsed, 1) }

// Longest is the run time of the longest attempt.
func (t *Totals) Longest() units.Maybe[time.Duration] {
	return units.KnownIf(time.Duration(t.values[longest]), t.has(longest))
}

// TimeEfficiency is run time over the limit, of the attempts that have ended.
func (t *Totals) TimeEfficiency() units.Maybe[units.Ratio] {
	return units.Divide(t.seconds(limited, 1), t.seconds(allowed, 1))
}

// MemoryPeak is that of the largest attempt.
func (t *Totals) MemoryPeak() units.Maybe[units.Bytes] {
	return units.NonZero(units.Bytes(t.values[highestPeak] / int64(len(bases))))
}

// MemoryBasis says how far MemoryPeak can be trusted.
func (t *Totals) MemoryBasis() job.Basis { return bases[t.values[highestPeak]%int64(len(bases))] }

// MeanWait is the mean wait of the attempts that started.
func (t *Totals) MeanWait() units.Maybe[time.Duration] {
	mean := units.Seconds(t.values[waited]) / units.Seconds(max(t.values[waitCount], 1))
	return units.KnownIf(mean.Duration().Round(time.Second), t.has(waitCount))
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
func (t *Totals) StatesInOrder() []job.State {
	return slices.SortedFunc(maps.Keys(t.States), job.State.Compare)
}
