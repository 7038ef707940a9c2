package catalog

import (
	"context"
	"net/url"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view"
)

var queueList = &Question{
	Command: "queue", Group: Queue,
	Short: "Waiting and running jobs, their place in line, and why they wait",
	Long:  "Waiting and running jobs, with their place in line and why they wait: yours,\nunless told otherwise.",
	Example: `  sfit queue --demo
  sfit queue --all -p gpu -s pending
  sfit queue -A bio --sort -wait --columns id,user,wait,estimate,why`,
	Define: func(f *Form) Ask {
		var selection app.Selection
		f.Owners(&selection)
		f.States(&selection)
		Columns(f, view.QueueFields)
		f.NoArguments("`sfit queue` takes no ids: write `sfit why %s`")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return laidOut(view.Queue, f.Layout)(scheduler.QueueOf(ctx, s, selection))
		}
	},
}

var why = &Question{
	Command: "why", Arguments: "[ID...]", Group: Queue,
	Short: "Why a job waits, whether it will start, and what would help",
	Long: `Why a job waits, whether it will start on its own, and the command that would
help. With no id, your waiting jobs are explained. sfit changes nothing itself.

Of more than ten jobs, it shows one for each reason; --json and --csv have all,
up to 500. It does not allow for --time-min or preemption.`,
	Example: `  sfit why 48155 --demo
  sfit why
  sfit why -u bruno --json`,
	Define: func(f *Form) Ask {
		var request scheduler.WhyRequest
		f.Owners(&request.Selection)
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			request.IDs, request.Briefly = f.Args, !f.Layout.ForPrograms
			return shown(view.Why)(scheduler.Why(ctx, s, request))
		}
	},
}

var quotas = &Question{
	Command: "quota", Group: Queue, Pages: []string{"/quotas"}, API: "/api/quota", Menu: "Quotas",
	ShowsTo: func(s *app.Session) bool { return s.Can(app.AskSlurm) },
	Routed:  url.Values{"all": {"true"}, "sub-accounts": {"true"}},
	Short:   "How much of each limit is left, and when it runs out",
	Long: `Every limit that binds you: in your accounts, their ancestors and your QOS, and
any budget in the settings. Slurm counts in minutes; sfit shows hours.

With --all, each project's quotas and budgets get one row, the worst first.

With --warn, only the quotas that have reached that share are printed, and the
exit code is 4 if there are any. It covers the accounts under those named, and
for root every project.`,
	Example: `  sfit quota --demo
  sfit quota --all --demo
  sfit quota --qos grant
  sfit quota -A bio --warn 80%`,
	Define: func(f *Form) Ask {
		var request scheduler.QuotaRequest
		var warn config.Ratio
		f.StringVarP(&request.User, "user", "u", "", "the limits of this `user`, not yours")
		f.BoolVarP(&request.All, "all", "a", false, "every project that you may see, the worst first")
		f.StringSliceVarP(&request.Accounts, "account", "A", nil, "the limits of these `accounts` and their ancestors")
		f.BoolVar(&request.SubAccounts, "sub-accounts", false, "with --account, also the accounts under those")
		f.StringSliceVarP(&request.QOSs, "qos", "q", nil, "the limits of these QOS `names`")
		f.Var(&warn, "warn", "exit with 4 if this much of a quota is used, such as 80%, with running jobs at their limits")
		f.Controls = []Control{{Option: "account", Label: "Account"}}
		f.NoArguments("say what %q is: write it after --user, --account or --qos")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			request.Warn = units.KnownIf(units.Ratio(warn), f.Changed("warn"))
			return laidOut(view.Quotas, f.Layout)(scheduler.Quotas(ctx, s, request))
		}
	},
}

var fairshare = &Question{
	Command: "share", Arguments: "[USER]", Group: Queue,
	Short: "Who is served first, and why",
	Long: "Users by fairshare, the one served last first. For one user: why the fairshare\nis what it is, " +
		"and how it recovers.",
	Example: `  sfit share --demo
  sfit share --tree -A life --demo
  sfit share -u ana --demo`,
	Define: func(f *Form) Ask {
		var request scheduler.ShareRequest
		f.StringSliceVarP(&request.Users, "user", "u", nil, "only these `users`; one is explained")
		f.BoolP("all", "a", false, "everyone that you may see, which is the default")
		f.StringSliceVarP(&request.Accounts, "account", "A", nil, "only these `accounts`, and those below them")
		f.BoolVarP(&request.Reverse, "reverse", "r", false, "put those served first at the top")
		f.BoolVar(&request.AsTree, "tree", false, "show the accounts too, as a tree")
		Columns(f, view.FairshareFields)
		Exclusive(f.FlagSet, "user", "all")
		Exclusive(f.FlagSet, "sort", "tree")
		Exclusive(f.FlagSet, "sort", "reverse")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			if len(f.Args) > 1 {
				return view.Forms{}, app.Invalidf("name one user, or several after --user")
			}
			request.Users = append(request.Users, f.Args...)
			return laidOut(view.Fairshare, f.Layout)(scheduler.SharesOf(ctx, s, request))
		}
	},
}
