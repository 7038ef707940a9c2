package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

const defaultReportWindow = 30 * units.Day

// reportOptions holds the flags that the reports and `sfit wait` share.
type reportOptions struct {
	selection selection
	format    format
	html      htmlFile
	by        []string
	sizes     []int

	// parents has each account's parent, once it has been asked for.
	parents map[string]string
}

func (o *reportOptions) add(a *program, cmd *cobra.Command, byHelp string) {
	o.selection.add(cmd)
	o.format.add(cmd)
	o.html.add(a, cmd)
	a.addFrom(cmd)
	cmd.Flags().StringSliceVar(&o.by, "by", nil, byHelp)
}

func (o *reportOptions) addSizes(cmd *cobra.Command) {
	cmd.Flags().IntSliceVar(&o.sizes, "grouping", report.DefaultSizes, "the CPU `counts` at which a new size begins")
}

var (
	reportDimensions = map[string]usage.Dimensions{
		"user": usage.User, "account": usage.Account, "partition": usage.Partition, "qos": usage.QOS, "size": usage.Size, "cluster": usage.Cluster,
	}
	reportPeriods = []usage.Period{usage.Day, usage.Week, usage.Month}
)

// grouping reads --by and --grouping. A period alone keeps the usual rows.
func (o *reportOptions) grouping(usual usage.Dimensions) (report.Grouping, error) {
	g := report.Grouping{Sizes: o.sizes}
	for _, word := range o.by {
		word = strings.ToLower(strings.TrimSpace(word))
		dimension := cmp.Or(reportDimensions[word], reportDimensions[strings.TrimSuffix(word, "s")])
		switch period := usage.Period(word); {
		case dimension != 0:
			g.By |= dimension
		case !slices.Contains(reportPeriods, period):
			return g, app.BadOptionf("by", "there is no %q: choose from user, account, partition, qos, size, cluster, day, week, month", word)
		case g.Period != "" && g.Period != period:
			return g, app.BadOptionf("by", "%s and %s are two periods: give one", g.Period, period)
		default:
			g.Period = period
		}
	}
	if g.By = cmp.Or(g.By, usual); len(g.Sizes) == 0 {
		g.Sizes = report.DefaultSizes
	}
	for i, size := range g.Sizes {
		if size < 1 || i > 0 && size <= g.Sizes[i-1] {
			return g, app.BadOptionf("grouping", "give rising CPU counts, such as 5,9 for the sizes 0-4, 5-8 and 9 or more")
		}
	}
	return g, nil
}

// filter selects everyone over 30 whole days and today, unless told otherwise. An account includes those under it.
func (o *reportOptions) filter(ctx context.Context, a *program) (filter job.Filter, scope string, err error) {
	if filter, err = o.selection.filter(ctx, a, defaults{window: defaultReportWindow, everyone: true}); err != nil {
		return filter, "", err
	}
	if o.selection.since == "" && !filter.Window.Since.IsZero() {
		filter.Window.Since = usage.Day.Around(filter.Window.Since).Since
	}
	scope = a.scope(filter)
	if len(filter.Accounts) > 0 {
		filter.Accounts = report.WithDescendants(filter.Accounts, o.accountParents(ctx, a))
	}
	return filter, scope, nil
}

// accountParents is empty for a file, which has no tree.
func (o *reportOptions) accountParents(ctx context.Context, a *program) map[string]string {
	if o.parents == nil && a.choice.File == "" {
		var err error
		if o.parents, err = a.Slurm.AccountParents(ctx, a.Accounting.Name(ctx)); err != nil {
			o.parents = map[string]string{}
			a.Notes.Add("The tree of accounts is unknown, so each stands alone: " + err.Error() + ".")
		}
	}
	return o.parents
}

// askCaveats starts to ask accounting about a window, beside the report's own question.
func (a *program) askCaveats(ctx context.Context, window units.Window) func() report.Caveats {
	if a.choice.File != "" || a.choice.Offline {
		return func() report.Caveats { return report.Caveats{} }
	}
	answer, now := make(chan report.Caveats, 1), a.Now()
	go func() { answer <- report.CaveatsOf(ctx, a.Slurm, window, now) }()
	return sync.OnceValue(func() report.Caveats { return <-answer })
}

// summing shows that a report is being worked out. If Slurm was slow, it then tells of the store.
func (a *program) summing(ctx context.Context, filter job.Filter) (done func(error)) {
	const slow = 10 * time.Second
	began, stop := time.Now(), a.Working("Reading jobs")
	return func(err error) {
		stop()
		if kept, isKept := a.Jobs().(*history.Cached); isKept && err == nil && kept.WasBypassed() && time.Since(began) > slow {
			scope := "--all"
			if len(filter.Accounts) > 0 {
				scope = "--account " + strings.Join(filter.Accounts, ",")
			}
			a.Notes.Add("After one `sfit sync " + scope + "`, such reports take under a second.")
		}
	}
}

// printedReport is a report in each of its formats.
type printedReport struct {
	csv  func() error
	json func() []field.Member
	show func()
	// title and cards are for --html.
	title   string
	cards   func() []page.Card
	filter  job.Filter
	remarks []string
}

// print writes a report in the format that was chosen. Its remarks go with it, except in CSV, where they are notes.
func (o *reportOptions) print(a *program, r printedReport) error {
	switch {
	case o.html.wanted():
		return o.html.writeCards(a, r.title, r.cards(), r.remarks...)
	case o.format.csv:
		for _, remark := range r.remarks {
			a.Notes.Add(remark)
		}
		return r.csv()
	case o.format.json:
		return a.writeJSON(append(r.json(), view.ScopeJSON(r.filter), field.Named("notes", field.List(r.remarks, field.Text)))...)
	}
	r.show()
	view.Remarks(a.out, r.remarks)
	return nil
}

func (o *reportOptions) isForPrograms() bool { return o.format.json || o.format.csv }

func checkTop(top int) error {
	if top < 0 {
		return app.BadOptionf("top", "give a number of rows, or 0 for all")
	}
	return nil
}
