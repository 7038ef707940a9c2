package usage

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/units"
)

// WaitBounds are the upper ends of a histogram's buckets, each left out of its bucket. The last bucket has none.
var WaitBounds = [...]time.Duration{time.Minute, 10 * time.Minute, time.Hour, 4 * time.Hour, 12 * time.Hour, units.Day, 3 * units.Day}

// Waits describes the waits of the jobs that started. All its figures are exact.
type Waits struct {
	Count                  int
	Median, P90, Max, Mean units.Maybe[time.Duration]
	Histogram              [len(WaitBounds) + 1]int
}

// Waits needs a summary that was asked for them. The median of an even count is the mean of the middle two;
// P90 is the shortest wait that nine in ten jobs did not exceed.
func (s *Sums) Waits() Waits {
	w := Waits{Count: len(s.waits)}
	if w.Count == 0 {
		return w
	}
	var sum int64
	for _, wait := range s.waits {
		sum += int64(wait)
		bucket := 0
		for bucket < len(WaitBounds) && time.Duration(wait)*time.Second >= WaitBounds[bucket] {
			bucket++
		}
		w.Histogram[bucket]++
	}
	at := func(rank int) time.Duration { return time.Duration(nthSmallest(s.waits, rank)) * time.Second }
	w.Median = units.Known(at((w.Count-1)/2)/2 + at(w.Count/2)/2)
	w.P90 = units.Known(at((9*w.Count+9)/10 - 1))
	w.Max = units.Known(time.Duration(slices.Max(s.waits)) * time.Second)
	w.Mean = units.Known(units.Seconds(float64(sum) / float64(w.Count)).Duration())
	return w
}

// nthSmallest finds the value of a rank, counted from 0, one byte at a time: far quicker than sorting millions.
func nthSmallest(values []uint32, rank int) uint32 {
	var found, settled uint32
	for shift := 24; shift >= 0; shift -= 8 {
		var counts [256]int
		for _, value := range values {
			if value&settled == found {
				counts[byte(value>>shift)]++
			}
		}
		digit := 0
		for ; rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		found, settled = found|uint32(digit)<<shift, settled|0xff<<shift
	}
	return found
}
