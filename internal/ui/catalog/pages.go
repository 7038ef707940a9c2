package catalog

import (
	"context"
	"net/url"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/jobs"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/view"
)

var overviewPage = &Question{
	Pages: []string{"/{$}", "/accounts/{account}", "/users/{user}"}, Menu: "Overview",
	Define: func(f *Form) Ask {
		var request report.Request
		f.Selection(&request.Selection)
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return shown(view.Overview)(browse.OverviewOf(ctx, s, request))
		}
	},
}

var workloadPage = &Question{
	Pages: []string{"/workload"}, Routed: listRouted, Paged: url.Values{"sort": {"-id"}},
	Define: func(f *Form) Ask {
		var request jobs.ListRequest
		f.list(&request)
		f.Controls = nil
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return laidOut(view.Workload, f.Layout)(browse.WorkloadOf(ctx, s, request))
		}
	},
}

var searchPage = &Question{
	Pages: []string{"/search"},
	Define: func(f *Form) Ask {
		var request report.Request
		f.Selection(&request.Selection)
		f.Controls = nil
		text := f.String("q", "", "a job's id, or a part of a name")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return shown(view.Search)(browse.SearchFor(ctx, s, request, *text))
		}
	},
}
