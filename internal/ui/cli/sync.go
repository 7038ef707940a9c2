package cli

import (
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/keep"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newSyncCommand) }

func newSyncCommand(a *program) *cobra.Command {
	var request keep.SyncRequest
	var output outputFlags
	cmd := &cobra.Command{
		Use:     "sync",
		GroupID: groupReports,
		Short:   "Keep history, for instant reports that outlive Slurm's purge",
		Long: `Keep jobs and steps in a store, so that reports are instant and outlive Slurm's
purge. Other commands use it by themselves, and fetch only what it lacks.

The first sync takes a year of your own jobs (root's takes everyone's). Later
ones bring up to date all that has been synced before. A sync may be stopped at
any moment, and goes on from there.

--from imports the jobs that have ended, and needs the columns User, State,
Submit and End. Set TZ to the time zone in which the file was saved.`,
		Example: `  sfit sync --all --since 90d
  sfit sync
  sfit sync --from 2019.txt.gz --cluster old
  sfit sync --all --store postgres://sfit@db.example.org/history`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			done := a.showSyncProgress(&request)
			outcome, err := keep.Sync(cmd.Context(), a.Session, request)
			done()
			if err != nil {
				return err
			}
			return a.show(view.Sync(&outcome), output)
		},
	}
	form := catalog.NewForm()
	form.StringSliceVarP(&request.Users, "user", "u", nil, "only these `users`")
	form.BoolVarP(&request.All, "all", "a", false, "everyone's jobs, as far as you may see them")
	form.StringSliceVarP(&request.Accounts, "account", "A", nil, "only these `accounts`, with all their users")
	form.BoolVar(&request.Again, "refresh", false, "fetch again what the store has, after records were changed in Slurm")
	form.BoolVar(&output.json, "json", false, "print JSON")
	form.Dates(&request.When)
	addForm(cmd, form)
	a.addFrom(cmd)
	catalog.Exclusive(cmd.Flags(), "user", "all")
	catalog.Exclusive(cmd.Flags(), "refresh", "from")
	return cmd
}

// showSyncProgress has a bar from when the sync knows how much is missing, which an import never does.
func (a *program) showSyncProgress(request *keep.SyncRequest) (done func()) {
	const barWidth = 20
	var latest atomic.Pointer[history.Synced]
	request.Progress = func(synced history.Synced) { latest.Store(&synced) }
	return a.showStatus(func(look screen.Look, spent time.Duration) screen.Text {
		synced := latest.Load()
		if synced == nil {
			return screen.Textf("Syncing... %s", units.FormatDuration(spent))
		}
		share := units.Divide(units.Known(synced.Fetched), units.Known(synced.Missing))
		return screen.Textf("Syncing %s %4s  %s  %s", look.Bar(share, barWidth, doc.Command), share.Or(0),
			units.Plural(synced.Added, "job"), units.FormatDuration(spent))
	})
}
