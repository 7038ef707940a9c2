package cli_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestAReportSaysWhenItHasOnlyItsOwnRun(t *testing.T) {
	made := demo.New(time.Now)
	onlyByID := clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		if command.Name == "sacct" && !strings.Contains(command.Line(), "48120") {
			return "sacct: error: Problem talking to the database: Connection refused\n", os.ErrInvalid
		}
		return made.Run(t.Context(), command, stdout)
	})
	t.Setenv("HOME", t.TempDir())
	clitest.Call{Runner: onlyByID}.Run("48120").Expect(t, 0, "from this one run", "The history did not come", "#SBATCH")
	clitest.Call{Stdin: smallHeader + smallJob("7", "alone")}.Run("7", "--from", "-").
		Expect(t, 0, "from this one run", "!The history did not come")
}

func TestAdviceFromFilesThatLackColumns(t *testing.T) {
	const row = "|bin|02:00:00|03:00:00|8|64G|02:00:00|"
	const columns = "JobID|JobName|Elapsed|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS"
	noState := clitest.Call{Stdin: columns + "\n1" + row + "\n"}
	noState.Run("advise", "--from", "-").Expect(t, 1, "no State column", "!--since")
	noState.Run("advise", "--from", "-", "--backtest").Expect(t, 1, "no State column")

	noDates := clitest.Call{Stdin: columns + "|State\n1" + row + "|COMPLETED\n1.batch" + row + "2G|COMPLETED\n"}
	noDates.Run("advise", "--from", "-").Expect(t, 0, "SAVES A RUN", "core-hours", "!MONTH")
	noDates.Run("advise", "--from", "-", "bin").Expect(t, 0, "core-hours a run", "!a month")
	noDates.Run("advise", "--from", "-", "--json").
		Expect(t, 0, `"runs_per_month": null`, `"cpu_saved_per_month_seconds": null`, `!"cpu_saved_per_run_seconds": null`)
}
