package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const monthLayout = "2006-01"

func (s *selection) addWindow(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&s.since, "since", "S", "", "from this `date`: 2026-03-01, 7d, 12h, yesterday")
	cmd.Flags().StringVarP(&s.until, "until", "E", "", "up to this `date` (a day means its start)")
	cmd.Flags().StringVar(&s.month, "month", "", "only this `month`, such as 2026-03")
	cmd.MarkFlagsMutuallyExclusive("month", "since")
	cmd.MarkFlagsMutuallyExclusive("month", "until")
}

// hasWindow reports whether a flag says when, so that no default does.
func (s *selection) hasWindow() bool { return s.since != "" || s.until != "" || s.month != "" }

// window reads the flags. With no start given, it is as long as length, or open if that is zero.
func (s *selection) window(now time.Time, length time.Duration) (units.Window, error) {
	if s.month != "" {
		return monthWindow(s.month, now)
	}
	var w units.Window
	var err error
	end := now
	if s.until != "" {
		if w.Until, err = units.ParseDate(s.until, now); err != nil {
			return w, usagef("--until: %w", err)
		}
		if w.Until.Before(now) {
			end = w.Until
		}
	}
	if s.since != "" {
		if w.Since, err = units.ParseDate(s.since, now); err != nil {
			return w, usagef("--since: %w", err)
		}
	} else if length > 0 {
		w.Since = end.Add(-length).Truncate(time.Minute)
	}
	if !w.Since.IsZero() && !w.Since.Before(end) {
		return w, usagef("the window would start at %s, which is not before its end, %s: give an earlier --since",
			units.FormatTime(w.Since), units.FormatTime(end))
	}
	return w, nil
}

func monthWindow(text string, now time.Time) (units.Window, error) {
	first, err := time.ParseInLocation(monthLayout, text, time.Local)
	// The first midnight may be one that daylight saving skips.
	month := usage.Month.Around(first.Add(units.Day))
	if err != nil || month.Since.After(now) {
		return units.Window{}, usagef("--month: %q is not a month that has begun: write it like %s", text, now.Format(monthLayout))
	}
	return month, nil
}
