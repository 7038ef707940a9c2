package cli_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestQueueCommandsOnTheDemo(t *testing.T) {
	for _, c := range []struct {
		line string
		code int
		want []string
	}{
		{"queue", 0, []string{"Jobs of ana", "SUBMITTED", "PRIORITY", "others are ahead", "36 waiting; 1 cannot start", "!goran"}},
		{"queue -a -p gpu -s pending -o id,user,place --csv", 0, []string{"id,user,place\n48156,dev,1\n"}},
		{"queue -u goran -p smt -q grant", 0, []string{"No jobs."}},
		{"queue -s failed", 2, []string{"sfit jobs --state FAILED"}},
		{"queue --sort size", 2, []string{"no column"}},
		{"queue 48150", 2, []string{"sfit why 48150"}},
		{"why 48155", 0, []string{"1,600 of 20,000 core-hours", "scontrol update JobId=48155 TimeLimit=1-01:00:00"}},
		{"why 48152", 0, []string{"1 job is ahead", "most in fairshare", "Slurm's estimate", "similar jobs, half started within"}},
		{"why 48022", 0, []string{"job 48020 ended as OUT_OF_MEMORY", "scancel 48022"}},
		{"why 48140_12", 0, []string{"48140_12 sweep", "has 4 running"}},
		{"why", 0, []string{"48022", "48140", "48152", "48153", "48155", "!48150"}},
		{"why 48130 48120", 0, []string{"RUNNING", "COMPLETED", "It is not waiting"}},
		{"why 48157 5", 3, []string{"scontrol release 48157", "job 5 was not found"}},
		{"why 5", 1, []string{"job 5 was not found"}},
		{"why abc", 2, []string{"not a job id"}},
		{"why 48150 -a", 2, []string{"give one"}},
		{"why 48157 --csv", 0, []string{"reason,family,explanation,will_start", "JobHeldUser,needs_person"}},
		{"48155", 0, []string{"has not started yet", "TimeLimit=1-01:00:00"}},
		{"48140", 0, []string{"Why 48140_[9-40%4] waits"}},
		{"share", 0, []string{"worst first"}},
		{"share --tree -A LIFE", 0, []string{"\n    bio ", "\n      ana ", "!chloe"}},
		{"share ana", 0, []string{"place 7 of 8", "back at its share in about"}},
		{"share -u anna", 1, []string{`"anna"`}},
		{"share -A bion", 1, []string{`no account "bion"`}},
		{"quota", 0, []string{"Budget genome atlas", "before its end", "levels off", "account life", "GPUs at once"}},
		{"quota -u chloe", 0, []string{"chloe in QOS normal", "!grant", "!Budget"}},
		{"quota -q grant", 0, []string{"18,400 of 20,000 core-hours", "!bio"}},
		{"quota -A bio", 0, []string{"Budget genome atlas", "account life", "!QOS normal"}},
		{"quota -q gold", 1, []string{"choose from grant, normal"}},
		{"quota -u chloe -A bio", 1, []string{"chloe is not in account bio"}},
		{"quota --warn 90%", 4, []string{"QOS grant", "!Budget"}},
		{"quota --warn 93%", 0, []string{"!Limits"}},
		{"quota --warn 80", 2, []string{"like 80%"}},
		{"quota --warn 0", 2, []string{"above 0"}},
	} {
		t.Run(c.line, func(t *testing.T) {
			clitest.Run(append(strings.Fields(c.line), "--demo")...).Expect(t, c.code, c.want...)
		})
	}
}

func TestQueueCommandsFitEightyColumns(t *testing.T) {
	for _, line := range []string{"queue", "queue -a", "why -a", "share", "share --tree", "share ana", "quota"} {
		for printed := range strings.Lines(clitest.Call{Width: 80}.Run(append(strings.Fields(line), "--demo")...).Stdout) {
			if screen.Text(strings.TrimSuffix(printed, "\n")).Width() > 80 {
				t.Errorf("sfit %s: too wide: %s", line, printed)
			}
		}
	}
}

func TestQuotaJSON(t *testing.T) {
	var answer struct {
		Quotas []struct {
			Scope, Name, Resource string
			Limit                 *float64 `json:"limit_seconds"`
			Used                  *float64 `json:"used_seconds"`
			RunsOut               *string  `json:"runs_out"`
		}
	}
	clitest.Run("quota", "--demo", "--json").Decode(t, &answer)
	grant, budget := answer.Quotas[0], answer.Quotas[1]
	if grant.Scope+" "+grant.Name+" "+grant.Resource != "qos grant cpu" || *grant.Limit != 1200000*60 || *grant.Used != 1104000*60 || grant.RunsOut != nil {
		t.Errorf("%+v", grant)
	}
	if budget.Scope != "budget" || budget.RunsOut == nil || !strings.HasPrefix(*budget.RunsOut, "2026-0") {
		t.Errorf("%+v", budget)
	}
}

// demoWithout is the demo as a real cluster, on which some programs fail.
func demoWithout(programs ...string) clitest.Call {
	made := demo.New(func() time.Time { return demo.Start })
	return clitest.Call{Runner: clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		if slices.Contains(programs, command.Name) {
			return "Connection refused", errors.New("exit status 1")
		}
		return made.Run(context.Background(), command, stdout)
	})}
}

func TestAFailedSourceCostsOnlyItsOwnFigures(t *testing.T) {
	demoWithout("sacct", "sacctmgr").Run("queue", "-a", "--no-store").Expect(t, 0, "others are ahead", "!note:")
	demoWithout("sacct").Run("why", "48152", "--no-store").Expect(t, 3, "1 job is ahead", "earlier jobs did is left out", "!similar")
	demoWithout("sprio").Run("why", "48152", "--no-store").Expect(t, 3, "1 job is ahead", "priorities are missing")
	demoWithout("sacct").Run("quota", "-u", "ana", "--no-store").Expect(t, 3, "18,400 of 20,000", "pace of use", "!levels off", "!Pace")
	demoWithout("squeue").Run("48155", "--no-store").Expect(t, 3, "has not started yet", "Why the job waits is unknown")
	demoWithout("squeue").Run("why", "48155", "--no-store").Expect(t, 1, "cannot be reached")
	for _, command := range []string{"queue", "why", "share", "quota"} {
		clitest.Run(command).Expect(t, 1, "was not found")
	}
}

func TestBudgetSettings(t *testing.T) {
	const whole = "accounts = ['Bio']\nhours = 1000\nstart = 2026-03-01\n"
	for _, c := range []struct {
		settings string
		code     int
		want     []string
	}{
		{whole, 0, []string{"Budget bio: CPU time  (2026-03-01 to 2027-02-28)", "of 1,000 core-hours", "it has run out"}},
		{whole + "resource = 'gpu'\nend = '2026-03-31'\nname = 'spring'", 0, []string{"Budget spring: GPU time  (2026-03-01 to 2026-03-31)", "to its end"}},
		{"accounts = ['bio']\nhours = 1000\nstart = 2027-01-01", 0, []string{"0 of 1,000 core-hours", "has not begun"}},
		{"accounts = ['bio']\nhours = 1e6\nstart = 2025-06-01\nend = 2025-06-30", 0, []string{"has ended"}},
		{"accounts = ['boi']\nhours = 1\nstart = 2026-03-01", 0, []string{`account "boi", which this cluster does not have`}},
		{whole + "resource = 'ram'", 2, []string{"cpu, gpu, node or billing"}},
		{whole + "end = 2026-01-01", 2, []string{"before its start"}},
		{whole + "end = 'March'", 2, []string{"like 2026-01-31"}},
		{whole + "hour = 3", 2, []string{"no setting", "hours"}},
		{"hours = 1\nstart = 2026-03-01", 2, []string{"name who spends it"}},
		{"accounts = ['bio']\nstart = 2026-03-01", 2, []string{"hours = 500000"}},
		{"accounts = ['bio']\nhours = 1", 2, []string{"first day"}},
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[[quota.budget]]\n"+c.settings), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("SFIT_CONFIG", path)
		demoWithout().Run("quota", "-A", "bio", "--no-store").Expect(t, c.code, c.want...)
	}
}
