package web

import (
	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
)

func workloadPage(r *request) (*page.Page, error) {
	asked, err := r.listing()
	if err != nil {
		return nil, err
	}
	if len(asked.Users) != 1 || asked.Workload == "" {
		return nil, badRequest("A workload is one user's: give both user and workload, or search for its name.")
	}
	user := asked.Users[0]
	advised, err := r.site.Advice(r.Context(), user, asked.Window.Until)
	if err != nil {
		return nil, err
	}
	list, jobs, err := r.jobsCard(asked)
	if err != nil {
		return nil, err
	}
	p := &page.Page{
		Title: "Workload " + asked.Workload, Subtitle: scopeOf(asked.Filter),
		Trail: []page.Link{{Text: "Overview", URL: r.links.To("")}, {Text: user, URL: r.links.User(user)}},
	}
	// Jobs with a name that tells nothing, such as "wrap", are advised on apart for each request.
	const mostAdvised = 6
	for i := range advised.Advice {
		if a := &advised.Advice[i]; a.Workload.Name == asked.Workload && len(p.Cards) < mostAdvised {
			p.Add(webview.Advice(a))
		}
	}
	p.Add(webview.Runs(jobs)...)
	if study, err := scaling.Of(jobs, scaling.DefaultEfficiency); err == nil && study.Low.IsKnown() && len(study.Problems) == 0 {
		p.Add(webview.Scaling(&study)...)
	}
	p.Add(list)
	return p, nil
}
