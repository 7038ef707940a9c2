package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/html"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Every link keeps the time that was chosen, and a link about the same jobs keeps their owners too.
var (
	timeParameters = []string{"period", "since", "until", "month", "quarter", "year"}
	carried        = append([]string{"user", "account", "partition", "qos", catalog.CompareOption}, timeParameters...)
)

// page puts a document into the site's frame.
func (r *request) page(d *doc.Document, api string) *html.Page {
	s, status := r.session, r.server.Site.Status()
	leaf, _ := strconv.Atoi(r.query.Get("page")) //nolint:errcheck // anything else is the first
	site := &html.Site{
		Cluster: status.Cluster, Home: r.url("./", false), Sections: r.menu(), Freshness: view.Freshness(status, s.Now()),
		URL: r.url, Leaf: leaf, Search: html.Form{
			Action: rootOf(r.Request) + "search", Kept: hidden(r.only(timeParameters)),
			Inputs: []html.Input{{Name: "q", Value: r.query.Get("q"), Label: "Search", Hint: "Job id, name or user"}},
		},
	}
	if r.form != nil {
		r.addControls(site)
	}
	if api != "" {
		api = strings.Replace(api[1:], "{id}", url.PathEscape(r.PathValue("id")), 1)
		site.Downloads = []html.Link{
			{Text: "CSV", URL: r.changed(api, url.Values{"before": nil, "format": {"csv"}})},
			{Text: "JSON", URL: r.changed(api, url.Values{"before": nil})},
		}
	}
	footer := doc.Words(" ", view.WhoLooks(s.Viewer), "Times are in "+s.Now().Local().Format("MST")+".")
	return &html.Page{Document: d, Site: site, Banner: s.Origin.Label, Footer: footer}
}

func (r *request) menu() (links []html.Link) {
	add := func(text, path string, keepsFilters bool) {
		address := r.url(doc.Address("./"+path), keepsFilters)
		links = append(links, html.Link{Text: text, URL: address, IsCurrent: path == r.here()})
	}
	for _, q := range catalog.All() {
		if q.Menu != "" && (q.ShowsTo == nil || q.ShowsTo(r.session)) {
			add(q.Menu, strings.TrimSuffix(q.Pages[0][1:], "{$}"), true)
		}
	}
	if viewer := r.session.Viewer; viewer.Login != "" && viewer.SeesOthers() {
		add("My jobs", "users/"+url.PathEscape(viewer.Login), false)
	}
	return links
}

// addControls shows the options that the question has declared.
func (r *request) addControls(site *html.Site) {
	if sort := r.form.Lookup("sort"); sort != nil {
		site.Order = strings.Join(sort.Value.(pflag.SliceValue).GetSlice(), ",")
	}
	var inputs []html.Input
	for _, control := range r.form.Controls {
		value := strings.Join(r.query[control.Option], ",")
		if control.Choices != nil && value != "" && !slices.Contains(control.Choices[1:], value) {
			control.Choices = append(slices.Clip(control.Choices), value)
		}
		if r.PathValue(control.Option) == "" && (control.Option != "user" || r.session.Viewer.SeesOthers()) {
			inputs = append(inputs, html.Input{
				Name: control.Option, Value: value, Label: control.Label, Hint: control.Hint, Choices: control.Choices,
				IsSwitch: control.IsSwitch, IsOn: r.form.Lookup(control.Option).Value.String() == "true",
			})
		}
	}
	if len(inputs) > 0 {
		site.Filters = r.formOf("Filter", inputs)
	}
	if r.form.Lookup("period") != nil {
		r.addPeriod(site)
	}
}

func (r *request) addPeriod(site *html.Site) {
	get := r.query.Get
	when := app.When{Since: get("since"), Until: get("until"), Month: get("month"), Period: get("period")}
	when.Quarter, when.Year = get("quarter"), get("year")
	if when == (app.When{}) {
		when.Period = app.ThirtyDays
	}
	for _, period := range app.Periods {
		only := url.Values{"period": {period.Name}, "since": nil, "until": nil, "month": nil, "before": nil}
		only["quarter"], only["year"] = nil, nil
		site.Periods = append(site.Periods, html.Link{
			Text: view.PeriodTitles[period.Name], URL: r.changed(r.here(), only), IsCurrent: period.Name == when.Period,
		})
	}
	window, _ := r.session.Window(when, report.Usual) //nolint:errcheck // dates that were refused are shown again
	site.Dates = r.formOf("Show", []html.Input{
		{Name: "since", Label: "From", Type: "date", Value: day(window.Since)},
		{Name: "until", Label: "Before", Type: "date", Value: day(window.Until)},
	}, "period", "month", "quarter", "year")
}

func day(t time.Time) string {
	return units.KnownIf(t.Local().Format(time.DateOnly), !t.IsZero()).Or("")
}

// formOf changes some of this page's parameters, drops some, keeps the others, and goes back to the first rows.
func (r *request) formOf(button string, inputs []html.Input, dropped ...string) *html.Form {
	kept := maps.Clone(r.query)
	for _, name := range append(dropped, "page", "before") {
		kept.Del(name)
	}
	for _, input := range inputs {
		kept.Del(input.Name)
	}
	return &html.Form{Action: rootOf(r.Request) + r.here(), Button: button, Inputs: inputs, Kept: hidden(kept)}
}

func hidden(query url.Values) (inputs []html.Input) {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, value := range query[name] {
			inputs = append(inputs, html.Input{Name: name, Value: value})
		}
	}
	return inputs
}
