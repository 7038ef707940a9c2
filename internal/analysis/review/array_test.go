package review_test

import (
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestAnArraysSpreadOutliersAndRerun(t *testing.T) {
	var tasks []*job.Job
	for i := range uint32(100) {
		tasks = append(tasks, &job.Job{
			ID: job.ID{Number: 7, Kind: job.Task, Index: i + 1}, State: job.Completed,
			Elapsed: units.Known(time.Duration(i+1) * time.Minute),
		})
	}
	tasks[99].Elapsed, tasks[99].State = units.Known(10*time.Hour), job.Timeout
	tasks[2].Steps = []job.Step{{ID: "0", State: job.OutOfMemory}}
	tasks = append(tasks,
		&job.Job{ID: job.ID{Number: 7, Kind: job.Task, Index: 101}, State: job.Running, Elapsed: units.Known(time.Second)},
		&job.Job{ID: job.ID{Number: 7, Kind: job.Remainder, Range: "102-110%2"}, State: job.Cancelled})

	a := review.OfArray(tasks, &cluster.Facts{})
	if s := a.Time; s.Count != 100 || s.Min != time.Minute || s.Median != 3030*time.Second || s.P95 != 95*time.Minute ||
		s.Max != 10*time.Hour ||
		len(s.Outliers) != 1 || s.Outliers[0].Task.Index != 100 {
		t.Errorf("got %+v", s)
	}
	if a.Totals.Jobs != 110 || a.Memory.Count != 0 || a.Rerun.String() != "3,100" || a.Cancelled.String() != "102-110" ||
		a.Running != 1 {
		t.Errorf("got %d tasks, rerun %s, cancelled %s", a.Totals.Jobs, a.Rerun, a.Cancelled)
	}
}
