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

type sizesOptions struct {
	reportOptions
	unit string
}

func newSizesReport(a *program) *cobra.Command {
	var options sizesOptions
	cmd := &cobra.Command{
		Use:   "sizes",
		Short: "CPU time and jobs by the size of the jobs",
		Long:  "Each account's CPU time and jobs, divided by how many CPUs the jobs had.",
		Example: `  sfit report sizes --demo
  sfit report sizes --grouping 5,9 --unit hours
  sfit report sizes -A bio --by user`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	options.add(a, cmd, "rows by these `keys`: user, account, partition, qos, cluster; and by day, week or month")
	options.addSizes(cmd)
	cmd.Flags().StringVar(&options.unit, "unit", string(view.InPercent), "show CPU time in this `unit`: percent, hours or minutes")
	return cmd
}

func (o *sizesOptions) run(ctx context.Context, a *program) error {
	unit := view.SizeUnit(o.unit)
	if unit != view.InPercent && unit != view.InHours && unit != view.InMinutes {
		return app.BadOptionf("unit", "there is no %q: choose from percent, hours, minutes", o.unit)
	}
	g, err := o.grouping(usage.Account)
	if err != nil {
		return err
	}
	filter, scope, err := o.filter(ctx, a)
	if err != nil {
		return err
	}
	caveats, done := a.askCaveats(ctx, filter.Window), a.summing(ctx, filter)
	sizes, err := report.SizesOf(ctx, a.Jobs(), filter, g)
	if done(err); err != nil {
		return err
	}
	return o.print(a, printedReport{
		csv:     func() error { return view.SizeFields(sizes.Grouping).WriteCSV(a.out, sizes.Cells()) },
		json:    func() []field.Member { return view.SizesJSON(sizes) },
		show:    func() { view.Sizes(a.out, "Job sizes "+scope, sizes, unit) },
		title:   "Job sizes " + scope,
		cards:   func() []page.Card { return webview.Sizes(sizes, unit) },
		filter:  filter,
		remarks: slices.Concat(view.SizeRemarks(sizes), caveats().Purges(false)),
	})
}
