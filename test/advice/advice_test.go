// Package advice_test checks advice against a real Slurm that kills jobs which pass their memory limit.
package advice_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

const mib = 1 << 20

type reportedJob struct {
	State     string
	CPUs      int
	Peak      int64 `json:"memory_peak_bytes"`
	Allocated int64 `json:"memory_allocated_bytes"`
	Limit     int   `json:"time_limit_seconds"`
}

type cluster struct{ *lab.Lab }

func TestOnSlurm(t *testing.T) {
	c := cluster{lab.Start(t, lab.Options{Conf: "JobAcctGatherParams=OverMemoryKill"})}
	t.Run("study", func(t *testing.T) {
		t.Parallel()
		c.checkStudy(t)
	})
	t.Run("snakemake", func(t *testing.T) {
		t.Parallel()
		c.checkSnakemake(t, "bruno")
	})
	t.Run("wasteful", func(t *testing.T) {
		t.Parallel()
		before, after := c.rewriteAndRerun(t, "ana", "wasteful.sh",
			"#SBATCH -c 4 --mem-per-cpu=2G\n#SBATCH -t 1-0 # to be safe\n./burn 600 1 4\n")
		if after.CPUs != 1 || after.Allocated > before.Allocated/2 || after.Limit > before.Limit/2 || after.Peak < 600*mib {
			t.Errorf("%+v became %+v", before, after)
		}
	})
	t.Run("lopsided", func(t *testing.T) {
		t.Parallel()
		before, after := c.rewriteAndRerun(t, "bruno", "lopsided.sh",
			"#SBATCH -N2 -n4 --mem=7G -t 60\nsrun sh -c 'exec ./burn $((SLURM_PROCID ? 50 : 800)) 0 6'\n")
		if after.CPUs != 4 || after.Allocated >= before.Allocated || after.Allocated < 2*850*mib || after.Peak < 800*mib {
			t.Errorf("%+v became %+v", before, after)
		}
	})
	t.Run("one thread a core", func(t *testing.T) {
		t.Parallel()
		c.write(t, "ana", "cores.sh", "#SBATCH -p smt -c 2 --hint=nomultithread --mem-per-cpu=6G -t 5\n./burn 300 1 4\n")
		before := c.run(t, "ana", "cores.sh")
		var answer struct {
			Advice []struct {
				Asked   int64 `json:"requested_memory_per_node_bytes"`
				Advised int64 `json:"memory_bytes"`
			}
		}
		c.Sfit(t, "ana", "advise", "cores.sh", "--write", "--json").Decode(t, &answer)
		if a, after := answer.Advice[0], c.run(t, "ana", "cores.sh"); a.Asked != before.Allocated ||
			a.Advised != after.Allocated || a.Advised >= a.Asked {
			t.Errorf("sfit says %+v, but Slurm gave %+v and then %+v", a, before, after)
		}
	})
	t.Run("killed", func(t *testing.T) {
		t.Parallel()
		before, after := c.rewriteAndRerun(t, "chloe", "killed.sh",
			"#SBATCH -p gpu --mem=200 -t 5\nsleep 2\n./burn 250 0 5\n")
		if before.State == "COMPLETED" || after.Peak < 250*mib {
			t.Errorf("%+v became %+v", before, after)
		}
	})
}

// write makes a script that belongs to the user.
func (c cluster) write(t *testing.T, login, name, body string) {
	t.Helper()
	c.Output(t, login, "install", "-m", "750", "/dev/null", name)
	command := c.Command(login, "tee", name)
	command.Stdin = strings.NewReader("#!/bin/sh\n" + body)
	if result := lab.Capture(t, command); result.Code != 0 {
		t.Fatal(result.Stderr)
	}
}

func (c cluster) run(t *testing.T, login, name string) reportedJob {
	t.Helper()
	id := c.Output(t, login, "sbatch", "--parsable", name)
	c.WaitEnded(t, id)
	var report struct{ Jobs []reportedJob }
	c.Sfit(t, login, id, "--json").Decode(t, &report)
	return report.Jobs[0]
}

func (c cluster) rewriteAndRerun(t *testing.T, login, name, body string) (before, after reportedJob) {
	t.Helper()
	c.write(t, login, name, body)
	before = c.run(t, login, name)
	result := c.Sfit(t, login, "advise", name, "--write")
	t.Log(result.Stdout, result.Stderr)
	backup, err := os.ReadFile(filepath.Join(c.Work, name+".bak"))
	if result.Code != 0 || err != nil || string(backup) != "#!/bin/sh\n"+body {
		t.Fatalf("exit code %d; the backup holds %q, %v", result.Code, backup, err)
	}
	if got := c.Output(t, login, "stat", "-c", "%U %a", name); got != login+" 750" {
		t.Errorf("the script's owner and mode became %s", got)
	}
	if after = c.run(t, login, name); after.State != "COMPLETED" {
		t.Fatalf("with the advice, the job ended as %+v", after)
	}
	return before, after
}

// checkStudy runs work that is one fifth serial. It sleeps, so that the host's own cores do not matter.
func (c cluster) checkStudy(t *testing.T) {
	c.write(t, "chloe", "study.sh", "#SBATCH -p gpu -c 4 -t 5\nsleep $((4 + 16 / SLURM_CPUS_PER_TASK))\n")
	planned := c.Sfit(t, "chloe", "scaling", "--plan", "study.sh", "--max-cpus", "4")
	if queued := c.Output(t, "chloe", "squeue", "-h", "-n", "study.sh"); strings.Count(planned.Stdout, "sbatch ") != 3 ||
		queued != "" {
		t.Fatalf("the plan is %+v, and the queue has %q", planned, queued)
	}
	var submitted struct {
		Plan []struct {
			ID string `json:"job_id"`
		}
	}
	c.Sfit(t, "chloe", "scaling", "--plan", "study.sh", "--max-cpus", "4", "--submit", "--json").Decode(t, &submitted)
	var ids []string
	for _, run := range submitted.Plan {
		ids = append(ids, run.ID)
	}
	c.WaitEnded(t, ids...)
	for _, named := range [][]string{ids, {"study.sh"}} {
		var study struct {
			Serial float64 `json:"serial_fraction"`
			Counts []struct{ CPUs int }
		}
		c.Sfit(t, "chloe", slices.Concat([]string{"scaling", "--json"}, named)...).Decode(t, &study)
		// A loaded host adds seconds to every run, which count as serial.
		if len(study.Counts) != 3 || study.Serial < 0.08 || study.Serial > 0.5 {
			t.Errorf("%v: got %+v", named, study)
		}
	}
}
