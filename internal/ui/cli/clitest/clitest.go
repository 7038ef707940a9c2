// Package clitest runs whole sfit commands inside a test's process, with a clock that stands still.
package clitest

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/test/outcome"
)

// Main is a TestMain that shuts out the developer's settings, home and time zone.
func Main(m *testing.M) {
	time.Local = time.UTC
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "LC_") ||
			strings.HasPrefix(name, "SFIT_") && !strings.HasPrefix(name, "SFIT_TEST_") {
			must(os.Unsetenv(name))
		}
	}
	must(os.Setenv("HOME", "")) // tests that need a home set their own
	must(os.Setenv("LANG", "C.UTF-8"))
	must(os.Setenv("NO_COLOR", "1"))
	os.Exit(m.Run())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Call describes one run. The zero Call writes to a pipe, on a host with no Slurm.
type Call struct {
	// Program is the name that sfit is called by.
	Program string
	Stdin   string
	// Width makes standard output a terminal.
	Width  int
	Runner slurm.Runner
}

// Result is what a run printed, and its exit code.
type Result = outcome.Result

// Run runs sfit with the zero Call.
func Run(args ...string) Result { return Call{}.Run(args...) }

// Run runs sfit.
func (c Call) Run(args ...string) Result {
	stdout, stderr := &terminal{width: c.Width}, &strings.Builder{}
	if c.Runner == nil {
		c.Runner = RunnerFunc(func(slurm.Command, io.Writer) (string, error) { return "", slurm.ErrNotInstalled })
	}
	code := cli.Run(context.Background(), cli.Process{
		Args: append([]string{c.Program}, args...), Stdin: strings.NewReader(c.Stdin), Stdout: stdout, Stderr: stderr,
		Runner: c.Runner, Now: func() time.Time { return demo.Start },
	})
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

// RunnerFunc stands in for Slurm.
type RunnerFunc func(command slurm.Command, stdout io.Writer) (stderr string, err error)

// Run implements slurm.Runner.
func (f RunnerFunc) Run(_ context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	return f(command, stdout)
}

type terminal struct {
	strings.Builder
	width int
}

func (t *terminal) TerminalWidth() int { return t.width }
