package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

func init() { register(newAdminCommand) }

func newAdminCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "admin", GroupID: groupSite, Short: "Routine administration, safely",
		Long: `Routine administration, safely.

Every change first shows its effect and the exact Slurm command, then asks,
reads the result back, and prints how to undo it. sfit uses your own rights,
and never calls sudo.

Without a terminal, add --yes. The exit code is 1 if a change is refused or
declined, or does not take effect.`,
		Example: "  sfit admin nodes --demo\n  sfit admin drain 'cn[01-02]' --reason 'bad disk' --demo",
		Args:    cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newDrainCommand(a), newResumeCommand(a), newMaxTimeCommand(a), newAddAdminCommand(a))
	cmd.AddCommand(newAddUserCommand(a), newSetQuotaCommand(a), newLogCommand(a))
	return cmd
}

func newDrainCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "drain NODES... --reason TEXT", Short: "Stop new jobs from starting on nodes; running jobs finish",
		Example: "  sfit admin drain 'cn[02-04]' --reason 'bad disk' --wait", Args: cobra.MinimumNArgs(1),
	}
	given := addConsent(a, cmd)
	reason := cmd.Flags().String("reason", "", "why; everyone can read this `text`")
	waits := cmd.Flags().Bool("wait", false, "return only when the nodes are empty")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := admin.PlanDrain(cmd.Context(), a.Session, args, *reason)
		if err != nil {
			return err
		}
		err = given.change(cmd.Context(), adminview.Drain(plan, a.layout()), &plan.Change)
		if err != nil || !*waits || given.isPreview() {
			return err
		}
		a.out.Line()
		a.out.Paragraph(adminview.Waiting)
		if err := a.out.Flush(); err != nil {
			return err
		}
		if err := plan.WaitEmpty(cmd.Context()); err != nil {
			return err
		}
		a.out.Line(screen.Plain(adminview.Emptied(plan)))
		return nil
	}
	return cmd
}

func newResumeCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "resume NODES...", Short: "Return drained or down nodes to service; running jobs go on",
		Example: "  sfit admin resume 'cn[09-10]'", Args: cobra.MinimumNArgs(1),
	}
	given := addConsent(a, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := admin.PlanResume(cmd.Context(), a.Session, args)
		if err != nil {
			return err
		}
		return given.change(cmd.Context(), adminview.Resume(plan, a.layout()), &plan.Change)
	}
	return cmd
}

func newMaxTimeCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "max-time PARTITION TIME", Short: "Change a partition's time limit, until the next restart",
		Example: "  sfit admin max-time cpu 2-00:00:00\n  sfit admin max-time cpu 12h\n  sfit admin max-time cpu unlimited",
		Args:    cobra.ExactArgs(2),
	}
	given := addConsent(a, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := admin.PlanMaxTime(cmd.Context(), a.Session, args[0], args[1])
		if err != nil {
			return err
		}
		return given.change(cmd.Context(), adminview.MaxTime(plan, a.layout()), &plan.Change)
	}
	return cmd
}

func newAddAdminCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add-admin USER --account ACCOUNT", Short: "Make a user an administrator of every cluster in the database",
		Example: "  sfit admin add-admin ana --account bio", Args: cobra.ExactArgs(1),
	}
	given := addConsent(a, cmd)
	account := cmd.Flags().StringP("account", "A", "", "the user's default `account`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := admin.PlanAddAdmin(cmd.Context(), a.Session, args[0], *account)
		if err != nil {
			return err
		}
		return given.change(cmd.Context(), adminview.AddAdmin(plan), &plan.Change)
	}
	return cmd
}

func newAddUserCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add-user USER --account ACCOUNT", Short: "Add a user to an account, and make the account if it is new",
		Example: "  sfit admin add-user ana --account coral --parent bio", Args: cobra.ExactArgs(1),
	}
	given := addConsent(a, cmd)
	account := cmd.Flags().StringP("account", "A", "", "the `account` that the user's jobs are charged to")
	parent := cmd.Flags().String("parent", "", "the `account` under which a new one is made (default root)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := admin.PlanAddUser(cmd.Context(), a.Session, args[0], *account, *parent)
		if err != nil {
			return err
		}
		return given.change(cmd.Context(), adminview.AddUser(plan), &plan.Change)
	}
	return cmd
}

func newSetQuotaCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set-quota ACCOUNT HOURS", Short: "Set an account's quota, in hours",
		Example: "  sfit admin set-quota bio 50000\n  sfit admin set-quota bio 2000 --resource gpu\n" +
			"  sfit admin set-quota bio none",
		Args: cobra.ExactArgs(2),
	}
	given := addConsent(a, cmd)
	resource := cmd.Flags().String("resource", "cpu", "hours of this `resource`: cpu, gpu, node or billing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := admin.PlanSetQuota(cmd.Context(), a.Session, args[0], args[1], *resource)
		if err != nil {
			return err
		}
		return given.change(cmd.Context(), adminview.SetQuota(plan), &plan.Change)
	}
	return cmd
}

// layout is that of a command with no --columns.
func (a *program) layout() view.Layout { return view.Layout{OnTerminal: a.out.Width > 0} }

// consent holds the flags that answer a change's question beforehand.
type consent struct {
	*program
	yes, dryRun bool
}

func addConsent(a *program, cmd *cobra.Command) *consent {
	c := &consent{program: a}
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "make the change without asking")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "only show what would be done")
	return c
}

func (c *consent) isPreview() bool { return c.dryRun || !c.Can(app.Act) }

// change shows a plan, and makes it if the caller may and agrees.
func (c *consent) change(ctx context.Context, plan *doc.Document, change *admin.Change) error {
	term.Draw(c.out, plan)
	if len(change.Commands) == 0 {
		return nil
	}
	if c.isPreview() {
		c.Notes.Add(adminview.DryRun)
		return nil
	}
	result, err := change.Make(ctx, func() error { return c.ask(ctx, makeThisChange) })
	if result != nil {
		c.out.Line()
		term.Draw(c.out, adminview.Result(result))
	}
	return err
}

const makeThisChange = "Make this change?"

// ask returns nil for a yes to what has been printed.
func (c *consent) ask(ctx context.Context, question string) error {
	if err := c.out.Flush(); err != nil {
		return errors.New("the plan could not be shown, so nothing was changed")
	}
	if c.yes {
		return nil
	}
	if !c.hasKeyboard() {
		return app.Invalidf("nothing was changed, since there is no terminal to ask on: " +
			"give --yes to make the change, or --dry-run to only show it")
	}
	if _, err := io.WriteString(c.process.Stderr, "\n"+question+" [y/N] "); err != nil {
		return err
	}
	answers := make(chan string, 1)
	go func() {
		lines := bufio.NewScanner(c.process.Stdin)
		lines.Scan()
		answers <- strings.ToLower(strings.TrimSpace(lines.Text()))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was changed")
		}
		return nil
	}
}
