package report

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Caveats is what makes a window's figures differ from sreport's, or lack something.
type Caveats struct {
	HasCurrentHour, HasPartHours, HasReservations bool
	// JobsPurgedAfter and StepsPurgedAfter are set, in Slurm's words, where the window is older than that.
	JobsPurgedAfter, StepsPurgedAfter string
}

func caveatsOf(ctx context.Context, s *app.Session, window units.Window) Caveats {
	if s.Bookkeeping == nil {
		return Caveats{}
	}
	now := s.Now()
	whole := WholeHours(window, now)
	c := Caveats{HasCurrentHour: window.Until.IsZero() || window.Until.After(hourOf(now))}
	c.HasPartHours = !whole.Since.Equal(window.Since) || !c.HasCurrentHour && !whole.Until.Equal(window.Until)
	if c.HasCurrentHour {
		whole.Until = now
	}
	books := s.Bookkeeping(ctx, whole)
	c.HasReservations = books.HasReservations
	c.JobsPurgedAfter = purgedAfter(books.Settings.Setting("PurgeJobAfter"), window.Since, now)
	c.StepsPurgedAfter = purgedAfter(books.Settings.Setting("PurgeStepAfter"), window.Since, now)
	return c
}

// purgedAfter returns a setting such as "12 months*" in plain words, if it reaches a moment.
func purgedAfter(setting string, moment, now time.Time) string {
	var count int
	var unit string
	if _, err := fmt.Sscan(strings.TrimSuffix(setting, "*"), &count, &unit); err != nil {
		return ""
	}
	limit, err := units.ParseDate(fmt.Sprint(count, unit), now)
	if err != nil || !moment.Before(limit) {
		return ""
	}
	return units.Plural(count, strings.TrimSuffix(unit, "s"))
}
