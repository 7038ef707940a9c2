package job_test

import (
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func at(second int) time.Time { return time.Unix(1_800_000_000+int64(second), 0) }

func step(id string, start, end int, cpu units.Seconds, memory units.Bytes) job.Step {
	return job.Step{
		ID: id, State: job.Completed, Start: at(start), End: at(end),
		Elapsed: units.Known(time.Duration(end-start) * time.Second),
		Tasks:   units.Known(1), TotalCPU: units.Known(cpu), MaxRSS: units.NonZero(memory), TotalRSS: units.NonZero(memory),
	}
}

func ended(steps ...job.Step) *job.Job {
	return &job.Job{
		ID: job.ID{Number: 1}, State: job.Completed, Start: at(0), End: at(100), Elapsed: units.Known(100 * time.Second),
		Steps:     steps,
		Allocated: job.Resources{CPUs: units.Known(2), Nodes: units.Known(1), Memory: units.Known(units.Bytes(1000))},
	}
}

func TestMemoryPeakIsTheHighestSumAtAnySecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var steps []job.Step
		var perSecond [41]units.Bytes
		var want units.Bytes
		for i := range rapid.IntRange(1, 8).Draw(t, "steps") {
			start := rapid.IntRange(0, 20).Draw(t, "start")
			end, size := start+rapid.IntRange(0, 20).Draw(t, "length"), units.Bytes(rapid.IntRange(1, 100).Draw(t, "size"))
			steps, want = append(steps, step(strconv.Itoa(i), start, end, 1, size)), max(want, size)
			for second := start; second < end; second++ {
				perSecond[second] += size
				want = max(want, perSecond[second])
			}
		}
		if got := ended(steps...).Usage().MemoryPeak; got != units.Known(want) {
			t.Fatalf("got %v, want %d", got, want)
		}
	})
}

func TestAStepsPeakIsMarkedByWhatWasRecorded(t *testing.T) {
	size, four := units.Known[units.Bytes], units.Known(4)
	for _, c := range []struct {
		step  job.Step
		peak  units.Bytes
		basis job.Basis
	}{
		{job.Step{ID: "0", Tasks: four, MaxRSS: size(800), TotalRSS: size(950)}, 950, job.Measured},
		{job.Step{ID: "0", Tasks: four, MaxRSS: size(800), AveRSS: size(240)}, 960, job.Measured},
		{job.Step{ID: "0", Tasks: four, MaxRSS: size(800)}, 3200, job.Estimate},
		{job.Step{ID: "0", MaxRSS: size(800)}, 800, job.LowerBound},
		{job.Step{ID: job.BatchStep, MaxRSS: size(800)}, 800, job.Measured},
	} {
		if use := ended(c.step).Usage(); use.MemoryPeak != size(c.peak) || use.MemoryBasis != c.basis {
			t.Errorf("got %v (%s), want %d (%s)", use.MemoryPeak, use.MemoryBasis, c.peak, c.basis)
		}
	}
}

func TestTheFullestNodeFollowsTheFirstNodesShare(t *testing.T) {
	batch, work := step(job.BatchStep, 0, 100, 0, 10), step("0", 0, 100, 4, 100)
	batch.Allocated.CPUs = units.Known(3)
	work.Tasks, work.TotalRSS = units.Known(4), units.Known(units.Bytes(400))
	work.Allocated = job.Resources{CPUs: units.Known(4), Nodes: units.Known(2)}
	j := ended(batch, work)
	j.Allocated.Nodes = units.Known(2)
	if got := j.Usage().FullestNode.Or(0); got != 310 {
		t.Errorf("got %d, want three tasks and the batch shell", got)
	}
}

func TestProbesAreLeftOut(t *testing.T) {
	probe := step("0", 10, 20, 7, 500)
	probe.Name = job.ProbeName
	j := ended(step(job.BatchStep, 0, 100, 50, 100), probe)
	j.TotalCPU = units.Known(units.Seconds(57.001))
	if use := j.Usage(); use.CPUUsed.Or(0) != 50 || use.MemoryPeak.Or(0) != 100 {
		t.Errorf("got %+v", use)
	}
}

func TestAPartIsNeverShownAsTheWhole(t *testing.T) {
	unreported := job.Step{ID: job.BatchStep, State: job.Running}
	running := ended(step("0", 0, 10, 5, 100), unreported)
	running.State = job.Running
	for name, j := range map[string]*job.Job{
		"running, not sampled":        running,
		"a step not yet settled":      ended(step("0", 0, 10, 5, 100), unreported),
		"a long step went unmeasured": ended(step(job.BatchStep, 0, 100, 1, 0), step("0", 0, 100, 0, 0)),
		"only extern has CPU time":    ended(step(job.BatchStep, 0, 100, 0, 0), step(job.ExternStep, 0, 100, 0.002, 0)),
		"only extern sampled":         ended(step(job.BatchStep, 0, 100, 0, 0), step(job.ExternStep, 0, 100, 0, 1)),
	} {
		if use := j.Usage(); use.CPUUsed.IsKnown() || use.MemoryPeak.IsKnown() {
			t.Errorf("%s: got %+v", name, use)
		}
	}
}

func TestACrashIsNotAKillForMemory(t *testing.T) {
	for signal, want := range map[int]bool{9: true, 11: false} {
		over := step("0", 0, 100, 1, 1100)
		over.State, over.Exit = job.Failed, units.Known(job.Exit{Signal: signal})
		if ended(over).RanOutOfMemory() != want {
			t.Errorf("signal %d: want %v", signal, want)
		}
	}
}

func TestOutputFile(t *testing.T) {
	j := &job.Job{ID: job.ID{Number: 7, Kind: job.Task, Index: 2}, Raw: 9, Name: "fit", WorkDir: "/w"}
	for pattern, want := range map[string]string{
		"": "", "%x-%A_%3a.out": "/w/fit-7_002.out", "/o/%j-%N-%%j": "/o/9-%N-%j", `a\%j.out`: "/w/a%j.out",
		"%12j": "/w/0000000009",
	} {
		j.StdOut = pattern
		if j.OutputFile() != want {
			t.Errorf("%s gave %q", pattern, j.OutputFile())
		}
	}
}
