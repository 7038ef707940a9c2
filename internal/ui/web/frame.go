package web

import (
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/page"
)

func (r *request) writePage(out io.Writer, show func(*request) (*page.Page, error)) error {
	p, err := show(r)
	if err != nil {
		return err
	}
	r.frame(p, r.period != nil)
	r.header.Set("Content-Type", "text/html; charset=utf-8")
	return p.Write(out)
}

// frame adds what every served page has.
func (r *request) frame(p *page.Page, hasPeriod bool) {
	status := r.server.Site.Status()
	p.Banner, p.Footer = r.server.DemoLabel, "Times are in "+r.site.Now().Local().Format("MST")+"."
	p.Site = &page.Site{
		Cluster: r.server.Site.Cluster, Home: r.links.To(""), Sections: r.sections(), Viewer: r.whoLooks(),
		Search: page.Form{Action: r.links.Root + "search", Kept: hidden(r.links.Period), Inputs: []page.Input{
			{Name: "q", Value: r.query.Get("q"), Label: "Search", Hint: "Job id, name or user"},
		}},
		Freshness: freshness(status, r.site.Now()), IsStale: status.IsStale || status.Problem != nil || status.IsFilling,
	}
	if !hasPeriod {
		return
	}
	for _, choice := range presets() {
		address := r.changed(r.here(), "period", choice.name, "since", "", "until", "", "before", "")
		p.Site.Periods = append(p.Site.Periods, page.Link{Text: choice.label, URL: address, IsCurrent: choice.name == r.period.preset})
	}
	p.Site.Dates = r.form("Show", page.Input{Name: "since", Label: "From", Type: "date", Value: day(r.period.Since)},
		page.Input{Name: "until", Label: "Before", Type: "date", Value: day(r.period.Until)})
	p.Site.Dates.Kept = slices.DeleteFunc(p.Site.Dates.Kept, func(kept page.Input) bool { return kept.Name == "period" })
	p.Notes = append(p.Notes, r.site.Caveats(r.period.Window)...)
}

func freshness(status browse.Status, now time.Time) string {
	if status.IsFixed {
		return "From saved records, which do not change."
	}
	text := "Not synced yet."
	if age := now.Sub(status.Synced); !status.Synced.IsZero() && age < time.Minute {
		text = "Synced under a minute ago."
	} else if !status.Synced.IsZero() {
		text = "Synced " + units.FormatDuration(age.Truncate(time.Minute)) + " ago."
	}
	switch {
	case status.Problem != nil:
		return text + " The last sync failed; the output of sfit serve says why."
	case status.IsFilling:
		return text + " Jobs are still being read, so the figures are incomplete."
	}
	return text
}

func day(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateOnly)
}

func (r *request) sections() []page.Link {
	var sections []page.Link
	add := func(text, path string) {
		sections = append(sections, page.Link{Text: text, URL: r.links.To(path), IsCurrent: path == r.here()})
	}
	add("Overview", "")
	if r.site.IsOperator || len(r.site.Coordinates) > 0 {
		add("Accounts", "accounts")
		add("Users", "users")
	}
	add("Jobs", "jobs")
	add("Waste", "waste")
	add("Waits", "waits")
	if r.site.HasQuotas() {
		add("Quotas", "quotas")
	}
	if r.site.Login != "" && (r.site.IsOperator || len(r.site.Coordinates) > 0) {
		add("My jobs", "users/"+url.PathEscape(r.site.Login))
	}
	return sections
}

func (r *request) whoLooks() string {
	switch who := "You are " + r.site.Login; {
	case r.site.Login == "":
		return ""
	case r.site.IsOperator:
		return who + "."
	case len(r.site.Coordinates) > 0:
		return who + ", and see your own jobs and those of " + strings.Join(r.site.Coordinates, ", ") + "."
	default:
		return who + ", and see your own jobs."
	}
}

// form changes some of this page's parameters, keeps the others, and goes back to the first rows.
func (r *request) form(button string, inputs ...page.Input) *page.Form {
	kept := maps.Clone(r.query)
	kept.Del("page")
	kept.Del("before")
	for _, input := range inputs {
		kept.Del(input.Name)
	}
	return &page.Form{Action: r.links.Root + r.here(), Button: button, Inputs: inputs, Kept: hidden(kept)}
}

func hidden(query url.Values) []page.Input {
	var inputs []page.Input
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, value := range query[name] {
			inputs = append(inputs, page.Input{Name: name, Value: value})
		}
	}
	return inputs
}
