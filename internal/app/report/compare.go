package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Comparison is a report, and the same report of the period before.
type Comparison[T any] struct {
	Now, Before Side[T]
	// IsRunning says that the period has not ended, so that Before is only the start of its own.
	IsRunning bool
}

// Side is one period of a comparison.
type Side[T any] struct {
	Answer[T]
	// Window always has both ends.
	Window units.Window
	// IsPartial says that its figures may be too low, and IsMissing that it has none.
	IsPartial, IsMissing bool
}

// Asking is a pointer to a Request, or to a request that embeds one.
type Asking[R any] interface {
	*R
	shared() *Request
}

func (r *Request) shared() *Request { return r }

// Of makes one kind of report.
type Of[R, T any] func(context.Context, *app.Session, R) (Answer[T], error)

// Compare makes any report twice: as it is asked for, and of the period before.
func Compare[R any, P Asking[R], T any](
	ctx context.Context, s *app.Session, request R, of Of[R, T],
) (c Comparison[T], err error) {
	asked := P(&request).shared()
	if err := asked.checkComparable(s); err != nil {
		return c, err
	}
	c.Now.IsPartial = s.Notes.FindsMissing(func() { c.Now.Answer, err = of(ctx, s, request) })
	if err != nil {
		return c, err
	}
	reached := c.Now.countedUntil
	if reached.IsZero() {
		reached = jobsReach(ctx, s, c.Now.Scope.Filter)
	}
	if !reached.After(c.Now.asked.Since) {
		return c, app.BadOptionf("compare", "the history ends before this period begins: run `sfit sync`")
	}
	c.Now.Window, c.Before.Window = periodBefore(c.Now.asked, reached)
	c.IsRunning = !c.Now.asked.Until.IsZero() && c.Now.Window.Until.Before(c.Now.asked.Until)
	if c.Before.Window.Since.Year() < 1971 {
		return c, app.BadOptionf("compare", "no job is as old as the period before this one: give a later --since")
	}
	asked.When, asked.isBefore = app.Exactly(c.Before.Window), true
	c.Before.IsPartial = s.Notes.FindsMissing(func() { c.Before.Answer, err = of(ctx, s, request) })
	if _, isMissing := errors.AsType[app.NotFound](err); isMissing {
		c.Before.IsPartial, c.Before.IsMissing, err = true, true, nil
	}
	if c.Before.IsPartial {
		const note = "The figures of the period before, %s, are incomplete, so no change is given."
		s.Notes.AddMissing(fmt.Sprintf(note, c.Before.Window))
	} else if !s.Can(app.SelectByDefault) {
		s.Notes.Add("A file does not tell from when it has every job: check that it covers the period before.")
	}
	return c, err
}

func (r *Request) checkComparable(s *app.Session) error {
	grouping, err := r.grouping(0)
	switch {
	case err != nil:
		return err
	case grouping.Period != "":
		return app.BadOptionf("compare", "it sets two whole periods side by side, and --by %s divides one: give one of them",
			grouping.Period)
	case s.Can(app.SelectByDefault):
		return nil
	}
	window, err := s.Window(r.When, app.Defaults{})
	if err == nil && (window.Since.IsZero() || window.Until.IsZero()) {
		return app.BadOptionf("compare", "a file has no period of its own: give --month, or --since and --until")
	}
	return err
}

// jobsReach returns the moment up to which the history has a filter's jobs.
func jobsReach(ctx context.Context, s *app.Session, filter job.Filter) time.Time {
	reached := s.JobsAsOf()
	if stored, isStored := s.Jobs().(*history.Stored); isStored && reached.IsZero() {
		reached, _ = stored.LastSync(ctx, filter) //nolint:errcheck // the report has just read the same state
	}
	return cmp.Or(reached, s.Now()).Truncate(time.Second)
}

// periodBefore returns the part of a period that has passed, and what to set it against: as many whole months, or else
// an equally long time. Of a period that still runs, the same length is taken from the start of the one before.
func periodBefore(period units.Window, reached time.Time) (passed, before units.Window) {
	period.Until = cmp.Or(period.Until, reached)
	since, until := period.Since.Local(), period.Until.Local()
	starts := func(p usage.Period) bool {
		return p.Around(since).Since.Equal(since) && p.Around(until).Since.Equal(until)
	}
	before = units.Window{Since: since.Add(since.Sub(until)), Until: since}
	// Noon is safe from daylight saving, which gives some days 23 or 25 hours.
	noon := since.Add(units.Day / 2)
	switch {
	case starts(usage.Month):
		months := 12*(until.Year()-since.Year()) + int(until.Month()-since.Month())
		before.Since = usage.Month.Around(noon.AddDate(0, -months, 0)).Since
	case starts(usage.Day):
		days := int(math.Round(float64(until.Sub(since)) / float64(units.Day)))
		before.Since = usage.Day.Around(noon.AddDate(0, 0, -days)).Since
	}
	if !reached.Before(until) {
		return period, before
	}
	if end := before.Since.Add(reached.Sub(since)); end.Before(before.Until) {
		before.Until = end
	}
	return units.Window{Since: since, Until: reached}, before
}
