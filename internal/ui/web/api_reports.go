package web

import (
	"cmp"
	"io"
	"net/http"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

func reports() map[string]func(*request) (document, error) {
	return map[string]func(*request) (document, error){
		"users":       func(r *request) (document, error) { return r.consumersDocument(usage.User | usage.Account) },
		"accounts":    func(r *request) (document, error) { return r.consumersDocument(usage.Account) },
		"sizes":       sizesDocument,
		"utilization": utilizationDocument,
		"waste":       wasteDocument,
	}
}

func reportDocument(r *request) (document, error) {
	if answer := reports()[r.PathValue("name")]; answer != nil {
		return answer(r)
	}
	return document{}, &refusal{http.StatusNotFound, "There is no such report: choose from users, accounts, sizes, utilization, waste."}
}

// grouped reads what a report selects, and its parameter "by". It bounds the rows: a period goes with at most two other keys.
func (r *request) grouped(usual usage.Dimensions) (job.Filter, report.Grouping, error) {
	const longestByDay, mostKeys = 400 * units.Day, 3
	g := report.Grouping{Sizes: report.DefaultSizes}
	filter, err := r.filter()
	if err != nil {
		return filter, g, err
	}
	dimensions := map[string]usage.Dimensions{"user": usage.User, "account": usage.Account, "partition": usage.Partition, "qos": usage.QOS, "size": usage.Size}
	for i, word := range r.list("by") {
		isPeriod := slices.Contains([]usage.Period{usage.Day, usage.Week, usage.Month}, usage.Period(word))
		if g.By |= dimensions[word]; isPeriod && g.Period == "" && i < mostKeys {
			g.Period = usage.Period(word)
		} else if dimensions[word] == 0 || i == mostKeys {
			return filter, g, badRequest("by: give up to three of user, account, partition, qos, size and one of day, week, month.")
		}
	}
	switch g.By = cmp.Or(g.By, usual); {
	case r.query.Has("name") || r.query.Has("state"):
		return filter, g, badRequest("Reports here cannot select by name or state: use /api/jobs, or the command line.")
	case g.Period != "" && g.Period != usage.Month && cmp.Or(filter.Window.Until, r.site.Now()).Sub(filter.Window.Since) > longestByDay:
		return filter, g, badRequest("by: days and weeks are for periods of up to 400 days: choose month.")
	}
	return filter, g, nil
}

// reported ends a report's JSON as the command line does.
func (r *request) reported(members []field.Member, filter job.Filter, remarks []string) []field.Member {
	notes := slices.Concat(remarks, r.site.Caveats(filter.Window))
	if r.server.Site.Status().IsFilling {
		notes = append(notes, "Jobs are still being read, so the figures are incomplete.")
	}
	return append(members, view.ScopeJSON(filter), field.Named("notes", field.List(notes, field.Text)))
}

func (r *request) consumersDocument(usual usage.Dimensions) (document, error) {
	filter, g, err := r.grouped(usual)
	if err != nil {
		return document{}, err
	}
	if usual == usage.Account {
		g.By |= usage.Account
	}
	shared, err := r.site.Consumers(r.Context(), filter, g, usual == usage.Account && !r.query.Has("sort"))
	if err != nil {
		return document{}, err
	}
	c, fields := *shared, view.ConsumerFields(g, shared.IsTree)
	if c.Rows, err = sorted(fields, c.Rows, r.query.Get("sort")); err != nil {
		return document{}, err
	}
	// ByPeriod writes to a row's periods, which other requests share.
	c.Rows = copies(c.Rows)
	for _, row := range c.Rows {
		row.Series = copies(row.Series)
	}
	return document{
		csv:  func(out io.Writer) error { return fields.WriteCSV(out, c.ByPeriod()) },
		json: func() []field.Member { return r.reported(view.ConsumersJSON(&c, fields), filter, usageRemarks(&c)) },
	}, nil
}

func copies(rows []*report.Consumer) []*report.Consumer {
	copied := make([]*report.Consumer, len(rows))
	for i, row := range rows {
		copied[i] = new(*row)
	}
	return copied
}

func sizesDocument(r *request) (document, error) {
	filter, g, err := r.grouped(usage.Account)
	if err != nil {
		return document{}, err
	}
	sizes, err := r.site.Sizes(r.Context(), filter, g)
	return document{
		csv:  func(out io.Writer) error { return view.SizeFields(sizes.Grouping).WriteCSV(out, sizes.Cells()) },
		json: func() []field.Member { return r.reported(view.SizesJSON(sizes), filter, view.SizeRemarks(sizes)) },
	}, err
}

func utilizationDocument(r *request) (document, error) {
	period, err := periodOf(r.query, r.site.Now())
	if err != nil {
		return document{}, err
	}
	u, err := r.site.Utilization(r.Context(), period.Window)
	fields := view.UtilizationFields()
	return document{
		csv: func(out io.Writer) error { return fields.WriteCSV(out, u.Rows) },
		json: func() []field.Member {
			return r.reported([]field.Member{field.Named("rows", fields.List(u.Rows))}, job.Filter{Window: u.Window}, view.UtilizationRemarks(u))
		},
	}, err
}

// An answer advises on usualTop workloads unless told otherwise, and on at most mostWasteful.
const usualTop, mostWasteful = 10, 50

func (r *request) waste() (*report.Waste, job.Filter, error) {
	filter, g, err := r.grouped(usage.User)
	if err != nil {
		return nil, filter, err
	}
	options := report.WasteOptions{By: g.By, Rank: report.Resource(cmp.Or(r.query.Get("rank"), "cpu"))}
	switch options.Top, err = r.count("top", usualTop); {
	case err != nil:
		return nil, filter, err
	case options.Top > mostWasteful:
		return nil, filter, badRequest("top: give at most %d, or use `sfit report waste`.", mostWasteful)
	case !slices.Contains([]report.Resource{report.CPU, report.Memory, report.GPU}, options.Rank):
		return nil, filter, badRequest("rank: choose from cpu, memory, gpu.")
	case g.Period != "" || g.By.Has(usage.Size):
		return nil, filter, badRequest("by: waste is not ranked by period or size.")
	}
	w, err := r.site.Waste(r.Context(), filter, options)
	return w, filter, err
}

func wasteDocument(r *request) (document, error) {
	w, filter, err := r.waste()
	return document{
		csv:  func(out io.Writer) error { return view.WastefulFields(w).WriteCSV(out, w.Workloads) },
		json: func() []field.Member { return r.reported(view.WasteJSON(w), filter, webview.WasteRemarks(w)) },
	}, err
}

func (r *request) waits() (*report.Waits, job.Filter, error) {
	filter, g, err := r.grouped(usage.Partition)
	if err != nil {
		return nil, filter, err
	}
	w, err := r.site.Waits(r.Context(), filter, g)
	return w, filter, err
}

func waitDocument(r *request) (document, error) {
	shared, filter, err := r.waits()
	if err != nil {
		return document{}, err
	}
	w, fields := *shared, view.WaitFields(shared.Grouping)
	w.Rows, err = sorted(fields, w.Rows, r.query.Get("sort"))
	return document{
		csv:  func(out io.Writer) error { return fields.WriteCSV(out, w.Rows) },
		json: func() []field.Member { return r.reported(view.WaitsJSON(&w, fields), filter, view.WaitRemarks(&w)) },
	}, err
}
