package catalog

import (
	"context"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

const anyKeys = "rows by these `keys`: user, account, partition, qos, size, cluster; and by day, week or month"

// report declares the options that the reports share. The keys are those of a page's menu.
func (f *Form) report(request *report.Request, byHelp string, keys ...string) {
	f.Selection(&request.Selection)
	f.StringSliceVar(&request.By, "by", nil, byHelp)
	f.Menu("by", "By", keys...)
}

func (f *Form) sizes(request *report.Request) {
	f.IntSliceVar(&request.Sizes, "grouping", report.DefaultSizes, "the CPU `counts` at which a new size begins")
}

// withAnyKeys adds to some figures every key that a report may have.
func withAnyKeys[T any](figures field.Table[T]) field.Table[T] {
	keys := view.KeyFields(report.Grouping{By: usage.Everything, Period: usage.Day}, func(T) *usage.Key { return nil })
	return slices.Concat(keys, field.Table[T]{{Name: "week"}, {Name: "month"}, {Name: "parent"}, {Name: "depth"}}, figures)
}

var wholeReport = &Question{
	Command: "report", Arguments: "[REPORT]", Group: Reports, ReadsFiles: true, OnlyHTML: true,
	Short: "Hours by user, account or size, and what was wasted",
	Long: `Where the hours went. Each report covers everyone that you may see over the
last 30 days, unless told otherwise, and counts the part of each job that lies
in the window. After ` + "`sfit sync --all`" + `, they are instant.

With --html and no report named, it writes them all on one page: last month's,
unless told otherwise.`,
	Example: `  sfit report users --demo
  sfit report accounts -S 2026-01-01 --by month
  sfit report waste -A bio
  sfit report --html march.html --month 2026-03 -A bio`,
	Define: func(f *Form) Ask {
		var request report.Request
		f.Owners(&request.Selection)
		f.Period(&request.When)
		f.NoArguments("there is no report %q: choose from users, accounts, sizes, utilization, waste, cost, nodes")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return shown(view.Whole)(report.WholeOf(ctx, s, request))
		}
	},
}

var usersReport = &Question{
	Command: "report users", ReadsFiles: true,
	Pages: []string{"/users"}, API: "/api/report/users", Menu: "Users", ShowsTo: seesOthers,
	Short: "Who held the most, and how much of it they used",
	Long:  "Who held the most, and how much of it they used.\nA user has a row for each account; --by user joins them.",
	Example: `  sfit report users --demo
  sfit report users -A bio --by week
  sfit report users --month 2026-02 --compare --sort -change
  sfit report users -S 2026-01-01 -E 2026-04-01 --sort -gpu_hours --top 5`,
	Define: func(f *Form) Ask { return f.consumers(&report.ConsumersRequest{}, "user,account", "user") },
}

var accountsReport = &Question{
	Command: "report accounts", ReadsFiles: true,
	Pages: []string{"/accounts"}, API: "/api/report/accounts", Menu: "Accounts", ShowsTo: seesOthers,
	Short: "What each account held and used, rolled up their tree",
	Long: "What each account held and used, with the accounts under it.\n" +
		"--by account,user adds their users.\nWith --flat, --top or --sort, each account has only its own jobs.",
	Example: `  sfit report accounts --demo
  sfit report accounts -S 1y --by month
  sfit report accounts --flat --csv`,
	Define: func(f *Form) Ask {
		request := &report.ConsumersRequest{OfAccounts: true}
		f.BoolVar(&request.Flat, "flat", false, "rank the accounts, with no tree")
		return f.consumers(request, "account", "account,user")
	},
}

func (f *Form) consumers(request *report.ConsumersRequest, keys ...string) Ask {
	f.report(&request.Request, anyKeys, append(keys, "partition", "qos", "week", "month")...)
	f.sizes(&request.Request)
	Columns(f, view.ConsumerFigures(), withAnyKeys)
	f.IntVar(&request.Top, "top", 0, "only the first `N` rows; 0 for all (default 20 on a terminal)")
	type answer = report.Answer[*report.Consumers]
	top := func() units.Maybe[int] { return units.KnownIf(request.Top, f.Changed("top")) }
	return orCompared(f, request,
		func(ctx context.Context, s *app.Session, request report.ConsumersRequest) (answer, error) {
			request.Flat = request.Flat || len(f.Layout.Sort) > 0
			return report.ConsumersOf(ctx, s, request)
		},
		func(a answer) (view.Forms, error) { return view.Consumers(a, f.Layout, top()) },
		func(c report.Comparison[*report.Consumers]) (view.Forms, error) {
			return view.ComparedConsumers(c, f.Layout, top())
		})
}

var sizesReport = &Question{
	Command: "report sizes", ReadsFiles: true, Pages: []string{"/sizes"}, API: "/api/report/sizes", Menu: "Sizes",
	Short: "CPU time and jobs by the size of the jobs",
	Long:  "Each account's CPU time and jobs, divided by how many CPUs the jobs had.",
	Example: `  sfit report sizes --demo
  sfit report sizes --grouping 5,9 --unit hours
  sfit report sizes -A bio --by user`,
	Define: func(f *Form) Ask {
		var request report.Request
		f.report(&request, "rows by these `keys`: user, account, partition, qos, cluster; and by day, week or month",
			"account", "user", "partition", "qos", "month")
		f.sizes(&request)
		unit := f.String("unit", string(view.InPercent), "show CPU time in this `unit`: percent, hours or minutes")
		f.Menu("unit", "In", "percent", "hours", "minutes")
		f.checks = append(f.checks, func() error { return view.SizeUnit(*unit).Check() })
		return orCompared(f, &request, report.SizesOf, with(view.Sizes, (*view.SizeUnit)(unit)), view.ComparedSizes)
	},
}

var utilizationReport = &Question{
	Command: "report utilization", Aliases: []string{"utilisation"}, ReadsFiles: true,
	Pages: []string{"/utilization"}, API: "/api/report/utilization", Menu: "Utilization",
	ShowsTo: func(s *app.Session) bool { return s.Viewer.IsOperator && s.Can(app.AskSlurm) },
	Short:   "How much was allocated, down or idle, and how much really used",
	Long: "The time of the cluster's CPUs and GPUs as sreport divides it, and the part\n" +
		"that jobs really used. It counts whole hours that are over.\n" +
		"--by month gives sreport's figures for each month. --by partition sets the\n" +
		"jobs' time against the nodes that each partition has today. Any other key,\n" +
		"or a selection of jobs, adds who held the allocated time.",
	Example: `  sfit report utilization --demo
  sfit report utilization --year 2026 --by month
  sfit report utilization --month 2026-02 --by partition`,
	Define: func(f *Form) Ask {
		var request report.Request
		f.report(&request, "rows by these `keys`: partition, month; user, account, qos, day or week add who held the time",
			"nothing", "partition", "month", "partition,month", "account", "user", "qos", "week")
		return orCompared(f, &request, report.UtilizationOf, with(view.Utilization, &f.Layout),
			with(view.ComparedUtilization, &f.Layout))
	},
}

var wasteReport = &Question{
	Command: "report waste", ReadsFiles: true, Pages: []string{"/waste"}, API: "/api/report/waste", Menu: "Waste",
	Short: "Who holds what they do not use, and what to request instead",
	Long: "Users and workloads, ranked by the core-, memory- or GPU-hours that they\n" +
		"held and did not use. Each workload has its advice.",
	Example: `  sfit report waste --demo
  sfit report waste -A bio --rank memory
  sfit report waste --by account --top 0 --csv`,
	Define: func(f *Form) Ask {
		var request report.WasteRequest
		f.report(&request.Request, "rank these `keys`: user, account, partition, qos, cluster", "user", "account",
			"partition")
		f.StringVar((*string)(&request.Rank), "rank", string(report.CPU),
			"rank by this unused `resource`: cpu, memory or gpu")
		f.Menu("rank", "Unused", "cpu", "memory", "gpu")
		f.IntVar(&request.Top, "top", 10, "only the first `N` of each ranking; 0 for all")
		return orCompared(f, &request, report.WasteOf, plain(view.Waste), plain(view.ComparedWaste))
	},
}

var waitsReport = &Question{
	Command: "wait", Group: Queue, ReadsFiles: true, Pages: []string{"/waits"}, API: "/api/wait", Menu: "Waits",
	Short: "How long jobs wait before they start",
	Long: `How long jobs waited before they started: everyone's of the last 30 days, by
partition, unless told otherwise. Jobs that still wait are counted apart.`,
	Example: `  sfit wait --demo
  sfit wait -p gpu --by size
  sfit wait -u ana -S 7d --jobs --sort -wait`,
	Define: func(f *Form) Ask {
		var request report.Request
		f.report(&request, anyKeys, "partition", "size", "qos", "account", "user")
		f.sizes(&request)
		Columns(f, view.WaitFigures, func(figures field.Table[*report.WaitRow]) field.Table[*report.WaitRow] {
			return slices.Concat(withAnyKeys(figures),
				field.Lift(view.WaiterFields, func(*report.WaitRow) (none report.Waiter) { return }))
		})
		lists := f.Local.Bool("jobs", false, "list each job, with its submit, start, priority, CPUs and wait")
		Exclusive(f.Local, "jobs", "by")
		Exclusive(f.Local, "jobs", CompareOption)
		f.NoArguments("`sfit wait` takes no ids: `sfit why %s` tells why a job waits, and until when")
		groups := orCompared(f, &request, report.WaitsOf, with(view.Waits, &f.Layout), with(view.ComparedWaits, &f.Layout))
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			if *lists {
				return laidOut(view.Waiters, f.Layout)(report.WaitersOf(ctx, s, request))
			}
			return groups(ctx, s)
		}
	},
}
