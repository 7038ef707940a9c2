package usage

import (
	"time"
)

// Sums is the part of some jobs that lies in a span of time.
type Sums struct {
	Amounts
	// waits are in seconds.
	waits []uint32

	// Waiting counts the jobs that are still in the queue. The first of them has waited since WaitingSince.
	Waiting      int
	WaitingSince time.Time
}

// Add counts another group too. The two must have no job in common, or else it is counted twice.
func (s *Sums) Add(other *Sums) {
	s.merge(&other.Amounts)
	s.waits = append(s.waits, other.waits...)
	s.addWaiting(other.Waiting, other.WaitingSince)
}

func (s *Sums) addWaiting(count int, since time.Time) {
	s.Waiting += count
	if !since.IsZero() && (s.WaitingSince.IsZero() || since.Before(s.WaitingSince)) {
		s.WaitingSince = since
	}
}

// Jobs counts the jobs that ran. As in sreport, a requeued job counts once for each time that it ran.
func (s *Sums) Jobs() int { return int(s.values[started] + s.values[carried]) }

// Started counts those of the jobs that started in the span.
func (s *Sums) Started() int { return int(s.values[started]) }

// Failures counts the runs that ended in a failure.
func (s *Sums) Failures() int { return int(s.values[failed]) }

// WasSuspended reports whether any job was suspended, so that its time is only spread evenly, not placed exactly.
func (s *Sums) WasSuspended() bool { return s.values[suspended] > 0 }
