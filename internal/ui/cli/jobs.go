package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newJobsCommand) }

const defaultJobsWindow = 7 * units.Day

type jobsOptions struct {
	selection selection
	layout    layout
	format    format
	groupBy   string
	tasks     bool
}

func newJobsCommand(a *program) *cobra.Command {
	var options jobsOptions
	cmd := &cobra.Command{
		Use:     "jobs",
		GroupID: groupJobs,
		Short:   "What ran, and how well",
		Long: `What ran, and how well: your jobs of the last 7 days, unless told otherwise.
A job that overlaps the window counts whole. Slurm's accounting lists a held or
dependent job only once it may start: ` + "`sfit queue`" + ` shows those.

Columns, for --columns and --sort (the longer name is the one in JSON and CSV):
` + view.JobFields.Help(),
		Example: `  sfit jobs --demo
  sfit jobs -S 30d -s failed,timeout
  sfit jobs -A bio --group-by user --sort -unused
  sfit jobs --from saved.txt --columns id,name,peak,mem --csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if _, err := app.ParseRefs(args); err == nil {
				return app.Invalidf("`sfit jobs` takes no ids: write `sfit %s`", strings.Join(args, " "))
			}
			return app.Invalidf("`sfit jobs` takes only flags: write -u %s for a user, or --name %[1]s for a job's name", args[0])
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	options.selection.add(cmd)
	options.layout.add(cmd)
	options.format.add(cmd)
	a.addFrom(cmd)
	cmd.Flags().StringVar(&options.groupBy, "group-by", "", "sum by a `key`: "+strings.Join(review.GroupingNames(), ", "))
	cmd.Flags().BoolVar(&options.tasks, "tasks", false, "list each task of an array, as JSON and CSV do")
	return cmd
}

func (o *jobsOptions) run(ctx context.Context, a *program) error {
	if !o.selection.hasWindow() && a.choice.File == "" {
		o.selection.since = a.Settings.Since
	}
	filter, err := o.selection.filter(ctx, a, defaults{window: defaultJobsWindow})
	if err != nil {
		return err
	}
	if o.groupBy != "" {
		return o.printGroups(ctx, a, history.Query{Filter: filter})
	}
	return o.printJobs(ctx, a, history.Query{Filter: filter})
}

func (o *jobsOptions) printJobs(ctx context.Context, a *program, query history.Query) error {
	if _, err := arrange(o.layout, view.JobFields, nil, nil); err != nil {
		return err
	}
	done := a.Working("Reading jobs")
	jobs, err := history.Collect(ctx, a.Jobs(), query)
	if done(); err != nil {
		return err
	}
	a.Sample(ctx, a.Notes, jobs)
	facts, totals := a.Jobs().Facts(ctx), usage.TotalsOf(jobs)
	forPrograms := o.format.json || o.format.csv
	rowsOf := review.FoldedLines
	if forPrograms || o.tasks {
		rowsOf = review.Lines
	}
	rows, columns := rowsOf(jobs, &facts), view.JobFields
	if !forPrograms {
		columns = view.JobColumns(rows)
	}
	switch columns, err = arrange(o.layout, view.JobFields, columns, rows); {
	case err != nil:
		return err
	case o.format.csv:
		return columns.WriteCSV(a.out, rows)
	case o.format.json:
		return a.writeJSON(append(view.JobsJSON(columns, rows, review.FoldedLines(jobs, &facts), &totals), view.ScopeJSON(query.Filter))...)
	}
	view.Jobs(a.out, "Jobs "+a.scope(query.Filter), columns, rows, &totals)
	return nil
}

func (o *jobsOptions) printGroups(ctx context.Context, a *program, query history.Query) error {
	by, err := review.ParseGrouping(o.groupBy)
	if err != nil {
		return app.AsInvalid(err)
	}
	all, columns := view.GroupFields(by.Name)
	if _, err := arrange(o.layout, all, nil, nil); err != nil {
		return err
	}
	done := a.Working("Reading jobs")
	groups, err := history.Groups(ctx, a.Jobs(), query, by, func(running []*job.Job) {
		done()
		a.Sample(ctx, a.Notes, running)
	})
	done()
	if err != nil {
		return err
	}
	rows, totals := groups.Lines()
	if o.format.json || o.format.csv {
		columns = all
	}
	switch columns, err = arrange(o.layout, all, columns, rows); {
	case err != nil:
		return err
	case o.format.csv:
		return columns.WriteCSV(a.out, rows)
	case o.format.json:
		return a.writeJSON(field.Named("groups", columns.List(rows)), view.TotalsJSON(&totals), view.ScopeJSON(query.Filter))
	}
	view.Jobs(a.out, "Jobs "+a.scope(query.Filter)+", by "+by.Name, columns, rows, &totals)
	return nil
}

func (a *program) scope(filter job.Filter) string {
	return view.Scope(app.Scope{Filter: filter, Origin: a.Origin})
}
