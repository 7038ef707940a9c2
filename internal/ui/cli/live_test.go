package cli_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestTopInAPipe(t *testing.T) {
	clitest.Run("top", "--demo").Expect(t, 0, "Jobs of ana", "~1440%", "87.6 GiB", "near memory limit", "idle", "48140_*", "4 running, 32 waiting",
		"dependency can never be met", "!\x1b", "!lattice")
	clitest.Run("top", "--demo", "-A", "physics").Expect(t, 0, "chloe", "owner only", "only to its owner", "!assemble")
	clitest.Run("top", "--demo", "-s", "pending").Expect(t, 0, "48152", "!48130")
	clitest.Run("top", "--demo", "48131", "7").Expect(t, 3, "train", "!assemble", "job 7 is not in the queue")
	clitest.Run("top", "--demo", "48120").Expect(t, 1, "`sfit 48120` shows what it used")
	clitest.Run("top", "--demo", "--interval", "1s").Expect(t, 2, "5s or more")
	clitest.Run("top", "--demo", "--sort", "size").Expect(t, 2, "choose from state, cpu, memory")
	clitest.Run("top", "--demo", "-s", "failed").Expect(t, 2, "sfit jobs --state FAILED")
	for _, args := range [][]string{{"top"}, {"ps", "7"}, {}} {
		clitest.Run(append(args, "--offline")...).Expect(t, 2, "leave out --offline")
	}
	clitest.Run("top").Expect(t, 1, "squeue was not found")
}

func TestTopJSONHasEachTaskAndKeepsUnknownsNull(t *testing.T) {
	type listed struct {
		ID       string
		Flags    []string
		Now      *float64 `json:"cpu_percent"`
		Mean     *float64 `json:"cpu_mean_percent"`
		Memory   *int64   `json:"memory_bytes"`
		TimeLeft *int64   `json:"time_left_seconds"`
	}
	var answer struct{ Jobs []listed }
	clitest.Run("top", "--demo", "--all", "--json").Decode(t, &answer)
	jobs := map[string]listed{}
	for _, j := range answer.Jobs {
		jobs[j.ID] = j
	}
	if j := jobs["48130"]; j.Now != nil || j.Mean == nil || *j.Mean != 1440 || *j.TimeLeft != 498*60 || !slices.Equal(j.Flags, []string{"near_memory_limit"}) {
		t.Errorf("one sample of 14.4 busy cores: %+v", j)
	}
	if j := jobs["48005"]; j.ID == "" || j.Mean != nil || j.Memory != nil {
		t.Errorf("another user's job: %+v", j)
	}
	if jobs["48140_5"].Memory == nil || jobs["48140_[9-40%4]"].ID == "" {
		t.Errorf("the array's tasks are missing from %v", answer.Jobs)
	}
}

func TestPs(t *testing.T) {
	clitest.Run("ps", "--demo", "48131").Expect(t, 0, "630%", "18.8 GiB", "python train.py", "NVIDIA A100", "95%")
	clitest.Run("ps", "--demo", "48140").Expect(t, 0, "48140_5 sweep", "48140_8 sweep", "!48140_[")
	clitest.Run("ps", "--demo", "48131", "--csv", "-o", "node,cpu", "--sort", "-cpu").Expect(t, 0, "node,cpu_percent\ngpu02,630\ngpu02,0\n")
	clitest.Run("ps", "--demo", "48131", "48152").Expect(t, 3, "train.py", "sfit why 48152")
	clitest.Run("ps", "--demo", "48005").Expect(t, 1, "belongs to chloe")
	clitest.Run("ps", "--demo", "48120").Expect(t, 1, "not in the queue")
	clitest.Run("ps", "--demo", "48131", "-w", "cn01").Expect(t, 1, "runs on gpu02")
	clitest.Run("ps", "--demo").Expect(t, 2, "name a job")
	clitest.Run("ps", "--demo", "48131", "--probe", "rsh").Expect(t, 2, "srun or ssh")
}

func TestOverview(t *testing.T) {
	r := clitest.Call{Width: 80}.Run("--demo", "--timeout", "5m")
	r.Expect(t, 0, "8 running, 36 waiting", "87.6 GiB", "near memory limit", "dependency can never be met", "48120", "Quota", "left", "#SBATCH --")
	for line := range strings.Lines(r.Stdout) {
		if len([]rune(line)) > 81 {
			t.Errorf("too wide: %s", line)
		}
	}

	type advised struct{ Advice []struct{ Sbatch string } }
	var overview, ranked advised
	clitest.Run("--demo", "--json", "--timeout", "5m").Decode(t, &overview)
	clitest.Run("advise", "--demo", "--json").Decode(t, &ranked)
	if !slices.Equal(overview.Advice, ranked.Advice[:1]) {
		t.Errorf("the overview advises %v, and sfit advise first %v", overview.Advice, ranked.Advice[0])
	}

	clitest.Run("--demo", "--steps").Expect(t, 2, "give the job's id")
	clitest.Run("--from", "saved.txt").Expect(t, 2, "sfit jobs --from saved.txt")
	clitest.Run().Expect(t, 1, "squeue was not found", "--demo", "!sacct")
}

func TestOverviewLosesOnlyThePanelsThatFail(t *testing.T) {
	cluster := demo.New(func() time.Time { return demo.Start })
	without := func(program string) clitest.Call {
		return clitest.Call{Runner: clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
			if command.Name == program {
				return "error: Connection refused", errors.New("exit status 1")
			}
			return cluster.Run(context.Background(), command, stdout)
		})}
	}
	without("sacct").Run("--timeout", "5m").Expect(t, 3, "none in the queue", "Ended   unknown: Slurm's accounting", "Advice  unknown")
	without("squeue").Run("--timeout", "5m").Expect(t, 3, "Queue   unknown: Slurm's controller", "Ended   none", "nothing to change")
	without("squeue").Run("--timeout", "5m", "--json").Expect(t, 3, `"jobs": null`, `"ended": []`, `"jobs": "Slurm's controller`)
}
