package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/keep"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

const defaultRefresh, shortestRefresh = 5 * time.Minute, 5 * time.Second

// site opens what the server shows: the store, or else a file or the demo, in memory.
func (o *serveOptions) site(ctx context.Context, a *program) (*browse.Site, error) {
	site := &browse.Site{
		Now: a.Now, Every: cmp.Or(time.Duration(a.Settings.Serve.Refresh), defaultRefresh), Admins: a.Settings.Serve.Admins,
		Risk: cmp.Or(units.Ratio(a.Settings.Advice.Risk), advice.DefaultRisk), Owner: &access.Viewer{Role: cluster.Role{IsOperator: true}},
	}
	switch {
	case site.Every < shortestRefresh:
		return nil, app.Invalidf("serve.refresh would keep Slurm busy: give 5s or more")
	case site.Risk < leastRisk || site.Risk > mostRisk:
		return nil, app.Invalidf("advice.risk is out of range: give one from 0.1%% to %s", mostRisk)
	case strings.Contains(a.Origin.Cluster, ",") || a.Origin.Cluster == "all" || a.choice.File != "" && a.Origin.Cluster != "":
		return nil, app.Invalidf("a server shows one cluster, or one whole file: start one for each")
	}
	open := o.openStore
	if a.choice.File != "" {
		open = openFile
	} else if a.choice.Demo {
		open = o.openDemo
	}
	done := a.Working("Reading jobs")
	defer done()
	if err := open(ctx, a, site); err != nil {
		return nil, err
	}
	if o.proxy {
		site.Owner = nil
	}
	if err := site.Open(ctx); err != nil {
		return nil, err
	}
	if err := site.ReadRoles(ctx); err != nil {
		a.Notes.Add("Until Slurm tells its roles, everyone but serve.admins sees only their own jobs: " + err.Error())
	}
	return site, nil
}

// openFile stops the clock at the file's last event, so that "30 days" are its last 30.
func openFile(ctx context.Context, a *program, site *browse.Site) error {
	records := &browse.Memory{From: a.Jobs()}
	if err := records.Update(ctx, nil); err != nil {
		return err
	}
	last := records.LastEvent()
	if last.IsZero() {
		return app.Invalidf("the file has no jobs with times, and every page covers a period: save Submit, Start and End too, or use `sfit jobs --from`")
	}
	site.History, site.Now, site.Notes = records, func() time.Time { return last.Add(time.Second) }, a.Notes.Peek()
	return nil
}

func (o *serveOptions) openDemo(ctx context.Context, a *program, site *browse.Site) (err error) {
	records := &browse.Memory{From: a.Accounting, Since: demo.Start.AddDate(-2, 0, 0), Now: a.Now}
	site.Cluster, site.History, site.Facts, site.Live, site.Owner.Login = demo.Name, records, a.Accounting.Facts(ctx), a.Accounting, demo.User
	if len(o.selection.accounts) > 0 {
		site.Owner.Role = cluster.Role{Coordinates: o.selection.accounts}
	}
	if site.Scheduler, err = a.scheduler(ctx); err != nil {
		return err
	}
	if err := records.Update(ctx, nil); err != nil {
		return err
	}
	return site.Update(ctx)
}

func (o *serveOptions) openStore(ctx context.Context, a *program, site *browse.Site) error {
	// Offline, a host may have no Slurm at all. A mistake in the flags shows before a store is made.
	if _, err := a.Window(o.selection.asked().When, app.Defaults{}); err != nil {
		return err
	}
	opened, name, err := storeAndCluster(ctx, a)
	if err != nil {
		return err
	}
	stored := &browse.Stored{Syncer: a.Syncer(opened), IsOffline: a.choice.Offline}
	if stored.Orders, err = o.orders(ctx, a, opened, name); err != nil {
		return err
	}
	site.Cluster, site.History, site.Facts, site.Owner = name, stored, a.Accounting.Facts(ctx), personalViewer(stored.Syncer.Caller, stored.Orders)
	stored.Stored = &history.Stored{Store: opened, Clusters: []string{name}, Known: site.Facts}
	if !site.Facts.IsKnown() && a.choice.Offline {
		return nil
	}
	if (site.Owner.IsOperator || len(site.Owner.Coordinates) > 0) && !a.choice.Offline && a.HidesJobs(ctx) {
		if sight, err := a.Slurm.SightOf(ctx, stored.Syncer.Caller); err != nil || !sight.Everything {
			site.Notes = []string{"This cluster hides other people's jobs (PrivateData) from the login that runs this server, so jobs may be missing."}
		}
	}
	site.Live = a.Accounting
	site.Scheduler, err = a.scheduler(ctx)
	return err
}

// storeAndCluster takes an offline store's only cluster for the one that is meant.
func storeAndCluster(ctx context.Context, a *program) (opened *store.Store, name string, err error) {
	if !a.choice.Offline {
		if name, err = keep.ClusterName(ctx, a.Session); err != nil {
			return nil, "", err
		}
		opened, err = a.OpenStore(ctx, true)
		return opened, name, err
	}
	if opened, err = a.OpenStore(ctx, false); err != nil {
		return nil, "", err
	}
	names, err := opened.Clusters(ctx)
	switch name = a.Accounting.Name(ctx); {
	case err != nil || slices.Contains(names, name):
		return opened, name, err
	case len(names) == 1 && name == "":
		return opened, names[0], nil
	}
	return nil, "", app.Invalidf("choose one of the store's clusters with --cluster: it has %s", cmp.Or(strings.Join(names, ", "), "none yet"))
}

// orders are those of `sfit sync` with the same flags, the widest first, and always with the caller's own jobs.
func (o *serveOptions) orders(ctx context.Context, a *program, opened *store.Store, name string) ([]history.Order, error) {
	state, err := opened.State(ctx, name)
	if err != nil {
		return nil, err
	}
	me, meErr := a.Me()
	asked := o.selection.asked()
	asked.All = o.selection.all || o.proxy || len(o.selection.accounts) == 0 && (me == "root" || state.HasImports && a.choice.Offline)
	orders, err := keep.Orders(ctx, a.Session, asked, name, state)
	if err != nil {
		return nil, err
	}
	if all := slices.IndexFunc(orders, func(o history.Order) bool { return len(o.Scope.Users)+len(o.Scope.Accounts) == 0 }); all >= 0 {
		return orders[all : all+1], nil
	}
	own := orders[0]
	own.Scope = store.Scope{Cluster: name, Users: []string{me}}
	return append(slices.DeleteFunc(orders, func(o history.Order) bool { return len(o.Scope.Users) > 0 }), own), meErr
}

// personalViewer lets a personal site show what it keeps whole, so that a part is never taken for a total.
func personalViewer(login string, orders []history.Order) *access.Viewer {
	owner := &access.Viewer{Login: login}
	for _, order := range orders {
		owner.Coordinates = append(owner.Coordinates, order.Scope.Accounts...)
		owner.IsOperator = owner.IsOperator || len(order.Scope.Users)+len(order.Scope.Accounts) == 0
	}
	return owner
}
