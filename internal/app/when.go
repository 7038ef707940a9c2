package app

import (
	"cmp"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// When chooses a time: by its ends, as a month, or by the name of a Period.
type When struct{ Since, Until, Month, Period string }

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
