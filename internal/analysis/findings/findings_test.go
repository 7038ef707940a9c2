package findings_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view"
)

const hour = 3600

// fine ran for an hour on four cores, and used most of what it asked for.
func fine() *job.Job {
	start, elapsed := time.Unix(1_800_000_000, 0), units.Known(time.Hour)
	given := job.Resources{CPUs: units.Known(4), Nodes: units.Known(1), Memory: units.Known(16 * units.GiB)}
	return &job.Job{
		ID: job.ID{Number: 1}, Partition: "p", State: job.Completed, Start: start, Elapsed: elapsed,
		TimeLimit: units.Known(2 * time.Hour), Allocated: given,
		Steps: []job.Step{{
			ID: job.BatchStep, NodeList: "n1", State: job.Completed, Start: start, Elapsed: elapsed, Allocated: given,
			Tasks: units.Known(1), TotalCPU: units.Known[units.Seconds](3.8 * hour), MaxRSS: units.Known(10 * units.GiB),
		}},
	}
}

type change func(*job.Job, *cluster.Facts)

func busy(cores units.Seconds) change {
	return func(j *job.Job, _ *cluster.Facts) { j.Steps[0].TotalCPU = units.Known(cores * hour) }
}

func eightSampledSeconds(j *job.Job, facts *cluster.Facts) {
	j.Elapsed, j.Steps[0].Elapsed = units.Known(8*time.Second), units.Known(8*time.Second)
	facts.Config = map[string]string{"jobacctgatherfrequency": "1"}
}

func peak(size units.Bytes) change {
	return func(j *job.Job, _ *cluster.Facts) { j.Steps[0].MaxRSS = units.Known(size) }
}

func state(s job.State) change { return func(j *job.Job, _ *cluster.Facts) { j.State = s } }

func gpu(model string, use units.Ratio) change {
	return func(j *job.Job, _ *cluster.Facts) {
		j.Allocated.GPUs, j.Allocated.GPUType, j.Steps[0].GPUUse = units.Known(1), model, units.Known(use)
	}
}

// mpi moves the work into an srun step of four tasks.
func mpi(busiest units.Seconds) change {
	return func(j *job.Job, _ *cluster.Facts) {
		step := &j.Steps[0]
		step.ID, step.Tasks, step.TotalRSS = "0", units.Known(4), step.MaxRSS
		step.BusiestTaskCPU = units.Known(busiest * hour)
		step.MaxRSS = units.Known(step.MaxRSS.Or(0) / 4)
	}
}

func twoNodes(j *job.Job, _ *cluster.Facts) {
	j.Allocated.Nodes, j.Allocated.Memory = units.Known(2), units.Known(32*units.GiB)
}

func threaded(_ *job.Job, facts *cluster.Facts) {
	facts.Partitions = []cluster.Partition{{Name: "p", ThreadsPerCore: units.Known(2)}}
}

func countingCache(_ *job.Job, facts *cluster.Facts) {
	facts.Config = map[string]string{"jobacctgathertype": "jobacct_gather/cgroup", "slurm_version": "24.11.1"}
}

func stepFailed(j *job.Job, _ *cluster.Facts) {
	j.Steps = append(j.Steps, job.Step{ID: "0", State: job.Failed, Exit: units.Known(job.Exit{Status: 1})})
}

func exited(status int, limit time.Duration) change {
	return func(j *job.Job, _ *cluster.Facts) {
		j.State, j.Exit, j.TimeLimit = job.Failed, units.Known(job.Exit{Status: status}), units.Known(limit)
	}
}

func short(j *job.Job, _ *cluster.Facts) { j.Elapsed = units.Known(20 * time.Second) }

func made(changes ...change) (*job.Job, *cluster.Facts) {
	j, facts := fine(), &cluster.Facts{}
	for _, apply := range changes {
		apply(j, facts)
	}
	return j, facts
}

func codes(found []findings.Finding) string {
	var names []string
	for _, f := range found {
		names = append(names, string(f.Code))
	}
	return strings.Join(names, " ")
}

func TestEachFindingAndWhenItStaysSilent(t *testing.T) {
	for i, c := range []struct {
		want    string
		changes []change
	}{
		{"", nil},
		{"one_busy_core", []change{busy(1)}},
		{"low_cpu", []change{busy(1.6)}},
		{"low_cpu", []change{busy(1), mpi(0.25)}},
		{"one_busy_core", []change{busy(1), mpi(1)}},
		{"uneven_tasks", []change{busy(2.2), mpi(1)}},
		{"idle_job", []change{busy(0.01)}},
		{"", []change{busy(0), eightSampledSeconds}},
		{"too_many_threads", []change{busy(9)}},
		{"first_node_only", []change{busy(2), twoNodes}},
		{"", []change{mpi(1), twoNodes}},
		{"hardware_threads", []change{busy(1.95), threaded}},
		{"", []change{threaded}},
		{"one_busy_core", []change{busy(1), threaded}},
		{"idle_gpu", []change{gpu("a100", 0)}},
		{"", []change{gpu("a100", 0.9)}},
		{"", []change{gpu("1g.5gb", 0)}},
		{"memory_too_large", []change{peak(units.GiB)}},
		{"failed", []change{peak(units.GiB), state(job.Failed)}},
		{"failed", []change{busy(0), short, state(job.Failed)}},
		{"failed_step", []change{peak(units.GiB), stepFailed}},
		{"failed", []change{stepFailed, state(job.Failed)}},
		{"signal_before_limit", []change{exited(140, 61*time.Minute)}},
		{"failed", []change{exited(140, 2*time.Hour)}},
		{"too_short", []change{peak(units.GiB), short}},
		{"memory_near_limit", []change{peak(15 * units.GiB)}},
		{"maybe_page_cache", []change{peak(16 * units.GiB), countingCache}},
		{"out_of_memory", []change{peak(units.MiB), state(job.OutOfMemory)}},
		{"timeout idle_gpu one_busy_core", []change{busy(1), gpu("a100", 0), state(job.Timeout)}},
		{"one_busy_core memory_too_large", []change{busy(1), peak(units.GiB)}},
	} {
		found := findings.Of(made(c.changes...))
		if codes(found) != c.want {
			t.Errorf("case %d: got %q, want %q", i, codes(found), c.want)
		}
		for _, f := range found {
			for _, sentence := range []string{view.Evidence(f), view.Action(f)} {
				if !strings.HasSuffix(sentence, ".") || strings.Contains(sentence, "%!") {
					t.Errorf("case %d: %q", i, sentence)
				}
			}
		}
	}
}

func TestAnArrayIsJudgedByMostTasksButSizedForTheLargest(t *testing.T) {
	array := func(last ...change) string {
		var tasks []*job.Job
		for range 5 {
			task, _ := made(peak(units.GiB))
			tasks = append(tasks, task)
		}
		task, facts := made(last...)
		return codes(findings.OfArray(append(tasks, task), facts))
	}
	for i, c := range [][2]string{
		{array(peak(units.GiB), busy(1)), "memory_too_large"},
		{array(), ""},
		{array(peak(units.GiB), state(job.OutOfMemory)), "out_of_memory"},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
}

func TestAnArraysExitCodesAreToldApartUpToAFew(t *testing.T) {
	var tasks []*job.Job
	for _, status := range []int{127, 127, 127, 42, 42, 1, 3, 4, 5, 7} {
		task, _ := made(exited(status, 2*time.Hour))
		tasks = append(tasks, task)
	}
	var told []string
	for _, f := range findings.OfArray(tasks, &cluster.Facts{}) {
		told = append(told, fmt.Sprint(f.Tasks, "×", f.Job.Exit.Or(job.Exit{}).Status, f.Detail == findings.OtherExits))
	}
	if got := strings.Join(told, ", "); got != "3×127 false, 3×4 true, 2×42 false, 1×1 false, 1×3 false" {
		t.Errorf("got %s", got)
	}
}
