package usage

import (
	"math/bits"
	"slices"
	"sort"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// WaitBounds are the upper ends of a histogram's buckets, each left out of its bucket. The last bucket has none.
var WaitBounds = [...]time.Duration{
	time.Minute, 10 * time.Minute, time.Hour, 4 * time.Hour, 12 * time.Hour, units.Day, 3 * units.Day,
}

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
	var longest uint32
	var counts [binCount]uint32
	for _, wait := range s.waits {
		sum, longest = sum+int64(wait), max(longest, wait)
		counts[binOf(wait)]++
	}
	ranks := [...]int{(w.Count - 1) / 2, w.Count / 2, (9*w.Count+9)/10 - 1}
	found := pickOut(s.waits, &counts, ranks[:])
	below := 0
	for i, bound := range WaitBounds {
		w.Histogram[i] = found.countBelow(uint32(bound/time.Second)) - below
		below += w.Histogram[i]
	}
	w.Histogram[len(WaitBounds)] = w.Count - below
	w.Median = units.Known(found.at(ranks[0])/2 + found.at(ranks[1])/2)
	w.P90 = units.Known(found.at(ranks[2]))
	w.Max = units.Known(time.Duration(longest) * time.Second)
	w.Mean = units.Known(units.Seconds(float64(sum) / float64(w.Count)).Duration())
	return w
}

// Sorting millions of waits is slow. They are counted in bins, 32 to each doubling, and only the bins that hold a
// wanted rank or bound are sorted.
const (
	binBits  = 5
	binCount = (32 - binBits + 1) << binBits
)

func binOf(wait uint32) int {
	shift := max(bits.Len32(wait)-binBits-1, 0)
	return shift<<binBits + int(wait>>shift)
}

// sample is the sorted waits of some bins.
type sample struct {
	waits []uint32
	// skipped counts, for each of those bins, the shorter waits that are not in the sample.
	skipped [binCount]uint32
}

func pickOut(waits []uint32, counts *[binCount]uint32, ranks []int) *sample {
	var isWanted [binCount]bool
	for _, bound := range WaitBounds {
		isWanted[binOf(uint32(bound/time.Second))] = true
	}
	var s sample
	before, skipped := 0, uint32(0)
	for bin, count := range counts {
		for count > 0 && len(ranks) > 0 && ranks[0] < before+int(count) {
			isWanted[bin], ranks = true, ranks[1:]
		}
		s.skipped[bin], before = skipped, before+int(count)
		if !isWanted[bin] {
			skipped += count
		}
	}
	for _, wait := range waits {
		if isWanted[binOf(wait)] {
			s.waits = append(s.waits, wait)
		}
	}
	slices.Sort(s.waits)
	return &s
}

// at returns the wait of a rank that was asked for, counted from 0.
func (s *sample) at(rank int) time.Duration {
	place := sort.Search(len(s.waits), func(i int) bool { return i+int(s.skipped[binOf(s.waits[i])]) >= rank })
	return time.Duration(s.waits[place]) * time.Second
}

// countBelow takes one of the WaitBounds.
func (s *sample) countBelow(bound uint32) int {
	place, _ := slices.BinarySearch(s.waits, bound)
	return place + int(s.skipped[binOf(bound)])
}
