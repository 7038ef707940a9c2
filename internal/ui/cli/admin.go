package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

func init() { register(newAdminCommand) }

func newAdminCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "admin", GroupID: groupSite, Short: "Routine administration, safely",
		Long: `Routine administration, safely.

Every change first shows its effect and the exact Slurm command, then asks,
reads the result back, and prints how to undo it. sfit uses your own rights,
and never calls sudo.`,
		Example: "  sfit admin nodes --demo\n  sfit admin drain 'cn[01-02]' --reason 'bad disk' --demo",
		Args:    cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newNodesCommand(a), newDrainCommand(a), newResumeCommand(a), newMaxTimeCommand(a), newAddAdminCommand(a), newLogCommand(a))
	return cmd
}

// consent holds the flags that answer a change's question beforehand.
type consent struct{ yes, dryRun bool }

func (c *consent) add(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "make the change without asking")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "only show what would be done")
}

// isPreview also holds in the demo, whose cluster cannot be changed.
func (c *consent) isPreview(a *program) bool { return c.dryRun || a.choice.Demo }

// change prints a plan's commands, under its effect, and makes it if the caller may and agrees.
func (a *program) change(ctx context.Context, site *admin.Admin, change *admin.Change, given consent) error {
	adminview.Change(a.out, change)
	if len(change.Commands) == 0 {
		return nil
	}
	if given.isPreview(a) {
		a.Notes.Add("This was a dry run: nothing was changed.")
		return nil
	}
	if me, err := a.Me(); err == nil {
		if err := site.CheckRights(ctx, me); err != nil {
			return err
		}
	}
	if err := a.out.Flush(); err != nil {
		return errors.New("the plan could not be shown, so nothing was changed")
	}
	if !given.yes {
		if err := a.askConsent(ctx); err != nil {
			return err
		}
	}
	result, err := site.Apply(ctx, change)
	if result.IsTouched {
		adminview.Result(a.out, change, result, err == nil)
	}
	return err
}

func (a *program) askConsent(ctx context.Context) error {
	if keyboard, canWrite := a.process.Stdin.(io.Writer); !canWrite || terminalWidth(keyboard) == 0 {
		return app.Invalidf("nothing was changed, since there is no terminal to ask on: give --yes to make the change, or --dry-run to only show it")
	}
	if _, err := io.WriteString(a.process.Stderr, "\nMake this change? [y/N] "); err != nil {
		return err
	}
	answers := make(chan string, 1)
	go func() {
		lines := bufio.NewScanner(a.process.Stdin)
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

// flushAndPause shows what has been printed, and lets time pass.
func (a *program) flushAndPause(ctx context.Context, length time.Duration) error {
	if err := a.out.Flush(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
