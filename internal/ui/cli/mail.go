package cli

import (
	"errors"
	"os"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func init() { register(newMailCommand) }

type mailOptions struct {
	subject, job, recipients string
	dryRun, raw              bool
	html                     htmlFile
	flush, status            bool
	output                   format
}

func newMailCommand(a *program) *cobra.Command {
	var o mailOptions
	cmd := &cobra.Command{
		Use: "mail -s SUBJECT RECIPIENTS", GroupID: groupSite, Short: "Slurm's MailProg: mail with a job's report",
		Long: `Slurm's MailProg: mail for each event, with the job's report at its end.

Set MailProg in slurm.conf to a link to sfit that is named smail, and check the
set-up with "sfit doctor". What cannot be delivered is spooled, and tried again
by later calls and by --flush.`,
		Example: `  sfit mail --job 48120 --demo
  sfit mail --job 4812 ana@example.org
  sfit mail --status
  sfit mail --flush`,
		// A recipient is the user's own text, and may look like a flag.
		DisableFlagParsing: true,
		PersistentPreRunE:  func(*cobra.Command, []string) error { return nil },
		RunE:               func(cmd *cobra.Command, args []string) error { return o.run(cmd, a, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.subject, "subject", "s", "", "Slurm's subject `line`")
	flags.StringVarP(&o.job, "job", "j", "", "write the mail for the end of the job with this `id`; with no recipient, print it")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the message as text, and send nothing")
	flags.Var(&o.html, "html", "write the message's HTML to this `file`, and send nothing")
	flags.BoolVar(&o.raw, "raw", false, "print the message as it would be sent, and send nothing")
	flags.BoolVar(&o.flush, "flush", false, "try again to send what waits in the spool")
	flags.BoolVar(&o.status, "status", false, "list what waits in the spool, and what was set aside")
	o.output.addJSON(cmd)
	return cmd
}

func (o *mailOptions) run(cmd *cobra.Command, a *program, args []string) error {
	if err := o.parse(cmd, args); errors.Is(err, pflag.ErrHelp) {
		return cmd.Help()
	} else if err != nil {
		return app.AsInvalid(err)
	}
	if path, exists := settingsBesideLink(a.process.Args[0]); exists && os.Getenv("SFIT_CONFIG") == "" {
		if err := os.Setenv("SFIT_CONFIG", path); err != nil {
			return err
		}
	}
	err := a.start(cmd.Context())
	if err == nil {
		err = a.fillEnvironment()
	}
	ctx := cmd.Context()
	switch {
	case o.subject != "" && !o.isPreview(a):
		return o.serveSlurm(ctx, a, err)
	case err != nil:
		return err
	case a.choice.Demo && (o.flush || o.status):
		return app.Invalidf("the demo has no spool: leave out --demo")
	case o.flush:
		return flushSpool(ctx, a)
	case o.status:
		return o.printSpool(a)
	}
	return o.writeByHand(ctx, a)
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
	case spoolTask && (len(recipients) > 0 || o.dryRun || o.html.wanted() || o.raw):
		return errors.New("--flush and --status take no recipient, and write no message")
	case len(recipients) > 1:
		return errors.New("give the recipients as one comma list")
	case len(recipients) == 1:
		o.recipients = recipients[0]
	}
	return nil
}

func (o *mailOptions) isPreview(a *program) bool {
	return o.dryRun || o.html.wanted() || o.raw || a.choice.Demo || o.job != "" && o.recipients == ""
}
