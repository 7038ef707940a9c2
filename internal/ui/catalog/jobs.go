package catalog

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/jobs"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Job is also what sfit does with ids and no command.
var Job = &Question{
	Command: "job", Arguments: "ID...", Group: Jobs, ReadsFiles: true,
	Pages: []string{"/jobs/{id}"}, API: "/api/jobs/{id}",
	Short: "What a job, or a whole array, really used",
	Long: `What a job, or a whole array, really used. The word "job" may be left out.

An ID is a job (123), an array (123), a task (123_4), some tasks ('123_[1-9]'),
a component (123+1), a SLUID, or an output file's name (slurm-123.out).
A range (4100..4180) shows a pipeline's jobs as one piece of work. It may span
20,000 ids, and takes the jobs of the first id's owner.

With --rerun, the exit code is 1 if no task failed.`,
	Example: `  sfit 48120 --demo
  sfit 48050 --tasks --demo
  sfit 48010..48120 --demo
  sfit --wait --fail $(sbatch --parsable job.sh)`,
	Define: func(f *Form) Ask {
		var options view.ReportOptions
		f.BoolVar(&options.Steps, "steps", false, "list each step")
		f.BoolVar(&options.Samples, "samples", false, "list what sfit record sampled")
		f.BoolVar(&options.Tasks, "tasks", false, "list each task of an array")
		f.StringSliceVar(&options.Sort, "sort", nil, "sort the tasks by the `columns` of sfit jobs")
		states := f.StringSliceP("state", "s", nil, "show only an array's tasks in these `states` in its table")
		f.checks = append(f.checks, func() (err error) {
			options.States, err = app.ParseStates(*states)
			return err
		})
		waits := f.Local.Bool("wait", false, "wait until the jobs have ended")
		f.Local.BoolVar(&options.Fail, "fail", false, "exit with 4 unless every job completed")
		reruns := f.Local.Bool("rerun", false, "print only the failed tasks; sfit retry runs them again")
		Exclusive(f.Local, "rerun", "json", "csv", "html")
		Exclusive(f.Local, "rerun", "fail")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			request := jobs.ReportRequest{IDs: f.Args, Wait: *waits, FiguresOnly: f.Layout.AsCSV}
			if *reruns {
				return shown(view.Rerun)(jobs.FailedTasks(ctx, s, request))
			}
			if jobs.NamesRun(f.Args) {
				return laidOut(view.Run, options)(jobs.RunOf(ctx, s, request))
			}
			return laidOut(view.Reports, options)(jobs.Report(ctx, s, request))
		}
	},
}

// listRouted is what lists have always shown on the web: a month of all that the viewer may see.
var listRouted = url.Values{"all": {"true"}, "sub-accounts": {"true"}, "days": {"30"}}

func (f *Form) list(request *jobs.ListRequest) {
	f.Selection(&request.Selection)
	f.BoolVar(&request.SubAccounts, "sub-accounts", false, "with --account, also the accounts under those")
	f.StringVar(&request.Workload, "workload", "", "only this `workload`, as sfit advise names it")
	f.IntVar(&request.Days, "days", 0, "")
	f.Int64Var(&request.Before, "before", 0, "")
	f.Lookup("days").Hidden, f.Lookup("before").Hidden = true, true
	Columns(f, view.JobFields, func(fields field.Table[*review.Line]) field.Table[*review.Line] {
		for _, key := range review.GroupingNames() {
			fields = append(slices.Clip(fields), view.GroupFields(key)[0])
		}
		return append(fields, view.SpanFields...)
	})
}

var jobList = &Question{
	Command: "jobs", Group: Jobs, ReadsFiles: true, Pages: []string{"/jobs"}, API: "/api/jobs", Menu: "Jobs",
	Routed: listRouted, Paged: url.Values{"sort": {"-id"}},
	Short: "What ran, and how well",
	Long: `What ran, and how well: your jobs of the last 7 days, unless told otherwise.
A job that overlaps the window counts whole. Slurm's accounting lists a held or
dependent job only once it may start: ` + "`sfit queue`" + ` shows those.`,
	Example: `  sfit jobs --demo
  sfit jobs -S 30d -s failed,timeout
  sfit jobs -A bio --group-by user --sort -unused
  sfit jobs --from saved.txt --columns id,name,peak,mem --csv`,
	Define: func(f *Form) Ask {
		var request jobs.ListRequest
		f.Controls = []Control{{Option: "name", Label: "Name", Hint: "align*"}}
		f.list(&request)
		f.Menu("state", "State", strings.Fields("any running pending completed failed timeout out_of_memory cancelled")...)
		by := f.String("group-by", "", "sum by a `key`: "+strings.Join(review.GroupingNames(), ", "))
		f.BoolVar(&f.Layout.WithTasks, "tasks", false, "list each task of an array, as JSON and CSV do")
		f.checks = append(f.checks, func() error {
			if _, err := app.ParseRefs(f.Args); err != nil {
				return app.Invalidf("`sfit jobs` takes only flags: write -u %s for a user, or --name %[1]s for a job's name",
					f.Args[0])
			}
			return nil
		})
		f.NoArguments("`sfit jobs` takes no ids: write `sfit %s`")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			if *by != "" {
				f.Layout.Sort = slices.DeleteFunc(f.Layout.Sort, func(name string) bool { return name == "-id" })
				return laidOut(view.Groups, f.Layout)(jobs.GroupsOf(ctx, s, request, *by))
			}
			return laidOut(view.Jobs, f.Layout)(jobs.ListOf(ctx, s, request))
		}
	},
}
