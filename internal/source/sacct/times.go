package sacct

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

var noTime time.Time

// parseTime reads sacct's local times and epochs, and what spreadsheets make of them.
func parseTime(cell string) (time.Time, error) {
	if t := units.ParseEpoch(cell); len(cell) >= len("100000000") && !t.IsZero() {
		return t, nil
	}
	if meansNothing(cell) || cell == "0" {
		return noTime, nil
	}
	if t, err := time.Parse(time.RFC3339, cell+"Z"); err == nil { // three times faster than any other layout
		year, month, day := t.Date()
		hour, minute, second := t.Clock()
		return time.Date(year, month, day, hour, minute, second, 0, time.Local), nil
	}
	return parseUnusualTime(cell)
}

func parseUnusualTime(cell string) (time.Time, error) {
	withOneMeaning := []string{"2006-1-2", "2006/1/2", "2.1.2006", "2.1.06", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006"}
	if t, ok := parseWithDate(cell, withOneMeaning...); ok {
		return t, nil
	}
	if t := units.ParseEpoch(asWholeNumber(cell)); t.Year() > 2000 {
		return t, nil
	}
	monthFirst, isMonthFirst := parseWithDate(cell, "1/2/2006", "1/2/06", "1-2-2006")
	dayFirst, isDayFirst := parseWithDate(cell, "2/1/2006", "2/1/06", "2-1-2006")
	switch {
	case isMonthFirst && isDayFirst && !monthFirst.Equal(dayFirst):
		return noTime, unclear("could be day/month or month/day; save dates as 2026-03-01T14:30:00")
	case isMonthFirst:
		return monthFirst, nil
	case isDayFirst:
		return dayFirst, nil
	}
	return noTime, unclear("not a date with a time; unset SLURM_TIME_FORMAT and save again")
}

func parseWithDate(cell string, dates ...string) (time.Time, bool) {
	for _, date := range dates {
		for _, clock := range []string{
			"T15:04:05", " 15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", "T15:04:05-0700",
			" 15:04", "T15:04", " 3:04:05 PM", " 3:04 PM",
		} {
			if t, err := time.ParseInLocation(date+clock, cell, time.Local); err == nil {
				return t.Local(), true
			}
		}
	}
	return noTime, false
}
