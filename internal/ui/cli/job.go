package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newJobCommand) }

type jobOptions struct {
	view.ReportOptions
	format
	html        htmlFile
	wait, rerun bool
}

func newJobCommand(a *program) *cobra.Command {
	var options jobOptions
	cmd := &cobra.Command{
		Use:     "job ID...",
		GroupID: groupJobs,
		Short:   "What a job, or a whole array, really used",
		Long: `What a job, or a whole array, really used. The word "job" may be left out.

An ID is a job (123), an array (123), a task (123_4), some tasks ('123_[1-9]'),
a component (123+1), or an output file's name (slurm-123.out).`,
		Example: `  sfit 48120 --demo
  sfit 48050 --tasks --demo
  sfit --wait $(sbatch --parsable job.sh)
  sbatch --array=$(sfit 48050 --rerun) job.sh`,
		RunE: func(cmd *cobra.Command, args []string) error { return options.run(cmd.Context(), a, args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.Steps, "steps", false, "list each step")
	flags.BoolVar(&options.Tasks, "tasks", false, "list each task of an array")
	flags.BoolVar(&options.wait, "wait", false, "wait until the jobs have ended")
	flags.BoolVar(&options.rerun, "rerun", false, "print only the failed tasks, for sbatch --array")
	options.add(cmd)
	options.html.add(a, cmd, "rerun")
	a.addFrom(cmd)
	catalog.Exclusive(cmd.Flags(), "rerun", "json", "csv")
	return cmd
}

func (o *jobOptions) run(ctx context.Context, a *program, args []string) error {
	refs, err := app.ParseRefs(args)
	switch {
	case err != nil:
		return err
	case len(refs) == 0:
		return app.Invalidf("no job id was given: write `sfit job 123`; `sfit jobs` lists yours")
	case o.rerun && len(refs) > 1:
		return app.Invalidf("--rerun takes one array: give one id")
	case o.wait && a.choice.File != "":
		return app.Invalidf("a saved file never changes: leave out --wait")
	case o.wait && a.choice.Demo:
		a.Notes.Add("The demo's jobs run for hours, so --wait does not wait for them.")
	case o.wait:
		a.warnIfStuck(ctx, refs)
		done := a.Working("Waiting for the job to end")
		err = history.Waiter{Source: a.Jobs()}.Wait(ctx, refs)
		if done(); err != nil {
			return err
		}
	}
	reports, err := a.review(ctx, refs)
	if err != nil {
		return err
	}
	if !o.rerun && !o.csv {
		for i := range reports {
			reports[i].Why = a.whyWaiting(ctx, reports[i])
		}
	}
	return o.print(ctx, a, reports)
}

// review looks the jobs up, samples those that run, and reviews what each reference names.
func (a *program) review(ctx context.Context, refs []job.Ref) ([]review.Report, error) {
	found, err := a.Find(ctx, refs)
	if err != nil {
		return nil, err
	}
	var all []*job.Job
	for _, f := range found {
		all = append(all, f.Jobs...)
	}
	a.Sample(ctx, a.Notes, all)
	if a.choice.File == "" && slices.ContainsFunc(all, func(j *job.Job) bool { return j.State.HasEnded() && !j.IsSettled() }) {
		a.Notes.Add("Accounting does not have all of the job's record. If the job has just ended, try again with --wait.")
	}
	facts := a.Jobs().Facts(ctx)
	reports := make([]review.Report, len(found))
	for i, f := range found {
		reports[i] = review.Of(f.Jobs, &facts)
	}
	return reports, nil
}

func (o *jobOptions) print(ctx context.Context, a *program, reports []review.Report) error {
	switch {
	case o.rerun:
		return printRerun(a, reports[0])
	case o.html.wanted():
		return o.html.writeReports(a, reports)
	case o.json:
		return a.writeJSON(view.ReportJSON(reports, o.ReportOptions)...)
	case o.csv:
		var jobs []*job.Job
		for _, report := range reports {
			jobs = append(jobs, report.Jobs()...)
		}
		if o.Steps {
			return view.StepFields.WriteCSV(a.out, view.StepRows(jobs...))
		}
		facts := a.Jobs().Facts(ctx)
		return view.JobFields.WriteCSV(a.out, review.Lines(jobs, &facts))
	}
	for i, report := range reports {
		if i > 0 {
			a.out.Line()
		}
		view.Report(a.out, report, o.ReportOptions)
	}
	return nil
}

// printRerun fails where there is nothing to rerun, since sbatch would take an empty --array for no array at all.
func printRerun(a *program, report review.Report) error {
	tasks := report.Jobs()
	if !tasks[0].ID.InArray() {
		return app.Invalidf("job %s is not an array: leave out --rerun", tasks[0].ID.Number)
	}
	failed := review.FailedTasks(tasks)
	if len(failed) == 0 {
		a.Notes.Add("No task has failed, so there is nothing to rerun.")
		return exitCode(exitFailed)
	}
	a.out.Line(screen.Plain(failed.String()))
	return nil
}
