// Package truth knows what the jobs of tools/slurm-lab-workload really use, and checks sfit's JSON against it.
package truth

import (
	"slices"
	"testing"
)

// MiB is the unit of the workload's sizes.
const MiB = 1 << 20

// Job is the part of sfit's JSON for a job or an array that tests read.
type Job struct {
	ID, Name, User, State string
	JobCount              int `json:"job_count"`
	States                map[string]int
	CPUs, GPUs, Attempts  int
	ExitCode              *int     `json:"exit_code"`
	Elapsed               *float64 `json:"elapsed_seconds"`
	CPUUsed               *float64 `json:"cpu_used_seconds"`
	CPUAllocated          *float64 `json:"cpu_allocated_seconds"`
	CPUEfficiency         *float64 `json:"cpu_efficiency"`
	MemoryPeak            *float64 `json:"memory_peak_bytes"`
	MemoryPerNode         *float64 `json:"memory_peak_per_node_bytes"`
	MemoryAllocated       *float64 `json:"memory_allocated_bytes"`
	SoFar                 bool     `json:"so_far"`
	Rerun                 string
	Findings              []struct{ Code string }
}

// Has reports whether the job has a finding.
func (j Job) Has(code string) bool {
	return slices.ContainsFunc(j.Findings, func(f struct{ Code string }) bool { return f.Code == code })
}

// Report is the JSON of `sfit job` and `sfit jobs`.
type Report struct {
	Jobs, Arrays []Job
	Totals       Job
}

// Expected is one job of the workload. A CPU time of 0 is not checked: a killed job's depends on the machine's load.
type Expected struct {
	Name, State       string
	CPUs, GPUs        int
	CPU, Peak, Memory float64
}

// Ended lists the jobs that end, with each task and component in order. Sizes are in MiB.
var Ended = []Expected{
	{"single", "COMPLETED", 1, 0, 4, 80, 8192},
	{"one-of-four", "COMPLETED", 4, 0, 4, 200, 4096},
	{"sweep", "COMPLETED", 1, 0, 2, 50, 1024},
	{"sweep", "COMPLETED", 1, 0, 2, 100, 1024},
	{"sweep", "COMPLETED", 1, 0, 2, 150, 1024},
	{"sweep", "FAILED", 1, 0, 2, 200, 1024},
	{"sweep", "COMPLETED", 1, 0, 2, 250, 1024},
	{"sweep", "COMPLETED", 1, 0, 2, 300, 1024},
	{"lopsided", "COMPLETED", 4, 0, 4, 950, 4096},
	{"side-by-side", "COMPLETED", 3, 0, 3, 1200, 2048},
	{"one-by-one", "COMPLETED", 1, 0, 3, 400, 2048},
	{"a|b", "COMPLETED", 1, 0, 1, 20, 500},
	{"two\nlines", "COMPLETED", 1, 0, 1, 20, 500},
	{"train", "COMPLETED", 1, 2, 2, 300, 8192},
	{"smt", "COMPLETED", 2, 0, 4, 50, 1000},
	{"whole-node", "COMPLETED", 1, 0, 1, 100, 64000},
	{"instant", "COMPLETED", 1, 0, 0, 0, 51200},
	{"fails", "FAILED", 1, 0, 1, 30, 500},
	{"timeout", "TIMEOUT", 1, 0, 0, 100, 500},
	{"quota", "COMPLETED", 4, 0, 1, 20, 2000},
	{"het", "COMPLETED", 1, 0, 1, 100, 1024},
	{"het", "COMPLETED", 2, 0, 2, 400, 2048},
	{"cancelled", "CANCELLED", 1, 0, 0, 150, 500},
	{"requeued", "COMPLETED", 1, 0, 2, 60, 500},
}

// Check compares the jobs, in order of id, with all that end in the workload.
func Check(t *testing.T, jobs []Job) {
	t.Helper()
	left := slices.Clone(jobs)
	for _, want := range Ended {
		// Releases store the quotes in the name that starts with "a|b" differently.
		at := slices.IndexFunc(left, func(j Job) bool {
			return j.Name == want.Name || want.Name == "a|b" && len(j.Name) > 3 && j.Name[:3] == "a|b"
		})
		if at < 0 {
			t.Errorf("no job is named %q", want.Name)
			continue
		}
		want.Check(t, left[at])
		left = slices.Delete(left, at, at+1)
	}
}

// Check compares one job. The batch shell and srun add up to 6% to a peak, or some MiB to a small one.
// Touching a job's memory takes CPU time of its own, which a busy machine stretches, so only the least is fixed.
func (want Expected) Check(t *testing.T, got Job) {
	t.Helper()
	const shellAndSrun = 18
	if got.State != want.State || got.CPUs != want.CPUs || got.GPUs != want.GPUs ||
		Value(got.MemoryAllocated) != want.Memory*MiB {
		t.Errorf("%s %q: %s with %d CPUs, %d GPUs and %v bytes, want %+v", got.ID, got.Name, got.State, got.CPUs, got.GPUs,
			Value(got.MemoryAllocated), want)
	}
	if peak := Value(got.MemoryPeak) / MiB; want.Peak > 0 &&
		(peak < want.Peak || peak > max(want.Peak*1.06, want.Peak+shellAndSrun)) {
		t.Errorf("%s %q: peak %.1f MiB, want %v", got.ID, got.Name, peak, want.Peak)
	}
	if want.CPU > 0 && Value(got.CPUUsed) < want.CPU*0.98 {
		t.Errorf("%s %q: CPU time %v s, want %v", got.ID, got.Name, Value(got.CPUUsed), want.CPU)
	}
	if Value(got.CPUAllocated) != Value(got.Elapsed)*float64(want.CPUs) {
		t.Errorf("%s %q: %v CPU-seconds allocated in %v s", got.ID, got.Name, Value(got.CPUAllocated), Value(got.Elapsed))
	}
}

// Value is -1 for null.
func Value(number *float64) float64 {
	if number == nil {
		return -1
	}
	return *number
}
