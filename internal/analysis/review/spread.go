package review

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// HistogramBins is the number of equal bins from a spread's minimum to its maximum.
const HistogramBins = 16

// Spread is how one figure varies over an array's tasks. With a Count of 0, nothing is known.
type Spread[T units.Number] struct {
	Count                 int
	Min, Median, P95, Max T
	Histogram             []float64
	// Outliers are the tasks far from the rest, the farthest first.
	Outliers []Reading[T]
}

// Reading is one task's figure.
type Reading[T units.Number] struct {
	Task  job.ID
	Value T
}

// spreadOf describes the readings. isOutlier is asked of each value, with the quartiles.
func spreadOf[T units.Number](readings []Reading[T], isOutlier func(value, lower, median, upper T) bool) Spread[T] {
	if len(readings) == 0 {
		return Spread[T]{}
	}
	slices.SortStableFunc(readings, func(a, b Reading[T]) int { return cmp.Compare(a.Value, b.Value) })
	count := len(readings)
	// By nearest rank, so that the figure is one that a task really had.
	quantile := func(share float64) T { return readings[max(int(math.Ceil(share*float64(count)-1e-9)), 1)-1].Value }
	s := Spread[T]{
		Count: count, Min: readings[0].Value, Median: (readings[(count-1)/2].Value + readings[count/2].Value) / 2,
		P95: quantile(0.95), Max: readings[count-1].Value, Histogram: make([]float64, HistogramBins),
	}
	lower, upper := quantile(0.25), quantile(0.75)
	const fewestForOutliers = 4
	for _, reading := range readings {
		bin := 0
		if s.Max > s.Min {
			bin = min(int(float64(reading.Value-s.Min)/float64(s.Max-s.Min)*HistogramBins), HistogramBins-1)
		}
		s.Histogram[bin]++
		if count >= fewestForOutliers && isOutlier(reading.Value, lower, s.Median, upper) {
			s.Outliers = append(s.Outliers, reading)
		}
	}
	if len(s.Outliers) > 0 && s.Outliers[0].Value > s.Median {
		slices.Reverse(s.Outliers)
	}
	return s
}

// farAbove finds values beyond Tukey's outer fence that are also twice the median, and more than noise above it.
func farAbove[T units.Number](noise T) func(value, lower, median, upper T) bool {
	return func(value, lower, median, upper T) bool {
		return value > upper+3*(upper-lower) && value >= 2*median && value-median > noise
	}
}

func farBelow[T units.Number](value, lower, median, upper T) bool {
	return value < lower-3*(upper-lower) && 2*value <= median
}
