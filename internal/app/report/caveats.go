package report

import (
	"context"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
)

// Caveats is what makes a window's figures differ from sreport's, or lack something.
type Caveats struct {
	HasCurrentHour, HasPartHours, HasReservations bool
	Purged                                        app.Purged
	// StepsPurgedBefore is set where the window reaches back to jobs that Slurm keeps without their use.
	StepsPurgedBefore time.Time
}

func caveatsOf(ctx context.Context, s *app.Session, q question) Caveats {
	if s.Bookkeeping == nil {
		return Caveats{}
	}
	now, window := s.Now(), q.filter.Window
	whole := WholeHours(window, now)
	c := Caveats{HasCurrentHour: window.Until.IsZero() || window.Until.After(app.HourOf(now))}
	c.HasPartHours = !whole.Since.Equal(window.Since) || !c.HasCurrentHour && !whole.Until.Equal(window.Until)
	if c.HasCurrentHour {
		whole.Until = now
	}
	books := s.Bookkeeping(ctx, whole)
	c.HasReservations = books.HasReservations
	c.Purged = s.PurgedFrom(ctx, q.source, q.filter, books)
	steps := app.PurgeLine(books.Settings.Setting("PurgeStepAfter"), now)
	if window.Since.Before(steps) && steps.After(app.PurgeLine(books.Settings.Setting("PurgeJobAfter"), now)) {
		c.StepsPurgedBefore = steps
	}
	return c
}
