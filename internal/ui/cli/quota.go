package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newQuotaCommand) }

// exitQuotaReached is the exit code of `sfit quota --warn`, apart from those of every failure.
const exitQuotaReached = 4

type quotaOptions struct {
	query  scheduler.QuotaQuery
	warn   config.Ratio
	format format
	html   htmlFile
}

func newQuotaCommand(a *program) *cobra.Command {
	var options quotaOptions
	cmd := &cobra.Command{
		Use:     "quota",
		GroupID: groupQueue,
		Short:   "How much of each limit is left, and when it runs out",
		Long: `Every limit that binds you: in your accounts, their ancestors and your QOS, and
any budget in the settings. Slurm counts in minutes; sfit shows hours.

With --warn, only the quotas that have reached that share are printed, and the
exit code is 4 if there are any.`,
		Example: `  sfit quota --demo
  sfit quota --qos annual
  sfit quota -A bio --warn 80%`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return app.Invalidf("say what %q is: write it after --user, --account or --qos", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("warn") && (options.warn <= 0 || options.warn > 1) {
				return app.BadOptionf("warn", "give a share above 0 and up to 100%%, such as 80%%")
			}
			return options.run(cmd.Context(), a)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.query.User, "user", "u", "", "the limits of this `user`, not yours")
	flags.StringSliceVarP(&options.query.Accounts, "account", "A", nil, "the limits of these `accounts` and their ancestors")
	flags.StringSliceVarP(&options.query.QOSs, "qos", "q", nil, "the limits of these QOS `names`")
	flags.Var(&options.warn, "warn", "exit with 4 if this much of a quota is used or booked, such as 80%")
	options.format.add(cmd)
	options.html.add(a, cmd)
	return cmd
}

func (o *quotaOptions) run(ctx context.Context, a *program) error {
	quotas, err := o.read(ctx, a)
	if err != nil {
		return err
	}
	reached := slices.DeleteFunc(slices.Clone(quotas), func(q *quota.Quota) bool { return o.warn == 0 || !q.Reaches(units.Ratio(o.warn)) })
	if slices.ContainsFunc(quotas, func(q *quota.Quota) bool { return q.Kind != limits.Budget && !q.Policy.IsEnforced }) {
		a.Notes.Add("This cluster does not enforce its limits (AccountingStorageEnforce), so they hold no job.")
	}
	if o.warn > 0 && slices.ContainsFunc(quotas, func(q *quota.Quota) bool { return q.Kind.IsSpent() && !q.Used.IsKnown() }) {
		a.Notes.AddMissing("The use of a budget is unknown, so --warn could not check it.")
	}
	switch {
	case o.html.wanted():
		err = o.html.writeCards(a, o.title(a), webview.Quotas(quotas))
	case o.format.json:
		err = a.writeJSON(field.Named("quotas", view.QuotaJSON(quotas)))
	case o.format.csv:
		err = view.QuotaFields.WriteCSV(a.out, quotas)
	case o.warn == 0:
		view.Quotas(a.out, o.title(a), quotas)
	case len(reached) > 0:
		view.Quotas(a.out, o.title(a)+", that have reached "+o.warn.String(), reached)
	case a.out.Width > 0: // cron mails any output
		a.out.Line(screen.Textf("No quota has reached %s.", o.warn.String()))
	}
	if err == nil && len(reached) > 0 {
		return exitCode(exitQuotaReached)
	}
	return err
}

func (o *quotaOptions) read(ctx context.Context, a *program) ([]*quota.Quota, error) {
	for _, names := range []*[]string{&o.query.Accounts, &o.query.QOSs} {
		for i, name := range *names {
			(*names)[i] = strings.ToLower(name) // as Slurm keeps them
		}
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	reader, err := a.scheduler(ctx)
	if err != nil {
		return nil, err
	}
	if len(o.query.Accounts)+len(o.query.QOSs) == 0 && o.query.User == "" {
		if o.query.User, err = a.Me(); err != nil {
			return nil, err
		}
	}
	defer a.Working("Reading limits and recent jobs")()
	found, err := reader.Quotas(ctx, o.query)
	quotas := make([]*quota.Quota, len(found))
	for i := range found {
		quotas[i] = &found[i]
	}
	return quotas, err
}

func (o *quotaOptions) title(a *program) string {
	var parts []string
	if o.query.User != "" {
		parts = append(parts, o.query.User)
	}
	if len(o.query.Accounts) > 0 {
		parts = append(parts, "account "+strings.Join(o.query.Accounts, ", "))
	}
	if len(o.query.QOSs) > 0 {
		parts = append(parts, "QOS "+strings.Join(o.query.QOSs, ", "))
	}
	joint := " and "
	if o.query.User != "" {
		joint = " in "
	}
	return "Limits of " + strings.Join(parts, joint) + a.onCluster() + ", at " + units.FormatTime(a.Now())
}
