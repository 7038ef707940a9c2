package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/mail"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view/letters"
)

func init() { register(newMailCommand) }

type mailOptions struct {
	subject, job, recipients string
	dryRun, raw              bool
	html                     htmlFile
	flush, status            bool
	output                   outputFlags
}

func newMailCommand(a *program) *cobra.Command {
	var o mailOptions
	cmd := &cobra.Command{
		Use: "mail -s SUBJECT RECIPIENTS", GroupID: groupSite, Short: "Slurm's MailProg: mail with a job's report",
		Long: `Slurm's MailProg: mail for each event, with the job's report at its end.

Set MailProg in slurm.conf to a link to sfit that is named smail, and check the
set-up with "sfit doctor". What cannot be delivered is spooled, and tried again
by later calls and by --flush.

Slurm gives MailProg no variables. It reads /etc/sfit/config.toml and then any
smail.toml beside the link (not on Slurm 20.11), so two controllers can differ.
A job may name 20 recipients. The exit code is 1 if a message could not go.`,
		Example: `  sfit mail --job 48120 --demo
  sfit mail --job 48120 ana@example.org
  sfit mail --status
  sfit mail --flush`,
		// A recipient is the user's own text, and may look like a flag.
		DisableFlagParsing: true,
		PersistentPreRunE:  func(*cobra.Command, []string) error { return nil },
		RunE:               func(cmd *cobra.Command, args []string) error { return o.run(cmd, a, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.subject, "subject", "s", "", "Slurm's subject `line`")
	flags.StringVarP(&o.job, "job", "j", "",
		"write the mail for the end of the job with this `id`; with no recipient, print it")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the message as text, and send nothing")
	flags.Var(&o.html, "html", "write the message's HTML to this `file`, and send nothing")
	flags.BoolVar(&o.raw, "raw", false, "print the message as it would be sent, and send nothing")
	flags.BoolVar(&o.flush, "flush", false, "try again to send what waits in the spool")
	flags.BoolVar(&o.status, "status", false, "list what waits in the spool, and what was set aside")
	flags.BoolVar(&o.output.json, "json", false, "print JSON")
	return cmd
}

func (o *mailOptions) run(cmd *cobra.Command, a *program, args []string) error {
	if err := o.parse(cmd, args); errors.Is(err, pflag.ErrHelp) {
		return cmd.Help()
	} else if err != nil {
		return app.AsInvalid(err)
	}
	if err := config.UseBesideLink(a.process.Args[0]); err != nil {
		return err
	}
	ctx := cmd.Context()
	err := a.start(ctx)
	if err == nil {
		err = notify.FillEnvironment(&a.Settings.Mail, a.process.Args[0])
	}
	isPreview := o.dryRun || o.html != "" || o.raw || !a.Can(app.Act) || o.job != "" && o.recipients == ""
	switch {
	case o.subject != "" && !isPreview:
		return a.office().ServeSlurm(ctx, o.subject, o.recipients, err)
	case err != nil:
		return err
	case o.flush:
		sent, transport, err := a.office().Flush(ctx)
		if sent > 0 { // otherwise it prints nothing, which suits cron
			a.out.Linef("Sent %s through %s.", units.Plural(sent, "message"), transport)
		}
		return err
	case o.status:
		return o.showSpool(a)
	}
	post, messages, err := a.office().Draft(ctx, o.subject, o.job, o.recipients)
	if err != nil {
		return err
	}
	if isPreview {
		return o.preview(a, post.Sender, messages[0])
	}
	for _, message := range messages {
		if err := post.Send(ctx, message); err != nil {
			return fmt.Errorf("the mail to %s was not sent: %w", message.To, err)
		}
		a.out.Linef("Sent to %s through %s.", message.To, post.Transport)
	}
	return nil
}

func (a *program) office() notify.Office {
	a.Recordings = nil // a letter may go to anybody
	return notify.Office{Session: a.Session, WriterFor: func(cluster string) notify.Writer {
		return letters.Site{Cluster: cluster, Footer: a.Settings.Mail.Footer, Label: a.Origin.Label, Draw: mail.Draw}
	}}
}

// parse takes a closing "-s SUBJECT RECIPIENTS", which is Slurm's call, as it stands.
func (o *mailOptions) parse(cmd *cobra.Command, args []string) error {
	var fromSlurm []string
	if at := len(args) - 3; at >= 0 && args[at] == "-s" {
		args, fromSlurm = args[:at+2], args[at+2:]
	}
	flags := cmd.Flags()
	flags.AddFlagSet(cmd.InheritedFlags())
	if err := flags.Parse(args); err != nil {
		return err
	}
	tasks := 0
	for _, isAsked := range []bool{o.subject != "", o.job != "", o.flush, o.status} {
		if isAsked {
			tasks++
		}
	}
	recipients, spoolTask := append(flags.Args(), fromSlurm...), o.flush || o.status
	switch {
	case flags.Changed("help"):
		return pflag.ErrHelp
	case tasks != 1:
		return errors.New("give one of -s SUBJECT, --job, --flush and --status")
	case o.output.json && !o.status:
		return errors.New("--json needs --status")
	case spoolTask && (len(recipients) > 0 || o.dryRun || o.html != "" || o.raw):
		return errors.New("--flush and --status take no recipient, and write no message")
	case len(recipients) > 1:
		return errors.New("give the recipients as one comma list")
	case len(recipients) == 1:
		o.recipients = recipients[0]
	}
	return nil
}

func (o *mailOptions) showSpool(a *program) error {
	spool, err := a.office().Status()
	if err != nil {
		return err
	}
	return a.show(letters.Spool(spool.Dir, spool.Waiting, spool.Aside), outputFlags{json: o.output.json})
}

func (o *mailOptions) preview(a *program, sender notify.Sender, message notify.Message) error {
	envelope, err := sender.Seal(message)
	switch {
	case err != nil:
	case o.html != "":
		err = o.html.writeMail(a, message.Content)
	case o.raw:
		_, err = a.out.Write(envelope.Data)
	default:
		a.out.Linef("From: %s", sender.From.String())
		err = a.printMail(envelope.To, message.Content)
	}
	return err
}

// printMail shows a message as text. Its writer has made its body safe for a terminal.
func (a *program) printMail(to string, content notify.Content) error {
	a.out.Linef("To: %s", to)
	a.out.Linef("Subject: %s", content.Subject)
	_, err := io.WriteString(a.out, "\n"+content.Text)
	return err
}
