package history_test

import (
	"context"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// lifeOfAJob answers each lookup with the next stage, and then stays at the last.
type lifeOfAJob struct {
	history.Source
	stages []string
	asked  int
}

func (l *lifeOfAJob) Lookup(context.Context, []job.Ref) ([]*job.Job, error) {
	stage := l.stages[min(l.asked, len(l.stages)-1)]
	l.asked++
	j := &job.Job{ID: job.ID{Number: 1}, State: job.State(stage)}
	switch stage {
	case "missing":
		return nil, nil
	case "down":
		return nil, slurm.ErrDown
	case "stand-in":
		j.State, j.Name = job.Completed, "allocation"
	case "settling":
		j.State, j.Steps = job.Cancelled, []job.Step{{State: job.Running}}
	}
	return []*job.Job{j}, nil
}

func TestWaitOutlastsGapsButNotForEver(t *testing.T) {
	for _, c := range []struct {
		stages []string
		asks   int
		fails  bool
	}{
		{[]string{"missing", "PENDING", "RUNNING", "down", "REQUEUED", "RUNNING", "settling", "CANCELLED"}, 8, false},
		{[]string{"stand-in", "COMPLETED"}, 2, false},
		{[]string{"missing"}, 4, false},
		{[]string{"settling"}, 10, false},
		{[]string{"down"}, 1, true},
	} {
		source := &lifeOfAJob{stages: c.stages}
		err := history.Waiter{Source: source, Sleep: func(_ context.Context, pause time.Duration) error {
			if pause < 5*time.Second {
				t.Errorf("polled after %v", pause)
			}
			return nil
		}}.Wait(t.Context(), []job.Ref{{ID: job.ID{Number: 1}}})
		if source.asked != c.asks || (err != nil) != c.fails {
			t.Errorf("%v: asked %d times, %v", c.stages, source.asked, err)
		}
	}
}
