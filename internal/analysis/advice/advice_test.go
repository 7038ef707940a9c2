package advice_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var (
	plain    advice.Options
	timedOut = made{state: job.Timeout, takes: units.Day + 9*time.Second}
)

func TestOptionsToPaste(t *testing.T) {
	busyGPU := units.Known[units.Ratio](0.97)
	for _, c := range []struct {
		name    string
		past    past
		options advice.Options
		want    string
		note    string
	}{
		{"steady and wasteful", runs(30, made{}), plain, "--mem=4G --time=04:00:00", "memory_form"},
		{"about right", runs(30, made{peak: 28 * gib, takes: 21 * hour}), plain, "", ""},
		{"only crashes", runs(5, made{state: job.Failed, busy: 1}), plain, "", ""},
		{"timeout", runs(5, made{peak: 28 * gib}).then(1, timedOut), plain, "--time=1-12:00:00", "killed_for_time"},
		{"out of memory, sampled far below the limit", runs(1, made{state: job.OutOfMemory}), plain, "--mem=48G",
			"killed_for_memory"},
		{"an idle timeout", runs(1, made{state: job.Timeout, takes: units.Day, busy: 0.01}), plain, "", "idle_timeout"},
		{"nodes that srun never reached", runs(3, made{nodes: 2, takes: 21 * hour}), plain, "", "first_node_only"},
		{"a rare timeout is settled", runs(20, made{peak: 28 * gib}).then(1, timedOut).then(1, made{peak: 28 * gib}), plain,
			"", "killed_earlier"},
		{"frequent timeouts outlive a success", runs(3, timedOut).then(3, made{peak: 28 * gib}), plain, "--time=1-12:00:00",
			""},
		{
			"a raise stops at the partition's limit", runs(1, timedOut), on(cluster.Partition{MaxTime: units.Known(30 * hour)}),
			"--time=1-06:00:00", "partition_limit",
		},
		{"memory near its limit", runs(3, made{peak: 32*gib - mib, takes: 21 * hour}), on(cluster.Partition{}), "--mem=36G",
			""},
		{"or only the page cache", runs(3, made{peak: 32*gib - mib, takes: 21 * hour}), plain, "", "page_cache"},
		{
			"fewer CPUs state the memory again", runs(9, made{busy: 1, peak: 28 * gib, takes: 21 * hour}), plain,
			"--ntasks=1 --cpus-per-task=1 --mem=32G", "",
		},
		{
			"fewer CPUs raise the memory per CPU",
			runs(9, made{busy: 1, peak: 28 * gib, takes: 21 * hour, line: "sbatch -c4 --mem-per-cpu=8G a.sh"}),
			plain, "--cpus-per-task=1 --mem-per-cpu=32G", "",
		},
		{
			"fewer CPUs lengthen the time",
			runs(9, made{cpus: 16, busy: 3, peak: 28 * gib, takes: 21 * hour, line: "sbatch -c16 --mem=32G a.sh"}),
			plain, "--cpus-per-task=4 --time=1-12:00:00", "slower",
		},
		{
			"or go only as far as the partition has time for",
			runs(9, made{cpus: 16, busy: 3, peak: 28 * gib, takes: 21 * hour}),
			on(cluster.Partition{MaxTime: units.Known(units.Day)}), "--ntasks=1 --cpus-per-task=12 --mem=32G", "",
		},
		{
			"MaxMemPerCPU keeps CPUs", runs(9,
				made{cpus: 16, busy: 1, peak: 28 * gib, takes: 21 * hour, line: "sbatch -c16 --mem=32G a.sh"}),
			on(cluster.Partition{MaxMemPerCPU: units.Known(8 * gib)}), "--cpus-per-task=4", "",
		},
		{"MPI tasks are kept", runs(9, made{cpus: 8, tasks: 8, busy: 2, peak: 28 * gib, takes: 21 * hour}), plain, "",
			"tasks_kept"},
		{
			"their threads are cut", runs(9,
				made{cpus: 32, tasks: 8, busy: 8, peak: 28 * gib, takes: 2 * hour, line: "sbatch -n8 -c4 --mem=32G a.sh"}),
			plain, "--cpus-per-task=1 --time=08:00:00", "",
		},
		{
			"tasks that were never started",
			runs(9, made{cpus: 8, busy: 1, peak: 28 * gib, takes: 21 * hour, line: "sbatch -n8 --mem=32G --wrap ./a"}),
			plain, "--ntasks=1", "",
		},
		{
			"one thread on each core of two", runs(9, made{cpus: 16, busy: 8, peak: 28 * gib, takes: 21 * hour}),
			on(cluster.Partition{ThreadsPerCore: units.Known(2)}), "", "",
		},
		{"a whole core for one CPU", runs(9, made{cpus: 1, granted: 2, busy: 1, peak: 28 * gib, takes: 21 * hour}), plain,
			"", ""},
		{"a whole node", runs(9, made{cpus: 4, granted: 64, busy: 1, peak: 28 * gib, takes: 21 * hour}), plain, "",
			"whole_nodes"},
		{
			"one GPU of four at work",
			runs(9, made{gpus: 4, gpuUse: busyGPU, peak: 28 * gib, takes: 21 * hour,
				line: "sbatch --gres=gpu:a100:4,tmp:5 --mem-per-gpu=8G a.sh"}),
			plain, "--gres=gpu:a100:1,tmp:5 --mem-per-gpu=32G", "",
		},
		{"an idle GPU", runs(9, made{gpus: 1, gpuUse: units.Known[units.Ratio](0), peak: 28 * gib, takes: 21 * hour}),
			plain, "", "gpus_idle"},
		{"--keep-cpus", runs(9, made{busy: 1, peak: 28 * gib, takes: 21 * hour}), advice.Options{KeepCPUs: true}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := c.past.advise(c.options)
			if a.Sbatch() != c.want || c.note != "" && !slices.Contains(noteCodes(a), c.note) {
				t.Errorf("got %q with notes %v, want %q with note %q", a.Sbatch(), noteCodes(a), c.want, c.note)
			}
		})
	}
}

func TestVerdictsWithoutAChange(t *testing.T) {
	for want, p := range map[advice.Verdict]past{
		advice.AboutRight:        runs(30, made{peak: 28 * gib, takes: 21 * hour}),
		advice.TooLittleEvidence: runs(5, made{takes: 3 * time.Second, unsampled: true}),
	} {
		if a := p.advise(plain); a.Verdict() != want || a.Memory().Or(0) != 32*gib {
			t.Errorf("got %s with %s, want %s with the request", a.Verdict(), a.Memory().Or(0), want)
		}
	}
	if a := runs(30, made{name: "other"}).adviseScript(t, plain,
		"--mem=100G -t 600"); a.Verdict() != advice.TooLittleEvidence {
		t.Errorf("a script that never ran got %q", a.Sbatch())
	}
}

func TestMarginsNarrowWithEvidenceAndRisk(t *testing.T) {
	size := func(count int, risk units.Ratio) units.Bytes {
		a := runs(count, made{}).advise(advice.Options{Risk: risk})
		return a.Memory().Or(0)
	}
	if one, few, many := size(1, 0.01), size(4, 0.01), size(40, 0.01); 32*gib <= one || one <= few || few <= many ||
		many <= 2*gib {
		t.Errorf("from 1, 4 and 40 runs: %s, %s, %s", one, few, many)
	}
	if low, usual, high := size(2, 0.001), size(2, 0.01), size(2, 0.05); low <= usual || usual <= high {
		t.Errorf("at 0.1%%, 1%% and 5%%: %s, %s, %s", low, usual, high)
	}
}

func TestUnfinishedRunsNeverLowerAdvice(t *testing.T) {
	for _, count := range []int{1, 3, 30} {
		base := runs(count, made{busy: 3.5, peak: 9 * gib, takes: 6 * hour})
		want := base.advise(plain)
		for name, m := range map[string]made{
			"crash":        {state: job.Failed, takes: time.Minute, peak: mib, busy: 0.1},
			"cancellation": {state: job.Cancelled, takes: hour, peak: gib, busy: 1},
			"unsampled":    {takes: 4 * time.Second, unsampled: true},
			"one sample":   {takes: 4 * time.Second, peak: mib, busy: 0.1},
		} {
			if got := base.then(300, m).advise(plain); got.Sbatch() != want.Sbatch() {
				t.Errorf("%d runs, then each a %s: %q became %q", count, name, want.Sbatch(), got.Sbatch())
			}
		}
	}
	if a := runs(30, made{}).then(1, made{state: job.Failed, peak: 20 * gib}).advise(plain); a.Memory().Or(0) <= 20*gib {
		t.Errorf("a failed run used 20 GiB, yet the advice is %q", a.Sbatch())
	}
}

func TestAKillIsSettledByALaterSuccess(t *testing.T) {
	a := runs(1, made{memory: 8 * gib, state: job.OutOfMemory}).then(3,
		made{memory: 10 * gib, peak: 9 * gib}).advise(plain)
	if a.MemoryPerNode.Verdict != advice.AboutRight {
		t.Errorf("got %s: %q", a.MemoryPerNode.Verdict, a.Sbatch())
	}
}

func TestWorkloadsThatShareARequestKeepTheirOwnSize(t *testing.T) {
	a := runs(20, made{name: "large", peak: 29 * gib}).then(10, made{}).advise(plain)
	if size := a.Memory().Or(0); size > 6*gib {
		t.Errorf("got %s for a peak of 2 GiB", size)
	}
}

func TestARaisedRequestHintsAtALargerInput(t *testing.T) {
	p := runs(30, made{memory: 4 * gib})
	a := p.adviseScript(t, plain, "-c4 --mem=128G -t 1-0")
	if size := a.Memory().Or(0); size < 16*gib || !slices.Contains(noteCodes(a), "request_changed") {
		t.Errorf("got %s, with notes %v", size, noteCodes(a))
	}
	if a = p.adviseScript(t, plain, "-c4 --mem=1G -t 1-0"); a.Memory().Or(0) <= 2*gib {
		t.Errorf("a request below what every run needed got %q", a.Sbatch())
	}
}

func TestAdviceThatWasTakenIsNotCutAgain(t *testing.T) {
	for _, count := range []int{1, 2, 5, 40} {
		for _, m := range []made{{}, {busy: 1, peak: 50 * mib, takes: time.Minute},
			{busy: 1.6, peak: 9 * gib, takes: 20 * hour}, timedOut} {
			if m.state == job.Timeout && count > 2 {
				continue // that looks intended
			}
			p, asked := runs(count, m), "-c4 --mem=32G -t 1-0 "
			first := p.adviseScript(t, plain, asked)
			second, other := p.adviseScript(t, plain, asked+first.Sbatch()), p.adviseScript(t, plain, asked+"-t 23:00:00")
			if first.Sbatch() == "" || second.Sbatch() != "" || first.IsTaken || !second.IsTaken || other.IsTaken {
				t.Errorf("%d runs of %+v: %q, and then %+v", count, m, first.Sbatch(), second)
			}
		}
	}
}

func TestASecondStepThatWasTakenIsNotCutAgain(t *testing.T) {
	for _, takes := range []time.Duration{75 * time.Second, 5 * time.Minute, 20 * time.Minute} {
		for _, peak := range []units.Bytes{154 * mib, 400 * mib} {
			p := past{}.burst(6, made{busy: 0.12, memory: 6 * gib, peak: peak, limit: 8 * hour, takes: takes + 10*time.Second}).
				then(1, made{cpus: 1, busy: 0.13, memory: 1200 * mib, peak: peak, limit: hour, takes: takes})
			const asked = "-c1 --mem=1200M -t 60 "
			first := p.adviseScript(t, plain, asked)
			if second := p.adviseScript(t, plain, asked+first.Sbatch()); second.Sbatch() != "" || second.IsTaken != (first.Sbatch() != "") {
				t.Errorf("%v, %v: %q, and then %q", takes, peak, first.Sbatch(), second.Sbatch())
			}
		}
	}
}

func TestMemoryIsSizedForTheFullestNode(t *testing.T) {
	lopsided := made{nodes: 2, tasks: 4, memory: 64 * gib, peak: 9500 * mib, largestTask: 8000 * mib}
	a := runs(40, lopsided).adviseScript(t, plain, "-N2 -n4 --mem=32G -t 1-0")
	if perNode := a.MemoryPerNode.Advised.Or(0); perNode < 9500*mib || perNode >= 32*gib || a.Memory().Or(0) != 2*perNode {
		t.Errorf("got %s a node, %s in all", perNode, a.Memory().Or(0))
	}
	a = runs(40, lopsided).adviseScript(t, plain, "-N2 -n4 --mem-per-cpu=16G -t 1-0")
	size, err := units.ParseBytes(a.Options[0].Value, mib)
	if err != nil || a.Options[0].Name != sbatch.MemPerCPU || size < 8000*mib {
		t.Errorf("the largest task may be alone on its node, yet got %q", a.Sbatch())
	}
}

func TestAnArrayIsSizedForItsLargestTaskAndSplit(t *testing.T) {
	tasks := slices.Repeat([]made{{peak: gib}}, 500)
	tasks[6], tasks[7] = made{peak: 20 * gib, takes: hour}, made{peak: 18 * gib, takes: hour}
	a := past{}.array(tasks...).advise(plain)
	if a.Memory().Or(0) < 22*gib {
		t.Errorf("got %q", a.Sbatch())
	}
	if a.Split == nil || a.Split.Large.String() != "7-8" || a.Split.Usual.String() != "1-6,9-500" ||
		!strings.Contains(sbatch.Join(a.Split.Options), "--mem=8G") {
		t.Errorf("got the split %+v", a.Split)
	}
	if a = (past{}).array(slices.Repeat([]made{{}}, 50)...).advise(plain); a.Split != nil {
		t.Errorf("even tasks were split: %+v", a.Split)
	}
}

func TestPriceAndRank(t *testing.T) {
	// Thirty runs, the last of which ends 58 days and 2 hours after the first was submitted.
	all := advice.Workloads(runs(15, made{name: "fits", peak: 28 * gib, takes: 21 * hour}).then(5,
		made{name: "small", busy: 1}).
		then(10, made{name: "wide", cpus: 32, busy: 1}), plain)
	if names := []string{all[0].Name, all[1].Name, all[2].Name}; !slices.Equal(names, []string{"wide", "small", "fits"}) {
		t.Fatalf("ranked %v", names)
	}
	saving := all[0].Saving
	perMonth := 62 * 10 * 30 / (58 + 2.0/24)
	if math.Abs(saving.PerRun.CPU.Hours()-62) > 1e-6 || math.Abs(saving.PerMonth().CPU.Hours()-perMonth) > 1e-6 {
		t.Errorf("31 CPUs for 2 hours: got %v a run and %v a month", saving.PerRun, saving.PerMonth())
	}
	if a := runs(9, made{peak: 28 * gib}).advise(plain); a.Saving.PerRun != (advice.Amount{}) || a.Saving.TimeLimit == 0 {
		t.Errorf("a shorter limit saves no quota, yet got %+v", a.Saving)
	}
}

func TestVagueNamesAreToldApartByRequest(t *testing.T) {
	all := advice.Workloads(runs(4, made{name: "bash"}).then(3, made{name: "bash", memory: 200 * gib, peak: 180 * gib}),
		plain)
	if len(all) != 2 || all[0].Name != "bash (4 CPUs, 32G, 1d)" || all[0].Runs != 4 {
		t.Errorf("got %+v", all)
	}
}

func TestMemoryPerCPUCountsOnlyTheThreadsInUse(t *testing.T) {
	threaded := on(cluster.Partition{ThreadsPerCore: units.Known(2)})
	for _, options := range []advice.Options{threaded, plain} {
		// Four CPUs hold four cores, and so eight hardware threads, but only four times the memory.
		for _, hint := range []string{"--hint=nomultithread", "--hint compute_bound", "--threads-per-core=1", ""} {
			past := runs(30, made{granted: 8, takes: 21 * hour, line: "sbatch -c4 --mem-per-cpu=8G " + hint + " align"})
			if a := past.advise(options); a.Sbatch() != "--mem-per-cpu=1200M" {
				t.Errorf("%q: 4.7 GiB on 4 CPUs is not %q", hint, a.Sbatch())
			}
		}
		a := runs(30, made{granted: 8, takes: 21 * hour}).adviseScript(t, options,
			"-c4 --mem-per-cpu=8G --hint=nomultithread")
		if a.Sbatch() != "--mem-per-cpu=1200M" || a.MemoryPerNode.Asked.Or(0) != 32*gib {
			t.Errorf("the script asks for %v, and gets %q", a.MemoryPerNode.Asked, a.Sbatch())
		}
	}
	serial := runs(9, made{granted: 8, busy: 1, peak: 28 * gib, takes: 21 * hour,
		line: "sbatch -c4 --mem-per-cpu=8G --hint=nomultithread align"})
	if a := serial.advise(threaded); a.Sbatch() != "--cpus-per-task=1 --mem-per-cpu=32G" {
		t.Errorf("one CPU must have all the memory: got %q", a.Sbatch())
	}
}

func TestRunsPerMonthWithoutSubmitTimes(t *testing.T) {
	past := runs(30, made{})
	want := past.advise(plain).Saving.RunsPerMonth
	for _, j := range past {
		j.Submit = time.Time{}
	}
	if got := past.advise(plain).Saving.RunsPerMonth; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, j := range past {
		j.Start, j.End = time.Time{}, time.Time{}
	}
	s := past.advise(plain).Saving
	if s.RunsPerMonth.IsKnown() || s.PerRun.Memory <= 0 || s.PerMonth() != (advice.Amount{}) {
		t.Errorf("without any date, got %+v", s)
	}
}
