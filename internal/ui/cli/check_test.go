package cli_test

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func inFolderWithScript(t *testing.T, text string) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("job.sh", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestCheckWithNoCluster(t *testing.T) {
	inFolderWithScript(t, "#!/bin/sh\n#SBATCH -c 4 -t 30 -a 1-10\ntrue\n")
	clitest.Run("check", "job.sh").Expect(t, 0, "no mistake found", "No cluster answered", "20 core-hours", "!note:")
	clitest.Run("check", "job.sh", "--json").Expect(t, 0, `"accepted": null`, `"cpu_allocated_seconds": 72000`)
	clitest.Run("check", "job.sh", "--mem", "1.5G").Expect(t, 4, "would be refused", "--mem=1536M")
	clitest.Run("check", "job.sh", "-o", "logs/%j").Expect(t, 0, "The folder logs does not exist")
	clitest.Run("check", "job.sh", "input.txt").Expect(t, 2, "go after --")
	clitest.Run("check").Expect(t, 2, "name a batch script")
	clitest.Run("check", "other.sh").Expect(t, 1, "no such file")
}

func TestCheckKnowsThatTheAdviceWasTaken(t *testing.T) {
	inFolderWithScript(t, "#!/bin/sh\n#SBATCH -J align -c 1 --mem=5G -t 05:00:00\ntrue\n")
	clitest.Run("check", "job.sh", "--demo").Expect(t, 0, "already has the advised request", "!too little evidence")
	if told := clitest.Run("check", "job.sh", "--demo", "--verbose").Stdout; strings.Count(told, "advised") != 1 {
		t.Errorf("it is not said exactly once:\n%s", told)
	}
}

func TestSbatchGetsItsOwnOptions(t *testing.T) {
	inFolderWithScript(t, "#!/bin/sh\ntrue\n")
	var got []string
	call := clitest.Call{Runner: clitest.RunnerFunc(func(command slurm.Command, _ io.Writer) (string, error) {
		if command.Name != "sbatch" {
			return "", slurm.ErrNotInstalled
		}
		got = command.Args
		return "sbatch: Job 1 to start at 1773842400 using 2 processors on nodes n1 in partition gpu", nil
	})}
	call.Run("--color", "never", "check", "--x11", "job.sh", "-pgpu", "--json", "-J", "--demo",
		"--timeout", "5s", "-Hc", "2", "--comment=a, b", "--", "-x").
		Expect(t, 0, `"accepted": true`, "!unknown_option", `!"demo"`)
	want := []string{"--test-only", "--x11", "-pgpu", "-J", "--demo", "-Hc", "2", "--comment=a, b", "job.sh"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFailAndRanges(t *testing.T) {
	for ids, code := range map[string]int{"48120": 0, "48020": 4, "48050": 4, "48130": 4, "48120..48120": 0} {
		clitest.Run(ids, "--wait", "--fail", "--demo").Expect(t, code)
		clitest.Run(ids, "--wait", "--demo").Expect(t, 0)
	}
	// 48010 started 49h 46m ago, and 48020 ended 26m 40s after it was submitted, 47h ago.
	clitest.Run("48010..48020", "--demo", "--json").Expect(t, 0, `"wall_seconds": 11560`)
	clitest.Run("48004..48010", "--demo").Expect(t, 0, "Only the jobs of ana", "!lattice")
	clitest.Run("48005..48010", "--demo").Expect(t, 0, "Only the jobs of chloe", "!fold")
	clitest.Run("9..5", "--demo").Expect(t, 2, "not a range")
	clitest.Run("1..9999999", "--demo").Expect(t, 2, "at most 20,000")
	clitest.Run("99990..99999", "--demo").Expect(t, 1, "not found")
}
