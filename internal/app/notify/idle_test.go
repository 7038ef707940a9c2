package notify

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestIdleTime(t *testing.T) {
	start, unmeasured := time.Unix(1_000_000, 0), units.Ratio(-1)
	type sample struct {
		hours, cpuHours float64
		gpu             units.Ratio
	}
	for want, samples := range map[string][]sample{
		"idle all along: 3h0m0s 0s":         {{3, 0.01, unmeasured}},
		"busy: 0s 0s":                       {{3, 3, unmeasured}, {6, 6, unmeasured}},
		"stopped: 2h0m0s 0s":                {{3, 3, unmeasured}, {4, 3, unmeasured}, {5, 3, unmeasured}},
		"woke up: 0s 0s":                    {{3, 0, unmeasured}, {4, 1, unmeasured}},
		"only the GPU works: 0s 0s":         {{3, 0, 0.9}, {6, 0, 0.9}},
		"one look at the GPU: 0s 0s":        {{3, 3, 0}},
		"only the CPUs work: 0s 3h0m0s":     {{3, 3, 0}, {6, 6, 0}},
		"a step's time went missing: 0s 0s": {{3, 3, unmeasured}, {6, 1, unmeasured}},
	} {
		var seen sighting
		for _, s := range samples {
			use := job.Usage{CPUUsed: units.Known(units.Seconds(s.cpuHours * 3600)), GPUUse: units.KnownIf(s.gpu, s.gpu >= 0)}
			seen.add(use, start, start.Add(time.Duration(s.hours)*time.Hour))
		}
		got := fmt.Sprint(": ", seen.idleFor(seen.CPUSince, 2*time.Hour), seen.idleFor(seen.GPUSince, 2*time.Hour))
		if !strings.HasSuffix(want, got) {
			t.Errorf("want %s, got%s", want, got)
		}
	}
}

func TestEveryJobGetsItsTurn(t *testing.T) {
	w := idleWatch{watch: watch{Seen: map[string]*sighting{"/99": {}, "other/1": {}}}}
	var queue []*sched.Entry
	for number := range job.Number(20) {
		queue = append(queue, &sched.Entry{ID: job.ID{Number: number + 1}, State: job.Running})
	}
	sampled := map[*sched.Entry]bool{}
	for run := range int64(3) {
		for _, e := range w.turns(queue, nil)[:7] {
			sampled[e], w.Seen[w.key(e)].Tried = true, time.Unix(run+1, 0)
		}
	}
	if len(sampled) != len(queue) || w.Seen["/99"] != nil || w.Seen["other/1"] == nil {
		t.Errorf("%d jobs were sampled, and %d are remembered", len(sampled), len(w.Seen))
	}
}

func TestSuspectedGPUsEarnADigest(t *testing.T) {
	ran, cpu := units.Known(48*time.Hour), units.Known[units.Seconds](600)
	j := &job.Job{
		State: job.Completed, Elapsed: ran, Allocated: job.Resources{CPUs: units.Known(1), GPUs: units.Known(2)},
		Steps: []job.Step{{ID: job.BatchStep, State: job.Completed, Elapsed: ran, TotalCPU: cpu}},
	}
	policy := Policy{Unused: DefaultUnused, UnusedShare: DefaultUnusedShare}
	var suspected, measured UserDigest
	suspected.add(j)
	j.Steps[0].GPUUse = units.Known[units.Ratio](1.8)
	measured.add(j)
	if policy.statusOf(&suspected) != Due || policy.statusOf(&measured) != BelowThreshold {
		t.Errorf("suspected %v, and with measured use %v", suspected.GPUSuspected, measured.GPUSuspected)
	}
}
