package usage

import (
	"math/bits"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// run is one attempt's whole amounts, and the seconds over which they are spread.
type run struct {
	start, end int64
	// isTimed is false for a record with no times, which can be neither clipped nor put in a period.
	isTimed bool
	whole   Amounts
}

func runOf(j *job.Job) run {
	r := timesOf(j)
	r.whole.addUse(j, new(j.Usage()))
	return r
}

// Extent returns the first and last moment to which an ended attempt adds anything.
func Extent(j *job.Job) (first, last time.Time) {
	r := timesOf(j)
	return time.Unix(min(r.start, j.End.Unix()), 0), time.Unix(r.end, 0)
}

func timesOf(j *job.Job) run {
	r := run{start: j.Start.Unix(), end: j.End.Unix(), isTimed: true}
	length := int64((j.Elapsed.Or(0) + j.Suspended.Or(0)).Seconds())
	switch {
	case j.Start.IsZero() && j.End.IsZero():
		r.start, r.end, r.isTimed = 0, length, false
	case j.Start.IsZero():
		r.start = r.end - length
	case j.End.IsZero() || r.end < r.start: // still running, or local times as daylight saving ends
		r.end = r.start + length
	}
	return r
}

// addPart adds the share of a run that lies between two of its moments. Each share is the difference of two
// rounded running totals, so the shares of any cut add up to the whole.
func (s *Sums) addPart(r *run, from, to int64) {
	s.known |= r.whole.known
	isWhole := from == r.start && to == r.end
	for m, whole := range r.whole.values[:jobs] {
		switch {
		case isWhole:
			s.values[m] += whole
		case whole > 0:
			s.values[m] += r.upTo(whole, to) - r.upTo(whole, from)
		}
	}
}

func (r *run) upTo(whole, moment int64) int64 {
	high, low := bits.Mul64(uint64(whole), uint64(moment-r.start))
	part, _ := bits.Div64(high, low, uint64(r.end-r.start))
	return int64(part)
}

// WorkloadOf names the work that a job belongs to, as advice does. Stored summaries hold these names: see Format.
func WorkloadOf(j *job.Job) string { return advice.WorkloadOf(j).Name }
