package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// When chooses a time: by its ends, as a month, quarter or year, or by the name of a Period.
type When struct{ Since, Until, Month, Quarter, Year, Period string }

// Exactly chooses a window that has both its ends.
func Exactly(w units.Window) When {
	return When{Since: fmt.Sprint("uts", w.Since.Unix()), Until: fmt.Sprint("uts", w.Until.Unix())}
}

// Period is a time with a name. Each starts at midnight, where the store's sums do.
type Period struct {
	Name string
	// It is so many whole days and today, or so many whole months and this one.
	days, months int
}

// The periods that questions take by default.
const (
	ThirtyDays = "30d"
	LastMonth  = "last-month"
)

// Periods are the times that can be chosen by name.
var Periods = []Period{{"7d", 7, 0}, {ThirtyDays, 30, 0}, {"90d", 90, 0}, {LastMonth, 0, 1}, {"12m", 0, 11}}

// Window returns the time that was chosen, or else the default.
func (s *Session) Window(when When, otherwise Defaults) (window units.Window, err error) {
	now := s.Now().Local()
	switch {
	case when.Month != "":
		return monthWindow(when.Month, now)
	case when.Quarter != "":
		return quarterWindow(when.Quarter, now)
	case when.Year != "":
		return yearWindow(when.Year, now)
	case when.Period != "":
		return periodWindow(when.Period, now)
	case when == When{}:
		when.Since = otherwise.Since
	}
	end := now
	if when.Until != "" {
		if window.Until, err = units.ParseDate(when.Until, now); err != nil {
			return window, BadOptionf("until", "%w", err)
		}
		if window.Until.Unix() <= 0 {
			return window, BadOptionf("until", "%q is before any job: give a later date", when.Until)
		}
		if window.Until.Before(now) {
			end = window.Until
		}
	}
	switch {
	case when.Since != "":
		if window.Since, err = units.ParseDate(when.Since, now); err != nil {
			return window, BadOptionf("since", "%w", err)
		}
	case otherwise.WholeDays:
		window.Since = daysBefore(end, int(otherwise.Length/units.Day))
	case otherwise.Length > 0:
		window.Since = end.Add(-otherwise.Length).Truncate(time.Minute)
	}
	if !window.Since.IsZero() && !window.Since.Before(end) {
		return window, Invalidf(
			"the window would start at %s, which is not before its end, %s: give an earlier --since",
			units.FormatTime(window.Since), units.FormatTime(end))
	}
	if longest := s.Bounds.Period; longest > 0 && cmp.Or(when.Since, when.Until) != "" && end.Sub(window.Since) > longest {
		return window, BadOptionf("since", "here a period can be at most %d years: start later", longest/(365*units.Day))
	}
	return window, nil
}

func daysBefore(end time.Time, days int) time.Time {
	return usage.Day.Around(end.Local().AddDate(0, 0, -days)).Since
}

func periodWindow(name string, now time.Time) (units.Window, error) {
	for _, period := range Periods {
		if period.Name != name {
			continue
		}
		month := usage.Month.Around(usage.Month.Around(now).Since.AddDate(0, -period.months, 1))
		switch {
		case period.days > 0:
			return units.Window{Since: daysBefore(now, period.days)}, nil
		case name == LastMonth:
			return month, nil
		}
		return units.Window{Since: month.Since}, nil
	}
	return units.Window{}, BadOptionf("period", "there is no %q: write 7d, 30d, 90d, last-month or 12m", name)
}

func monthWindow(text string, now time.Time) (units.Window, error) {
	const layout = "2006-01"
	first, err := time.ParseInLocation(layout, text, time.Local)
	// The first midnight may be one that daylight saving skips.
	month := usage.Month.Around(first.Add(units.Day))
	if err != nil || month.Since.After(now) {
		return month, BadOptionf("month", "%q is not a month that has begun: write it like %s", text, now.Format(layout))
	}
	return month, nil
}

func quarterWindow(text string, now time.Time) (units.Window, error) {
	year, number, _ := strings.Cut(strings.ToUpper(text), "Q")
	first, err := time.ParseInLocation("2006", strings.TrimSuffix(year, "-"), time.Local)
	quarter := slices.Index([]string{"1", "2", "3", "4"}, number)
	window := months(first, 3*quarter, 3)
	if err != nil || quarter < 0 || window.Since.After(now) {
		return window, BadOptionf("quarter", "%q is not a quarter that has begun: write it like %d-Q1", text, now.Year())
	}
	return window, nil
}

func yearWindow(text string, now time.Time) (units.Window, error) {
	first, err := time.ParseInLocation("2006", text, time.Local)
	window := months(first, 0, 12)
	if err != nil || window.Since.After(now) {
		return window, BadOptionf("year", "%q is not a year that has begun: write it like %d", text, now.Year())
	}
	return window, nil
}

// months returns so many whole months, after skipping some from the start of a year.
func months(year time.Time, skipped, count int) units.Window {
	start := func(month int) time.Time { return usage.Month.Around(year.AddDate(0, month, 1)).Since }
	return units.Window{Since: start(skipped), Until: start(skipped + count)}
}
