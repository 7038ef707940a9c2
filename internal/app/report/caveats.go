package report

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Caveats is what makes a window's figures differ from sreport's, or lack something.
type Caveats struct {
	HasCurrentHour, HasPartHours, HasReservations bool
	// JobsPurgedAfter and StepsPurgedAfter are set, in Slurm's words, where the window is older than that.
	JobsPurgedAfter, StepsPurgedAfter string
}

// CaveatsOf asks accounting about a window. What it does not tell is left out.
func CaveatsOf(ctx context.Context, client *slurm.Client, window units.Window, now time.Time) Caveats {
	whole := WholeHours(window, now)
	c := Caveats{HasCurrentHour: window.Until.IsZero() || window.Until.After(hourOf(now))}
	c.HasPartHours = !whole.Since.Equal(window.Since) || !c.HasCurrentHour && !whole.Until.Equal(window.Until)
	if c.HasCurrentHour {
		whole.Until = now
	}
	var asking sync.WaitGroup
	asking.Go(func() {
		has, err := client.HasReservations(ctx, whole)
		c.HasReservations = has && err == nil
	})
	if accounting, err := client.AccountingFacts(ctx); err == nil {
		c.JobsPurgedAfter = purgedAfter(accounting.Setting("PurgeJobAfter"), window.Since, now)
		c.StepsPurgedAfter = purgedAfter(accounting.Setting("PurgeStepAfter"), window.Since, now)
	}
	asking.Wait()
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

// Purges says what Slurm may no longer have. Steps matter only to a report of use.
func (c Caveats) Purges(withSteps bool) []string {
	var sentences []string
	if c.JobsPurgedAfter != "" {
		sentences = append(sentences, "Slurm forgets jobs after "+c.JobsPurgedAfter+", so older ones count only if `sfit sync` kept them.")
	}
	if withSteps && c.StepsPurgedAfter != "" && c.StepsPurgedAfter != c.JobsPurgedAfter {
		sentences = append(sentences, "Slurm forgets what jobs used after "+c.StepsPurgedAfter+", unless `sfit sync` kept it.")
	}
	return sentences
}

// BesideSreport says why `sreport user` and `sreport cluster` give other hours. It is empty if they should agree.
func (c Caveats) BesideSreport(wasSuspended bool) []string {
	var reasons []string
	for _, r := range []struct {
		holds  bool
		reason string
	}{
		{c.HasCurrentHour, "leaves out the current hour"},
		{c.HasPartHours, "rounds the window to whole hours"},
		{c.HasReservations, "charges for reservations even while they are idle"},
		{c.JobsPurgedAfter != "", "still counts the jobs that Slurm has forgotten"},
		{wasSuspended, "knows when jobs were suspended, which here is spread over their run"},
	} {
		if r.holds {
			reasons = append(reasons, r.reason)
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	return []string{"sreport's figures may differ: it " + strings.Join(reasons, "; it ") + "."}
}
