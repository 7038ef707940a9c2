package notify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

const (
	// DefaultWait outlasts KillWait, after which a cancelled job's steps report.
	DefaultWait = 60 * time.Second
	// LongestWait leaves time to deliver before Slurm kills MailProg, at 120 s.
	LongestWait = 90 * time.Second

	firstPause = time.Second
	laterPause = 5 * time.Second
	// oldestEnd tells the event's job from an older one that had the same id.
	oldestEnd = units.Day
)

// Records is what accounting had of an event's jobs when the wait ended.
type Records struct {
	Jobs []*job.Job
	// HaveEnds says that the jobs have ended there, and IsFinal that all their steps have too.
	HaveEnds, IsFinal bool
	// Causes has what the output of the failed jobs says, in a mail that only their owner gets.
	Causes []*cause.Group
	// Err is why accounting could not be asked the last time.
	Err error
}

// Waiter waits for accounting: Slurm calls MailProg before it tells slurmdbd that a job has ended.
type Waiter struct {
	Source history.Source
	Limit  time.Duration
	Now    func() time.Time
	// After is time.After.
	After func(time.Duration) <-chan time.Time
}

// Wait polls until the event's records are final, or the limit has passed.
func (w Waiter) Wait(ctx context.Context, event Event) Records {
	var records Records
	deadline := w.Now().Add(w.Limit)
	// The last question may be asked at the limit, and needs time to be answered.
	ctx, cancel := context.WithTimeoutCause(ctx, w.Limit+laterPause, slurm.ErrNoAnswer)
	defer cancel()
	for pause := min(firstPause, w.Limit); ; pause = laterPause {
		select {
		case <-ctx.Done():
			return records
		case <-w.After(pause):
		}
		found, err := history.Find(ctx, w.Source, []job.Ref{event.Ref})
		records.Err = err
		if err == nil && event.isAbout(found[0].Jobs, w.Now()) {
			before := len(records.Jobs)
			// With no size to compare with, an array is whole when a second look finds no more tasks.
			records = event.Records(found[0].Jobs)
			if event.IsArray && !event.Tasks.IsKnown() && len(records.Jobs) != before {
				records.IsFinal = false
			}
		}
		if records.IsFinal || isLasting(err) || w.Now().Add(laterPause).After(deadline) {
			return records
		}
	}
}

func isLasting(err error) bool {
	return errors.Is(err, slurm.ErrNotInstalled) || errors.Is(err, slurm.ErrAccountingOff) ||
		errors.Is(err, slurm.ErrNoConfiguration)
}

// isAbout keeps out another job with the same id, which is all that accounting has while it lags.
func (e *Event) isAbout(jobs []*job.Job, now time.Time) bool {
	isRecent := func(j *job.Job) bool { return j.End.IsZero() || now.Sub(j.End) < oldestEnd }
	isSame := func(j *job.Job) bool {
		return j.User == e.User || e.User == "" && lettersOf(j.Name) == lettersOf(e.Name)
	}
	return slices.ContainsFunc(jobs, isRecent) && slices.ContainsFunc(jobs, isSame)
}

// lettersOf drops the quotes and backslashes that accounting changes in a name.
func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || strings.ContainsRune("\"'`\\", r) {
			return -1
		}
		return r
	}, name)
}

// Records judges how far accounting has got with the event's jobs.
func (e *Event) Records(jobs []*job.Job) Records {
	records := Records{Jobs: jobs, HaveEnds: true, IsFinal: true}
	count := 0
	for _, j := range jobs {
		count += j.ID.Count()
		// The record of an attempt that was requeued has ended too, but the last one is still to come.
		isEarlier := j.State == job.Requeued || j.State == job.Resizing ||
			j.State.MayRunAgain() && e.State != "" && j.State != e.State
		records.HaveEnds = records.HaveEnds && j.State.HasEnded() && !isEarlier && !j.IsStandIn()
		records.IsFinal = records.IsFinal && records.HaveEnds && j.IsSettled()
	}
	records.IsFinal = records.IsFinal && count >= e.Tasks.Or(0)
	// Through 25.05, sacct prints an exit status of 137 as 9. The subject has the true one.
	const signalBase = 128
	status := e.ExitStatus.Or(0)
	if !e.IsArray && status >= signalBase && jobs[0].Exit == units.Known(job.Exit{Status: status - signalBase}) {
		jobs[0].Exit = units.Known(job.Exit{Status: status})
	}
	return records
}
