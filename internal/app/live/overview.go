package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// EndedWithin is how far back the overview looks for jobs that have ended.
const EndedWithin = 7 * units.Day

const endedShown = 3

// Overview is how the asker's jobs are doing, in panels that may still be being read.
type Overview struct {
	Scope  app.Scope
	Queue  *Panel[*Snapshot]
	Ended  *Panel[[]*review.Line]
	Quotas *Panel[[]*quota.Quota]
	// Advice has at most one change.
	Advice *Panel[[]advice.Advice]

	recent *Panel[recentJobs]
}

// OverviewOf returns as soon as the queue is in. Each panel gets so much patience, or if that is zero a few seconds.
func OverviewOf(ctx context.Context, s *app.Session, patience time.Duration) (*Overview, error) {
	const usualPatience = 5 * time.Second
	monitor, err := monitorOf(s, job.Filter{}, nil)
	if err = cmp.Or(s.Need(app.FollowJobs), err); err != nil {
		return nil, err
	}
	defer s.Working("Asking Slurm")()
	s.Progress = nil // a panel that is late must not write over those above it
	monitor.Filter.Users, patience = []string{monitor.User}, cmp.Or(patience, usualPatience)
	recent := job.Filter{Users: monitor.Filter.Users, Window: units.Window{Since: s.Now().Add(-EndedWithin)}}
	s.Accounting.ClientVersion(ctx) // starts to read the cluster's facts, which must outlive any one panel
	lately := read(ctx, patience, func(ctx context.Context) (recentJobs, error) { return recentOf(ctx, s.Jobs(), recent) })
	o := &Overview{
		recent: lately,
		Scope:  app.Scope{Filter: monitor.Filter, Origin: s.Origin},
		Queue:  read(ctx, patience, func(ctx context.Context) (*Snapshot, error) { return monitor.Once(ctx, Order{}) }),
		Ended: read(ctx, patience, func(ctx context.Context) ([]*review.Line, error) {
			jobs, err := lately.Wait()
			if err != nil {
				return nil, err
			}
			return linesOf(ctx, s.Jobs(), jobs.ended[:min(len(jobs.ended), endedShown)])
		}),
		Quotas: read(ctx, patience, func(ctx context.Context) ([]*quota.Quota, error) {
			return hoursLeft(ctx, s, monitor.User, patience/2)
		}),
		Advice: read(ctx, patience, func(ctx context.Context) ([]advice.Advice, error) { return bestAdvice(ctx, s) }),
	}
	// Where there is no Slurm at all, one message says it.
	if o.Queue.Err() != nil && !slices.Contains(o.Failures(), nil) {
		return nil, o.Queue.Err()
	}
	return o, nil
}

// Failures waits for every panel, and returns the error of each in turn.
func (o *Overview) Failures() []error {
	return []error{o.Queue.Err(), o.Ended.Err(), o.Quotas.Err(), o.Advice.Err()}
}

// MoreEnded counts the jobs and arrays that ended lately, beyond those in the panel.
func (o *Overview) MoreEnded() int {
	recent, _ := o.recent.Wait() //nolint:errcheck // the panel of ended jobs tells it
	return max(len(recent.ended)-endedShown, 0)
}

// InUse leaves out the quotas of each QOS that none of the asker's recent or queued jobs is in. Where there are no
// such jobs, or they are unknown, it keeps all.
func (o *Overview) InUse(quotas []*quota.Quota) []*quota.Quota {
	recent, recentErr := o.recent.Wait()
	queue, queueErr := o.Queue.Wait()
	if recentErr != nil || queueErr != nil || len(recent.jobs)+len(queue.Rows) == 0 {
		return quotas
	}
	isUsed := map[string]bool{}
	use := func(qos, partitions string) {
		isUsed[qos] = true
		for name := range strings.SplitSeq(partitions, ",") {
			isUsed[recent.facts.Partition(name).QOS] = true
		}
	}
	for _, j := range recent.jobs {
		use(j.QOS, j.Partition)
	}
	for _, row := range queue.Rows {
		use(row.QOS, row.Partition)
	}
	return slices.DeleteFunc(slices.Clone(quotas), func(q *quota.Quota) bool {
		return q.Scope == quota.OfQOS && !isUsed[q.Name]
	})
}

// hoursLeft returns the user's quotas of time. Their pace needs past jobs, and is left out if those are slow to come.
func hoursLeft(ctx context.Context, s *app.Session, me string, patience time.Duration) ([]*quota.Quota, error) {
	all, err := read(ctx, patience, func(ctx context.Context) (*scheduler.Limits, error) {
		return scheduler.Quotas(ctx, s, scheduler.QuotaRequest{User: me, SparesQueue: true})
	}).Wait()
	if errors.Is(err, slurm.ErrNoAnswer) {
		all, err = scheduler.Quotas(ctx, s, scheduler.QuotaRequest{User: me, Quick: true})
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all.Quotas, func(q *quota.Quota) bool { return !q.Reaches(0) }), nil
}

// bestAdvice returns the first change that `sfit advise` would list, preferring one that matters.
func bestAdvice(ctx context.Context, s *app.Session) ([]advice.Advice, error) {
	answer, err := advise.For(ctx, s, advise.Request{})
	all := answer.Advice
	if err != nil || len(all) == 0 || len(all[0].Options) == 0 {
		return nil, err
	}
	best := max(slices.IndexFunc(all, func(given advice.Advice) bool { return given.Matters() }), 0)
	return all[best : best+1], nil
}

// Panel is one part of the overview. Each is read beside the others, so a source that fails or is slow costs no other.
type Panel[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// read starts reading a panel, and gives it so long.
func read[T any](ctx context.Context, patience time.Duration, work func(context.Context) (T, error)) *Panel[T] {
	p := &Panel[T]{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		ctx, cancel := context.WithTimeoutCause(ctx, patience, slurm.ErrNoAnswer)
		defer cancel()
		p.value, p.err = work(ctx)
		if errors.Is(p.err, context.DeadlineExceeded) {
			p.err = &slurm.Error{Command: "Slurm", Kind: slurm.ErrNoAnswer}
		}
	}()
	return p
}

// Wait returns the panel, once it has been read or has failed.
func (p *Panel[T]) Wait() (T, error) {
	<-p.done
	return p.value, p.err
}

// Err waits too, and returns only the failure.
func (p *Panel[T]) Err() error {
	<-p.done
	return p.err
}

// recentJobs have no steps, which cost twenty times what allocations do.
type recentJobs struct {
	jobs []*job.Job
	// ended names the jobs and whole arrays that are over, newest first.
	ended []job.Ref
	facts cluster.Facts
}

func recentOf(ctx context.Context, source history.Source, filter job.Filter) (recentJobs, error) {
	jobs, err := history.Collect(ctx, source, history.Query{Filter: filter, AllocationsOnly: true})
	if err != nil {
		return recentJobs{}, err
	}
	// An array is over when all its tasks are.
	passedOver := map[job.Ref]bool{}
	for _, j := range jobs {
		passedOver[wholeOf(j)] = passedOver[wholeOf(j)] || !j.State.HasEnded()
	}
	slices.SortStableFunc(jobs, func(a, b *job.Job) int { return cmp.Or(b.End.Compare(a.End), b.ID.Compare(a.ID)) })
	var refs []job.Ref
	for _, j := range jobs {
		if ref := wholeOf(j); !passedOver[ref] {
			refs, passedOver[ref] = append(refs, ref), true
		}
	}
	return recentJobs{jobs, refs, source.Facts(ctx)}, nil
}

// linesOf puts each array on one row.
func linesOf(ctx context.Context, source history.Source, refs []job.Ref) ([]*review.Line, error) {
	found, err := history.Find(ctx, source, refs)
	if err != nil {
		return nil, err
	}
	facts := source.Facts(ctx)
	var rows []*review.Line
	for _, f := range found {
		rows = append(rows, review.FoldedLines(f.Jobs, &facts)...)
	}
	return rows[:min(len(rows), endedShown)], nil
}

func wholeOf(j *job.Job) job.Ref { return job.Ref{ID: job.ID{Number: j.ID.Number}} }
