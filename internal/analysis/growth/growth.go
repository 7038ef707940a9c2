// Package growth tells when memory that keeps growing will reach its limit.
package growth

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Reading is how full a limit was at one moment.
type Reading struct {
	At    time.Time
	Share units.Ratio
}

// Until returns the time from the last reading until the limit is reached. It is unknown unless the growth is steady:
// a program that has loaded its data, or that frees memory now and then, is no cause for alarm.
func Until(readings []Reading) units.Maybe[time.Duration] {
	// A few seconds say nothing about next week.
	const fewest, furthest = 4, 500
	if len(readings) < fewest {
		return units.Maybe[time.Duration]{}
	}
	first, middle, last := readings[0], readings[(len(readings)-1)/2], readings[len(readings)-1]
	lately := readings[len(readings)-1-max(len(readings)/4, 2)]
	var longest time.Duration
	for _, pair := range [][2]Reading{{first, middle}, {middle, last}, {lately, last}} {
		left, grows := AtRate(pair[0], pair[1], last).Get()
		if !grows {
			return units.Maybe[time.Duration]{}
		}
		longest = max(longest, left)
	}
	for _, reading := range readings {
		if reading.Share > last.Share {
			return units.Maybe[time.Duration]{}
		}
	}
	return units.KnownIf(longest, longest <= furthest*last.At.Sub(first.At))
}

// AtRate returns how long after the last reading the limit is reached, at the rate between two readings.
func AtRate(from, to, last Reading) units.Maybe[time.Duration] {
	if to.Share <= from.Share || last.Share >= 1 || !to.At.After(from.At) {
		return units.Maybe[time.Duration]{}
	}
	seconds := to.At.Sub(from.At).Seconds() * float64((1-last.Share)/(to.Share-from.Share))
	return units.Known(units.Seconds(seconds).Duration().Round(time.Second))
}
