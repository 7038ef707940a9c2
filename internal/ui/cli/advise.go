package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newAdviseCommand) }

const (
	defaultAdviceWindow             = 90 * units.Day
	leastRisk, mostRisk units.Ratio = 0.0001, 0.5
)

type adviseOptions struct {
	selection                 selection
	format                    format
	risk                      config.Ratio
	manager                   string
	write, backtest, keepCPUs bool
}

func newAdviseCommand(a *program) *cobra.Command {
	var options adviseOptions
	cmd := &cobra.Command{
		Use:     "advise [ID|NAME|SCRIPT]",
		Aliases: []string{"advice"},
		GroupID: groupJobs,
		Short:   "What to request next time",
		Long: `What to request next time, from your own jobs of the last 90 days.

Alone, it ranks your workloads by what resizing would save. With a job id or a
name, it explains one. With a batch script, it shows a diff of its requests.`,
		Example: `  sfit advise --demo
  sfit advise align --demo
  sfit advise job.sh --write
  sfit advise --format nextflow > sfit.config
  sfit advise --backtest --risk 5%`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return app.Invalidf("`sfit advise` takes one id, name or script: quote a pattern, as in 'align*'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("risk") {
				options.risk = cmp.Or(a.Settings.Advice.Risk, config.Ratio(advice.DefaultRisk))
			}
			return options.run(cmd.Context(), a, args)
		},
	}
	flags := cmd.Flags()
	flags.Var(&options.risk, "risk", "the share of runs that may outgrow each limit (default 1%)")
	flags.BoolVar(&options.write, "write", false, "edit the script, and keep a backup")
	flags.BoolVar(&options.keepCPUs, "keep-cpus", false, "advise on memory and time only")
	flags.StringVar(&options.manager, "format", "", "print resources for a workflow `manager`: snakemake or nextflow")
	flags.BoolVar(&options.backtest, "backtest", false, "replay the history, and score the advice")
	options.selection.addOwners(cmd)
	options.selection.addWindow(cmd)
	options.format.add(cmd)
	a.addFrom(cmd)
	catalog.Exclusive(cmd.Flags(), "format", "json", "csv")
	catalog.Exclusive(cmd.Flags(), "format", "write", "backtest")
	return cmd
}

func (o *adviseOptions) check(a *program, args []string) error {
	switch risk := units.Ratio(o.risk); {
	case risk < leastRisk || risk > mostRisk:
		return app.Invalidf("a risk of %s is out of range: give one from %s to %s", view.ExactShare(risk), view.ExactShare(leastRisk), mostRisk)
	case !slices.Contains([]workload.Manager{"", workload.Snakemake, workload.Nextflow}, workload.Manager(o.manager)):
		return app.BadOptionf("format", "%q is not known: write snakemake or nextflow", o.manager)
	case o.backtest && len(args) > 0:
		return app.Invalidf("--backtest replays the whole history: leave out %q, or select jobs with --name", args[0])
	case o.write && len(args) == 0:
		return app.Invalidf("--write edits a script: write `sfit advise job.sh --write`")
	case o.write && a.choice.Demo:
		return app.Invalidf("the demo's jobs are made up, so it edits no script: leave out --demo, or --write")
	}
	return nil
}

func (o *adviseOptions) run(ctx context.Context, a *program, args []string) error {
	if err := o.check(a, args); err != nil {
		return err
	}
	if !o.selection.hasWindow() && a.choice.File == "" {
		o.selection.since = a.Settings.Advice.Since
	}
	if len(args) > 0 {
		return o.adviseOn(ctx, a, args[0])
	}
	past, err := o.read(ctx, a)
	switch {
	case err != nil:
		return err
	case o.backtest:
		return o.printBacktest(a, past)
	}
	all := advice.Workloads(past.jobs, past.options)
	if o.isForPrograms() {
		return o.export(a, past, all)
	}
	past.list(a, all)
	return nil
}

// pastJobs is the history that advice is given from.
type pastJobs struct {
	filter  job.Filter
	jobs    []*job.Job
	options advice.Options
	// reader is who runs the command, and empty where that is unknown.
	reader string
}

func (p pastJobs) list(a *program, all []advice.Advice) {
	view.Workloads(a.out, "Advice for the jobs "+a.scope(p.filter), p.reader, all)
}

func (o *adviseOptions) read(ctx context.Context, a *program) (pastJobs, error) {
	filter, err := o.selection.filter(ctx, a, defaults{window: defaultAdviceWindow})
	if err != nil {
		return pastJobs{}, err
	}
	defer a.Working("Reading past jobs")()
	jobs, err := history.Collect(ctx, a.Jobs(), history.Query{Filter: filter})
	if err != nil {
		return pastJobs{}, err
	}
	facts := a.Jobs().Facts(ctx)
	reader, _ := a.Me() //nolint:errcheck // without it, every row names its user
	return pastJobs{filter, jobs, advice.Options{Risk: units.Ratio(o.risk), Facts: &facts, KeepCPUs: o.keepCPUs}, reader}, nil
}

func (o *adviseOptions) isForPrograms() bool { return o.format.json || o.format.csv || o.manager != "" }

func (o *adviseOptions) export(a *program, past pastJobs, all []advice.Advice, more ...field.Member) error {
	switch {
	case o.format.csv:
		return view.AdviceFields.WriteCSV(a.out, all)
	case o.format.json:
		members := []field.Member{field.Named("advice", view.AdviceFields.List(all)), o.riskJSON(), view.ScopeJSON(past.filter)}
		return a.writeJSON(append(members, more...)...)
	}
	manager := workload.Manager(o.manager)
	entries := view.ProfileEntries(all, manager)
	if len(entries) == 0 {
		return fmt.Errorf("none of the jobs %s names a %s rule or process: `sfit advise` lists the workloads", a.scope(past.filter), manager)
	}
	for i := 1; i < len(entries); i++ {
		if entries[i].Name == entries[i-1].Name {
			return app.Invalidf("%s is run by several users or on several clusters: choose one with --user or --cluster", entries[i].Name)
		}
	}
	if entries[0].Workload.Manager != manager {
		a.Notes.Add(fmt.Sprintf("No job was recognised as %s's, so plain job names are taken for its rules or processes.", manager))
	}
	view.Profile(a.out, entries, manager)
	return nil
}

func (o *adviseOptions) riskJSON() field.Member {
	return field.Named("risk", field.Ratio(units.Known(units.Ratio(o.risk))))
}

func (o *adviseOptions) printBacktest(a *program, past pastJobs) error {
	done := a.Working("Replaying")
	replay := advice.Backtest(past.jobs, past.options)
	done()
	switch {
	case o.format.csv:
		return view.ReplayedFields.WriteCSV(a.out, replay.Jobs)
	case o.format.json:
		return a.writeJSON(field.Named("backtest", view.ResultFields.List(replay.Results)), o.riskJSON(), view.ScopeJSON(past.filter))
	}
	view.Backtest(a.out, "Backtest of "+units.Plural(len(replay.Jobs), "job")+" "+a.scope(past.filter), &replay)
	return nil
}
