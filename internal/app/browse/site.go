// Package browse is the use case behind `sfit serve`. A Site keeps a history current, and each viewer's View answers
// from it with only what that viewer may see. Pages are answered from the history alone, and answers are kept until
// it changes, so readers cost Slurm almost nothing.
package browse

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// History is what a site shows: a store, or records in memory.
type History interface {
	// Source answers without asking Slurm.
	Source() history.Source
	// Newest yields the records of a filter's owners and window: the unfinished, and then the others as they ended, last first.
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
	Facts   cluster.Facts
	Now     func() time.Time
	// Every is the time between updates.
	Every time.Duration
	Risk  units.Ratio
	// Owner is the one viewer of a personal site. On a shared site it is nil: Slurm's roles and Admins say who sees what.
	Owner  *access.Viewer
	Admins []string
	// Scheduler and Live ask Slurm. They are nil where there is none to ask.
	Scheduler *scheduler.Reader
	Live      history.Source
	// Notes hold for every figure.
	Notes []string

	// Advice is slow to work out and serves every period, so other answers must not push it out.
	answers, advice, samples memo

	mutex      sync.Mutex
	status     Status
	started    time.Time
	roles      map[string]cluster.Role
	rolesRead  time.Time
	parents    map[string]string
	shared     Limits
	nextSample time.Time
}

// Open reads what a page needs before any is served: how much there is, and who may see it.
func (s *Site) Open(ctx context.Context) error {
	extent, err := s.History.Extent(ctx)
	s.started, s.status = s.Now(), Status{Extent: extent, IsFilling: extent.Synced.IsZero() && !extent.IsFixed}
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
	for _, work := range []func(context.Context) error{s.ReadRoles, update} {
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

// Update syncs the history once, and then reads the quotas, whose pace comes from it.
func (s *Site) Update(ctx context.Context) error {
	problem := s.History.Update(ctx, func() {
		s.answers.clear()
		s.advice.clear()
		if extent, err := s.History.Extent(ctx); err == nil {
			s.locked(func() { s.status.Extent = extent })
		}
	})
	s.answers.clear()
	s.advice.clear()
	s.samples.clear()
	extent, err := s.History.Extent(ctx)
	s.locked(func() {
		if s.status.IsFilling, s.status.Problem = false, errors.Join(problem, err); err == nil {
			s.status.Extent = extent
		}
	})
	return errors.Join(problem, err, s.readTree(ctx), s.readQuotas(ctx))
}

// ReadRoles asks Slurm who its operators and coordinators are.
func (s *Site) ReadRoles(ctx context.Context) error {
	if s.Owner != nil || s.Scheduler == nil {
		return nil
	}
	roles, err := s.Scheduler.Client.Roles(ctx)
	if err == nil {
		s.locked(func() { s.roles, s.rolesRead = roles, s.Now() })
	}
	return err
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
	status.IsStale = !status.IsFixed && !status.IsFilling && s.Now().Sub(last) > s.patience()
	return status
}

// For returns a login's view. Once the roles are too old to trust, everyone but the Admins sees only their own jobs.
func (s *Site) For(login string) *View {
	if s.Owner != nil {
		return &View{*s.Owner, s}
	}
	viewer := access.Viewer{Login: login}
	s.locked(func() {
		if s.Now().Sub(s.rolesRead) <= s.patience() {
			viewer.Role = s.roles[login]
		}
	})
	viewer.IsOperator = viewer.IsOperator || slices.Contains(s.Admins, login)
	return &View{viewer, s}
}

// Widest returns the view of whoever sees most, for preparing answers.
func (s *Site) Widest() *View {
	if s.Owner != nil {
		return &View{*s.Owner, s}
	}
	return &View{access.Viewer{Role: cluster.Role{IsOperator: true}}, s}
}

// View is a site as one viewer may see it. Each of its questions narrows its filter first.
type View struct {
	access.Viewer
	site *Site
}

// Now returns the site's time.
func (v *View) Now() time.Time { return v.site.Now() }

// Facts returns what is known of the cluster.
func (v *View) Facts() *cluster.Facts { return &v.site.Facts }

// Caveats tells what the figures of a window may lack.
func (v *View) Caveats(window units.Window) []string {
	notes := slices.Clone(v.site.Notes)
	for _, gap := range v.site.Status().Gaps {
		if gap.Since.Before(window.Since) {
			gap.Since = window.Since
		}
		if !window.Until.IsZero() && gap.Until.After(window.Until) {
			gap.Until = window.Until
		}
		if gap.Since.Before(gap.Until) {
			notes = append(notes, "Jobs "+gap.String()+" have not been synced, and may be missing from these figures.")
		}
	}
	return notes
}

// ask narrows a filter to what the viewer may see, and remembers the answer for all who ask the same.
func ask[T any](ctx context.Context, v *View, question string, filter job.Filter, work func(context.Context, job.Filter) (T, error)) (T, error) {
	return askOf(ctx, v, &v.site.answers, question, filter, work)
}

func askOf[T any](ctx context.Context, v *View, m *memo, question string, filter job.Filter, work func(context.Context, job.Filter) (T, error)) (T, error) {
	filter, err := v.Narrow(filter)
	if err != nil {
		var none T
		return none, err
	}
	return remember(ctx, m, keyOf(question, &filter), func(ctx context.Context) (T, error) { return work(ctx, filter) })
}
