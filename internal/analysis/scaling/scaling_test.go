package scaling_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func ran(cpus int, seconds float64) *job.Job {
	return &job.Job{
		State: job.Completed, Allocated: job.Resources{CPUs: units.Known(cpus)},
		Elapsed: units.Known(time.Duration(seconds) * time.Second),
	}
}

func study(t *testing.T, jobs ...*job.Job) scaling.Study {
	t.Helper()
	s, err := scaling.Of(jobs, scaling.DefaultEfficiency)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnExactLawIsRecovered(t *testing.T) {
	// 10% serial: 5 CPUs have an efficiency of 1/1.4 = 71%, and 6 have 67%.
	timedOut := ran(1, 50)
	timedOut.State = job.Timeout
	s := study(t, ran(2, 5500), ran(4, 3250), ran(8, 2125), timedOut)
	if math.Abs(s.Serial.Or(0)-0.1) > 1e-4 || math.Abs(s.Ceiling().Or(0)-10) > 0.01 || s.Recommended.Or(0) != 5 ||
		s.LeftOut != 1 || len(s.Problems) > 0 {
		t.Errorf("got %+v", s)
	}
	if s = study(t, ran(1, 800), ran(8, 100)); s.Recommended.Or(0) != 8 || !s.MayScaleFurther || s.Ceiling().IsKnown() ||
		s.Low.IsKnown() {
		t.Errorf("perfect scaling from two runs: got %+v", s)
	}
}

func TestNoisyRunsGiveTheSerialFractionAndAnHonestInterval(t *testing.T) {
	const trials = 100
	random := rand.New(rand.NewPCG(3, 4))
	for _, serial := range []float64{0.02, 0.1, 0.4} {
		covered, doubted := 0, 0
		for range trials {
			var jobs []*job.Job
			for _, cpus := range slices.Repeat([]int{1, 2, 4, 8, 16, 32}, 2) {
				jobs = append(jobs, ran(cpus, 36000*(serial+(1-serial)/float64(cpus))*math.Exp(0.05*random.NormFloat64())))
			}
			s := study(t, jobs...)
			if got := s.Serial.Or(-1); math.Abs(got-serial) > 0.01+serial/4 {
				t.Fatalf("%g became %g", serial, got)
			}
			if s.Low.Or(1) <= serial && serial <= s.High.Or(0) {
				covered++
			}
			doubted += len(s.Problems)
		}
		if covered < 88 || covered == trials || doubted > 2 {
			t.Errorf("%g: the 95%% interval held it in %d of %d studies, and %d had a problem", serial, covered, trials, doubted)
		}
	}
}

func TestRunsThatDoNotFit(t *testing.T) {
	for _, c := range []struct {
		code        string
		recommended int // 0 is unknown
		jobs        []*job.Job
	}{
		{"slowdown", 5, []*job.Job{ran(1, 10000), ran(2, 5500), ran(4, 3250), ran(8, 2125), ran(16, 3000), ran(32, 6000)}},
		{"slowdown", 2, []*job.Job{ran(2, 1000), ran(4, 1500)}},
		{"different_inputs", 0, []*job.Job{ran(1, 1000), ran(1, 5000), ran(4, 300), ran(4, 2000)}},
		{"poor_fit", 0, []*job.Job{ran(1, 4000), ran(2, 600), ran(4, 3000), ran(8, 500)}},
		{"superlinear", 0, []*job.Job{ran(1, 8000), ran(2, 2000), ran(4, 400)}},
		{"one_cpu", 0, []*job.Job{ran(1, 100)}},
		{"cpu_use_unknown", 0, []*job.Job{ran(4, 100)}},
	} {
		if s := study(t, c.jobs...); len(s.Problems) != 1 || s.Problems[0].Code != c.code ||
			s.Recommended.Or(0) != c.recommended {
			t.Errorf("%s: got %v, and %v CPUs", c.code, s.Problems, s.Recommended)
		}
	}
}

func TestOneCountGivesAnEstimate(t *testing.T) {
	j := ran(16, 1000)
	j.TotalCPU = units.Known[units.Seconds](6400) // 16 / (1 + 0.1 x 15)
	if s := study(t, j); s.Method != scaling.Estimated || math.Abs(s.Serial.Or(0)-0.1) > 1e-9 || s.Recommended.Or(0) != 5 {
		t.Errorf("got %+v", s)
	}
}

func TestPlan(t *testing.T) {
	facts := &cluster.Facts{Partitions: []cluster.Partition{{IsDefault: true, NodeCPUs: units.Known(6),
		MaxTime: units.Known(3 * time.Hour)}}}
	facts.Config = map[string]string{"defmempercpu": "600"}
	for options, want := range map[string][]string{
		"-c2": {"--cpus-per-task=1 --mem-per-cpu=1200M", "--cpus-per-task=2", "--cpus-per-task=4 --mem-per-cpu=300M",
			"--cpus-per-task=6 --mem-per-cpu=200M"},
		"-c4 --mem-per-cpu=1500 -t60": {
			"--cpus-per-task=1 --mem-per-cpu=6000M --time=03:00:00", "--cpus-per-task=2 --mem-per-cpu=3000M --time=02:00:00",
			"--cpus-per-task=4", "--cpus-per-task=6 --mem-per-cpu=1000M",
		},
		"-N2 --ntasks-per-node=2 -c2 --mem=1G": {
			"--ntasks=1 --nodes=1 --ntasks-per-node=1", "--ntasks=2 --nodes=1 --ntasks-per-node=2",
			"--ntasks=4 --nodes=2 --ntasks-per-node=2",
		},
		"--array=1-9": nil,
	} {
		trials, err := scaling.Plan(sbatch.FromSubmitLine("sbatch "+options), facts, 0)
		var got []string
		for _, trial := range trials {
			got = append(got, strings.TrimSuffix(sbatch.Join(trial.Options), " --dependency=singleton"))
		}
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", options, got, err)
		}
	}
}

func TestAPlanFitsItsPartitionAndCountsGPUs(t *testing.T) {
	facts := &cluster.Facts{Partitions: []cluster.Partition{{
		IsDefault: true, NodeCPUs: units.Known(4), NodeMemory: units.Known(8 * units.GiB),
		MaxTime: units.Known(units.Day), Settings: map[string]string{"TotalNodes": "3", "MaxNodes": "2", "TotalCPUs": "12"},
	}}}
	for _, c := range []struct {
		options        string
		most, wantMost int // 0 is refused
	}{
		{"-n2", 0, 8}, {"-n2", 16, 0}, {"-n64", 0, 8}, {"-N2 --ntasks-per-node=1", 0, 2}, {"-n2 --mem-per-cpu=4G", 0, 4},
		{"-n2 -c8", 0, 0}, {"-c2 --mem=9G", 0, 0}, {"-c2 --mem-per-cpu=5G", 0, 0}, {"-c2 -t 2-0", 0, 0},
	} {
		trials, err := scaling.Plan(sbatch.FromSubmitLine("sbatch "+c.options), facts, c.most)
		if (err != nil) != (c.wantMost == 0) || err == nil && trials[len(trials)-1].CPUs != c.wantMost {
			t.Errorf("%+v: got %+v, %v", c, trials, err)
		}
	}
	// One, two and four tasks take 2, 1 and 1 hours, on 1, 1 and 2 nodes.
	for gpus, want := range map[string]float64{"--gres=gpu:2": 10, "--gpus=2": 8, "": 0} {
		trials, err := scaling.Plan(sbatch.FromSubmitLine("sbatch -t60 --ntasks-per-node=2 "+gpus), facts, 0)
		var hours float64
		for _, trial := range trials {
			hours += trial.MostGPUCost.Or(-1).Hours()
		}
		if err != nil || hours != want {
			t.Errorf("%s: got %v GPU-hours, %v", gpus, hours, err)
		}
	}
}
