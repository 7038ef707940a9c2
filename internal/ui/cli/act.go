package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/act"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/actview"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

func init() { register(newSubmitCommand, newResizeCommand, newRetryCommand, newHelperCommand) }

func newSubmitCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "submit SCRIPT [SBATCH OPTIONS] [-- ARGUMENTS]", GroupID: groupJobs,
		Short: "Check a script, and submit it at the right size",
		Long: `Check a script, add the advice to sbatch's command line, and submit it.

The script is not changed, and your own options win. sfit asks only if it would
alter the request. It prints what sbatch prints, so --parsable works. The exit
code is 4, and nothing is submitted, if the job would be refused or never start.

--pilot and --retry leave their work to small helper jobs, so nothing stays on
the login node. If a helper is lost, the tasks run as you wrote them.`,
		Example: `  sfit submit job.sh
  sfit submit job.sh --array=1-500 --pilot 3 --retry 2
  id=$(sfit submit job.sh --parsable --yes -- input.txt)`,
	}
	var request act.SubmitRequest
	given := addActing(a, cmd)
	cmd.Flags().BoolVar(&request.AsWritten, "as-written", false, "take no advice")
	cmd.Flags().BoolVar(&request.Record, "record", false, "record its use over time, as sfit record does")
	cmd.Flags().IntVar(&request.Pilots, "pilot", 0, "run an array's first `N` tasks first, and size the rest from them")
	cmd.Flags().IntVar(&request.Retries, "retry", 0, "run what is killed again with more, at most `N` times")
	takeSbatchOptions(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		line, err := sbatchLineOf(cmd, args)
		if err != nil {
			return err
		}
		request.Script, request.Options, request.Arguments = line.Script, line.Options, line.Arguments
		plan, err := act.PlanSubmit(cmd.Context(), a.Session, request)
		if err != nil {
			return err
		}
		return given.submit(cmd.Context(), plan)
	}
	return cmd
}

func newResizeCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "resize ID", GroupID: groupJobs, Short: "Give a waiting job, or an array's waiting tasks, the right size",
		Long: `Give a waiting job, or the waiting tasks of an array, the right memory and time.

The sizes come from the array's tasks that have ended, and from your past jobs.
The job keeps its id and its place in the queue. Running tasks are not changed.`,
		Example: "  sfit resize 48152 --demo\n  sfit resize '48140_[20-40]' --dry-run", Args: oneID,
	}
	given := addActing(a, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := act.PlanResize(cmd.Context(), a.Session, args[0])
		if err != nil {
			return err
		}
		outcome := func() *doc.Document { return actview.Resized(plan) }
		return given.carryOut(cmd.Context(), actview.Resize(plan), len(plan.Changes()) > 0, makeThisChange,
			plan.Make, outcome)
	}
	return cmd
}

func newRetryCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "retry ID [SBATCH OPTIONS] [-- SCRIPT [ARGUMENTS]]", GroupID: groupJobs,
		Short: "Run again what failed, with more of what it ran out of",
		Long: `Run again what failed in a job or an array, however it was submitted.

Tasks are grouped by cause. Each group gets more memory, more time, or the same
request. The working folder, options, arguments and throttle are kept, and any
option of sbatch that you add wins. Run twice, it submits nothing twice.`,
		Example: "  sfit retry 48050 --demo\n  sfit retry 48050 --partition=long\n  sfit retry 48050 -- job.sh 'my input'",
	}
	var request act.RetryRequest
	given := addActing(a, cmd)
	cmd.Flags().BoolVar(&request.Cancelled, "cancelled", false, "also run what was cancelled")
	cmd.Flags().BoolVar(&request.Again, "again", false, "also run what has failed twice with the same script")
	takeSbatchOptions(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args = args[:dash]
		}
		return oneID(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		line, err := sbatchLineOf(cmd, args)
		if err != nil {
			return err
		}
		request.ID, request.Options, request.Command = args[0], line.Options, line.Arguments
		plan, err := act.PlanRetry(cmd.Context(), a.Session, request)
		if err != nil {
			return err
		}
		outcome := func() *doc.Document { return actview.Retried(plan) }
		return given.carryOut(cmd.Context(), actview.Retry(plan), len(plan.Groups) > 0, actview.RetryQuestion(plan),
			plan.Make, outcome)
	}
	return cmd
}

func newHelperCommand(a *program) *cobra.Command {
	return &cobra.Command{
		Use: "helper resize|retry ID", Hidden: true, Args: cobra.ExactArgs(2),
		Short: "What the helper jobs of `sfit submit` run",
		RunE: func(cmd *cobra.Command, args []string) error {
			helped, err := act.Help(cmd.Context(), a.Session, act.Duty(args[0]), args[1])
			if helped != nil {
				term.Draw(a.out, actview.Helped(helped))
				a.out.Line()
			}
			return err
		},
	}
}

func oneID(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return app.Invalidf("give one job or array: write `%s 123`; `sfit jobs` lists yours", cmd.CommandPath())
	}
	return nil
}

// acting is the consent to a change of one's own jobs, whose answer may be for a program.
type acting struct {
	*consent
	output outputFlags
}

func addActing(a *program, cmd *cobra.Command) *acting {
	c := &acting{consent: addConsent(a, cmd)}
	cmd.Flags().BoolVar(&c.output.json, "json", false, "print JSON")
	return c
}

// drawAside draws on standard error, which keeps standard output for JSON or for sbatch.
func (c *acting) drawAside(d *doc.Document) error {
	aside := screen.New(c.process.Stderr, c.lookOf(c.process.Stderr))
	term.Draw(aside, d)
	return aside.Flush()
}

// carryOut shows a plan, makes it if there is anything to do and the caller agrees, and shows the outcome.
func (c *acting) carryOut(
	ctx context.Context, plan view.Forms, hasWork bool, question string,
	do func(context.Context) error, outcome func() *doc.Document,
) error {
	if hasWork && c.isPreview() {
		c.Notes.Add(adminview.DryRun)
	}
	if !hasWork || c.isPreview() {
		return c.show(plan, c.output)
	}
	if !c.output.json {
		term.Draw(c.out, c.textOf(plan))
	} else if !c.yes {
		if err := c.drawAside(plan.Doc()); err != nil {
			return err
		}
	}
	if err := c.ask(ctx, question); err != nil {
		return err
	}
	err := do(ctx)
	if c.output.json {
		return cmp.Or(err, c.show(plan, c.output))
	}
	c.out.Line()
	term.Draw(c.out, outcome())
	return err
}

func (c *acting) submit(ctx context.Context, plan *act.Submit) error {
	forms := actview.Submit(plan)
	switch {
	case len(plan.Actions) > 0 && c.isPreview():
		c.Notes.Add(adminview.DryRun)
		return c.show(forms, c.output)
	case len(plan.Actions) == 0 && (c.isPreview() || c.output.json):
		return c.show(forms, c.output)
	case len(plan.Actions) == 0:
		c.Notes.Add(forms.Note)
		return cmp.Or[error](c.drawAside(forms.Doc()), exitCode(exitCondition))
	}
	if err := c.agreeToSubmit(ctx, plan); err != nil {
		return err
	}
	stdout := c.process.Stdout
	if c.output.json {
		stdout = io.Discard
	}
	err := plan.Make(ctx, stdout, c.process.Stderr)
	if refused, isRefused := errors.AsType[act.Refused](err); isRefused {
		err = exitCode(refused.Code)
	}
	if told := actview.Submitted(plan); told != "" {
		c.Notes.Add(told)
	}
	if c.output.json {
		return cmp.Or(err, c.show(forms, c.output))
	}
	return err
}

func (c *acting) agreeToSubmit(ctx context.Context, plan *act.Submit) error {
	if len(plan.Applied) == 0 {
		return c.drawAside(actview.BeforeSubmit(plan))
	}
	if err := c.drawAside(actview.Submit(plan).Doc()); err != nil {
		return err
	}
	return c.ask(ctx, "Submit it with this request?")
}
