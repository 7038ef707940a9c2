package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newSyncCommand) }

type syncOptions struct {
	selection selection
	format    format
	again     bool
}

func newSyncCommand(a *program) *cobra.Command {
	var options syncOptions
	cmd := &cobra.Command{
		Use:     "sync",
		GroupID: groupReports,
		Short:   "Keep history, for instant reports that outlive Slurm's purge",
		Long: `Keep jobs and steps in a store, so that reports are instant and outlive Slurm's
purge. Other commands use it by themselves, and fetch only what it lacks.

The first sync takes a year of your own jobs (root's takes everyone's). Later
ones bring up to date all that has been synced before. A sync may be stopped at
any moment, and goes on from there.`,
		Example: `  sfit sync --all --since 90d
  sfit sync
  sfit sync --from 2019.txt.gz --cluster old
  sfit sync --all --store postgres://sfit@db/history`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	flags := cmd.Flags()
	flags.StringSliceVarP(&options.selection.users, "user", "u", nil, "only these `users`")
	flags.BoolVarP(&options.selection.all, "all", "a", false, "everyone's jobs, as far as you may see them")
	flags.StringSliceVarP(&options.selection.accounts, "account", "A", nil, "only these `accounts`, with all their users")
	flags.BoolVar(&options.again, "refresh", false, "fetch again what the store has, after records were changed in Slurm")
	options.selection.addWindow(cmd)
	options.format.addJSON(cmd)
	a.addFrom(cmd)
	catalog.Exclusive(cmd.Flags(), "user", "all")
	catalog.Exclusive(cmd.Flags(), "refresh", "from")
	return cmd
}

func (o *syncOptions) run(ctx context.Context, a *program) error {
	if a.choice.Offline {
		return app.Invalidf("a sync cannot be --offline: leave that out")
	}
	me, err := a.Me()
	filter, err := o.selection.filter(ctx, a, defaults{everyone: err == nil && me == "root"})
	if err != nil {
		return err
	}
	var outcome history.Outcome
	if a.choice.File != "" {
		outcome, err = importFile(ctx, a, filter)
	} else {
		outcome, err = o.syncCluster(ctx, a, filter)
	}
	switch {
	case err != nil:
		return err
	case o.format.json:
		return a.writeJSON(view.SyncJSON(&outcome)...)
	}
	view.Sync(a.out, &outcome)
	return nil
}

func importFile(ctx context.Context, a *program, filter job.Filter) (history.Outcome, error) {
	if len(filter.Clusters) > 1 {
		return history.Outcome{}, app.Invalidf("with --from, --cluster names the one cluster that the jobs ran on: give one name")
	}
	into, err := a.OpenStore(ctx, true)
	if err != nil {
		return history.Outcome{}, err
	}
	defer a.Working("Importing jobs")()
	filter.Clusters = nil
	file := &history.File{Path: a.choice.File, Stdin: a.process.Stdin, Notes: a.Notes}
	outcome, err := history.Import(ctx, into, file, filter, func() string { return a.Accounting.Name(ctx) })
	if errors.Is(err, history.ErrNoCluster) {
		err = app.AsInvalid(err)
	}
	return outcome, err
}

func (o *syncOptions) syncCluster(ctx context.Context, a *program, filter job.Filter) (history.Outcome, error) {
	name, err := a.clusterName(ctx)
	if err != nil {
		return history.Outcome{}, err
	}
	into, err := a.OpenStore(ctx, true)
	if err != nil {
		return history.Outcome{}, err
	}
	state, err := into.State(ctx, name)
	if err != nil {
		return history.Outcome{}, err
	}
	syncer := a.Syncer(into)
	done := a.showSyncProgress(&syncer)
	defer done()
	return syncer.Follow(ctx, o.orders(a, name, filter, state))
}

// orders completes the flags from what has been synced before, and else from the defaults.
func (o *syncOptions) orders(a *program, cluster string, filter job.Filter, state *store.State) []history.Order {
	asked := store.Scope{Cluster: cluster, Users: filter.Users, Accounts: filter.Accounts}
	scopes := []store.Scope{asked}
	if kept := state.Followed(cluster); len(kept) > 0 && !o.selection.all && len(o.selection.users)+len(o.selection.accounts) == 0 {
		scopes = kept
	}
	orders := make([]history.Order, len(scopes))
	for i, scope := range scopes {
		window := filter.Window
		if window.Since.IsZero() {
			end := slices.MinFunc([]time.Time{a.Now(), cmp.Or(window.Until, a.Now())}, time.Time.Compare)
			if window.Since = state.FollowedSince(scope); window.Since.IsZero() || !window.Since.Before(end) {
				window.Since = units.Midnight(end.AddDate(-1, 0, 0))
			}
		}
		orders[i] = history.Order{Scope: scope, Window: window, Again: o.again, Prepare: true}
	}
	return orders
}

// clusterName returns the name under which a store keeps the cluster that is asked.
func (a *program) clusterName(ctx context.Context) (string, error) {
	if name := a.Accounting.Name(ctx); name != "" {
		return name, nil
	}
	if a.Origin.Cluster != "" {
		return "", app.Invalidf("a sync takes one cluster at a time: run it once for each --cluster")
	}
	// The usual question gives up quickly, and keeps no reason.
	text, err := a.Slurm.Describe(ctx)
	facts := text.Facts()
	if err == nil && facts.Name() == "" {
		err = errors.New("the cluster's name is unknown: give it with --cluster")
	}
	return facts.Name(), err
}

// showSyncProgress draws a bar on a terminal, until the returned function is called.
func (a *program) showSyncProgress(syncer *history.Syncer) (done func()) {
	look := a.lookOf(a.process.Stderr)
	if look.Width == 0 || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	var latest atomic.Pointer[history.Synced]
	latest.Store(&history.Synced{})
	syncer.Progress = func(synced history.Synced) { latest.Store(&synced) }
	stop, stopped, began := make(chan struct{}), make(chan struct{}), time.Now()
	go func() {
		defer close(stopped)
		for tick := time.Tick(time.Second / 2); ; {
			select {
			case <-tick:
				a.showStatus(view.SyncProgress(look, latest.Load(), time.Since(began)))
			case <-stop:
				a.showStatus("")
				return
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}
