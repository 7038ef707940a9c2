package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newReportCommand) }

func newReportCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report",
		GroupID: groupReports,
		Short:   "Hours by user, account or size, and what was wasted",
		Long: `Where the hours went. Each report covers everyone that you may see over the
last 30 days, unless told otherwise, and counts the part of each job that lies
in the window. After ` + "`sfit sync --all`" + `, they are instant.`,
		Example: `  sfit report users --demo
  sfit report accounts -S 2026-01-01 --by month
  sfit report waste -A bio`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return app.Invalidf("there is no report %q: choose from users, accounts, sizes, utilization, waste", args[0])
			}
			return nil
		},
	}
	addWholeReport(a, cmd)
	cmd.AddCommand(newUsersReport(a), newAccountsReport(a), newSizesReport(a), newUtilizationReport(a), newWasteReport(a))
	return cmd
}

const (
	anyGroupingHelp = "rows by these `keys`: user, account, partition, qos, size, cluster; and by day, week or month"
	// terminalTop is how many rows a terminal gets unless told otherwise. A pipe gets all.
	terminalTop = 20
)

type consumersOptions struct {
	reportOptions
	layout layout
	top    int
	// ofAccounts is `report accounts`, which is a tree unless it is flat, cut or sorted.
	ofAccounts, flat bool
}

func newUsersReport(a *program) *cobra.Command {
	return (&consumersOptions{}).command(a, &cobra.Command{
		Use:   "users",
		Short: "Who held the most, and how much of it they used",
		Long:  "Who held the most, and how much of it they used.\nA user has a row for each account; --by user joins them.",
		Example: `  sfit report users --demo
  sfit report users -A bio --by week
  sfit report users -S 2026-01-01 -E 2026-04-01 --sort -gpu_hours --top 5`,
	})
}

func newAccountsReport(a *program) *cobra.Command {
	options := &consumersOptions{ofAccounts: true}
	cmd := options.command(a, &cobra.Command{
		Use:   "accounts",
		Short: "What each account held and used, rolled up their tree",
		Long: "What each account held and used, with the accounts under it.\n" +
			"--by account,user adds their users.\nWith --flat, --top or --sort, each account has only its own jobs.",
		Example: `  sfit report accounts --demo
  sfit report accounts -S 1y --by month
  sfit report accounts --flat --csv`,
	})
	cmd.Flags().BoolVar(&options.flat, "flat", false, "rank the accounts, with no tree")
	return cmd
}

func (o *consumersOptions) command(a *program, cmd *cobra.Command) *cobra.Command {
	cmd.Long += "\n\nColumns, for --columns and --sort (the longer name is the one in JSON and CSV):\n" + view.ConsumerHelp()
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if o.flat = o.flat || o.top > 0 || len(o.layout.sort) > 0; !cmd.Flags().Changed("top") && a.out.Width > 0 && !o.isForPrograms() {
			o.top = terminalTop
		}
		return o.run(cmd.Context(), a)
	}
	o.add(a, cmd, anyGroupingHelp)
	o.addSizes(cmd)
	o.layout.add(cmd)
	cmd.Flags().IntVar(&o.top, "top", 0, "only the first `N` rows; 0 for all (default 20 on a terminal)")
	return cmd
}

func (o *consumersOptions) run(ctx context.Context, a *program) error {
	g, err := o.grouping(usage.User | usage.Account)
	if o.ofAccounts {
		g, err = o.grouping(usage.Account)
		g.By |= usage.Account
	}
	if err != nil {
		return err
	}
	if _, err := arrange(o.layout, view.ConsumerFields(g, o.ofAccounts), nil, nil); err != nil {
		return err
	}
	if err := checkTop(o.top); err != nil {
		return err
	}
	filter, scope, err := o.filter(ctx, a)
	if err != nil {
		return err
	}
	caveats, done := a.askCaveats(ctx, filter.Window), a.summing(ctx, filter)
	var parents map[string]string
	if o.ofAccounts && !o.flat {
		parents = o.accountParents(ctx, a)
	}
	consumers, err := report.ConsumersOf(ctx, a.Jobs(), filter, g, parents)
	if done(err); err != nil {
		return err
	}
	columns := view.ConsumerColumns(consumers)
	if o.isForPrograms() {
		columns = view.ConsumerFields(g, consumers.IsTree)
	}
	if columns, err = arrange(o.layout, view.ConsumerFields(g, o.ofAccounts), columns, consumers.Rows); err != nil {
		return err
	}
	consumers.Keep(o.top)
	return o.print(a, printedReport{
		csv:    func() error { return columns.WriteCSV(a.out, consumers.ByPeriod()) },
		json:   func() []field.Member { return view.ConsumersJSON(consumers, columns) },
		show:   func() { view.Consumers(a.out, "Hours "+scope, consumers, columns) },
		title:  "Hours " + scope,
		cards:  func() []page.Card { return webview.Hours(consumers, columns) },
		filter: filter,
		remarks: slices.Concat(view.UsageRemarks(consumers.Total.Tally, consumers.Untimed), caveats().Purges(true),
			caveats().BesideSreport(consumers.Total.WasSuspended())),
	})
}
