package findings_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// moment is what a node does in one minute.
type moment struct{ busy, blocked, gibibytes, gpu float64 }

// recordedJob runs for 100 minutes, with 8 cores and 16 GiB on each node. Slurm's peak is the limit, as page cache
// makes it.
func recordedJob(gpus int, nodes ...func(minute int) moment) *job.Job {
	start, elapsed := time.Unix(1e9, 0), units.Known(100*time.Minute)
	var recorded []recording.Node
	for _, at := range nodes {
		node := recording.Node{Name: "n", Interval: time.Minute, GPUs: gpus}
		for minute := range 100 {
			m := at(minute)
			node.Samples = append(node.Samples, recording.Sample{
				At: start.Add(time.Duration(minute+1) * time.Minute), Span: time.Minute,
				CPU: units.Seconds(60 * m.busy), Blocked: units.Seconds(60 * m.blocked),
				Memory: units.Known(units.Bytes((8 + m.gibibytes) * float64(units.GiB))),
				GPUUse: units.KnownIf(units.Ratio(m.gpu), gpus > 0 && m.gpu >= 0),
			})
		}
		recorded = append(recorded, node)
	}
	r, count := recording.Of(recorded), len(nodes)
	j := &job.Job{State: job.Completed, Start: start, Elapsed: elapsed, Allocated: job.Resources{
		CPUs: units.Known(8 * count), Nodes: units.Known(count), GPUs: units.Known(gpus),
		Memory: units.Known(16 * units.GiB * units.Bytes(count)),
	}}
	j.Steps = []job.Step{
		{ID: job.BatchStep, State: job.Completed, NodeList: "first", Allocated: job.Resources{CPUs: units.Known(8)}},
		{ID: "0", State: job.Completed, TotalCPU: units.Known(r.Whole.CPU), TotalRSS: j.Memory()},
	}
	return j.WithRecording(r, false)
}

func steady(m moment) func(int) moment { return func(int) moment { return m } }

func until(minute int, before, after moment) func(int) moment {
	return func(now int) moment { return map[bool]moment{true: before, false: after}[now < minute] }
}

func TestShapes(t *testing.T) {
	full := moment{busy: 7.8}
	late := recordedJob(0, until(70, moment{busy: 1}, full))
	late.Elapsed = units.Known(120 * time.Minute)
	for name, c := range map[string]struct {
		job  *job.Job
		want string
	}{
		"healthy":              {recordedJob(0, steady(full)), ""},
		"healthy on two nodes": {recordedJob(0, steady(full), steady(full)), ""},
		"healthy with a GPU":   {recordedJob(1, steady(moment{busy: 3, gpu: 0.9})), ""},
		"a short start":        {recordedJob(0, until(15, moment{busy: 1}, full)), ""},
		"loads and holds": {recordedJob(0,
			func(m int) moment { return moment{busy: 8, gibibytes: min(float64(m)/4, 5)} }), ""},
		"serial first":      {recordedJob(0, until(70, moment{busy: 1}, full)), "serial_phase"},
		"serial throughout": {recordedJob(0, steady(moment{busy: 1})), "one_busy_core"},
		"idle at the end":   {recordedJob(0, until(40, full, moment{})), "idle_phase"},
		"leak": {recordedJob(0,
			func(m int) moment { return moment{busy: 8, gibibytes: float64(m) / 20} }), "memory_grows"},
		"lopsided":              {recordedJob(0, steady(full), steady(moment{busy: 2})), "uneven_nodes"},
		"waits for files":       {recordedJob(0, steady(moment{busy: 3, blocked: 5})), "waits_for_io"},
		"GPU only at the end":   {recordedJob(1, until(80, full, moment{busy: 8, gpu: 1})), "gpu_mostly_idle"},
		"GPU starved":           {recordedJob(1, steady(moment{busy: 8, gpu: 0.2})), "gpu_underfed"},
		"GPU unused":            {recordedJob(1, steady(full)), "idle_gpu"},
		"GPU unknown":           {recordedJob(1, steady(moment{busy: 8, gpu: -1})), ""},
		"one core feeds a GPU":  {recordedJob(1, until(70, moment{busy: 1, gpu: 1}, moment{busy: 8, gpu: 1})), ""},
		"recorded only in part": {late.WithRecording(late.Recorded.Recording, false), "low_cpu memory_near_limit"},
	} {
		var codes []string
		for _, f := range findings.Of(c.job, &cluster.Facts{}) {
			codes = append(codes, string(f.Code))
			if f.Code == findings.SerialPhase && (f.Cost < 7*69*60 || f.Cost > 7*70*60+1) {
				t.Errorf("%s: splitting saves %g core-seconds", name, f.Cost)
			}
		}
		if got := strings.Join(codes, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
