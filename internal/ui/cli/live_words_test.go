package cli_test

import (
	"regexp"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// demoSaying is the demo with some of squeue's words replaced.
func demoSaying(t *testing.T, oldAndNew ...string) clitest.Call {
	return editedDemo(t, func(command slurm.Command) bool { return command.Name == "squeue" }, oldAndNew...)
}

func TestALimitOverAYearIsNotNoLimit(t *testing.T) {
	long := demoSaying(t, "12:00:00", "INVALID", "Priority", "PartitionTimeLimit")
	long.Run("why", "48152").Expect(t, 0, "limit is more than a year", "96 GiB, more than a year;", "!no time limit")
	long.Run("queue", "-u", "ana", "-o", "id,limit").Expect(t, 0, "over 1y")
	demoSaying(t, "12:00:00", "UNLIMITED", "Priority", "PartitionTimeLimit").Run("why", "48152").Expect(t, 0, "no time limit", "!a year")
}

func TestDemoAccountingAgreesWithItsQueue(t *testing.T) {
	type listed struct {
		Rows []struct {
			ID       string
			Priority int
		}
	}
	var waits, queue listed
	clitest.Run("wait", "--demo", "--jobs", "-s", "pending", "-u", "ana", "--json").Decode(t, &waits)
	clitest.Run("queue", "--demo", "--json").Decode(t, &queue)
	priorities := map[string]int{}
	for _, j := range queue.Rows {
		priorities[j.ID] = j.Priority
	}
	for _, j := range waits.Rows {
		if j.Priority != priorities[j.ID] || j.ID != "48152" && j.ID != "48155" {
			t.Errorf("sacct lists %+v, and squeue gives it priority %d", j, priorities[j.ID])
		}
	}
	if len(waits.Rows) != 2 {
		t.Errorf("two waiting jobs are eligible, not %v", waits.Rows)
	}
	clitest.Run("--demo", "48022", "--json").Expect(t, 0, `"id": "48022"`, `"held_seconds": null`)
}

func TestTopSortsAsOtherCommandsDo(t *testing.T) {
	for order, first := range map[string]string{"-cpu": "48130", "cpu": "48138", "-mem": "48130", "mem": "48138", "-name": "48131"} {
		clitest.Run("top", "--demo", "--csv", "--sort", order).Expect(t, 0, "_seconds\n"+first)
	}
	clitest.Run("ps", "--demo", "48131", "-o", "pid,gpu_mem").Expect(t, 0, "GPU MEM")
}

func TestNothingIsCutAt80Columns(t *testing.T) {
	narrow := clitest.Call{Width: 80}
	for _, args := range [][]string{{"top", "--once"}, {"top", "--once", "-A", "bio"}, {"--timeout", "5m"}} {
		r := narrow.Run(append(args, "--demo")...)
		r.Expect(t, 0, "dependency can never be met", "near memory limit", "!...", "!…")
		if wide := regexp.MustCompile(`.{81,}`).FindString(r.Stdout); wide != "" {
			t.Errorf("%v is too wide: %s", args, wide)
		}
	}
	narrow.Run("top", "--demo", "-A", "bio").Expect(t, 0, "USER", "bruno")
	narrow.Run("--demo", "--timeout", "5m").Expect(t, 0, "one busy core", "!one_busy_core", "\n\nWAITING", "\n\nENDED")
}

func TestQuotaAndAdminUsePlainWords(t *testing.T) {
	clitest.Run("quota", "--demo").Expect(t, 0, "so 1 job cannot start", "does not apply to jobs in QOS grant")
	clitest.Run("admin", "resume", "cn01", "--demo", "--dry-run").Expect(t, 0, "Nothing to change: already in service.")
}
