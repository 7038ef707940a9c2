package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newScalingCommand) }

type scalingOptions struct {
	selection  selection
	format     format
	html       htmlFile
	efficiency config.Ratio
	plan       string
	maxCPUs    int
	submit     bool
}

func newScalingCommand(a *program) *cobra.Command {
	options := scalingOptions{efficiency: config.Ratio(scaling.DefaultEfficiency)}
	cmd := &cobra.Command{
		Use:     "scaling NAME|ID...",
		GroupID: groupJobs,
		Short:   "Whether more cores help",
		Long: `Whether more cores help: fits Amdahl's law to runs of the same work at different
CPU counts. From one count, it gives an estimate from CPU use.`,
		Example: `  sfit scaling solver --demo
  sfit scaling 4812 4813 4814 --efficiency 80%
  sfit scaling --plan job.sh
  sfit scaling --plan job.sh --max-cpus 32 --submit`,
		RunE: func(cmd *cobra.Command, args []string) error { return options.run(cmd.Context(), a, args) },
	}
	flags := cmd.Flags()
	flags.Var(&options.efficiency, "efficiency", "the parallel efficiency to keep")
	flags.StringVar(&options.plan, "plan", "", "print the sbatch commands that run this `script` on 1, 2, 4... CPUs")
	flags.IntVar(&options.maxCPUs, "max-cpus", 0, "the plan's largest `count` (default: the script's own, or 8)")
	flags.BoolVar(&options.submit, "submit", false, "submit the plan")
	options.selection.addOwners(cmd)
	options.selection.addWindow(cmd)
	options.format.add(cmd)
	options.html.add(a, cmd, "plan")
	a.addFrom(cmd)
	catalog.Exclusive(cmd.Flags(), "plan", "from")
	return cmd
}

func (o *scalingOptions) run(ctx context.Context, a *program, args []string) error {
	switch {
	case o.plan != "" && len(args) > 0:
		return app.Invalidf("--plan takes only the script: leave out %q", args[0])
	case o.plan != "":
		return o.runPlan(ctx, a)
	case o.submit || o.maxCPUs != 0:
		return app.Invalidf("--submit and --max-cpus belong to a plan: add --plan job.sh")
	case len(args) == 0:
		return app.Invalidf("name the runs: `sfit scaling NAME`, or `sfit scaling ID ID...`; `sfit scaling --plan job.sh` makes some")
	case o.efficiency <= 0 || o.efficiency > 1:
		return app.Invalidf("--efficiency must be above 0%% and at most 100%%")
	}
	title, study, err := o.study(ctx, a, args)
	switch {
	case err != nil:
		return err
	case o.html.wanted():
		return o.html.writeCards(a, title, webview.Scaling(&study))
	case o.format.json:
		return a.writeJSON(view.ScalingJSON(&study)...)
	case o.format.csv:
		return view.ScalingFields.WriteCSV(a.out, study.Counts)
	}
	view.Scaling(a.out, title, &study)
	return nil
}

// study takes the arguments for job ids, or a single one that is no id for a name.
func (o *scalingOptions) study(ctx context.Context, a *program, args []string) (title string, study scaling.Study, err error) {
	var jobs []*job.Job
	refs, err := app.ParseRefs(args)
	switch {
	case err == nil:
		title = "jobs " + strings.Join(args, " ")
		jobs, err = a.findDistinct(ctx, refs)
	case len(args) == 1:
		title, jobs, err = o.named(ctx, a, args[0])
	}
	if err != nil {
		return "", study, err
	}
	if study, err = scaling.Of(jobs, units.Ratio(o.efficiency)); errors.Is(err, scaling.ErrNoRuns) {
		err = fmt.Errorf("%w among %s: only a run that completed shows how long the work takes", err, units.Plural(len(jobs), "job"))
	}
	return "Scaling of " + title, study, err
}

// findDistinct returns each job once, even where several references name it.
func (a *program) findDistinct(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	found, err := a.Find(ctx, refs)
	var jobs []*job.Job
	seen := map[job.Key]bool{}
	for _, f := range found {
		for _, j := range f.Jobs {
			if !seen[j.Key()] {
				jobs, seen[j.Key()] = append(jobs, j), true
			}
		}
	}
	return jobs, err
}

func (o *scalingOptions) named(ctx context.Context, a *program, name string) (title string, jobs []*job.Job, err error) {
	filter, err := o.selection.filter(ctx, a, defaults{window: defaultAdviceWindow})
	if err != nil {
		return "", nil, err
	}
	defer a.Working("Reading past jobs")()
	if jobs, err = history.Collect(ctx, a.Jobs(), history.Query{Filter: filter}); err != nil {
		return "", nil, err
	}
	if jobs = advice.JobsNamed(jobs, name); len(jobs) == 0 {
		return "", nil, fmt.Errorf("no job %s is named %q: `sfit advise` lists the workloads", a.scope(filter), name)
	}
	if slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.User != jobs[0].User }) {
		a.Notes.Add("The runs are several users', and may not be the same work: choose one with --user.")
	}
	return name + ", from the jobs " + a.scope(filter), jobs, nil
}
