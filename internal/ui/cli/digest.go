package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/letters"
)

func init() { register(newDigestCommand) }

type digestOptions struct {
	users  []string
	period config.Duration
	send   bool
	html   htmlFile
	output format
}

func newDigestCommand(a *program) *cobra.Command {
	var o digestOptions
	cmd := &cobra.Command{
		Use: "digest", GroupID: groupSite, Short: "A weekly mail to the users who left most unused", Args: cobra.NoArgs,
		Long: `A weekly mail to each user whose unused hours pass a threshold, with their
three best changes and their quota; and a summary for administrators.

Without --send, it only shows who would get mail. Nobody gets it twice in one
period.`,
		Example: `  sfit digest --demo
  sfit digest --demo --user ana
  sfit digest --send`,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), a) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.send, "send", false, "send the mail")
	flags.StringSliceVarP(&o.users, "user", "u", nil, "only these `users`, and no summary; shows their mail")
	flags.Var(&o.period, "period", "how far back to look, and how rarely to send (default 7d)")
	o.output.add(cmd)
	o.html.add(a, cmd, "send")
	flags.Lookup("html").Usage = "write the summary, or one user's mail, to this `file`"
	return cmd
}

func (o *digestOptions) run(ctx context.Context, a *program) error {
	switch {
	case o.send && a.choice.Demo:
		return app.Invalidf("the demo's people are made up, and get no mail: leave out --send")
	case o.html.wanted() && len(o.users) > 1, slices.Contains(o.users, ""), strings.Contains(a.Origin.Cluster, ","), a.Origin.Cluster == "all":
		return app.Invalidf("a digest is of one cluster and of named users, and --html writes one mail: check --cluster and --user")
	}
	policy, err := o.policy(&a.Settings.Digest)
	if err != nil {
		return app.AsInvalid(err)
	}
	if err := a.fillEnvironment(); err != nil {
		return err
	}
	run, err := a.startDigest(o.send)
	if err != nil {
		return err
	}
	a.NoteHiddenJobs(ctx, o.users)
	done := a.Working("Reading the period's jobs")
	d, err := notify.NewDigest(ctx, a.Jobs(), job.Filter{Users: o.users}, policy, a.Now())
	if done(); err != nil {
		return err
	}
	run.ledger.Mark(d)
	if o.send {
		err = run.send(ctx, d, len(o.users) == 0)
	} else {
		a.Notes.Add("Nothing was sent: --send mails the users who are due, and --user NAME shows a user's mail.")
	}
	return cmp.Or(o.print(ctx, a, d), err)
}

func (o *digestOptions) policy(settings *config.Digest) (notify.Policy, error) {
	policy := notify.Policy{
		Period: cmp.Or(time.Duration(o.period), time.Duration(settings.Period), notify.DefaultPeriod), OptOut: settings.OptOut,
		Unused:      cmp.Or(units.Seconds(settings.UnusedCoreHours*time.Hour.Seconds()), notify.DefaultUnused),
		UnusedShare: cmp.Or(units.Ratio(settings.UnusedShare), notify.DefaultUnusedShare),
	}
	if !(policy.Unused > 0) {
		return policy, fmt.Errorf("digest.unused_core_hours: %v is not an amount: write a number above 0", settings.UnusedCoreHours)
	}
	for _, address := range settings.Admins {
		if err := notify.CheckAddress(address); err != nil {
			return policy, fmt.Errorf("digest.admins: %w", err)
		}
	}
	if settings.OptOutFile == "" {
		return policy, nil
	}
	// Going on without the list would mail those who asked not to be mailed.
	list, err := config.ReadNames(settings.OptOutFile)
	if err != nil {
		return policy, fmt.Errorf("digest.opt_out_file: %w", err)
	}
	policy.OptOut = slices.Concat(policy.OptOut, list)
	return policy, nil
}

func (o *digestOptions) print(ctx context.Context, a *program, d *notify.Digest) error {
	switch {
	case o.output.json:
		return a.writeJSON(field.Named("rows", letters.DigestFields.List(d.Users)), view.ScopeJSON(job.Filter{Users: o.users, Window: d.Window}))
	case o.output.csv:
		return letters.DigestFields.WriteCSV(a.out, d.Users)
	case len(d.Users) == 0:
		a.Notes.Add(fmt.Sprintf("No job that you asked about, and may see, ended %s.", d.Window))
	case o.html.wanted() && len(o.users) == 0:
		return o.html.writeMail(a, a.mailSite(d.Cluster).Summary(d))
	case o.send || len(o.users) == 0:
		letters.PrintDigest(a.out, d)
	default:
		return o.printMails(ctx, a, d)
	}
	return nil
}

func (o *digestOptions) printMails(ctx context.Context, a *program, d *notify.Digest) error {
	for i, u := range d.Users {
		content, err := a.writeDigest(ctx, d, u)
		if err == nil && o.html.wanted() {
			err = o.html.writeMail(a, content)
		} else if err == nil {
			if i > 0 {
				a.out.Line()
			}
			err = printMail(a.out, u.User, content)
		}
		if err != nil {
			return err
		}
		if u.Status != notify.Due {
			a.Notes.Add(fmt.Sprintf("%s would not get this mail: %s.", u.User, strings.ReplaceAll(string(u.Status), "_", " ")))
		}
	}
	return nil
}

// writeDigest gathers a user's advice and quota. The mail is worth sending without the quota.
func (a *program) writeDigest(ctx context.Context, d *notify.Digest, u *notify.UserDigest) (notify.Content, error) {
	defer a.Working("Reading the history of " + u.User)()
	facts := a.Jobs().Facts(ctx)
	if err := d.Advise(ctx, a.Jobs(), u, defaultAdviceWindow, advice.Options{Facts: &facts, Risk: units.Ratio(a.Settings.Advice.Risk)}); err != nil {
		return notify.Content{}, err
	}
	reader, err := a.scheduler(ctx)
	if err != nil {
		return notify.Content{}, err
	}
	quotas, err := reader.Quotas(ctx, scheduler.QuotaQuery{User: u.User})
	if err != nil {
		a.Notes.AddMissing(fmt.Sprintf("The mail to %s has no quota: %v", u.User, err))
	}
	u.Quotas = slices.DeleteFunc(quotas, func(q quota.Quota) bool { return !q.Kind.IsSpent() })
	return a.mailSite(d.Cluster).UserDigest(d, u), ctx.Err()
}
