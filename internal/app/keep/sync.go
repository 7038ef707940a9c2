// Package keep copies history: from Slurm or a dump into the store, and from any source out to a file.
package keep

import (
	"context"
	"errors"
	"fmt"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// SyncRequest says what to sync. What it leaves open is as it was synced before, or else a year of the caller's jobs.
type SyncRequest struct {
	app.Selection
	// Again fetches what the store has, too.
	Again    bool
	Progress func(history.Synced)
}

// Sync fills the store from the cluster, or from the source's dump.
func Sync(ctx context.Context, s *app.Session, request SyncRequest) (none history.Outcome, _ error) {
	if err := s.Need(app.FollowJobs); err != nil && s.Dump == nil {
		return none, err
	}
	filter, err := selectToSync(ctx, s, request.Selection)
	if err != nil {
		return none, err
	}
	if s.Dump != nil {
		return importDump(ctx, s, filter)
	}
	name, err := ClusterName(ctx, s)
	if err != nil {
		return none, err
	}
	into, err := openToWrite(ctx, s)
	if err != nil {
		return none, err
	}
	state, err := into.State(ctx, name)
	if err != nil {
		return none, err
	}
	syncer := s.Syncer(into)
	syncer.Progress = request.Progress
	outcome, err := syncer.Follow(ctx, request.orders(s, filter, name, state))
	if err == nil && outcome.Fetched > units.Day { // a timer's sync brings nothing old enough
		err = markPurged(ctx, s, into, outcome.Orders)
	}
	return outcome, err
}

// markPurged lets the store know which jobs came too late for it, so that --offline can say so.
func markPurged(ctx context.Context, s *app.Session, in *store.Store, orders []history.Order) error {
	for _, order := range orders {
		stored := &history.Stored{Store: in, Clusters: []string{order.Scope.Cluster}}
		filter := job.Filter{Users: order.Scope.Users, Accounts: order.Scope.Accounts, Window: order.Window}
		books := s.Bookkeeping(ctx, units.Window{Since: order.Window.Since, Until: s.Now()})
		purged := s.PurgedFrom(ctx, stored, filter, books)
		if !purged.Touches() {
			continue
		}
		s.Notes.Add(fmt.Sprintf("Slurm has already purged jobs from before %s, so the store lacks them too.",
			units.FormatDay(purged.Before)))
		if accounts := purged.Accounts(); len(accounts) > 0 {
			order.Scope.Accounts = accounts
		}
		if err := in.MarkPurged(ctx, order.Scope, units.Window{Since: order.Window.Since, Until: purged.Before}); err != nil {
			return err
		}
	}
	return nil
}

// openToWrite refuses a reader before Slurm is put to work.
func openToWrite(ctx context.Context, s *app.Session) (*store.Store, error) {
	opened, err := s.OpenStore(ctx, true)
	if err == nil && opened.IsReadOnly() {
		err = opened.CheckBeforeWriting(ctx)
	}
	return opened, err
}

// Orders returns what a sync of a selection would do for a cluster, whose store is in the given state.
func Orders(
	ctx context.Context, s *app.Session, asked app.Selection, cluster string, state *store.State,
) ([]history.Order, error) {
	filter, err := selectToSync(ctx, s, asked)
	return (&SyncRequest{Selection: asked}).orders(s, filter, cluster, state), err
}

func selectToSync(ctx context.Context, s *app.Session, asked app.Selection) (job.Filter, error) {
	me, err := s.Me()
	scope, err := s.Select(ctx, asked, app.Defaults{Everyone: err == nil && me == "root"})
	return scope.Filter, err
}

func (r *SyncRequest) orders(s *app.Session, filter job.Filter, cluster string, state *store.State) []history.Order {
	scopes := state.Followed(cluster)
	if len(scopes) == 0 || r.All || r.NamesOwners() {
		scopes = []store.Scope{{Cluster: cluster, Users: filter.Users, Accounts: filter.Accounts}}
	}
	end := s.Now()
	if until := filter.Window.Until; !until.IsZero() && until.Before(end) {
		end = until
	}
	orders := make([]history.Order, len(scopes))
	for i, scope := range scopes {
		window := filter.Window
		if window.Since.IsZero() {
			window.Since = state.FollowedSince(scope)
		}
		if window.Since.IsZero() || !window.Since.Before(end) {
			window.Since = units.Midnight(end.AddDate(-1, 0, 0))
		}
		orders[i] = history.Order{Scope: scope, Window: window, Again: r.Again, IsThorough: true}
	}
	return orders
}

// ClusterName returns the name under which a store keeps the cluster that is asked.
func ClusterName(ctx context.Context, s *app.Session) (string, error) {
	if name := s.Accounting.Name(ctx); name != "" {
		return name, nil
	}
	if s.Slurm.Cluster != "" {
		return "", app.Invalidf("a sync takes one cluster at a time: run it once for each --cluster")
	}
	// The usual question gives up quickly, and keeps no reason.
	text, err := s.Slurm.Describe(ctx)
	facts := text.Facts()
	if err == nil && facts.Name() == "" {
		err = errors.New("the cluster's name is unknown: give it with --cluster")
	}
	return facts.Name(), err
}

func importDump(ctx context.Context, s *app.Session, filter job.Filter) (none history.Outcome, _ error) {
	if len(filter.Clusters) > 1 {
		return none, app.Invalidf("with --from, --cluster names the one cluster that the jobs ran on: give one name")
	}
	into, err := openToWrite(ctx, s)
	if err != nil {
		return none, err
	}
	filter.Clusters = nil
	outcome, err := history.Import(ctx, into, s.Dump, filter, func() string { return s.Accounting.Name(ctx) })
	if errors.Is(err, history.ErrNoCluster) {
		err = app.AsInvalid(err)
	}
	return outcome, err
}
