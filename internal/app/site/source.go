package site

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// sourceForViewers is the server's own source, with the site's history in place of Slurm wherever that will do.
func (s *Site) sourceForViewers() *app.Source {
	source := *s.server.Source
	source.Origin = app.Origin{Label: source.Origin.Label}
	source.Lacks = map[app.Ability]string{}
	maps.Copy(source.Lacks, s.server.Lacks)
	delete(source.Lacks, app.SelectByDefault)
	source.Lacks[app.Act], source.Lacks[app.CheckNames] = "this site only reads", "this site spares Slurm"
	source.Jobs, source.Everyone, source.Newest = s.History.Source, s.History.Source, s.History.Newest
	if s.Owner != nil && !s.Owner.IsOperator && source.Can(app.FollowJobs) {
		source.Everyone = func() history.Source { return source.Accounting }
	}
	if s.Owner == nil {
		source.Recordings = nil
	}
	source.Lookup, source.Sample, source.Caveats = s.lookup, s.sample, s.caveats
	source.Memory = app.NewMemory(source.Can(app.ReachHosts))
	source.JobsAsOf = func() time.Time { return s.Status().Synced }
	source.Parents = func(context.Context) (parents map[string]string, _ error) {
		s.locked(func() { parents = s.parents })
		return parents, nil
	}
	if source.Bookkeeping != nil {
		source.Bookkeeping = func(context.Context, units.Window) (books app.Bookkeeping) {
			s.locked(func() { books = s.books })
			return books
		}
	}
	return &source
}

// caveats tells what the figures of a window may lack.
func (s *Site) caveats(window units.Window) []string {
	notes, status := slices.Clone(s.Lacks), s.Status()
	for _, gap := range status.Gaps {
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
	if status.IsFilling {
		notes = append(notes, "Jobs are still being read, so the figures are incomplete.")
	} else if status.Synced.IsZero() && !status.IsFixed {
		notes = append(notes, "No sync has succeeded yet, so the figures are incomplete.")
	}
	return notes
}

// lookup asks Slurm for what the history lacks, or may have seen before its end.
func (s *Site) lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	stored, err := s.History.Source().Lookup(ctx, refs)
	mayChange := func(j *job.Job) bool { return !j.State.HasEnded() || j.State.MayRunAgain() }
	lacksTasks := history.LacksTasks(refs, stored)
	switch {
	case err != nil || len(stored) > 0 && !slices.ContainsFunc(stored, mayChange) && !lacksTasks:
		return stored, err
	case !s.source.Can(app.FollowJobs) && lacksTasks && !s.server.IsSmall:
		return stored, &history.Stale{Cause: history.ErrLacksTasks}
	case !s.source.Can(app.FollowJobs):
		return stored, nil
	}
	fresh, err := s.askAccounting(ctx, refs)
	switch {
	case err != nil:
		return stored, &history.Stale{Cause: err}
	case len(fresh) == 0:
		return stored, nil
	}
	return fresh, nil
}

// askAccounting returns copies, since readers link and sample the records that they get.
func (s *Site) askAccounting(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	shared, err := app.AskSparingly(ctx, s.source.Memory, fmt.Sprint("records", refs), 1,
		func(ctx context.Context) ([]*job.Job, error) { return s.source.Accounting.Lookup(ctx, refs) })
	records := make([]*job.Job, len(shared))
	for i, record := range shared {
		records[i] = copyOf(record)
	}
	return records, err
}

// sample reads running jobs afresh before it samples them, since a stored run time is as old as the last sync.
// It leaves their use unknown where they are many, or Slurm is slow or was just asked.
func (s *Site) sample(ctx context.Context, notes *history.Notes, jobs []*job.Job) {
	const requestsPerJob = 3
	caller, err := s.source.Caller()
	if err != nil || !s.source.Can(app.FollowJobs) {
		return
	}
	sampler := history.Sampler{Client: s.source.Slurm, Notes: notes, User: caller, Now: s.source.Now}
	var refs []job.Ref
	var others []*job.Job
	for _, j := range jobs {
		if j.State.IsActive() && (j.User == caller || caller == "root") {
			refs = append(refs, job.Ref{ID: j.ID})
		} else {
			others = append(others, j)
		}
	}
	sampler.Sample(ctx, others) // asks nothing, and says why
	if len(refs) == 0 || len(refs) > history.MostSampled && jobs[0].ID.Number != jobs[len(jobs)-1].ID.Number {
		return
	}
	requests := requestsPerJob * min(len(refs), history.MostSampled)
	//nolint:errcheck // their use then stays unknown
	sampled, _ := app.AskSparingly(ctx, s.source.Memory, fmt.Sprint("samples", refs), requests,
		func(ctx context.Context) ([]*job.Job, error) {
			records, err := s.source.Accounting.Lookup(ctx, refs)
			sampler.Sample(ctx, records)
			return records, err
		})
	fresh := map[job.Key]*job.Job{}
	for _, record := range sampled {
		fresh[record.Key()] = record
	}
	for _, j := range jobs {
		if record, earlier := fresh[j.Key()], j.Earlier; record != nil && j.State.IsActive() {
			*j = *record
			j.Earlier = earlier
		}
	}
}
