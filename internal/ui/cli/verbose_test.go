package cli_test

import (
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestVerboseHasWhatIsLeftOut(t *testing.T) {
	for line, detail := range map[string]string{
		"48120": "Workdir", "48035": "MiB/s of disk", "why 48152": "FIRST IN LINE", "jobs": "billing-hours",
		"quota": "whole time limit", "retry 48020": "has a new id", "report waste": "jobstats",
	} {
		args := append(strings.Fields(line), "--demo")
		clitest.Run(args...).Expect(t, 0, "!"+detail)
		clitest.Run(append(args, "--verbose")...).Expect(t, 0, detail)
	}
}

func TestAFileIsSaidToLackOnlyWhatTheQuestionNeeds(t *testing.T) {
	path := fileWith(t, "jobs.txt", "JobID|User|Account|State|Start|End|AllocCPUS\n"+
		"1|ana|bio|COMPLETED|2026-02-14T22:00:00|2026-02-15T01:00:00|4\n")
	run := func(line string) clitest.Result { return clitest.Run(append(strings.Fields(line), "--from", path)...) }
	run("report cost").Expect(t, 0, "!lacks", "!steps")
	run("report cost --verbose").Expect(t, 0, "lacks Timelimit", "sacct -P")
	run("wait").Expect(t, 0, "lacks Submit, so", "!Timelimit")
	run("report users").Expect(t, 0, "lacks ReqMem, TotalCPU, MaxRSS, so")
}

func TestManyWorkloadsWithTooLittleEvidenceTakeOneLine(t *testing.T) {
	text := savedHeader
	for i, name := range []string{"cut", "sort", "join", "paste"} {
		text += string(rune('1'+i)) + "|" + name + "|ana|bio|cpu|FAILED|2026-02-14T22:00:00|2026-02-14T22:00:05|cpu=1||n1|\n"
	}
	path := fileWith(t, "jobs.txt", text)
	clitest.Run("advise", "--from", path).Expect(t, 0, "For 4 workloads, such as cut,", "!paste", "!--risk")
	clitest.Run("advise", "--from", path, "--verbose").Expect(t, 0, "paste")
}
