package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app/jobs"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newSeffCommand) }

// seff's own exit codes, which scripts test.
const (
	seffUsage     exitCode = 1
	seffNotFound  exitCode = 2
	seffRemainder exitCode = 3
)

func newSeffCommand(a *program) *cobra.Command {
	var help, version, debug bool
	cmd := &cobra.Command{
		Use:     "seff ID",
		GroupID: groupJobs,
		Short:   "seff's lines and exit codes, with sfit's figures",
		Long: `seff's lines, flags and exit codes, with sfit's figures, so that scripts keep
working. A link to sfit that is named seff does the same.

The exit code is 2 if the job is not found, 3 for an array that still waits, and
1 for any other failure. As in seff, an unknown figure prints as 0. Of an array,
it shows seff's one task, and then lines that start with "All tasks".`,
		Example: "  sfit seff 48120 --demo\n  ln -s sfit ~/.local/bin/seff",
		// Flags are parsed below, since even a wrong one must end with seff's exit code, not sfit's.
		DisableFlagParsing: true,
		PersistentPreRun:   func(*cobra.Command, []string) { a.hasStarted = true },
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.DisableFlagParsing = false
		err := cmd.ParseFlags(args)
		switch {
		case err == nil && version:
			a.out.Line("seff Version 2.1")
			return seffUsage
		case err != nil || help || cmd.Flags().NArg() != 1:
			cmd.HelpFunc()(cmd, nil)
			return seffUsage
		}
		if err := a.start(cmd.Context()); err != nil {
			return err
		}
		return runSeff(cmd.Context(), a, cmd.Flags().Arg(0), debug)
	}
	flags := cmd.Flags()
	flags.BoolVarP(&help, "help", "h", false, "show this help")
	flags.BoolVarP(&version, "version", "v", false, "show the version of seff that this imitates")
	flags.BoolVarP(&debug, "debug", "d", false, "print the raw figures first")
	flags.StringP("ignored", "f", "", "accepted and ignored, as by seff")
	a.addFrom(cmd)
	return cmd
}

func runSeff(ctx context.Context, a *program, id string, debug bool) error {
	fail := func(code exitCode, message string) error {
		if _, err := fmt.Fprintln(a.process.Stderr, message); err != nil {
			return err
		}
		return code
	}
	ref, err := job.ParseRef(id)
	if err != nil {
		return fail(seffNotFound, "Job not found.")
	}
	answer, err := jobs.SeffOf(ctx, a.Session, ref)
	if err != nil {
		return err
	} else if answer.Job == nil {
		return fail(seffNotFound, "Job not found.")
	}
	term.Draw(a.out, view.Seff(answer, debug))
	if shown := answer.Job.ID; shown.Kind == job.Remainder {
		return fail(seffRemainder, fmt.Sprintf("Badly formatted array jobid %s with task_id = -2", shown.Number))
	}
	return exitCode(exitDone) // 3 means something else in seff, so a partial answer must not give it
}
