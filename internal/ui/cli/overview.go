package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

// runOverview is `sfit` with no arguments. Its flags are those of `sfit ID`.
func runOverview(cmd *cobra.Command, a *program) error {
	var misplaced string
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "json" {
			misplaced = flag.Name
		}
	})
	switch misplaced {
	case "":
	case "from":
		return app.Invalidf("the overview is of a cluster as it is now: give a job id, or use `sfit jobs --from %s`",
			cmd.Flag("from").Value)
	default:
		return app.Invalidf("--%s is for a job's report: give the job's id too; `sfit jobs` lists yours", misplaced)
	}
	overview, err := live.OverviewOf(cmd.Context(), a.Session, time.Duration(a.choice.Timeout))
	if err != nil {
		return err
	}
	if cmd.Flag("json").Value.String() == "true" {
		a.isPartial = cmp.Or(overview.Failures()...) != nil
		return cmp.Or(cmd.Context().Err(), a.show(now.OverviewJSON(overview), outputFlags{json: true}))
	}
	for panel, standsApart := range now.Overview(overview, terminalHeight(a.process.Stdout)) {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		term.Draw(a.out, panel)
		if standsApart {
			a.out.Line()
		}
		if err := a.out.Flush(); err != nil {
			return err
		}
	}
	a.isPartial = cmp.Or(overview.Failures()...) != nil
	return nil
}
