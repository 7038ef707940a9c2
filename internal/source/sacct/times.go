package sacct

import (
	"errors"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

var noTime time.Time

// dayCache remembers when recent days began, since finding a local time's offset costs more than reading a row.
type dayCache [32]struct {
	date string
	// start is 0 for a day on which the clocks change.
	start int64
}

const isoSeconds = "2006-01-02T15:04:05"

// parseTime reads sacct's local times and epochs, and what spreadsheets make of them.
func (days *dayCache) parseTime(cell string) (time.Time, error) {
	if len(cell) == len(isoSeconds) && cell[4] == '-' && (cell[10] == 'T' || cell[10] == ' ') {
		hour, minute, second := twoDigits(cell, 11), twoDigits(cell, 14), twoDigits(cell, 17)
		if start := days.start(cell[:10]); start != 0 && hour < 24 && minute < 60 && second < 60 && cell[13] == ':' && cell[16] == ':' {
			return time.Unix(start+hour*3600+minute*60+second, 0), nil
		}
	}
	if t := units.ParseEpoch(cell); len(cell) >= len("100000000") && !t.IsZero() {
		return t, nil
	}
	if meansNothing(cell) || cell == "0" {
		return noTime, nil
	}
	return parseUnusualTime(cell)
}

// twoDigits is 100 or more where the text has something else.
func twoDigits(text string, at int) int64 {
	tens, ones := text[at]-'0', text[at+1]-'0'
	if ones > 9 {
		return 100
	}
	return int64(tens)*10 + int64(ones)
}

func (days *dayCache) start(date string) int64 {
	day := &days[(int(date[8])*10+int(date[9]))%len(days)]
	if day.date != date {
		day.date, day.start = strings.Clone(date), 0
		t, err := time.ParseInLocation(time.DateOnly, date, time.Local)
		if err == nil && t.Hour() == 0 && t.AddDate(0, 0, 1).Sub(t) == units.Day {
			day.start = t.Unix()
		}
	}
	return day.start
}

func parseUnusualTime(cell string) (time.Time, error) {
	if t, ok := parseWithDate(cell, "2006-1-2", "2006/1/2", "2.1.2006", "2.1.06", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006"); ok {
		return t, nil
	}
	if t := units.ParseEpoch(asWholeNumber(cell)); t.Year() > 2000 {
		return t, nil
	}
	monthFirst, isMonthFirst := parseWithDate(cell, "1/2/2006", "1/2/06", "1-2-2006")
	dayFirst, isDayFirst := parseWithDate(cell, "2/1/2006", "2/1/06", "2-1-2006")
	switch {
	case isMonthFirst && isDayFirst && !monthFirst.Equal(dayFirst):
		return noTime, unclearError{errors.New("could be day/month or month/day; save dates as 2026-03-01T14:30:00")}
	case isMonthFirst:
		return monthFirst, nil
	case isDayFirst:
		return dayFirst, nil
	}
	return noTime, unclearError{errors.New("not a date with a time; unset SLURM_TIME_FORMAT and save again")}
}

func parseWithDate(cell string, dates ...string) (time.Time, bool) {
	for _, date := range dates {
		for _, clock := range []string{
			"T15:04:05", " 15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", "T15:04:05-0700", " 15:04", "T15:04", " 3:04:05 PM", " 3:04 PM",
		} {
			if t, err := time.ParseInLocation(date+clock, cell, time.Local); err == nil {
				return t.Local(), true
			}
		}
	}
	return noTime, false
}
