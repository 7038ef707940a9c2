package web

import (
	"context"
	"slices"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
)

// Prepare works out the slowest answers before anyone asks: those of the widest view for each period, and the advice
// for the busiest users. It only saves time, so it leaves any failure for the first who asks to meet.
//
//nolint:errcheck // see above
func (s *Server) Prepare(ctx context.Context) {
	const manyJobs, mostUsers, usualTop = 2000, 30, 10
	session := s.Site.Widest()
	session.Bounds = bounds(true)
	scheduler.Quotas(ctx, session, scheduler.QuotaRequest{All: true, SubAccounts: true})
	var users []*report.Consumer
	for _, period := range app.Periods {
		var request report.Request
		request.Period = period.Name
		o, err := browse.OverviewOf(ctx, session, request)
		if err != nil {
			return
		}
		report.WaitsOf(ctx, session, request)
		report.WasteOf(ctx, session, report.WasteRequest{Request: request, Rank: report.CPU, Top: usualTop})
		if period.Name == "90d" {
			report.NodesOf(ctx, session, request)
			users = slices.Clone(o.Rankings.Users.Rows)
		}
	}
	slices.SortFunc(users, func(a, b *report.Consumer) int { return b.Jobs() - a.Jobs() })
	for _, row := range users[:min(len(users), mostUsers)] {
		if row.Jobs() >= manyJobs && ctx.Err() == nil {
			advise.For(ctx, session, advise.Request{Selection: app.Selection{Users: []string{row.User}}})
		}
	}
}
