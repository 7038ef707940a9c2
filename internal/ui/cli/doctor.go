package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app/doctor"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newDoctorCommand) }

// furtherChecks is filled by the commands that have a set-up of their own to check.
var furtherChecks []func(context.Context, *program, *cluster.Facts) []doctor.Check

func newDoctorCommand(a *program) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "doctor",
		GroupID: groupSite,
		Short:   "What this cluster records, and what will be missing",
		Long:    "What this cluster records, and what that means for sfit's figures.\nThe exit code is 1 if a check failed.",
		Example: "  sfit doctor\n  sfit doctor --demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			done := a.Working("Asking Slurm")
			checks, facts := doctor.Examine(cmd.Context(), a.Slurm)
			for _, check := range furtherChecks {
				checks = append(checks, check(cmd.Context(), a, &facts)...)
			}
			if done(); cmd.Context().Err() != nil {
				return cmd.Context().Err()
			}
			if !output.json {
				view.Checks(a.out, checks)
			} else if err := a.writeJSON(field.Named("checks", view.CheckFields.List(checks))); err != nil {
				return err
			}
			if slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Status == doctor.Failed }) {
				return exitCode(exitFailed)
			}
			return nil
		},
	}
	output.addJSON(cmd)
	return cmd
}
