package job_test

import (
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestAWarningSignalCountsOnlyJustBeforeTheLimit(t *testing.T) {
	for _, c := range []struct {
		exit job.Exit
		left time.Duration
		want bool
	}{
		{job.Exit{Status: 140}, time.Minute, true}, {job.Exit{Status: 12}, time.Minute, true},
		{job.Exit{Signal: 10}, 10 * time.Minute, true}, {job.Exit{Status: 143}, time.Minute, true},
		{job.Exit{Status: 143}, 10 * time.Minute, false}, {job.Exit{Status: 140}, time.Hour, false},
		{job.Exit{Status: 1}, time.Minute, false}, {job.Exit{Status: 2}, time.Minute, false},
		{job.Exit{Signal: 11}, time.Minute, false},
	} {
		j := job.Job{State: job.Failed, Exit: units.Known(c.exit), TimeLimit: units.Known(2 * time.Hour)}
		j.Elapsed = units.Known(2*time.Hour - c.left)
		if j.EndedByWarningSignal() != c.want {
			t.Errorf("%s with %s left: want %t", c.exit, c.left, c.want)
		}
	}
}

func TestWhichStepsOfACompletedJobFailed(t *testing.T) {
	for _, c := range []struct {
		step job.Step
		want bool
	}{
		{job.Step{ID: "0", State: job.Failed}, true}, {job.Step{ID: "0", State: job.Timeout}, true},
		{job.Step{ID: "0", State: job.Cancelled, Exit: units.Known(job.Exit{Signal: 11})}, true},
		{job.Step{ID: "0", State: job.Cancelled, Exit: units.Known(job.Exit{Signal: 15})}, false},
		{job.Step{ID: "0", State: job.OutOfMemory}, false}, {job.Step{ID: job.ExternStep, State: job.Failed}, false},
		{job.Step{ID: "0", Name: job.ProbeName, State: job.Failed}, false},
	} {
		j := job.Job{State: job.Completed, Steps: []job.Step{c.step}}
		if j.CompletedWithFailedStep() != c.want {
			t.Errorf("%+v: want %t", c.step, c.want)
		}
	}
}

func TestCopiesOfARecordFromPoorestToRichest(t *testing.T) {
	bare, measured := job.Step{ID: "0"}, job.Step{ID: "1", MaxRSS: units.Known(units.GiB)}
	copies := []*job.Job{
		{State: job.Pending},
		{State: job.Running, Elapsed: units.Known(time.Second), Steps: []job.Step{bare}},
		{State: job.Running, Elapsed: units.Known(time.Minute)},
		{State: job.Failed},
		{State: job.Failed, Name: "very-lo+"},
		{State: job.Failed, Name: "very-long-name"},
		{State: job.Failed, Steps: []job.Step{measured}},
		{State: job.Failed, Steps: []job.Step{measured, measured}, StepsLost: true},
		{State: job.Failed, Steps: []job.Step{bare, bare}, Name: "with-more-columns"},
		{State: job.Failed, Steps: []job.Step{measured, measured}},
		{State: job.Requeued, Steps: []job.Step{measured, measured}},
	}
	for i, a := range copies {
		for k, b := range copies {
			if a.IsRicherThan(b) != (i > k) {
				t.Errorf("copy %d against copy %d: got %t", i, k, i <= k)
			}
		}
	}
}

func TestAJobThatHungDidNotLackTime(t *testing.T) {
	for used, want := range map[units.Seconds]job.Cause{10: job.OwnError, 7000: job.LackOfTime} {
		j := job.Job{
			State: job.Timeout, Start: time.Unix(1, 0), Elapsed: units.Known(2 * time.Hour),
			Allocated: job.Resources{CPUs: units.Known(1)},
			Steps:     []job.Step{{ID: job.BatchStep, State: job.Cancelled, TotalCPU: units.Known(used)}},
		}
		if got := j.Cause(); got != want {
			t.Errorf("with %v of CPU time: got %q, want %q", used, got, want)
		}
	}
}
