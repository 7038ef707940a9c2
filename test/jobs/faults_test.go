package jobs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/truth"
)

func expectOneLine(t *testing.T, r lab.Result, text string) {
	t.Helper()
	if r.Expect(t, 1, text); r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("want one line on stderr, got:\n%s%s", r.Stdout, r.Stderr)
	}
}

func TestStrictSite(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{
		Conf:           "JobAcctGatherParams=OverMemoryKill\nPrivateData=jobs",
		AccountingConf: "PrivateData=jobs\nMaxQueryTimeRange=2-0",
	})
	const hostile = "=1+1|x\n99|99|forged|root\x1b[2J\xff"
	named := l.Submit(t, "ana", "./burn 20 0 2", "-J", hostile)
	killed := l.Submit(t, "ana", "./burn 300 0 60", "--mem=100M")
	stepKilled := l.Submit(t, "ana", "srun --mem=100M ./burn 300 0 60; true", "--mem=1G")
	neverRan := l.Submit(t, "ana", "true", "--hold")
	t.Run("--wait warns of a job that is stuck", func(t *testing.T) {
		l.Run(t, "ana", "sh", "-c", lab.Binary(t)+" --wait "+neverRan+
			" 2>stuck & until [ -s stuck ]; do sleep 0.2; done; scancel "+neverRan+"; wait; cat stuck").Expect(t, 0, "until somebody acts", "CANCELLED")
	})

	t.Run("--wait reports the end", func(t *testing.T) {
		id := l.Submit(t, "ana", "./burn 50 1 3")
		truth.Expected{State: "COMPLETED", CPUs: 1, CPU: 1, Peak: 50, Memory: 500}.Check(t, report(t, l, "ana", "--wait", id).Jobs[0])
	})
	l.WaitEnded(t, named, killed, stepKilled, neverRan)

	t.Run("a kill for memory is told, also in one step", func(t *testing.T) {
		for _, j := range report(t, l, "ana", killed, stepKilled).Jobs {
			if !j.Has("out_of_memory") {
				t.Errorf("%s (%s) has %v", j.ID, j.State, j.Findings)
			}
		}
	})
	t.Run("a job cancelled in the queue never started", func(t *testing.T) {
		l.Sfit(t, "ana", neverRan).Expect(t, 0, "never started", "!%")
	})
	t.Run("a name is only text", func(t *testing.T) {
		jobs := report(t, l, "ana", "jobs", "-S", "1d").Jobs
		at := slices.IndexFunc(jobs, func(j truth.Job) bool { return j.ID == named })
		if at < 0 || !strings.Contains(jobs[at].Name, "\n99|99|forged|root") || slices.ContainsFunc(jobs, func(j truth.Job) bool { return j.User != "ana" }) {
			t.Errorf("got %+v", jobs)
		}
		l.Sfit(t, "ana", named).Expect(t, 0, `\x1b[2J`, "!\x1b")
		l.Sfit(t, "ana", named, "--csv").Expect(t, 0, ",'=1+1|x", "!\x1b")
	})
	t.Run("hidden jobs", func(t *testing.T) {
		expectOneLine(t, l.Sfit(t, "chloe", named), "PrivateData")
		l.Sfit(t, "chloe", "jobs", "-a", "-S", "1d").Expect(t, 0, "No jobs", "PrivateData")
		l.Sfit(t, "chloe", "doctor").Expect(t, 0, "PrivateData hides: jobs", "MaxQueryTimeRange")
	})
	t.Run("a refused window is asked for in parts", func(t *testing.T) {
		l.Sfit(t, "ana", "jobs", "-S", "5d", "--no-store").Expect(t, 0, "COMPLETED")
	})
	t.Run("misspelt names", func(t *testing.T) {
		for _, command := range []string{"jobs -S 1d", "jobs -S 1d --no-store", "queue", "top", "why"} {
			expectOneLine(t, l.Sfit(t, "ana", strings.Fields(command+" -u anna")...), "no user anna")
			expectOneLine(t, l.Sfit(t, "ana", strings.Fields(command+" -q nope")...), `no QOS "nope": choose from annual, normal`)
		}
	})
}

func TestSiteThatMeasuresNothing(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Conf: "JobAcctGatherType=jobacct_gather/none"})
	id := l.Submit(t, "ana", "./burn 100 1 2")
	l.WaitEnded(t, id)
	// A busy controller's settings may come too late for one report.
	lab.Eventually(t, "the job has no finding", func() bool { return len(report(t, l, "ana", id).Jobs[0].Findings) == 0 })
	if j := report(t, l, "ana", id).Jobs[0]; j.MemoryPeak != nil || j.CPUUsed != nil {
		t.Errorf("got %+v", j)
	}
	l.Sfit(t, "ana", "doctor").Expect(t, 0, "JobAcctGatherType is not set")

	l.Sfit(t, "ana", "jobs").Expect(t, 0, "1 job whose use is unknown")
	l.Sfit(t, "ana", "advise").Expect(t, 0, "!--mem", "!--cpus-per-task")
	l.Sfit(t, "ana", "report", "waste", "--json").Expect(t, 0, `!"cpu_unused_seconds": 0`, `!"cpu_efficiency": 0`)

	withConfig := func(path, line string) lab.Result {
		command := l.Command("ana", lab.Binary(t), append(strings.Fields(line), "--timeout", "1m")...)
		command.Env = append(command.Env, "SLURM_CONF="+path)
		return lab.Capture(t, command)
	}
	noAccounting := filepath.Join(l.Work, "plain.conf")
	if err := os.WriteFile(noAccounting, []byte("ClusterName=plain\nSlurmctldHost=localhost(127.0.0.1)\n"+
		fmt.Sprintf("SlurmctldPort=%d\n", lab.Ports(t))), 0o644); err != nil {
		t.Fatal(err)
	}
	each(t, []string{id, "jobs", "advise", "report users", "wait", "export"}, func(t *testing.T, line string) {
		expectOneLine(t, withConfig(noAccounting, line), "keeps no accounting")
	})
	expectOneLine(t, withConfig(filepath.Join(l.Work, "missing.conf"), id), "check SLURM_CONF")
}
