package advice

import (
	"cmp"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Score is how a way of advising fared on one resource, over the completed jobs that fitted their own request.
type Score struct {
	Jobs, Advised, Killed int
	// Waste is weighed by run time for memory, and by CPUs for time. A killed job wastes all it was advised,
	// and then runs again with its own request.
	wasteBefore, wasteAfter float64
	// used is the jobs' core-seconds, and burnt those of the killed runs. A kill for memory may come at the very end.
	used, burnt float64
}

// KilledShare is the share of the jobs that needed more than they were advised.
func (s Score) KilledShare() units.Maybe[units.Ratio] { return shareOf(s.Killed, s.Jobs) }

// AdvisedShare is the share of the jobs that were given advice.
func (s Score) AdvisedShare() units.Maybe[units.Ratio] { return shareOf(s.Advised, s.Jobs) }

// BurntShare is the core time of the killed runs, as a share of that of the jobs.
func (s Score) BurntShare() units.Maybe[units.Ratio] { return shareOf(s.burnt, s.used) }

// WasteRemoved is the share of the waste in the users' own requests that the advice removes. It can be negative.
func (s Score) WasteRemoved() units.Maybe[units.Ratio] {
	return shareOf(s.wasteBefore-s.wasteAfter, s.wasteBefore)
}

// Keeps reports whether the kills stayed within a risk, in runs and in core-hours.
func (s Score) Keeps(risk units.Ratio) bool {
	return s.KilledShare().Or(0) <= risk && s.BurntShare().Or(0) <= BurntAllowed(risk)
}

// BurntAllowed is the share of core-hours that killed runs may take at a risk.
func BurntAllowed(risk units.Ratio) units.Ratio { return burntPerRisk * risk }

func shareOf[T units.Number](part, whole T) units.Maybe[units.Ratio] {
	return units.Divide(units.Known(part), units.Known(whole))
}

// fits reports whether a run's need is known and was within its own request, so that advice can be judged on it.
func (n *run) fits(r resource) bool {
	return n.isCompleted && n.reading[r] != killed && n.need[r] > 0 && n.need[r] <= n.limit(r)
}

func (s *Score) judge(n *run, r resource, advised float64) {
	if !n.fits(r) {
		return
	}
	need, asked, seconds, cpus := n.need[r], n.limit(r), n.need[wallTime], float64(n.granted)
	held, weight, untilKilled := cmp.Or(advised, asked), cpus, advised
	if r == memory {
		weight, untilKilled = seconds*float64(n.nodes), seconds
	}
	s.Jobs, s.used = s.Jobs+1, s.used+seconds*cpus
	if advised > 0 {
		s.Advised++
	}
	if need > held {
		s.Killed, s.burnt, held = s.Killed+1, s.burnt+untilKilled*cpus, held+asked
	}
	s.wasteBefore += weight * (asked - need)
	s.wasteAfter += weight * (held - need)
}

// CPUScore is how advice on CPUs fared, had every run slowed as much as its use of CPUs allows. Killed counts the runs
// that the slowdown would have pushed past the time limit that went with the advice. Waste is idle core time.
type CPUScore struct{ Score }

// Saved is the core time that would not have been held, less that of the killed runs.
func (s CPUScore) Saved() units.Seconds { return units.Seconds(s.wasteBefore - s.wasteAfter) }

func (s *CPUScore) judge(n *run, p *plan) {
	seconds := n.need[wallTime]
	held := seconds * float64(n.granted)
	idle := max(held-seconds*n.busyCPUs.Or(0), 0)
	s.Jobs, s.used, s.wasteBefore, s.wasteAfter = s.Jobs+1, s.used+held, s.wasteBefore+idle, s.wasteAfter+idle
	if p.cpus.total == n.cpus {
		return
	}
	s.Advised++
	slower, limit := seconds*slowdown(n.parallelShare(), n.cpus, p.cpus.total), p.answers[wallTime].limit
	if limit > 0 && slower > limit && seconds <= limit {
		burnt := limit * float64(p.cpus.granted)
		s.Killed, s.burnt, s.wasteAfter = s.Killed+1, s.burnt+burnt, s.wasteAfter+burnt
	} else {
		s.wasteAfter += slower*float64(p.cpus.granted) - held
	}
}

func (s *Score) add(other Score) {
	s.Jobs, s.Advised, s.Killed = s.Jobs+other.Jobs, s.Advised+other.Advised, s.Killed+other.Killed
	s.wasteBefore, s.wasteAfter = s.wasteBefore+other.wasteBefore, s.wasteAfter+other.wasteAfter
	s.used, s.burnt = s.used+other.used, s.burnt+other.burnt
}
