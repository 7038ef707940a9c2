package web

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Prepare works out the slowest answers before anyone asks: those of the widest view for each preset, and the advice
// for the busiest users. It only saves time, so it stops at a failure, which the first to ask will then meet.
func (s *Server) Prepare(ctx context.Context) {
	site := s.Site.Widest()
	for _, p := range presets() {
		filter, err := site.Narrow(job.Filter{Window: p.window(site.Now().Local())})
		if err != nil || ctx.Err() != nil {
			return
		}
		o, err := readOverview(ctx, site, filter)
		_, waitsErr := site.Waits(ctx, filter, report.Grouping{By: usage.Partition, Sizes: report.DefaultSizes})
		_, wasteErr := site.Waste(ctx, filter, report.WasteOptions{By: usage.User, Rank: report.CPU, Top: usualTop})
		if errors.Join(err, waitsErr, wasteErr) != nil {
			return
		}
		if p.name == "90d" {
			prepareAdvice(ctx, site, o.Users.Rows)
		}
	}
}

func prepareAdvice(ctx context.Context, site *browse.View, users []*report.Consumer) {
	const manyJobs, mostUsers = 2000, 30
	busiest := slices.SortedFunc(slices.Values(users), func(a, b *report.Consumer) int { return b.Jobs() - a.Jobs() })
	for _, row := range busiest[:min(len(busiest), mostUsers)] {
		if row.Jobs() < manyJobs || ctx.Err() != nil {
			return
		}
		if _, err := site.Advice(ctx, row.User, time.Time{}); err != nil {
			return
		}
	}
}
