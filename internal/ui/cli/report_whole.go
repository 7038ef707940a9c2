package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
)

// wholeOptions is `sfit report --html`, with no report named.
type wholeOptions struct{ reportOptions }

func addWholeReport(a *program, cmd *cobra.Command) {
	var o wholeOptions
	cmd.Long += "\n\nWith --html and no report named, it writes them all on one page: last month's,\nunless told otherwise."
	cmd.Example += "\n  sfit report --html march.html --month 2026-03 -A bio"
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !o.html.wanted() {
			return cmd.Help()
		}
		return o.run(cmd.Context(), a)
	}
	o.selection.addOwners(cmd)
	o.selection.addWindow(cmd)
	a.addFrom(cmd)
	o.html.add(a, cmd)
}

func (o *wholeOptions) run(ctx context.Context, a *program) error {
	if !o.selection.hasWindow() && a.choice.File == "" {
		o.selection.month = usage.Month.Around(a.Now()).Since.Add(-units.Day).Format(monthLayout)
	}
	filter, scope, err := o.filter(ctx, a)
	if err != nil {
		return err
	}
	caveats, done := a.askCaveats(ctx, filter.Window), a.summing(ctx, filter)
	whole, err := o.read(ctx, a, filter)
	if done(err); err != nil {
		return err
	}
	p := webview.Whole(whole)
	p.Title = o.title(ctx, a, filter.Window)
	p.Subtitle = units.Plural(whole.Users.Total.Jobs(), "job") + " " + webview.WithoutMidnight(scope)
	p.Notes = slices.Concat(p.Notes, caveats().Purges(true), caveats().BesideSreport(whole.OverTime.Total.WasSuspended()))
	return o.html.write(a, p)
}

func (o *wholeOptions) title(ctx context.Context, a *program, window units.Window) string {
	title := "Usage report"
	if names := slices.Concat(o.selection.accounts, o.selection.users); len(names) > 0 {
		title += " for " + strings.Join(names, ", ")
	} else if a.choice.File == "" && a.Accounting.Name(ctx) != "" {
		title += " for " + a.Accounting.Name(ctx)
	}
	if month := usage.Month.Around(window.Since); month.Since.Equal(window.Since) && month.Until.Equal(window.Until) {
		if title += ", " + month.Since.Format("January 2006"); month.Until.After(a.Now()) {
			title += " so far"
		}
	}
	return title
}

func (o *wholeOptions) read(ctx context.Context, a *program, filter job.Filter) (*report.Whole, error) {
	facts := a.Jobs().Facts(ctx)
	whole, source, err := report.WholeOf(ctx, a.Jobs(), filter, report.WholeOptions{
		Parents: o.accountParents(ctx, a), Now: a.presentOfJobs(), Advice: advice.Options{Facts: &facts, Risk: units.Ratio(a.Settings.Advice.Risk)},
	})
	hours := report.WholeHours(filter.Window, a.Now())
	everyone := filter
	everyone.Window = units.Window{}
	if err != nil || a.choice.File != "" || a.choice.Offline || a.scope(everyone) != a.scope(job.Filter{}) || !hours.Since.Before(hours.Until) {
		return whole, err
	}
	if whole.Utilization, err = report.UtilizationOf(ctx, a.Slurm, source, hours, report.Grouping{}); err != nil {
		a.Notes.Add("The cluster's idle and down time is left out: " + err.Error() + ".")
	}
	return whole, ctx.Err()
}
