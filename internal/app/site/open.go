package site

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/keep"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// Request says whose jobs a site keeps, besides the caller's. One that IsShared keeps everyone's, for everyone.
type Request struct {
	app.Selection
	IsShared bool
}

// Open makes a site of a session's source.
func Open(ctx context.Context, s *app.Session, request Request) (*Site, error) {
	const usualRefresh, shortestRefresh = 5 * time.Minute, 5 * time.Second
	site := &Site{Every: cmp.Or(time.Duration(s.Settings.Serve.Refresh), usualRefresh)}
	named := s.Origin.Cluster
	switch {
	case site.Every < shortestRefresh:
		return nil, app.Invalidf("serve.refresh would keep Slurm busy: give 5s or more")
	case strings.Contains(named, ",") || named == "all" || named != "" && !s.Can(app.AskSlurm):
		return nil, app.Invalidf("a server shows one cluster, or one whole file: start one for each")
	}
	// A mistake in the request shows before a store is made.
	_, err := s.Window(request.When, app.Defaults{})
	_, budgetsErr := s.Budgets()
	_, riskErr := advise.Risk(s, 0)
	if err := cmp.Or(err, app.AsInvalid(budgetsErr), riskErr); err != nil {
		return nil, err
	}
	defer s.Working("Reading jobs")()
	open := site.openStore
	if s.IsSmall {
		open = site.openInMemory
	}
	if err := open(ctx, s, request); err != nil {
		return nil, err
	}
	if request.IsShared {
		site.Owner = nil
	}
	return site, site.Start(ctx, s)
}

func (s *Site) openInMemory(ctx context.Context, server *app.Session, request Request) error {
	records := &Memory{From: server.Jobs()}
	s.History, s.Owner = records, &access.Viewer{IsCaller: true}
	s.Owner.Role = cluster.Role{IsOperator: len(request.Accounts) == 0, Coordinates: request.Accounts}
	if server.Can(app.FollowJobs) {
		records.Since, records.Now, s.Cluster = server.Now().AddDate(-2, 0, 0), server.Now, server.Accounting.Name(ctx)
		s.Owner.Login = server.Syncer(nil).Caller
	}
	if err := records.Update(ctx, nil); err != nil || server.Can(app.FollowJobs) {
		return err
	}
	last := records.LastEvent()
	if last.IsZero() {
		return app.Invalidf("the file has no jobs with times, and every page covers a period: " +
			"save Submit, Start and End too, or use `sfit jobs --from`")
	}
	// The clock stops at the file's last event, so that "30 days" are its last 30.
	server.Now, s.Lacks = func() time.Time { return last.Add(time.Second) }, server.Notes.Peek()
	return nil
}

func (s *Site) openStore(ctx context.Context, server *app.Session, request Request) error {
	opened, name, err := storeAndCluster(ctx, server)
	if err != nil {
		return err
	}
	stored := &Stored{Syncer: server.Syncer(opened), IsOffline: !server.Can(app.FollowJobs) || opened.IsReadOnly()}
	if stored.Orders, err = orders(ctx, server, request, opened, name); err != nil {
		return err
	}
	stored.Stored = &history.Stored{Store: opened, Clusters: []string{name}, Known: server.Accounting.Facts(ctx)}
	s.Cluster, s.History, s.Owner = name, stored, personalViewer(stored.Syncer.Caller, stored.Orders)
	if !server.Can(app.FollowJobs) && !stored.Known.IsKnown() {
		server.Lacks[app.AskSlurm] = "this host has no Slurm to ask"
	}
	if s.Owner.SeesOthers() && !stored.IsOffline && server.HidesJobs(ctx) {
		if sight, err := server.Slurm.SightOf(ctx, stored.Syncer.Caller); err != nil || !sight.Everything {
			s.Lacks = []string{"This cluster hides other people's jobs (PrivateData) from the login that runs " +
				"this server, so jobs may be missing."}
		}
	}
	return nil
}

// storeAndCluster takes an offline store's only cluster for the one that is meant.
func storeAndCluster(ctx context.Context, s *app.Session) (opened *store.Store, name string, err error) {
	if s.Can(app.FollowJobs) {
		if name, err = keep.ClusterName(ctx, s); err == nil {
			opened, err = s.OpenStore(ctx, true)
		}
		return opened, name, err
	}
	if opened, err = s.OpenStore(ctx, false); err != nil {
		return nil, "", err
	}
	names, err := opened.Clusters(ctx)
	name = s.Accounting.Name(ctx)
	switch {
	case err != nil || slices.Contains(names, name):
		return opened, name, err
	case len(names) == 1 && name == "":
		return opened, names[0], nil
	}
	return nil, "", app.Invalidf("choose one of the store's clusters with --cluster: it has %s",
		cmp.Or(strings.Join(names, ", "), "none yet"))
}

// orders are those of `sfit sync` with the same selection, the widest first, and always with the caller's own jobs.
func orders(ctx context.Context, s *app.Session, request Request, in *store.Store, name string) ([]history.Order,
	error) {
	state, err := in.State(ctx, name)
	if err != nil {
		return nil, err
	}
	me, meErr := s.Me()
	takesAll := me == "root" || state.HasImports && !s.Can(app.FollowJobs)
	request.All = request.All || request.IsShared || len(request.Accounts) == 0 && takesAll
	all, err := keep.Orders(ctx, s, request.Selection, name, state)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(all, isOfEveryone); at >= 0 {
		return all[at : at+1], nil
	}
	own := all[0]
	own.Scope = store.Scope{Cluster: name, Users: []string{me}}
	return append(slices.DeleteFunc(all, func(o history.Order) bool { return len(o.Scope.Users) > 0 }), own), meErr
}

func isOfEveryone(o history.Order) bool { return len(o.Scope.Users)+len(o.Scope.Accounts) == 0 }

// personalViewer lets a personal site show what it keeps whole, so that a part is never taken for a total.
func personalViewer(login string, orders []history.Order) *access.Viewer {
	owner := &access.Viewer{Login: login, IsCaller: true}
	for _, order := range orders {
		owner.Coordinates = append(owner.Coordinates, order.Scope.Accounts...)
		owner.IsOperator = owner.IsOperator || isOfEveryone(order)
	}
	return owner
}
