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

type utilizationOptions struct{ reportOptions }

func newUtilizationReport(a *program) *cobra.Command {
	var options utilizationOptions
	cmd := &cobra.Command{
		Use:     "utilization",
		Aliases: []string{"utilisation"},
		Short:   "How much was allocated, down or idle, and how much really used",
		Long: "The time of the cluster's CPUs and GPUs as sreport divides it, and the part\n" +
			"that jobs really used. It counts whole hours that are over.\n--by adds who held the allocated time.",
		Example: `  sfit report utilization --demo
  sfit report utilization -S 2026-02-01 -E 2026-03-01 --by account`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	options.selection.addWindow(cmd)
	options.format.add(cmd)
	options.html.add(a, cmd)
	cmd.Flags().StringSliceVar(&options.by, "by", nil, "also divide the jobs' time by these `keys`: user, account, partition, qos; or by day, week or month")
	a.addFrom(cmd)
	cmd.Flags().Lookup("from").Hidden = true // only to explain why it cannot be used
	return cmd
}

func (o *utilizationOptions) run(ctx context.Context, a *program) error {
	g, err := o.grouping(0)
	switch {
	case err != nil:
		return err
	case a.choice.File != "":
		return app.Invalidf("a file of jobs does not tell how large the cluster was, or when it was down: try `sfit report users --from`")
	case o.format.csv && len(o.by) > 0:
		return app.Invalidf("CSV holds one table: leave out --by, and take the other from `sfit report users --by`")
	}
	filter, _, err := o.filter(ctx, a)
	if err != nil {
		return err
	}
	if filter.Window = report.WholeHours(filter.Window, a.Now()); !filter.Window.Since.Before(filter.Window.Until) {
		return app.Invalidf("sreport counts only whole hours that are over: give an earlier --since")
	}
	caveats, done := a.askCaveats(ctx, filter.Window), a.summing(ctx, filter)
	u, err := report.UtilizationOf(ctx, a.Slurm, a.Jobs(), filter.Window, g)
	if done(err); err != nil {
		return err
	}
	fields := view.UtilizationFields()
	return o.print(a, printedReport{
		csv: func() error { return fields.WriteCSV(a.out, u.Rows) },
		json: func() []field.Member {
			members := []field.Member{field.Named("rows", fields.List(u.Rows))}
			if c := u.Consumers; c != nil {
				members = append(members, field.Named("consumers", view.ConsumerFields(c.Grouping, false).List(c.ByPeriod())))
			}
			return members
		},
		show:    func() { showUtilization(a, u) },
		title:   "Utilization, " + u.Window.String(),
		cards:   func() []page.Card { return webview.Utilization(u) },
		filter:  filter,
		remarks: slices.Concat(view.UtilizationRemarks(u), caveats().Purges(true)),
	})
}

func showUtilization(a *program, u *report.Utilization) {
	title := "Utilization " + u.Window.String()
	first, last := u.Rows[0].Cluster, u.Rows[len(u.Rows)-1].Cluster
	if first == last {
		title = "Utilization of cluster " + first + ", " + u.Window.String()
	}
	view.Utilization(a.out, title, u)
	if c := u.Consumers; c != nil {
		if first == last && c.By != usage.Cluster {
			c.By &^= usage.Cluster
		}
		if a.out.Width > 0 {
			c.Keep(terminalTop)
		}
		a.out.Line()
		view.Consumers(a.out, "The hours of jobs", c, view.ConsumerColumns(c))
	}
}
