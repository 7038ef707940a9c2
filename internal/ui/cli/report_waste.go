package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

type wasteOptions struct {
	reportOptions
	rank string
	top  int
}

func newWasteReport(a *program) *cobra.Command {
	var options wasteOptions
	cmd := &cobra.Command{
		Use:   "waste",
		Short: "Who holds what they do not use, and what to request instead",
		Long:  "Users and workloads, ranked by the core-, memory- or GPU-hours that they\nheld and did not use. Each workload has its advice.",
		Example: `  sfit report waste --demo
  sfit report waste -A bio --rank memory
  sfit report waste --by account --top 0 --csv`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	options.add(a, cmd, "rank these `keys`: user, account, partition, qos, cluster")
	cmd.Flags().StringVar(&options.rank, "rank", string(report.CPU), "rank by this unused `resource`: cpu, memory or gpu")
	cmd.Flags().IntVar(&options.top, "top", 10, "only the first `N` of each ranking; 0 for all")
	return cmd
}

func (o *wasteOptions) run(ctx context.Context, a *program) error {
	rank := report.Resource(o.rank)
	g, err := o.grouping(usage.User)
	switch {
	case err != nil:
		return err
	case rank != report.CPU && rank != report.Memory && rank != report.GPU:
		return app.BadOptionf("rank", "there is no %q: choose from cpu, memory, gpu", o.rank)
	case g.Period != "" || g.By.Has(usage.Size):
		return app.BadOptionf("by", "waste is not ranked by period or size: try `sfit report users --columns user,unused` with the same --by")
	}
	if err := checkTop(o.top); err != nil {
		return err
	}
	filter, scope, err := o.filter(ctx, a)
	if err != nil {
		return err
	}
	caveats, done := a.askCaveats(ctx, filter.Window), a.summing(ctx, filter)
	facts := a.Jobs().Facts(ctx)
	advising := advice.Options{Facts: &facts, Risk: units.Ratio(a.Settings.Advice.Risk)}
	waste, err := report.WasteOf(ctx, a.Jobs(), filter, report.WasteOptions{By: g.By, Rank: rank, Top: o.top, Advice: advising})
	if done(err); err != nil {
		return err
	}
	return o.print(a, printedReport{
		csv:     func() error { return view.WastefulFields(waste).WriteCSV(a.out, waste.Workloads) },
		json:    func() []field.Member { return view.WasteJSON(waste) },
		show:    func() { view.Waste(a.out, "Unused hours "+scope, waste) },
		title:   "Unused hours " + scope,
		cards:   func() []page.Card { return webview.Waste(waste, nil) },
		filter:  filter,
		remarks: slices.Concat(view.WasteRemarks(waste), caveats().Purges(true)),
	})
}
