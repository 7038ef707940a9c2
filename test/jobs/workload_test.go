package jobs_test

import (
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/truth"
)

func report(t *testing.T, l *lab.Lab, user string, args ...string) truth.Report {
	t.Helper()
	var r truth.Report
	l.Sfit(t, user, append(args, "--json")...).Decode(t, &r)
	return r
}

func TestWorkload(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	submitted := lab.Capture(t, exec.Command(lab.Tool("slurm-lab-workload"), l.Dir))
	submitted.Expect(t, 0)
	id := map[string]string{}
	var ending []string
	for line := range strings.Lines(submitted.Stdout) {
		number, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id[name] = number; !slices.Contains([]string{"held", "over-quota", "later", "live", "crowded"}, name) {
			ending = append(ending, number)
		}
	}
	l.WaitEnded(t, ending...)
	all := report(t, l, "ana", ending...)

	t.Run("every ended job has its known use", func(t *testing.T) {
		truth.Check(t, all.Jobs)
		for _, j := range all.Jobs {
			// A job's own row has the kernel's figure; a last sample may add under a second.
			rows := strings.Fields(l.Output(t, "root", "sacct", "-nP", "-o", "TotalCPU", "-j", j.ID))
			kernel, err := units.ParseClock(rows[0])
			if j.Name != "instant" && (err != nil || math.Abs(truth.Value(j.CPUUsed)-float64(kernel)) > 1.1) {
				t.Errorf("%s: CPU time %v, but sacct has %s", j.ID, truth.Value(j.CPUUsed), rows[0])
			}
		}
	})
	t.Run("the array is whole", func(t *testing.T) {
		sweep := all.Arrays[0]
		if sweep.JobCount != 6 || sweep.States["FAILED"] != 1 || sweep.Rerun != "4" || truth.Value(sweep.CPUUsed) < 12*0.98 {
			t.Errorf("got %+v with %v s", sweep, truth.Value(sweep.CPUUsed))
		}
		if tasks := report(t, l, "ana", id["sweep"]+"_[2-3]", "slurm-"+id["sweep"]+"_5.out").Jobs; len(tasks) != 3 || tasks[2].ID != id["sweep"]+"_5" {
			t.Errorf("got %+v", tasks)
		}
	})
	t.Run("findings", func(t *testing.T) {
		for name, code := range map[string]string{
			"single": "memory_too_large", "lopsided": "uneven_tasks", "timeout": "timeout", "one-of-four": "memory_too_large",
		} {
			if j := report(t, l, "ana", id[name]).Jobs[0]; !j.Has(code) {
				t.Errorf("%s has %v, want %s", name, j.Findings, code)
			}
		}
		if fullest := truth.Value(report(t, l, "ana", id["lopsided"]).Jobs[0].MemoryPerNode); fullest < 800*truth.MiB {
			t.Errorf("lopsided's fullest node: %v bytes", fullest)
		}
	})
	t.Run("jobs that have not run say so", func(t *testing.T) {
		l.Sfit(t, "ana", id["later"], id["over-quota"]).Expect(t, 0, "has not started", "!0.00%", "!NaN")
		l.Sfit(t, "ana", id["instant"]).Expect(t, 0, "COMPLETED", "!NaN", "!Inf")
		if held := report(t, l, "chloe", id["held"]).Arrays[0]; held.JobCount != 16 || held.States["PENDING"] != 16 {
			t.Errorf("got %+v", held)
		}
		if task := report(t, l, "chloe", id["held"]+"_7").Jobs; len(task) != 1 || task[0].State != "PENDING" {
			t.Errorf("got %+v", task)
		}
		l.Sfit(t, "chloe", id["held"]+"_8").Expect(t, 1, "not found")
	})
	t.Run("the running job has live figures for its owner only", func(t *testing.T) {
		lab.Eventually(t, "live has used its 6 s and 500 MiB", func() bool {
			j := report(t, l, "bruno", id["live"]).Jobs[0]
			peak := truth.Value(j.MemoryPeak) / truth.MiB
			return j.SoFar && peak >= 500 && peak <= 530 && truth.Value(j.CPUUsed) >= 4
		})
		l.Sfit(t, "bruno", id["live"]).Expect(t, 0, "so far")
		if j := report(t, l, "ana", id["live"]).Jobs[0]; j.CPUUsed != nil || j.MemoryPeak != nil {
			t.Errorf("another user got figures: %+v", j)
		}
	})
	t.Run("a requeued job is one job", func(t *testing.T) {
		if jobs := report(t, l, "bruno", "jobs", "--name", "requeued").Jobs; len(jobs) != 1 || jobs[0].Attempts != 2 {
			t.Errorf("got %+v", jobs)
		}
	})
	t.Run("a window does not cut a job's steps", func(t *testing.T) {
		lastStart := l.Output(t, "root", "sacct", "-nP", "-o", "End", "-j", id["one-by-one"])
		since := strings.Fields(lastStart)[0]
		inWindow := report(t, l, "bruno", "jobs", "--name", "one-by-one", "-S", since).Jobs
		if whole := report(t, l, "bruno", id["one-by-one"]).Jobs[0]; len(inWindow) != 1 || truth.Value(inWindow[0].CPUUsed) != truth.Value(whole.CPUUsed) {
			t.Errorf("since %s: got %+v", since, inWindow)
		}
	})
	t.Run("saved output gives the same", func(t *testing.T) {
		const columns = "JobID,JobName,State,Start,End,Elapsed,AllocTRES,NTasks,TotalCPU,MaxRSS,TRESUsageInTot"
		forms := [][]string{{"-P", "-o", columns}, {"-p", "--delimiter=,", "-o", columns}, {"-P", "-o", "ALL"}}
		if lab.Release(t) >= 2108 {
			forms = append(forms, []string{"--json"})
		}
		for _, how := range forms {
			command := l.Command("ana", lab.Binary(t), append([]string{"--from", "-", "--json"}, ending...)...)
			command.Stdin = strings.NewReader(l.Output(t, "ana", "sacct", append(how, "-a", "-D", "-j", strings.Join(ending, ","))...))
			var saved truth.Report
			lab.Capture(t, command).Decode(t, &saved)
			truth.Check(t, saved.Jobs)
		}
	})
	t.Run("the user's settings for Slurm change nothing", func(t *testing.T) {
		command := l.Command("ana", lab.Binary(t), id["sweep"], id["held"])
		command.Env = append(command.Env, "SACCT_FORMAT=jobid", "SACCT_FEDERATION=1", "SLURM_TIME_FORMAT=relative", "SQUEUE_USERS=root", "SLURM_BITSTR_LEN=5")
		got, _, _ := strings.Cut(lab.Capture(t, command).Stdout, "No task has started")
		if want := l.Sfit(t, "ana", id["sweep"], id["held"]).Stdout; !strings.HasPrefix(want, got) || !strings.Contains(got, "16 pending") {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
	t.Run("seff", func(t *testing.T) {
		link := l.Work + "/seff"
		l.Output(t, "ana", "ln", "-s", lab.Binary(t), link)
		l.Run(t, "ana", link, id["fails"]).Expect(t, 0, "Cluster: lab\nUser/Group: ana/ana\nState: FAILED (exit code 3)\nCores: 1\n")
		l.Run(t, "ana", link, "9999").Expect(t, 2, "Job not found.\n")
		l.Run(t, "ana", link, id["held"]).Expect(t, 3, "Badly formatted array jobid")
	})
	t.Run("doctor", func(t *testing.T) {
		l.Sfit(t, "ana", "doctor").Expect(t, 0, "slurmdbd answers", "every 1s", "hardware threads in: smt", "does not include page cache")
	})
}
