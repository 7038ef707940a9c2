package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

// searchPage goes straight to a job by its id. Names are sought in the period's sums, which are far fewer than its jobs.
func searchPage(r *request) (*page.Page, error) {
	text := strings.TrimSpace(r.query.Get("q"))
	if ref, err := job.ParseRef(text); err == nil {
		if _, err := r.site.Report(r.Context(), ref); err == nil {
			return nil, redirect(r.links.Job(ref.ID))
		} else if !errors.Is(err, browse.ErrNotFound) {
			return nil, err
		}
	}
	filter, err := r.filter()
	if err != nil {
		return nil, err
	}
	all, err := r.site.Rankings(r.Context(), filter)
	if err != nil {
		return nil, err
	}
	p := &page.Page{Title: strings.TrimSuffix("Search for "+text, " for "), Subtitle: scopeOf(filter)}
	asWorkload := usage.WorkloadOf(&job.Job{Name: text})
	has := func(name string) bool {
		return text != "" && strings.Contains(strings.ToLower(name), strings.ToLower(text))
	}
	for _, kind := range []struct {
		title   string
		among   *report.Consumers
		columns []string
		matches func(*report.Consumer) bool
	}{
		{"Users", all.Users, []string{"user"}, func(c *report.Consumer) bool { return has(c.User) }},
		{"Accounts", all.Accounts, []string{"account"}, func(c *report.Consumer) bool { return has(c.Account) }},
		{"Workloads", all.Workloads, []string{"workload", "user"}, func(c *report.Consumer) bool {
			return has(c.Workload) || c.Workload == asWorkload
		}},
	} {
		if found := slices.DeleteFunc(slices.Clone(kind.among.Rows), func(c *report.Consumer) bool { return !kind.matches(c) }); len(found) > 0 {
			fields := view.ConsumerFields(kind.among.Grouping, false).Only(append(kind.columns, "jobs", "hours", "cpu_eff")...)
			table := webview.Table(kind.title, fields, found[:min(len(found), rowsPerPage)], r.links.ConsumerLink)
			if len(found) > rowsPerPage {
				table.Place = "The largest " + units.FormatCount(rowsPerPage) + " of " + units.FormatCount(len(found)) + "."
			}
			p.Add(page.Card{Title: kind.title, Half: true, Blocks: []page.Block{table}})
		}
	}
	if len(p.Cards) == 0 {
		p.Add(page.Card{Blocks: []page.Block{page.Text("No job has that id, and no user, account or workload of this period has that in its name.")}})
	}
	p.Cards = append(p.Cards, page.Card{Bare: true, Links: r.links.More("List the jobs with that in their name", "jobs", "name", "*"+text+"*")})
	return p, nil
}
