package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

func usersPage(r *request) (*page.Page, error) {
	return r.consumersPage("users", usage.User|usage.Account)
}

func accountsPage(r *request) (*page.Page, error) { return r.consumersPage("accounts", usage.Account) }

// consumersPage shows accounts as a tree until they are sorted.
func (r *request) consumersPage(name string, by usage.Dimensions) (*page.Page, error) {
	filter, err := r.filter()
	if err != nil {
		return nil, err
	}
	c, err := r.site.Consumers(r.Context(), filter, report.Grouping{By: by}, by == usage.Account && !r.query.Has("sort"))
	if err != nil {
		return nil, err
	}
	p := &page.Page{Title: webview.Capital(name), Subtitle: scopeOf(filter), Notes: usageRemarks(c)}
	if len(c.Rows) == 0 {
		p.Add(page.Card{Blocks: []page.Block{page.Text("No job ran in this period. Try a longer one.")}})
		return p, nil
	}
	list := listing[*report.Consumer]{label: p.Title, fields: view.ConsumerColumns(c), rows: c.Rows, link: r.links.ConsumerLink, order: "-cpu_allocated_seconds"}
	card := page.Card{Title: "Hours held, and how much of them was used", Links: r.downloads("report/" + name)}
	if c.IsTree {
		list.order, list.finish = "", webview.Indent
		card.Lead = "Each account includes those under it. Sort by a column to see each one's own jobs alone."
	}
	table, err := list.table(r)
	if err != nil {
		return nil, err
	}
	table.Total, card.Blocks = webview.Sum(list.fields, c.Total, "Total"), []page.Block{table}
	p.Add(card)
	return p, nil
}

// choices switches one parameter. The first value is its default.
func (r *request) choices(name string, values ...string) page.Card {
	var links page.Choices
	for _, value := range values {
		label := strings.NewReplacer("cpu", "CPUs", "gpu", "GPUs", "qos", "QOS").Replace(value)
		isCurrent := value == cmp.Or(r.query.Get(name), values[0])
		links = append(links, page.Link{Text: webview.Capital(label), URL: r.changed(r.here(), name, value, "sort", ""), IsCurrent: isCurrent})
	}
	return page.Card{Bare: true, Blocks: []page.Block{links}}
}

func wastePage(r *request) (*page.Page, error) {
	w, filter, err := r.waste()
	if err != nil {
		return nil, err
	}
	p, cards := &page.Page{Title: "Held, and not used", Subtitle: scopeOf(filter), Notes: webview.WasteRemarks(w)}, webview.Waste(w, r.links)
	if len(w.Workloads) > 0 {
		cards[0].Links = r.downloads("report/waste")
	}
	if len(w.Workloads) < w.WorkloadCount && w.Top < mostWasteful {
		cards[0].Links = append(cards[0].Links, page.Link{Text: "Show more", URL: r.changed(r.here(), "top", "50")})
	}
	p.Add(r.choices("rank", "cpu", "memory", "gpu"))
	p.Add(cards...)
	return p, nil
}

func waitsPage(r *request) (*page.Page, error) {
	w, filter, err := r.waits()
	if err != nil {
		return nil, err
	}
	p := &page.Page{Title: "Waits", Subtitle: scopeOf(filter), Notes: view.WaitRemarks(w)}
	histogram := webview.WaitHistogram(w)
	histogram.Title, histogram.Half = "How long jobs waited", false
	if p.Add(webview.WaitHeadline(w), histogram); len(w.Rows) == 0 {
		return p, nil
	}
	link := func(row *report.WaitRow, name string) string { return r.links.KeyLink(&row.Key, name) }
	list := listing[*report.WaitRow]{label: "Waits", fields: view.WaitColumns(w), rows: w.Rows, link: link}
	table, err := list.table(r)
	if err != nil {
		return nil, err
	}
	table.Total = webview.Sum(list.fields, w.Total, "All")
	choices := r.choices("by", "partition", "size", "qos", "account", "user").Blocks
	p.Add(page.Card{Title: "Waits by group", Links: r.downloads("wait"), Blocks: append(choices, table)})
	return p, nil
}

// limits are the viewer's own, or else those that the viewer oversees.
func (r *request) limits() (limits browse.Limits, areOwn bool, err error) {
	users, accounts := r.list("user"), r.list("account")
	switch {
	case len(users) > 0 && !slices.Equal(users, []string{r.site.Login}):
		return limits, false, badRequest("user: only your own limits are shown here; use `sfit quota --user`.")
	case len(users) > 0 || !r.seesOthers():
		limits, err = r.site.OwnQuotas(r.Context())
		return limits, true, err
	}
	return r.site.Quotas(r.site.Family(accounts)), false, nil
}

func quotasPage(r *request) (*page.Page, error) {
	limits, areOwn, err := r.limits()
	if err != nil {
		return nil, err
	}
	p := &page.Page{Title: "Quotas", Subtitle: "The limits that bind " + r.site.Login, Notes: limits.Notes}
	links := r.downloads("quota")
	if !areOwn {
		p.Subtitle = "The limits of " + cmp.Or(strings.Join(r.list("account"), ", "), "accounts, QOS and budgets")
		links = append(links, r.links.More("My own limits", "quotas", "user", r.site.Login)...)
	}
	p.Cards = append(p.Cards, page.Card{Bare: true, Links: links})
	p.Add(webview.Quotas(limits.Quotas)...)
	return p, nil
}
