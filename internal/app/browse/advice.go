package browse

import (
	"context"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// MostAdvisedFrom bounds the jobs that one piece of advice is learnt from.
const MostAdvisedFrom = 20_000

// Advised is ranked advice, and the jobs that it comes from.
type Advised struct {
	Filter job.Filter
	Risk   units.Ratio
	Advice []advice.Advice
}

// Advice advises on one user's workloads as `sfit advise` does: from the 90 days before a time, or before now.
func (v *View) Advice(ctx context.Context, user string, until time.Time) (Advised, error) {
	const days = 90
	end := v.Now()
	if !until.IsZero() && until.Before(end) {
		end = until
	} else {
		until = time.Time{}
	}
	filter := job.Filter{Users: []string{user}, Window: units.Window{Since: units.Midnight(end.AddDate(0, 0, -days)), Until: until}}
	return askOf(ctx, v, &v.site.advice, "advice", filter, func(ctx context.Context, filter job.Filter) (Advised, error) {
		list, err := v.site.list(ctx, Listing{Filter: filter, Most: MostAdvisedFrom, MostRead: MostAdvisedFrom})
		if !list.Older.IsZero() {
			filter.Window.Since = list.Older
		}
		return Advised{filter, v.site.Risk, advice.Workloads(list.Jobs, advice.Options{Risk: v.site.Risk, Facts: v.Facts()})}, err
	})
}
