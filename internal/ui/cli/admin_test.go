package cli_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// keyboard is standard input on a terminal.
type keyboard struct {
	io.Reader
	io.Writer
}

func (keyboard) TerminalWidth() int { return 80 }

// resumeOnTheDemo types an answer to `admin resume`, on a cluster that takes updates with the given complaint and never changes.
func resumeOnTheDemo(t *testing.T, answer, complaint string) (result clitest.Result, updates int) {
	clock := func() time.Time { return demo.Start }
	cluster := demo.New(clock)
	runner := clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		switch {
		case command.Name == "sacctmgr":
			return "", slurm.ErrDown // rights cannot be told beforehand, whoever runs the test
		case !slices.Contains(command.Args, "update"):
			return cluster.Run(t.Context(), command, stdout)
		}
		if updates++; complaint != "" {
			return complaint, errors.New("exit status 1")
		}
		return "", nil
	})
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), cli.Process{
		Args: []string{"sfit", "admin", "resume", "cn10"}, Stdin: keyboard{strings.NewReader(answer), io.Discard}, Stdout: &stdout, Stderr: &stderr,
		Runner: runner, Now: clock,
	})
	return clitest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}, updates
}

func TestAChangeNeedsAYes(t *testing.T) {
	for answer, want := range map[string]int{"": 0, "\n": 0, "no\n": 0, "yellow\n": 0, "y\n": 1, "YES\r\n": 1} {
		if result, updates := resumeOnTheDemo(t, answer, ""); updates != want || !strings.Contains(result.Stderr, "[y/N]") {
			t.Errorf("%q made %d updates: %+v", answer, updates, result)
		}
	}
}

func TestAChangeIsReadBack(t *testing.T) {
	result, _ := resumeOnTheDemo(t, "y\n", "")
	result.Expect(t, 1, "Now: cn10 drain", "not the one wanted", "!Done")
	result, _ = resumeOnTheDemo(t, "y\n", "slurm_update error: Invalid user id")
	result.Expect(t, 1, "Slurm refused", "AdminLevel=Administrator", "!To undo")
}

func TestAdminOnTheDemo(t *testing.T) {
	admin := func(args ...string) clitest.Result {
		return clitest.Call{Width: 80}.Run(append(append([]string{"admin"}, args...), "--demo")...)
	}
	admin("nodes").Expect(t, 0, "2026-03-18 13:56", "root", "memory errors in DIMM B2", "13 nodes")
	admin("drain", "gpu[01-02]", "--reason", "driver", "--yes", "--wait").Expect(t, 0, "Empty by", "dry run", "!Waiting")
	admin("max-time", "cpu", "12h").Expect(t, 0, "galaxy", "MaxTime=12:00:00")
	admin("add-admin", "bruno", "--account", "neuro").Expect(t, 0, "spans all clusters", "DefaultAccount=neuro")
	admin("log", "--summary").Expect(t, 0, "7  error: Nodes cn# not responding")
	admin("log").Expect(t, 0, "came before these")
	for _, wrong := range [][]string{
		{"drain", "cn01"}, {"drain", "cn01", "--reason", "a\nb"}, {"drain", ",", "--reason", "x"}, {"resume", ""}, {"resume", "cn[1-"}, {"undrain"},
		{"max-time", "cpu", "0"}, {"max-time", "cpu", "soon"}, {"add-admin", "ana"}, {"add-admin", "ana,bruno", "-A", "bio"},
		{"log", "--level", "bad"}, {"log", "--follow", "--summary"},
	} {
		admin(wrong...).Expect(t, 2)
	}
}

func TestAdminLogFromAPipe(t *testing.T) {
	log := clitest.Call{Stdin: "[2026-03-18T10:00:00] error: first \x1b[2J JobId=7\nno date\n[2026-03-18T13:00:00] second JobId=7\n"}
	log.Run("admin", "log", "--file", "-", "--level", "error").Expect(t, 0, `first \x1b[2J`, "!second")
	log.Run("admin", "log", "--file", "-", "--since", "2h").Expect(t, 3, "second", "!first", "1 line with no date")
	var answer struct {
		Lines []struct{ Time, Level, Message string }
	}
	log.Run("admin", "log", "--file", "-", "--job", "7", "--lines", "1", "--json").Decode(t, &answer)
	if len(answer.Lines) != 1 || answer.Lines[0].Time != "2026-03-18T13:00:00Z" || answer.Lines[0].Message != "second JobId=7" {
		t.Errorf("%+v", answer)
	}
	clitest.Run("admin", "log", "--file", "no-such.log").Expect(t, 1, "there is no file")
	clitest.Run("admin", "log").Expect(t, 1, "name it with --file")
}
