package web

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

// overview is the answers behind the page of a cluster, an account or a user.
type overview struct {
	*report.Rankings
	overTime *report.Consumers
	waits    *report.Waits
	// advised is only for one user's jobs.
	advised browse.Advised
}

func readOverview(ctx context.Context, site *browse.View, filter job.Filter) (*overview, error) {
	var o overview
	var reading errgroup.Group
	reading.Go(func() (err error) {
		o.overTime, err = site.Consumers(ctx, filter, report.Grouping{Period: webview.PeriodFor(filter.Window, site.Now())}, false)
		return err
	})
	reading.Go(func() (err error) {
		o.Rankings, err = site.Rankings(ctx, filter)
		return err
	})
	reading.Go(func() (err error) {
		o.waits, err = site.Waits(ctx, filter, report.Grouping{})
		return err
	})
	if len(filter.Users) == 1 {
		reading.Go(func() (err error) {
			o.advised, err = site.Advice(ctx, filter.Users[0], filter.Window.Until)
			return err
		})
	}
	return &o, reading.Wait()
}

func overviewPage(r *request) (*page.Page, error) {
	filter, err := r.filter()
	if err != nil {
		return nil, err
	}
	o, err := readOverview(r.Context(), r.site, filter)
	if err != nil {
		return nil, err
	}
	p := &page.Page{Title: "Overview", Subtitle: scopeOf(filter), Notes: usageRemarks(o.overTime)}
	user, account := r.PathValue("user"), r.PathValue("account")
	if user+account != "" {
		p.Title, p.Trail = map[bool]string{true: "User ", false: "Account "}[user != ""]+user+account, r.links.More("Overview", "")
	}
	if o.overTime.Total.Jobs() == 0 {
		p.Add(page.Card{Title: "No job ran in this period", Links: r.more("Jobs that wait", "jobs"), Blocks: []page.Block{page.Text("Try a longer one.")}})
		return p, nil
	}
	overTime := webview.OverTime(o.overTime)
	overTime.Links = r.more("List the jobs", "jobs")
	p.Add(webview.Headline(o.overTime.Total.Tally, o.waits), overTime)
	o.addRankings(r, p, len(filter.Users) == 1)
	if user == "" && r.site.HasQuotas() {
		p.Add(webview.QuotaSummary(r.site.Quotas(filter.Accounts).Quotas, r.links.More("All limits", "quotas", "account", account)))
	}
	return p, nil
}

func (o *overview) addRankings(r *request, p *page.Page, isOneUser bool) {
	add := func(card page.Card, text, path string) {
		card.Links = r.more(text, path)
		p.Add(card)
	}
	figures := []string{"hours", "share", "cpu_eff"}
	if isOneUser {
		advice := webview.Workloads(o.advised.Advice, r.links)
		advice.Lead = "From the j" + scopeOf(o.advised.Filter)[1:] + "."
		p.Add(advice)
		add(webview.Leaders("Workloads", o.Workloads, r.links, "hours", "workload", "jobs", "hours", "cpu_eff", "mem_eff"), "Most unused", "waste")
	}
	if !isOneUser && r.PathValue("account") == "" || len(o.Accounts.Rows) > 1 {
		add(webview.Leaders("Accounts", o.Accounts, r.links, "hours", append([]string{"account"}, figures...)...), "All accounts", "accounts")
	}
	if !isOneUser {
		add(webview.Leaders("Users", o.Users, r.links, "hours", append([]string{"user"}, figures...)...), "All users", "users")
		add(webview.Leaders("Most unused", o.Workloads, r.links, "unused", "workload", "user", "unused", "cpu_eff"), "With advice", "waste")
	}
	add(webview.WaitHistogram(o.waits), "By partition", "waits")
}

// more links to another page about the same jobs.
func (r *request) more(text, path string) []page.Link {
	var pairs []string
	for _, name := range []string{"user", "account", "partition", "qos"} {
		value := r.PathValue(name)
		if value == "" {
			value = strings.Join(r.list(name), ",")
		}
		pairs = append(pairs, name, value)
	}
	return r.links.More(text, path, pairs...)
}

func usageRemarks(c *report.Consumers) []string { return view.UsageRemarks(c.Total.Tally, c.Untimed) }
