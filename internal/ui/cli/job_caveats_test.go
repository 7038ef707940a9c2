package cli_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/truth"
)

// demoWith is the demo's Slurm, with some of the text that describes it replaced.
func demoWith(t *testing.T, oldAndNew ...string) clitest.Call {
	describes := func(command slurm.Command) bool {
		return command.Name == "sinfo" || slices.Contains(command.Args, "config")
	}
	return editedDemo(t, describes, oldAndNew...)
}

// editedDemo is the demo's Slurm, with text replaced in the answers to some commands.
func editedDemo(t *testing.T, isEdited func(slurm.Command) bool, oldAndNew ...string) clitest.Call {
	made := demo.New(func() time.Time { return demo.Start })
	return clitest.Call{Runner: clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		if !isEdited(command) {
			return made.Run(t.Context(), command, stdout)
		}
		var text strings.Builder
		if stderr, err := made.Run(t.Context(), command, &text); err != nil {
			return stderr, err
		}
		_, err := strings.NewReplacer(oldAndNew...).WriteString(stdout, text.String())
		return "", err
	})}
}

func TestWhatAClusterDoesNotMeasureIsUnknown(t *testing.T) {
	demoWith(t).Run("48120", "--json").Expect(t, 0, `"gpus": 0`, `!"memory_peak_bytes": null`)
	demoWith(t, ",gres/gpu,gres/gpumem,gres/gpuutil", "").Run("48120", "--json").Expect(t, 0, `"gpus": null`, `!"gpu_allocated_seconds": 0`)
	demoWith(t, "task=30", "task=0").Run("48120").Expect(t, 0, "32 GiB; use not recorded", "!far too large")
}

func TestCPUsAreThreadsOnlyWhereTheSiteCountsThem(t *testing.T) {
	demoWith(t).Run("doctor").Expect(t, 0, "hardware threads in: smt")
	demoWith(t, "|2|2|16", "|2|2|32").Run("doctor").Expect(t, 0, "each CPU is a whole core")
}

func TestRecordsThatWouldMislead(t *testing.T) {
	const header = "JobID|User|State|Submit|Start|End|Elapsed|Timelimit|AllocCPUS|TotalCPU|MaxRSS\n"
	const ended = "9|ana|COMPLETED|1772000000|1772000000|1772036000|10:00:00|12:00:00|4|01:00:00|\n"
	const running = "9|ana|RUNNING|1772000000|1772000000|Unknown|08:00:00|12:00:00|4|00:00:00|\n"
	for _, text := range []string{ended + running, running + ended, ended + strings.Replace(ended, "9|ana|COMPLETED", "8|ana|REVOKED", 1)} {
		if report, _ := jobsIn(t, header+text, "jobs"); len(report.Jobs) != 1 || truth.Value(report.Totals.CPUAllocated) != 40*3600 {
			t.Errorf("%s gave %+v", text, report.Jobs)
		}
	}
	report, result := jobsIn(t, header+ended+"9.9||COMPLETED||1772032400|1772036000|01:00:00||4|01:00:00|1G\n", "9")
	if result.Expect(t, 0, "lacks the first steps"); report.Jobs[0].CPUUsed != nil {
		t.Errorf("got %+v", report.Jobs[0])
	}
	runaway := clitest.Call{Stdin: header + strings.Replace(running, "08:00:00", "19-00:00:00", 1)}
	runaway.Run("report", "users", "--from", "-").Expect(t, 0, "runawayjobs")
	runaway.Run("9", "--from", "-", "--json").Expect(t, 0, "stale_record")
}
