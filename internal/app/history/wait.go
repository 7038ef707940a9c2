package history

import (
	"context"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

const (
	shortestPoll = 5 * time.Second
	longestPoll  = time.Minute
	// A job takes a moment to appear in accounting, and a killed step's use up to KillWait (30 s) to arrive.
	timeToAppear    = 15 * time.Second
	timeToSettle    = 45 * time.Second
	timeToJoinArray = 8 * time.Second
	// longestOutage is how long a daemon may be away, as in a restart, before waiting is given up.
	longestOutage = 30 * time.Minute
)

// Waiter waits for jobs to end.
type Waiter struct {
	Source Source
	// Sleep replaces waiting on the real clock, in tests.
	Sleep func(context.Context, time.Duration) error
}

// Wait returns once every job that the references name has ended and its use is in accounting. An id that names
// nothing is not waited for long. It asks less often as time passes, and as answers get slower.
func (w Waiter) Wait(ctx context.Context, refs []job.Ref) error {
	if w.Sleep == nil {
		w.Sleep = sleep
	}
	var waited, lastUnfinished, lastAnswer time.Duration
	for {
		asked := time.Now()
		found, err := Find(ctx, w.Source, refs)
		if err != nil && (!isOutage(err) || waited == 0 || waited-lastAnswer > longestOutage) {
			return err
		}
		pause := min(max(waited/20, shortestPoll), longestPoll)
		if err == nil {
			lastAnswer = waited
			missing, unfinished, unsettled := progressOf(found)
			switch {
			case unfinished:
				lastUnfinished, pause = waited+pause, max(pause, 10*time.Since(asked))
			case unsettled && waited-lastUnfinished < timeToSettle, missing && waited < timeToAppear:
				pause = shortestPoll
			default:
				return nil
			}
		}
		if err := w.Sleep(ctx, pause); err != nil {
			return err
		}
		waited += pause
	}
}

func progressOf(found []Found) (missing, unfinished, unsettled bool) {
	for _, f := range found {
		missing = missing || len(f.Jobs) == 0
		for _, j := range f.Jobs {
			unfinished = unfinished || !j.State.HasEnded() || j.State == job.Requeued || j.State == job.Resizing
			// A short task can reach accounting outside its array at first, and the array then looks complete.
			unsettled = unsettled || !j.IsSettled() || j.ID.InArray() && time.Since(j.End).Abs() < timeToJoinArray
		}
	}
	return missing, unfinished, unsettled
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
