package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

// A list of jobs holds mostListed of them, found among mostSearched records. A link leads on to older ones.
const mostListed, mostSearched = 2000, 5000

func (r *request) listing() (browse.Listing, error) {
	filter, err := r.jobFilter()
	asked := browse.Listing{Filter: filter, Workload: r.query.Get("workload"), Most: mostListed, MostRead: mostSearched}
	if err == nil && r.query.Has("before") {
		var before int
		before, err = r.count("before", 0)
		asked.Before = time.Unix(int64(before), 0)
	}
	return asked, err
}

func jobsPage(r *request) (*page.Page, error) {
	asked, err := r.listing()
	if err != nil {
		return nil, err
	}
	card, _, err := r.jobsCard(asked)
	if err != nil {
		return nil, err
	}
	input := func(name, label, hint string) page.Input {
		return page.Input{Name: name, Label: label, Hint: hint, Value: r.query.Get(name)}
	}
	state := input("state", "State", "")
	if state.Choices = []string{"any", "running", "pending", "completed", "failed", "timeout", "out_of_memory", "cancelled"}; state.Value != "" {
		state.Choices = append(slices.DeleteFunc(state.Choices, func(choice string) bool { return choice == state.Value }), state.Value)
	}
	inputs := []page.Input{input("name", "Name", "align*"), input("account", "Account", ""), input("partition", "Partition", ""), state}
	if r.seesOthers() {
		inputs = slices.Insert(inputs, 1, input("user", "User", ""))
	}
	p := &page.Page{Title: "Jobs", Subtitle: scopeOf(asked.Filter)}
	p.Notes = []string{"Here a job that overlaps the period counts whole. The overview and the reports count only its part within the period."}
	p.Add(page.Card{Bare: true, Blocks: []page.Block{r.form("Filter", inputs...)}}, card)
	return p, nil
}

func (r *request) seesOthers() bool { return r.site.IsOperator || len(r.site.Coordinates) > 0 }

// scopeOf names what a filter selects, without listing a whole tree of accounts.
func scopeOf(filter job.Filter) string {
	const mostNamed = 4
	if more := len(filter.Accounts) - mostNamed; more > 1 {
		filter.Accounts = append(filter.Accounts[:mostNamed:mostNamed], fmt.Sprint(more, " others"))
	}
	return "Jobs " + webview.WithoutMidnight(view.Scope(app.Scope{Filter: filter}))
}

// jobsCard is a sortable list, with each array on one line.
func (r *request) jobsCard(asked browse.Listing) (page.Card, []*job.Job, error) {
	list, err := r.site.Jobs(r.Context(), asked)
	if err != nil {
		return page.Card{}, nil, err
	}
	totals, rows := usage.TotalsOf(list.Jobs), review.FoldedLines(list.Jobs, r.site.Facts())
	slices.Reverse(rows)
	card := page.Card{Title: units.Plural(totals.Jobs, "job"), Blocks: []page.Block{page.Text("No job matches. Try a longer period.")}}
	if len(rows) > 0 {
		columns := view.JobColumns(rows)
		columns = columns[:len(columns)-1] // findings are on each job's own page
		for i, column := range columns {
			columns[i].Shrinks = column.Shrinks || column.Name == "state"
			if !slices.Contains([]string{"id", "name", "state", "cpu_efficiency"}, column.Name) {
				columns[i].Spare = 1
			}
		}
		table, err := listing[*review.Line]{label: "Jobs", fields: columns, rows: rows, link: r.links.JobLink, order: "-id"}.table(r)
		if err != nil {
			return card, nil, err
		}
		table.Total = page.TotalOf(columns, review.SumLine("Total", &totals))
		card.Lead, card.Links = view.StateCounts(&totals)+". "+view.Charge(&totals, ""), r.downloads("jobs")
		card.Blocks = []page.Block{table}
	}
	if !asked.Before.IsZero() {
		card.Title += " that ended before " + units.FormatTime(asked.Before)
		card.Links = append(card.Links, page.Link{Text: "Newest", URL: r.changed(r.here(), "before", "")})
	}
	if !list.Older.IsZero() {
		card.Lead = fmt.Sprintf("The list, its order and its total stop at the jobs that ended at %s. ", units.FormatTime(list.Older)) + card.Lead
		card.Links = append(card.Links, page.Link{Text: "Older jobs", URL: r.changed(r.here(), "before", strconv.FormatInt(list.Older.Unix(), 10))})
	}
	return card, list.Jobs, nil
}

func (r *request) report() (review.Report, error) {
	ref, err := job.ParseRef(r.PathValue("id"))
	if err != nil {
		return review.Report{}, badRequest("%v.", err)
	}
	return r.site.Report(r.Context(), ref)
}

func jobPage(r *request) (*page.Page, error) {
	report, err := r.report()
	if err != nil {
		return nil, err
	}
	p, first := webview.Report(report, r.links), report.Jobs()[0]
	workload := usage.WorkloadOf(first)
	p.Trail = []page.Link{
		{Text: "Overview", URL: r.links.To("")}, {Text: first.Account, URL: r.links.Account(first.Account)},
		{Text: first.User, URL: r.links.User(first.User)}, {Text: workload, URL: r.links.Workload(first.User, workload)},
	}
	if report.Job != nil && first.ID.Kind != job.Plain {
		p.Trail = append(p.Trail, page.Link{Text: "all of " + first.ID.Number.String(), URL: r.links.Job(job.ID{Number: first.ID.Number})})
	}
	p.Trail = slices.DeleteFunc(p.Trail, func(link page.Link) bool { return link.URL == "" })
	if first.State.IsWaiting() {
		p.Notes = append(p.Notes, "`sfit why "+first.ID.Number.String()+"` tells why it waits.")
	}
	if array := report.Array; array != nil {
		rows := review.Lines(array.Tasks, array.Facts)
		table, err := listing[*review.Line]{label: "Tasks", fields: webview.TaskFields(), rows: rows, link: r.links.JobLink, order: "id"}.table(r)
		if err != nil {
			return nil, err
		}
		p.Add(page.Card{Title: "Tasks", Links: r.downloads("jobs/" + url.PathEscape(r.PathValue("id"))), Blocks: []page.Block{table}})
	}
	return p, nil
}
