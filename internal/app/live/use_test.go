package live

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var began = time.Unix(1_800_000_000, 0)

// measured is a step as sstat gives it.
func measured(id string, tasks int, cpu units.Seconds, total, largest units.Bytes) job.Step {
	return job.Step{ID: id, Tasks: units.Known(tasks), SampledCPU: units.Known(cpu), TotalRSS: units.Known(total), MaxRSS: units.Known(largest)}
}

func batch(cpu units.Seconds) job.Step { return measured(job.BatchStep, 1, cpu, units.MiB, units.MiB) }

// recorded is a running step as accounting has it.
func recorded(id, name string, tasks int) job.Step {
	return job.Step{ID: id, Name: name, State: job.Running, Start: began, Tasks: units.Known(tasks)}
}

func finished(id, name string, cpu units.Seconds, peak units.Bytes) job.Step {
	step := measured(id, 1, cpu, peak, peak)
	step.Name, step.State, step.Start, step.End = name, job.Completed, began, began.Add(time.Second)
	return step
}

// follower feeds samples to a job of 4 CPUs and 1 GiB a node.
type follower struct {
	use   *Use
	nodes int
}

func (f *follower) at(second int, accounting []job.Step, sampled ...job.Step) *Row {
	elapsed, nodes := time.Duration(second)*time.Second, max(f.nodes, 1)
	e := &sched.Entry{State: job.Running, Start: began, Elapsed: units.Known(elapsed), TimeLimit: units.Known(time.Hour), Resources: job.Resources{
		CPUs: units.Known(4), Nodes: units.Known(nodes), Memory: units.Known(units.GiB * units.Bytes(nodes)),
	}}
	var record *job.Job
	if accounting != nil {
		record = &job.Job{Steps: accounting}
	}
	if f.use == nil {
		f.use = notSampled
	}
	f.use = f.use.next(e.Job(), record, sampled, began.Add(elapsed))
	return &Row{Entry: e, Use: f.use}
}

const unknown = -1

func expectCPU(t *testing.T, got units.Maybe[units.Ratio], want units.Ratio) {
	t.Helper()
	if math.Abs(float64(got.Or(unknown)-want)) > 0.001 {
		t.Errorf("CPU is %.3f, want %.3f", got.Or(unknown), want)
	}
}

func TestCPUNowIsNotTheMean(t *testing.T) {
	var f follower
	accounting := []job.Step{recorded(job.BatchStep, "batch", 1)}
	first := f.at(1000, accounting, batch(500)).Use
	expectCPU(t, first.CPU, unknown)
	expectCPU(t, first.MeanCPU, 0.5)
	expectCPU(t, f.at(1010, accounting, batch(529)).Use.CPU, 2.9)
	f.at(1020, accounting, batch(560))
	// Slurm's rounding to whole seconds evens out over the window, and what lies before it is forgotten.
	expectCPU(t, f.at(1030, accounting, batch(590)).Use.CPU, 3)
	f.at(1040, accounting, batch(600))
	f.at(1050, accounting, batch(610))
	expectCPU(t, f.at(1060, accounting, batch(620)).Use.CPU, 1)
}

func TestStepsThatEndStillCount(t *testing.T) {
	var f follower
	script := recorded(job.BatchStep, "batch", 1)
	f.at(100, []job.Step{script, recorded("0", "work", 1)}, batch(0), measured("0", 1, 100, units.MiB, units.MiB))
	row := f.at(110, []job.Step{script, finished("0", "work", 104, 700*units.MiB), finished("1", "work", 6, units.MiB)}, batch(0))
	expectCPU(t, row.Use.CPU, 1)
	if now, peak := row.Use.Memory.Or(0), row.Use.Peak.Or(0); now != units.MiB || peak != (1+700+1)*units.MiB {
		t.Errorf("memory is %s, and its peak %s", now, peak)
	}
}

func TestUncountedWorkIsUnknownNotIdle(t *testing.T) {
	script, work := recorded(job.BatchStep, "batch", 1), recorded("0", "work", 4)
	for name, next := range map[string]struct{ accounting, sampled []job.Step }{
		"a step ended, and there is no accounting": {nil, []job.Step{batch(0)}},
		"its end has not reached accounting":       {[]job.Step{script, work}, []job.Step{batch(0)}},
		"a task left, and took its time along":     {[]job.Step{script, work}, []job.Step{batch(0), measured("0", 3, 400, units.MiB, units.MiB)}},
	} {
		t.Run(name, func(t *testing.T) {
			var f follower
			f.at(100, []job.Step{script, work}, batch(0), measured("0", 4, 400, units.MiB, units.MiB))
			row := f.at(200, next.accounting, next.sampled...)
			expectCPU(t, row.Use.CPU, unknown)
			expectCPU(t, row.Use.MeanCPU, unknown)
			if flags := row.Flags(); flags != nil {
				t.Errorf("flags: %v", flags)
			}
		})
	}
}

func TestWithoutAccountingRunningStepsServe(t *testing.T) {
	var f follower
	f.at(100, nil, batch(10))
	expectCPU(t, f.at(110, nil, batch(30)).Use.CPU, 2)
}

func TestProbesAreLeftOut(t *testing.T) {
	var f follower
	script := recorded(job.BatchStep, "batch", 1)
	f.at(100, []job.Step{script}, batch(100))
	row := f.at(110, []job.Step{script, finished("0", job.ProbeName, 5, units.GiB), recorded("1", job.ProbeName, 1)},
		batch(110), measured("1", 1, 3, units.GiB, units.GiB))
	expectCPU(t, row.Use.CPU, 1)
	if row.Use.Peak.Or(0) != units.MiB || len(row.Use.Steps) != 1 {
		t.Errorf("peak %s, steps %v", row.Use.Peak.Or(0), row.Use.Steps)
	}
}

func TestFlags(t *testing.T) {
	expect := func(why string, row *Row, want ...Flag) {
		t.Helper()
		if got := row.Flags(); !slices.Equal(got, want) {
			t.Errorf("%s: flags are %v, want %v", why, got, want)
		}
	}
	const full, little = 950 * units.MiB, 50 * units.MiB
	var f follower
	expect("nearly full", f.at(100, nil, measured(job.BatchStep, 1, 100, full, full)), NearMemoryLimit)
	expect("the peak is past", f.at(110, nil, measured(job.BatchStep, 1, 110, little, full)))
	expect("quiet for under a minute", f.at(160, nil, batch(110)))
	expect("quiet for a minute", f.at(170, nil, batch(110)), Idle)
	expect("at work again", f.at(180, nil, batch(120)))
	expect("90% of its time", f.at(3240, nil, batch(3000)), NearTimeLimit)

	onGPU := batch(3000)
	onGPU.GPUUse = units.Known[units.Ratio](0.8)
	j := &job.Job{State: job.Running, Allocated: job.Resources{GPUs: units.Known(1)}}
	if quiet := f.use.next(j, nil, []job.Step{onGPU}, began.Add(2*time.Hour)).Quiet; quiet != 0 {
		t.Errorf("a job whose GPU works has been quiet for %s", quiet)
	}

	lopsided := follower{nodes: 2}
	expect("one node of two is full", lopsided.at(100, nil, batch(0), measured("0", 2, 200, full+little, full)), NearMemoryLimit)
}

func TestTrendsAreBounded(t *testing.T) {
	var f follower
	for sample := range 3 * trendLength {
		f.at(10*(sample+1), nil, batch(units.Seconds(10*sample)))
	}
	if len(f.use.CPUTrend) != trendLength || len(f.use.MemoryTrend) != trendLength || len(f.use.recent) != 3 {
		t.Errorf("kept %d, %d and %d values", len(f.use.CPUTrend), len(f.use.MemoryTrend), len(f.use.recent))
	}
}
