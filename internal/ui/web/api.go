package web

import (
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

// document is what a command prints with --json, and with --csv where it can.
type document struct {
	json func() []field.Member
	csv  func(io.Writer) error
}

func (r *request) writeDocument(out io.Writer, answer func(*request) (document, error)) error {
	format := cmp.Or(r.query.Get("format"), "json")
	if format != "json" && format != "csv" {
		return badRequest("format: there is no %q: write json or csv.", format)
	}
	d, err := answer(r)
	switch {
	case err != nil:
		return err
	case format == "csv" && d.csv == nil:
		return badRequest("format: this is only in JSON.")
	case format == "csv":
		// The name comes from the route's pattern, and so holds nothing of a viewer's.
		name := path.Base(strings.TrimSuffix(r.Pattern, "/{id}"))
		if known := r.PathValue("name"); reports()[known] != nil {
			name = known
		}
		if r.server.DemoLabel != "" {
			name = "demo-" + name
		}
		r.header.Set("Content-Type", "text/csv; charset=utf-8")
		r.header.Set("Content-Disposition", `attachment; filename="sfit-`+name+`.csv"`)
		return d.csv(out)
	}
	members := d.json()
	if r.server.DemoLabel != "" {
		members = append([]field.Member{field.Named("demo", field.Bool(true))}, members...)
	}
	r.header.Set("Content-Type", "application/json")
	return field.WriteJSON(out, members...)
}

// A document holds at most mostExported jobs, found among mostScanned records. It is whole or refused, never cut.
const mostExported, mostScanned = 10_000, 200_000

func tooMany() error {
	return badRequest("That is more than one answer holds (%s jobs): choose a shorter period, or use `sfit export`.", units.FormatCount(mostExported))
}

func jobsDocument(r *request) (document, error) {
	asked, err := r.listing()
	if err != nil {
		return document{}, err
	}
	asked.Most, asked.MostRead = mostExported+1, mostScanned
	list, err := r.site.Jobs(r.Context(), asked)
	if err != nil {
		return document{}, err
	}
	if !list.Older.IsZero() || len(list.Jobs) > mostExported {
		return document{}, tooMany()
	}
	rows, err := sorted(view.JobFields, review.Lines(list.Jobs, r.site.Facts()), r.query.Get("sort"))
	return document{
		csv: func(out io.Writer) error { return view.JobFields.WriteCSV(out, rows) },
		json: func() []field.Member {
			totals := usage.TotalsOf(list.Jobs)
			return append(view.JobsJSON(view.JobFields, rows, review.FoldedLines(list.Jobs, r.site.Facts()), &totals), view.ScopeJSON(asked.Filter))
		},
	}, err
}

func jobDocument(r *request) (document, error) {
	report, err := r.report()
	if err != nil {
		return document{}, err
	}
	if len(report.Jobs()) > mostExported {
		return document{}, badRequest("The array has over %s tasks: ask for a range, such as 123_[1-5000].", units.FormatCount(mostExported))
	}
	return document{
		csv: func(out io.Writer) error {
			return view.JobFields.WriteCSV(out, review.Lines(report.Jobs(), r.site.Facts()))
		},
		json: func() []field.Member {
			return view.ReportJSON([]review.Report{report}, view.ReportOptions{Steps: r.query.Get("steps") == "true"})
		},
	}, nil
}

func adviceDocument(r *request) (document, error) {
	period, err := periodOf(r.query, r.site.Now())
	if err != nil {
		return document{}, err
	}
	advised, err := r.site.Advice(r.Context(), cmp.Or(r.query.Get("user"), r.site.Login), period.Until)
	return document{
		csv: func(out io.Writer) error { return view.AdviceFields.WriteCSV(out, advised.Advice) },
		json: func() []field.Member {
			return []field.Member{
				field.Named("advice", view.AdviceFields.List(advised.Advice)), field.Named("risk", field.Ratio(units.Known(advised.Risk))),
				view.ScopeJSON(advised.Filter),
			}
		},
	}, err
}

func quotaDocument(r *request) (document, error) {
	limits, _, err := r.limits()
	return document{
		csv: func(out io.Writer) error { return view.QuotaFields.WriteCSV(out, limits.Quotas) },
		json: func() []field.Member {
			return []field.Member{field.Named("quotas", view.QuotaJSON(limits.Quotas)), field.Named("notes", field.List(limits.Notes, field.Text))}
		},
	}, err
}

func statusDocument(r *request) (document, error) { //nolint:unparam // every route has this form
	status := r.server.Site.Status()
	return document{json: func() []field.Member {
		return []field.Member{
			field.Named("cluster", field.Text(r.server.Site.Cluster)), field.Named("user", field.Text(r.site.Login)),
			field.Named("sees_all", field.Bool(r.site.IsOperator)), field.Named("accounts", field.List(r.site.Coordinates, field.Text)),
			field.Named("synced", field.Time(status.Synced)), field.Named("filling", field.Bool(status.IsFilling)),
			field.Named("sync_failed", field.Bool(status.Problem != nil)), field.Named("stale", field.Bool(status.IsStale)),
		}
	}}, nil
}
