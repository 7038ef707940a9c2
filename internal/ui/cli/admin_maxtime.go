package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

func newMaxTimeCommand(a *program) *cobra.Command {
	var given consent
	cmd := &cobra.Command{
		Use: "max-time PARTITION TIME", Short: "Change a partition's time limit, until the next restart", Args: cobra.ExactArgs(2),
		Example: "  sfit admin max-time cpu 2-00:00:00\n  sfit admin max-time cpu 12h\n  sfit admin max-time cpu unlimited",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			limit, err := parseMaxTime(args[1])
			if err != nil {
				return err
			}
			site, err := admin.Open(ctx, a.Slurm)
			if err != nil {
				return err
			}
			plan, err := site.PlanMaxTime(ctx, args[0], limit)
			if err != nil {
				return err
			}
			adminview.MaxTime(a.out, plan)
			return a.change(ctx, site, &plan.Change, given)
		},
	}
	given.add(cmd)
	return cmd
}

// parseMaxTime refuses zero, which is no limit to sbatch but no time at all to a partition.
func parseMaxTime(text string) (admin.Limit, error) {
	var length config.Duration
	if length.Set(text) == nil {
		return units.Known((time.Duration(length) + time.Minute - 1).Truncate(time.Minute)), nil
	}
	limit, err := units.ParseTimeLimit(text)
	if err != nil || strings.Trim(text, "0:- ") == "" {
		return limit, app.Invalidf("%q is not a time limit: write it like 12h, 7d, 2-00:00:00 or unlimited", text)
	}
	return limit, nil
}
