package cli

import (
	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

func newAddAdminCommand(a *program) *cobra.Command {
	var given consent
	var account string
	cmd := &cobra.Command{
		Use: "add-admin USER --account ACCOUNT", Short: "Make a user an administrator of every cluster in the database", Args: cobra.ExactArgs(1),
		Example: "  sfit admin add-admin ana --account bio",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if account == "" {
				return app.Invalidf("--account is missing: name the user's default account")
			}
			for _, name := range []string{args[0], account} {
				if err := admin.CheckName(name); err != nil {
					return app.AsInvalid(err)
				}
			}
			site, err := admin.Open(ctx, a.Slurm)
			if err != nil {
				return err
			}
			plan, err := site.PlanAddAdmin(ctx, args[0], account)
			if err != nil {
				return err
			}
			adminview.AddAdmin(a.out, plan)
			return a.change(ctx, site, &plan.Change, given)
		},
	}
	given.add(cmd)
	cmd.Flags().StringVarP(&account, "account", "A", "", "the user's default `account`")
	return cmd
}
