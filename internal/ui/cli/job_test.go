package cli_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/truth"
)

func TestDemoShowsEachKindOfJob(t *testing.T) {
	for id, texts := range map[string][]string{
		"48120": {"1.0 of 4 cores", "2.2 GiB of 32 GiB", "One core did all the work", "6.5 of the 8.7 core-hours", "slurm-48120.out", "made up"},
		"48030": {"COMPLETED", "!\n! ", "!\n- "},
		"48010": {"Only the first of 2 nodes worked"},
		"48040": {"time limit", "held 1 GPU"},
		"48050": {"array of 60 tasks", "task 42", "sfit retry 48050"},
		"48140": {"32 pending", "so far"},
		"48131": {"RUNNING", "so far", "peak use of 1 GPU (a100)"},
		"48125": {"use not known yet", "only to its owner"},
	} {
		clitest.Run(id, "--demo").Expect(t, 0, texts...)
	}
}

func TestWrongUsageAndUnknownIDs(t *testing.T) {
	clitest.Run("jbos").Expect(t, 2, "did you mean", "`sfit jobs`")
	clitest.Run("12x").Expect(t, 2, "not a job id")
	clitest.Run("job.sh").Expect(t, 2, "sfit advise")
	clitest.Run("-j", "5").Expect(t, 2, "needs no flag")
	clitest.Run("-u", "bruno").Expect(t, 2, "`sfit jobs -u ...`")
	clitest.Run("jobs", "ana").Expect(t, 2, "-u ana")
	clitest.Run("jobs", "--demo", "--by", "user").Expect(t, 0, "by user")
	clitest.Run("wait", "--demo", "--group-by", "user").Expect(t, 0, "USER")
	clitest.Run("jobs", "--demo", "-A", "boi", "-p", "gpuu").Expect(t, 0, "no account boi", "no partition gpuu")
	clitest.Run("jobs", "--demo", "-A", "bio", "-p", "gpu").Expect(t, 0, "!check the spelling")
	clitest.Run("job").Expect(t, 2, "no job id")
	clitest.Run("jobs", "--bogus").Expect(t, 2, "unknown flag --bogus: see `sfit jobs --help`")
	clitest.Run("jobs", "--demo", "--sort", "size").Expect(t, 2, "choose from id")
	clitest.Run("jobs", "--demo", "--group-by", "colour").Expect(t, 2, "choose from name")
	clitest.Run("jobs", "--demo", "-S", "someday").Expect(t, 2, "not a date")
	clitest.Run("jobs", "--demo", "-S", "1d", "-E", "2d").Expect(t, 2, "earlier --since")
	clitest.Run("jobs", "--demo", "--json", "--csv").Expect(t, 2, "--csv and --json cannot be used together")
	clitest.Run("1").Expect(t, 1, "sacct was not found", "--demo")
	clitest.Run("1", "--demo").Expect(t, 1, "job 1 was not found")
	clitest.Run("48120,1", "--demo").Expect(t, 3, "48120 align", "job 1 was not found")
}

func TestJobsAndArraysAreLookedUpTogether(t *testing.T) {
	made := demo.New(time.Now)
	var calls []string
	var mutex sync.Mutex
	counting := clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		mutex.Lock()
		calls = append(calls, command.Line())
		mutex.Unlock()
		return made.Run(t.Context(), command, stdout)
	})
	t.Setenv("HOME", t.TempDir())
	for range 2 {
		calls = nil
		clitest.Call{Runner: counting}.Run("48120", "48050", "48050_3").
			Expect(t, 0, "48120 align", "array of 60", "48050_3 sweep")
	}
	// The second run finds the cluster's facts in the cache. It brings the store up to date, with the jobs that
	// were cancelled before they could start, and those that run. The array's raise needs three calls for its limits.
	others := slices.DeleteFunc(slices.Clone(calls), func(call string) bool { return strings.Contains(call, "48120") })
	ofLimits := slices.DeleteFunc(slices.Clone(calls), func(call string) bool { return strings.HasPrefix(call, "sacct ") })
	if len(calls) != len(others)+1 || len(others)-len(ofLimits) > 3 || len(ofLimits) > 3 {
		t.Errorf("called %v", calls)
	}
}

func TestALargeArrayFitsOneScreen(t *testing.T) {
	var text strings.Builder
	text.WriteString(smallHeader)
	for task := range 100_000 {
		rows := smallJob(fmt.Sprintf("7_%d", task), "big")
		if task*task%97 == 1 {
			rows = strings.ReplaceAll(rows, "COMPLETED", "FAILED")
		}
		if task%9001 == 5 {
			rows = strings.Replace(rows, "|1G", "|3G", 1)
		}
		text.WriteString(rows)
	}
	result := clitest.Call{Stdin: text.String(), Width: 80}.Run("7", "--from", "-")
	if result.Expect(t, 0, "100,000 tasks", "2,061 failed", "sfit retry 7", "10 more"); strings.Count(result.Stdout, "\n") > 24 {
		t.Errorf("too long:\n%s", result.Stdout)
	}
	clitest.Call{Stdin: text.String()}.Run("7_[0-200]", "--from", "-", "--rerun").Expect(t, 0, "1,96,98,193,195\n")
}

func TestHistorySelectsSortsAndSums(t *testing.T) {
	sample := textOf(t, samplesDir+"22.05/sacct.txt")
	ids := func(args ...string) string {
		result := clitest.Call{Stdin: sample}.Run(append([]string{"jobs", "--from", "-", "--csv", "-o", "id"}, args...)...)
		return strings.Join(strings.Fields(result.Stdout)[1:], " ")
	}
	for want, args := range map[string][]string{
		"3_4 16 17": {"-s", "failed,TO", "--sort", "id"},
		"5 4":       {"-u", "bruno", "--name", "*side*", "--sort", "-peak"},
		"9 11":      {"-A", "physics", "-p", "gpu", "--sort", "id"},
		"18 26":     {"-q", "annual"},
	} {
		if got := ids(args...); got != want {
			t.Errorf("%v gave %q, want %q", args, got, want)
		}
	}
	listed, _ := jobsIn(t, sample, "jobs")
	for _, key := range []string{"name", "user", "account", "partition", "qos", "cluster", "state", "day", "week", "month"} {
		var grouped struct {
			Groups []truth.Job
			Totals truth.Job
		}
		clitest.Call{Stdin: sample}.Run("jobs", "--from", "-", "--json", "--group-by", key).Decode(t, &grouped)
		jobs, allocated := 0, 0.0
		for _, group := range grouped.Groups {
			jobs, allocated = jobs+group.JobCount, allocated+truth.Value(group.CPUAllocated)
		}
		sameFigures(t, "totals by "+key, []truth.Job{grouped.Totals}, []truth.Job{listed.Totals})
		if jobs != listed.Totals.JobCount || allocated != truth.Value(listed.Totals.CPUAllocated) {
			t.Errorf("by %s: %d jobs and %v s, want %+v", key, jobs, allocated, listed.Totals)
		}
	}
	clitest.Call{Stdin: sample}.Run("jobs", "--from", "-").Expect(t, 0, "3_* ", "1 of 6 failed", "Total", "!3_1")
}

func TestReportsFitATerminal(t *testing.T) {
	for _, args := range [][]string{
		{"48120", "--steps"}, {"48050", "--tasks"}, {"48010", "48040", "48140"}, {"jobs", "-a"}, {"jobs", "-a", "--group-by", "name"}, {"doctor"},
	} {
		for line := range strings.Lines(clitest.Call{Width: 80}.Run(append(args, "--demo")...).Stdout) {
			if screen.Plain(strings.TrimSuffix(line, "\n")).Width() > 80 {
				t.Errorf("%v: %s", args, line)
			}
		}
	}
}
