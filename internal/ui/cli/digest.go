package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view/letters"
)

func init() { register(newDigestCommand) }

type digestOptions struct {
	notify.DigestRequest
	ofQuotas, ofIdleJobs bool
	html                 htmlFile
	output               outputFlags
}

func newDigestCommand(a *program) *cobra.Command {
	var o digestOptions
	cmd := &cobra.Command{
		Use: "digest", GroupID: groupSite, Short: "A weekly mail to the users who left most unused",
		Args: cobra.NoArgs,
		Long: `A weekly mail to each user whose unused hours pass a threshold, with their
three best changes and their quota; and a summary for administrators.

With --quotas, it writes to each project's leaders instead, once for each
threshold that a quota or budget passes. With --idle, it writes to the owners of
running jobs that do next to nothing, once for each job. It cancels nothing.

Without --send, it only shows who would get mail. Nobody gets it twice.`,
		Example: `  sfit digest --demo
  sfit digest --demo --user ana
  sfit digest --quotas --demo
  sfit digest --send`,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), a) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.Send, "send", false, "send the mail")
	flags.StringSliceVarP(&o.Users, "user", "u", nil, "only these `users`, and no summary; shows their mail")
	flags.Var(&o.Period, "period", "how far back to look, and how rarely to send (default 7d)")
	o.output.addData(cmd, true)
	o.html.add(a, cmd, "send")
	flags.Lookup("html").Usage = "write the summary, or one user's mail, to this `file`"
	flags.BoolVar(&o.ofQuotas, "quotas", false, "tell projects' leaders of quotas that run low")
	flags.BoolVar(&o.ofIdleJobs, "idle", false, "tell the owners of running jobs that are idle")
	catalog.Exclusive(flags, "quotas", "idle", "period")
	catalog.Exclusive(flags, "quotas", "idle", "html")
	catalog.Exclusive(flags, "quotas", "user")
	return cmd
}

func (o *digestOptions) run(ctx context.Context, a *program) error {
	if o.html != "" && len(o.Users) > 1 {
		return app.Invalidf("--html writes one mail: name one user")
	}
	if err := notify.FillEnvironment(&a.Settings.Mail, a.process.Args[0]); err != nil {
		return err
	}
	switch {
	case o.ofQuotas:
		alerts, err := a.office().QuotaAlerts(ctx, o.Send)
		if alerts == nil {
			return err
		}
		return cmp.Or(a.show(letters.QuotaAlerts(alerts), o.output), err)
	case o.ofIdleJobs:
		round, err := a.office().IdleJobs(ctx, o.DigestRequest)
		if round == nil {
			return err
		}
		return cmp.Or(a.show(letters.IdleRound(round), o.output), err)
	}
	d, err := a.office().Digest(ctx, o.DigestRequest)
	if d == nil {
		return err
	}
	return cmp.Or(o.print(ctx, a, d), err)
}

func (o *digestOptions) print(ctx context.Context, a *program, d *notify.Digest) error {
	switch {
	case o.output.json || o.output.csv:
		return a.show(letters.Digest(d, o.Users), outputFlags{json: o.output.json, csv: o.output.csv})
	case len(d.Users) == 0:
	case o.html != "" && len(o.Users) == 0:
		return o.html.writeMail(a, a.office().WriterFor(d.Cluster).Summary(d))
	case o.Send || len(o.Users) == 0:
		return a.show(letters.Digest(d, o.Users), outputFlags{})
	default:
		return o.printMails(ctx, a, d)
	}
	return nil
}

func (o *digestOptions) printMails(ctx context.Context, a *program, d *notify.Digest) error {
	for i, u := range d.Users {
		if i > 0 {
			a.out.Line()
		}
		content, err := a.office().WriteDigest(ctx, d, u)
		if err == nil && o.html != "" {
			err = o.html.writeMail(a, content)
		} else if err == nil {
			err = a.printMail(u.User, content)
		}
		if err != nil {
			return err
		}
		if u.Status != notify.Due {
			status := letters.DigestFields.Only("status")[0].Value(u)
			a.Notes.Add(fmt.Sprintf("%s would not get this mail: %s.", u.User, status))
		}
	}
	return nil
}
