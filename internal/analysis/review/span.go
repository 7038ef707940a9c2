package review

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Span reaches from the first start of some jobs to their last end, or to now for those that run.
type Span struct{ First, Last time.Time }

// Add widens the span to each attempt of a job.
func (s *Span) Add(j *job.Job) {
	for _, attempt := range j.Attempts() {
		if attempt.Start.IsZero() || !attempt.HasStarted() || attempt.Start.Equal(attempt.End) && attempt.NodeList == "" {
			continue
		}
		end := attempt.End
		if end.IsZero() {
			end = attempt.Start.Add(attempt.Elapsed.Or(0) + attempt.Suspended.Or(0))
		}
		s.Merge(Span{attempt.Start, end})
	}
}

// Merge widens the span to another.
func (s *Span) Merge(other Span) {
	if other.Compare(*s) < 0 {
		s.First = other.First
	}
	if other.Last.After(s.Last) {
		s.Last = other.Last
	}
}

// Compare orders spans by their start. One that has none is last.
func (s Span) Compare(other Span) int {
	if s.First.IsZero() || other.First.IsZero() {
		return other.First.Compare(s.First)
	}
	return s.First.Compare(other.First)
}

// Wall is the span's length, which is unknown if no job has started.
func (s Span) Wall() units.Maybe[time.Duration] {
	return units.KnownIf(s.Last.Sub(s.First), !s.First.IsZero())
}
