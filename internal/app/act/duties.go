package act

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/work"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Helped is what a helper did. All of it may be missing.
type Helped struct {
	Resize *Resize
	Retry  *Retry
	// Held is the hold on the rest of an array whose pilots have all failed.
	Held *Action
}

// Help does a helper's duty for a job. Doing it again does no harm.
func Help(ctx context.Context, s *app.Session, duty Duty, id string) (*Helped, error) {
	ref, err := oneRef(s, id)
	if err != nil {
		return nil, err
	}
	if duty != ToResize && duty != ToRetry {
		return nil, app.Invalidf("a helper's duty is %s or %s: `sfit submit` starts helpers by itself", ToResize, ToRetry)
	}
	if err := s.Need(app.Act); err != nil {
		return nil, err
	}
	h := &helping{session: s, ref: ref, duty: duty}
	if err := h.awaitAccounting(ctx); err != nil {
		return nil, err
	}
	if duty == ToResize {
		return h.resize(ctx)
	}
	return h.retry(ctx)
}

type helping struct {
	session    *app.Session
	ref        job.Ref
	duty       Duty
	record     *work.Record
	submission *ledger.Submission
	// awaited are the runs that the duty is about.
	awaited []review.Standing
}

// awaitAccounting waits for the ends that the controller has seen already. If they do not all come, it goes on with
// those that have: a task whose end is unknown is neither learnt from nor run again.
func (h *helping) awaitAccounting(ctx context.Context) error {
	const pause, patience = 5 * time.Second, 3 * time.Minute
	for waited := time.Duration(0); ; waited += pause {
		isWhole, err := h.read(ctx)
		if isWhole || waited >= patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// read reports whether there is nothing more to wait for.
func (h *helping) read(ctx context.Context) (isWhole bool, err error) {
	s := h.session
	found, err := s.Find(ctx, []job.Ref{h.ref})
	if err != nil {
		return false, err
	}
	if h.record, err = work.Read(ctx, s, found[0].Jobs); err != nil {
		return false, err
	}
	if h.submission, err = h.record.Page.Submission(); err != nil || h.submission == nil {
		return false, errors.Join(err, fmt.Errorf("sfit's notes on job %s cannot be seen from this node", h.ref))
	}
	whole, err := h.record.Work(ctx, s)
	if err != nil {
		return false, err
	}
	list := writtenAs(h.submission.Call, h.submission.Script).value(sbatch.Array)
	if h.duty == ToResize {
		list, whole = h.submission.Pilots, review.WorkOf(h.record.Original, nil)
	}
	// A short task can reach accounting outside its array at first, so they are counted.
	expected, _ := job.ParseTasks(list) //nolint:errcheck // a job that is no array has none
	h.awaited = where(whole.Tasks, func(t review.Standing) bool { return expected == nil || expected.Contains(t.Index) })
	return len(h.awaited) >= expected.Count() && !slices.ContainsFunc(h.awaited, review.Standing.IsUnfinished), nil
}

func (h *helping) resize(ctx context.Context) (*Helped, error) {
	s := h.session
	entries, err := queued(ctx, s, h.ref.Number)
	waiting := where(entries, func(e *sched.Entry) bool { return e.State == job.Pending })
	if err != nil || len(waiting) == 0 {
		return &Helped{}, err
	}
	hasFailed := func(t review.Standing) bool { return t.Cause() != job.NoCause && t.Cause() != job.StoppedByPerson }
	if len(h.awaited) > 0 && len(where(h.awaited, hasFailed)) == len(h.awaited) {
		hold := &Action{Job: h.ref.Number, Tasks: tasksIn(waiting)}
		hold.Command = s.Slurm.Hold(slurm.Target(h.ref.String(), hold.Tasks))
		_, err := s.Slurm.Ask(ctx, hold.Command)
		hold.IsDone = err == nil
		return &Helped{Held: hold}, err
	}
	plan, err := planResize(ctx, s, h.ref, entries, h.record.Original)
	if err != nil || plan.Ended == 0 {
		return &Helped{}, err
	}
	return &Helped{Resize: plan}, plan.Make(ctx)
}

// retry submits what was killed, and then a helper for those retries that may have another.
func (h *helping) retry(ctx context.Context) (*Helped, error) {
	s := h.session
	if h.wasCancelled() {
		return &Helped{}, nil
	}
	plan := &Retry{session: s, submission: h.submission, IsHelper: true}
	plan.environment = restoreEnvironment(os.Environ(), h.submission)
	if err := plan.plan(ctx, h.ref); err != nil {
		return nil, err
	}
	err := plan.Make(ctx)
	next := helper{duty: ToRetry, of: h.ref.String(), log: h.record.Page.LogPath(), place: h.submission.HelperOptions}
	var ids []string
	hasMore := false
	for _, g := range where(plan.Groups, func(g *Group) bool { return g.IsDone }) {
		ids, hasMore = append(ids, g.Job.String()), hasMore || g.retries+1 < h.submission.MostRetries
	}
	if !hasMore {
		return &Helped{Retry: plan}, err
	}
	var nextErr error
	if next.program, nextErr = os.Executable(); nextErr == nil {
		_, nextErr = submitHelper(ctx, s, next.command(s, plan.environment, after(ids...)))
	}
	return &Helped{Retry: plan}, errors.Join(err, nextErr)
}

// wasCancelled reports whether a person ended the work, who does not want any of it to come back.
func (h *helping) wasCancelled() bool {
	var lastEnd, lastCancel time.Time
	for _, task := range h.awaited {
		switch {
		case task.Last == nil:
		case task.Cause() == job.StoppedByPerson && task.Last.End.After(lastCancel):
			lastCancel = task.Last.End
		case task.Last.End.After(lastEnd):
			lastEnd = task.Last.End
		}
	}
	return !lastCancel.IsZero() && !lastCancel.Before(lastEnd)
}
