package history_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// As a task starts, sacct can list it both as running and among the waiting ones.
func TestATaskThatIsListedTwiceCountsOnce(t *testing.T) {
	records := []*job.Job{
		{ID: job.ID{Number: 9, Kind: job.Remainder, Range: "1-4%2"}, State: job.Pending},
		{ID: job.ID{Number: 9, Kind: job.Task, Index: 1}, State: job.Running},
	}
	listed, err := history.Collect(t.Context(), history.Held{Read: records}, history.Query{})
	for _, jobs := range [][]*job.Job{listed, job.MergeAttempts(records)} {
		if err != nil || len(jobs) != 2 || jobs[0].ID.Range+jobs[1].ID.Range != "2-4%2" {
			t.Errorf("got %v, %v", jobs, err)
		}
	}
}
