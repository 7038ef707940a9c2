// Package site is the source behind `sfit serve`. It keeps a history current, and gives each viewer a session on it.
// Pages are answered from that history, and answers are kept until it changes, so readers cost Slurm almost nothing.
package site

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// History is what a site shows: a store, or records in memory.
type History interface {
	// Source answers without asking Slurm.
	Source() history.Source
	// Newest is app.Source's.
	Newest(ctx context.Context, filter job.Filter) iter.Seq2[*job.Job, error]
	// Update brings the history up to the present. It calls changed as parts arrive.
	Update(ctx context.Context, changed func()) error
	Extent(ctx context.Context) (Extent, error)
}

// Extent is how much a history has.
type Extent struct {
	// Synced is when it was last brought up to the present. One that IsFixed never is.
	Synced  time.Time
	IsFixed bool
	// Gaps are the times for which it may lack jobs.
	Gaps []units.Window
}

// Status is how current a site is.
type Status struct {
	Cluster string
	Extent
	// IsFilling is set until the first update has ended, and Problem where the last one failed.
	IsFilling bool
	Problem   error
	// IsStale says that several updates have been missed.
	IsStale bool
}

// Site is one cluster's history, shared by all viewers. Its fields must not change once it is in use.
type Site struct {
	Cluster string
	History History
	// Every is the time between updates.
	Every time.Duration
	// Owner is the one viewer of a personal site. On a shared one it is nil, and Slurm's roles say who sees what.
	Owner *access.Viewer
	// Lacks says what every figure may lack.
	Lacks []string

	// server is the session of whoever runs the site, and source what its viewers get in place of that one's.
	server *app.Session
	source *app.Source

	mutex     sync.Mutex
	status    Status
	started   time.Time
	roles     map[string]cluster.Role
	rolesRead time.Time
	parents   map[string]string
	books     app.Bookkeeping
}

// Start reads what a page needs before any is served: how much there is, and who may see it.
func (s *Site) Start(ctx context.Context, server *app.Session) error {
	s.server = server
	s.source = s.sourceForViewers()
	extent, err := s.History.Extent(ctx)
	s.started = server.Now()
	s.status = Status{Cluster: s.Cluster, Extent: extent, IsFilling: extent.Synced.IsZero() && !extent.IsFixed}
	if err := s.readRoles(ctx); err != nil {
		server.Notes.Add("Until Slurm tells its roles, everyone but serve.admins sees only their own jobs: " + err.Error())
	} else {
		s.readAccounting(ctx) //nolint:errcheck // the first update tells
	}
	return err
}

// Run keeps the site current until the context ends, and calls updated after each update.
// A failure leaves the last figures in place, and is reported.
func (s *Site) Run(ctx context.Context, updated func(context.Context), report func(error)) {
	update := func(ctx context.Context) error {
		defer updated(ctx)
		return s.Update(ctx)
	}
	// Roles have their own loop, so that a long first sync neither delays a right nor prolongs one.
	var loops sync.WaitGroup
	for _, work := range []func(context.Context) error{s.readRoles, update} {
		loops.Go(func() {
			for ctx.Err() == nil {
				if err := work(ctx); err != nil && ctx.Err() == nil {
					report(err)
				}
				select {
				case <-ctx.Done():
				case <-time.After(s.Every):
				}
			}
		})
	}
	loops.Wait()
}

// Update syncs the history once.
func (s *Site) Update(ctx context.Context) error {
	refresh := func() error {
		s.source.Memory.Forget()
		extent, err := s.History.Extent(ctx)
		if err == nil {
			s.locked(func() { s.status.Extent = extent })
		}
		return err
	}
	problem := s.History.Update(ctx, func() { refresh() }) //nolint:errcheck // the last refresh tells
	accountingErr := s.readAccounting(ctx)
	problem = errors.Join(problem, refresh())
	s.locked(func() { s.status.IsFilling, s.status.Problem = false, problem })
	return errors.Join(problem, accountingErr)
}

// readRoles asks Slurm who its operators and coordinators are.
func (s *Site) readRoles(ctx context.Context) error {
	if s.Owner != nil || !s.server.Can(app.AskSlurm) {
		return nil
	}
	roles, err := s.server.Slurm.Roles(ctx)
	if err == nil {
		s.locked(func() { s.roles, s.rolesRead = roles, s.server.Now() })
	}
	return err
}

// readAccounting reads what reports need beside their jobs. The last answer serves while Slurm gives none.
func (s *Site) readAccounting(ctx context.Context) error {
	if !s.server.Can(app.AskSlurm) {
		return nil
	}
	parents, err := s.server.Slurm.AccountParentsEver(ctx, s.Cluster)
	if err != nil {
		return err
	}
	var books app.Bookkeeping
	if now := s.server.Now(); s.server.Bookkeeping != nil {
		books = s.server.Bookkeeping(ctx, units.Window{Since: now.AddDate(-1, 0, 0), Until: now})
	}
	s.locked(func() { s.parents, s.books = parents, books })
	return nil
}

func (s *Site) locked(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

// patience is how old figures and roles may grow while Slurm does not answer.
func (s *Site) patience() time.Duration { return max(time.Hour, 3*s.Every) }

// Status returns how current the site is.
func (s *Site) Status() (status Status) {
	s.locked(func() { status = s.status })
	last := status.Synced
	if last.IsZero() {
		last = s.started
	}
	status.IsStale = !status.IsFixed && !status.IsFilling && s.server.Now().Sub(last) > s.patience()
	return status
}

// For starts a login's session. Once the roles are too old to trust, only the settings' admins see others' jobs.
func (s *Site) For(login string) *app.Session {
	viewer := access.Viewer{Login: login}
	s.locked(func() {
		if s.server.Now().Sub(s.rolesRead) <= s.patience() {
			viewer.Role = s.roles[login]
		}
		if len(viewer.Coordinates) > 0 { // Slurm leaves out the deleted accounts under them
			viewer.Coordinates = cluster.AccountTree(s.parents).WithDescendants(viewer.Coordinates)
		}
	})
	viewer.IsOperator = viewer.IsOperator || slices.Contains(s.server.Settings.Serve.Admins, login)
	return s.session(viewer)
}

// Widest starts the session of whoever sees most, for preparing answers.
func (s *Site) Widest() *app.Session {
	return s.session(access.Viewer{Role: cluster.Role{IsOperator: true}})
}

func (s *Site) session(viewer access.Viewer) *app.Session {
	if s.Owner != nil {
		viewer = *s.Owner
	}
	return &app.Session{Source: s.source, Settings: s.server.Settings, Viewer: viewer, Notes: &history.Notes{}}
}
