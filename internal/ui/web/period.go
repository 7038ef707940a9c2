package web

import (
	"cmp"
	"net/url"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var periodParameters = []string{"period", "since", "until"}

// period is the time that a page covers. Its preset is empty where dates were given.
type period struct {
	units.Window
	preset string
}

// preset is a period that is one click away. Each starts at midnight, where the store's sums do.
type preset struct {
	name, label string
	window      func(now time.Time) units.Window
}

const defaultPreset = "30d"

func presets() []preset {
	days := func(count int) func(time.Time) units.Window {
		return func(now time.Time) units.Window {
			return units.Window{Since: usage.Day.Around(now.AddDate(0, 0, 1-count)).Since}
		}
	}
	monthsAgo := func(now time.Time, count int) units.Window {
		return usage.Month.Around(usage.Month.Around(now).Since.AddDate(0, -count, 1))
	}
	return []preset{
		{"7d", "7 days", days(7)},
		{defaultPreset, "30 days", days(30)},
		{"90d", "90 days", days(90)},
		{"last-month", "Last month", func(now time.Time) units.Window { return monthsAgo(now, 1) }},
		{"12m", "12 months", func(now time.Time) units.Window { return units.Window{Since: monthsAgo(now, 11).Since} }},
	}
}

// longestPeriod bounds the work of one page.
const longestPeriod = 3660 * units.Day

// periodOf reads since and until as the command line does, or else a preset.
func periodOf(query url.Values, now time.Time) (*period, error) {
	if !query.Has("since") && !query.Has("until") {
		name := cmp.Or(query.Get("period"), defaultPreset)
		for _, p := range presets() {
			if p.name == name {
				return &period{p.window(now.Local()), name}, nil
			}
		}
		return nil, badRequest("period: there is no %q: write 7d, 30d, 90d, last-month or 12m, or give since and until.", name)
	}
	var p period
	var err error
	end := now
	if query.Has("until") {
		if p.Until, err = units.ParseDate(query.Get("until"), now); err != nil {
			return nil, badRequest("until: %v.", err)
		}
		if p.Until.Before(now) {
			end = p.Until
		}
	}
	if p.Since = units.Midnight(end).AddDate(0, 0, -30); query.Has("since") {
		if p.Since, err = units.ParseDate(query.Get("since"), now); err != nil {
			return nil, badRequest("since: %v.", err)
		}
	}
	switch {
	case !p.Since.Before(end):
		return nil, badRequest("The period would start at %s, which is not before its end: choose an earlier start.", units.FormatTime(p.Since))
	case end.Sub(p.Since) > longestPeriod:
		return nil, badRequest("A period can be at most ten years: choose a later start.")
	}
	return &p, nil
}
