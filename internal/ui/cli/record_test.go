package cli_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestRecordNeverFailsAScript(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "")
	t.Setenv("SFIT_TIMEOUT", "wrong")
	clitest.Run("record").Expect(t, 0, "nothing is recorded", "batch script")
	clitest.Run("record", "--", "/no/such/program").Expect(t, 127, "cannot run /no/such/program")
	clitest.Run("record", "--interval", "1ms").Expect(t, 2, "from 100ms to 5m")
}

func TestRecordingsAreNotMailed(t *testing.T) {
	clitest.Run("48035", "--demo").Expect(t, 0, "build-index", "21.8 GiB")
	clitest.Run("advise", "48035", "--demo").Expect(t, 0, "21.8 GiB")
	clitest.Run("mail", "--job", "48035", "--demo").Expect(t, 0, "63 GiB", "!build-index", "!21.8 GiB")
}
