package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// TopRequest chooses the jobs to follow, by a selection and by their ids.
type TopRequest struct {
	app.Selection
	IDs  []string
	Sort string
	// Interval is the time between two refreshes. Given to Once, it adds a second sample, and so the CPU now.
	Interval config.Duration
}

// Top is a monitor of the jobs that were asked for.
type Top struct {
	*Monitor
	Scope    app.Scope
	Order    Order
	Interval time.Duration

	session     *app.Session
	budget      *Budget
	hasInterval bool
}

// OpenTop checks a request. From then on, all that the session asks of Slurm counts against a budget.
func OpenTop(ctx context.Context, s *app.Session, request TopRequest) (*Top, error) {
	refs, err := s.Refs(ctx, request.IDs)
	if err = cmp.Or(err, s.Need(app.FollowJobs)); err != nil {
		return nil, err
	}
	t := &Top{session: s, hasInterval: request.Interval > 0}
	if t.Order, err = ParseOrder(cmp.Or(request.Sort, "state")); err != nil {
		return nil, app.BadOptionf("sort", "%w", err)
	}
	t.Interval = cmp.Or(time.Duration(request.Interval), time.Duration(s.Settings.Live.Interval), DefaultInterval)
	if t.Interval < ShortestInterval {
		return nil, app.Invalidf("an interval of %s would burden Slurm's controller: give %s or more",
			t.Interval, ShortestInterval)
	}
	t.budget = NewBudget(s.Slurm.Runner, s.Now, t.Interval)
	if s.Can(app.ReachHosts) {
		s.Slurm.Runner = t.budget
	}
	if t.Scope, err = s.SelectQueued(ctx, request.Selection, len(refs) > 0); err != nil {
		return nil, err
	}
	t.Monitor, err = monitorOf(s, t.Scope.Filter, refs)
	return t, err
}

func monitorOf(s *app.Session, filter job.Filter, refs []job.Ref) (*Monitor, error) {
	me, err := s.Caller()
	return &Monitor{Client: s.Slurm, Accounting: s.Accounting, Filter: filter, Refs: refs, User: me, Now: s.Now}, err
}

// Once returns one snapshot, with its rows in order.
func (t *Top) Once(ctx context.Context) (*Snapshot, error) {
	defer t.session.Working("Asking the nodes")()
	snapshot, err := t.Monitor.Once(ctx, t.Order)
	if err == nil && t.hasInterval {
		select {
		case <-time.After(t.Interval):
		case <-ctx.Done():
		}
		snapshot, err = t.Monitor.Once(ctx, t.Order)
	}
	if err != nil {
		return nil, err
	}
	noteUnsampled(t.session.Notes, snapshot.Rows)
	return snapshot, t.noteNotQueued(snapshot.Rows)
}

// Start reads the queue for Run. It fails only for what will not mend by itself.
func (t *Top) Start(ctx context.Context) error {
	defer t.session.Working("Reading the queue")()
	err := t.Refresh(ctx)
	if errors.Is(err, slurm.ErrDown) || errors.Is(err, slurm.ErrNoAnswer) {
		return nil
	} else if err != nil {
		return err
	}
	return t.noteNotQueued(t.Snapshot().Rows)
}

// Run publishes each new state, until the context ends.
func (t *Top) Run(ctx context.Context, publish func(*Snapshot)) {
	facts := t.session.Accounting.Facts(ctx)
	t.countsPageCache = facts.CountsPageCache().Or(false)
	t.Follow(ctx, time.Tick(t.Interval), t.budget, publish)
}

// Report reviews a job that has left the queue. It is not final while accounting lags.
func (t *Top) Report(ctx context.Context, ref job.Ref) (report review.Report, isFinal bool, err error) {
	found, err := history.Find(ctx, t.Accounting, []job.Ref{ref})
	if err != nil {
		return report, false, err
	}
	jobs := found[0].Jobs
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(j *job.Job) bool { return !j.State.HasEnded() }) {
		return report, false, errors.New("its end has not reached accounting yet; the report follows when it has")
	}
	isFinal = !slices.ContainsFunc(jobs, func(j *job.Job) bool { return !j.IsSettled() })
	report = review.Of(jobs, new(t.Accounting.Facts(ctx)))
	advise.NextFor(t.session, advise.ReportPatience).AddTo(ctx, report)
	return report, isFinal, nil
}

// noteNotQueued names the ids that the queue lacks. If it lacks all, that is the error.
func (t *Top) noteNotQueued(rows []*Row) error {
	var entries []*sched.Entry
	for _, row := range Unfold(rows) {
		entries = append(entries, row.Entry)
	}
	for _, ref := range t.Refs {
		if len(entries) == 0 {
			return notQueued(ref)
		} else if len(queue.Named(entries, ref)) == 0 {
			t.session.Notes.AddMissing(notQueued(ref).Error())
		}
	}
	return nil
}

func notQueued(ref job.Ref) error {
	return fmt.Errorf("job %s is not in the queue: if it has ended, `sfit %s` shows what it used", ref, ref)
}

// OwnerOnly is why a row IsHidden.
const OwnerOnly = "Slurm shows a job's live use only to its owner and to root, on its own cluster."

// noteUnsampled says why some running jobs have no figures.
func noteUnsampled(notes *history.Notes, rows []*Row) {
	passedOver := 0
	for _, row := range Unfold(rows) {
		switch {
		case row.State != job.Running:
		case row.IsHidden:
			notes.Add(OwnerOnly)
		case row.Use.Failure == NoSteps:
		case row.Use.Failure != "":
			notes.AddMissing(fmt.Sprintf("Job %s could not be sampled: %s.", row.ID, row.Use.Failure))
		case row.Use.At.IsZero():
			passedOver++
		}
	}
	if passedOver > 0 {
		notes.Add(fmt.Sprintf("To spare Slurm's controller, the use of %s was not asked for. "+
			"Name jobs by id, or watch them take turns in `sfit top`.", units.Plural(passedOver, "more running job")))
	}
}
