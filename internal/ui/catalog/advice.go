package catalog

import (
	"context"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view"
)

var advice = &Question{
	Command: "advise", Arguments: "[ID|NAME|SCRIPT]", Aliases: []string{"advice"}, Group: Jobs, ReadsFiles: true,
	API: "/api/advise", MostGarbage: 0.15,
	Short: "What to request next time",
	Long: `What to request next time, from your own jobs of the last 90 days.

Alone, it ranks your workloads by what resizing would save. With a job id or a
name, it explains one. With a batch script, it shows a diff of its requests.

sbatch prefers its command line, SBATCH_* variables and #PBS or #BSUB lines to
the #SBATCH lines that --write edits. For a heterogeneous job, give its id.`,
	Example: `  sfit advise --demo
  sfit advise align --demo
  sfit advise align --margin 20% --demo
  sfit advise job.sh --write
  sfit advise --format nextflow > sfit.config
  sfit advise --backtest --risk 5%`,
	Define: func(f *Form) Ask {
		var request advise.Request
		f.Owners(&request.Selection)
		f.Dates(&request.When)
		f.Var((*config.Ratio)(&request.Risk), "risk", "the share of runs that may outgrow each limit (default 1%)")
		var margin config.Ratio
		f.Var(&margin, "margin", "in place of the risk: ask for the most used, and this `share` more")
		f.BoolVar(&request.KeepCPUs, "keep-cpus", false, "advise on memory and time only")
		f.Local.BoolVar(&request.Write, "write", false, "edit the script, and keep a backup")
		manager := f.Local.String("format", "", "print resources for a workflow `manager`: snakemake or nextflow")
		profile := f.Local.String("profile", "", "add the advice to the Snakemake profile in this `folder`")
		pilots := f.Local.Int("pilot", 0, "in a backtest, let `N` jobs of each burst go first, and size the rest from them")
		backtests := f.Local.Bool("backtest", false, "replay the history, and score the advice")
		Exclusive(f.Local, "format", "json", "csv")
		Exclusive(f.Local, "format", "write", "backtest")
		Exclusive(f.Local, "profile", "backtest")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			request.Subject = strings.Join(f.Args, "")
			request.Margin = units.KnownIf(units.Ratio(margin), f.Changed("margin"))
			switch {
			case len(f.Args) > 1:
				return view.Forms{}, app.Invalidf("`sfit advise` takes one id, name or script: quote a pattern, as in 'align*'")
			case f.Changed("risk") && request.Risk == 0:
				return view.Forms{}, advise.RiskOutOfRange(0)
			case f.Changed("risk") && f.Changed("margin"):
				return view.Forms{}, app.Invalidf("--risk and --margin are two ways to choose a limit: give one")
			case f.Local.Changed("pilot") && (!*backtests || *pilots < 1):
				return view.Forms{}, app.Invalidf("--pilot takes a number of jobs in a backtest: write --backtest --pilot 3")
			case *backtests:
				return shown(view.Backtest)(advise.BacktestOf(ctx, s, request, *pilots))
			case *manager != "" || *profile != "":
				wanted := advise.ProfileRequest{Request: request, Manager: workload.Manager(*manager), Own: *profile}
				return shown(view.Profile)(advise.ProfileFor(ctx, s, wanted))
			}
			return shown(view.Advice)(advise.For(ctx, s, request))
		}
	},
}

var scalingStudy = &Question{
	Command: "scaling", Arguments: "NAME|ID...", Group: Jobs, ReadsFiles: true,
	Short: "Whether more cores help",
	Long: `Whether more cores help: fits Amdahl's law to runs of the same work at different
CPU counts. From one count, it gives an estimate from CPU use.

A plan's runs go one at a time, and those on fewer CPUs get more time. Arrays,
and scripts whose CPUs are tied to GPUs, cannot be planned.`,
	Example: `  sfit scaling solver --demo
  sfit scaling 47001 47003 47005 --efficiency 80%
  sfit scaling --plan job.sh
  sfit scaling --plan job.sh --max-cpus 4 --submit`,
	Define: func(f *Form) Ask {
		request, plan := advise.ScalingRequest{Efficiency: scaling.DefaultEfficiency}, advise.PlanRequest{}
		f.Owners(&request.Selection)
		f.Dates(&request.When)
		f.Var((*config.Ratio)(&request.Efficiency), "efficiency", "the parallel efficiency to keep")
		f.Local.StringVar(&plan.Script, "plan", "", "print the sbatch commands that run this `script` on 1, 2, 4... CPUs")
		f.Local.IntVar(&plan.MaxCPUs, "max-cpus", 0, "the plan's largest `count` (default: the script's own, or 8)")
		f.Local.BoolVar(&plan.Submit, "submit", false, "submit the plan")
		Exclusive(f.Local, "plan", "from", "html")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			request.Runs = f.Args
			switch {
			case plan == advise.PlanRequest{}:
				return shown(view.Scaling)(advise.ScalingOf(ctx, s, request))
			case plan.Script == "":
				return view.Forms{}, app.Invalidf("--submit and --max-cpus belong to a plan: add --plan job.sh")
			case len(f.Args) > 0:
				return view.Forms{}, app.Invalidf("--plan takes only the script: leave out %q", f.Args[0])
			}
			return shown(view.Plan)(advise.PlanOf(ctx, s, plan))
		}
	},
}
