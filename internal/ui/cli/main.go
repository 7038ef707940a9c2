// Package cli is the command line. It makes a command of each question in the catalog, and has a file for each of the
// others: those that change something, take over the screen, or keep another program's interface.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Exit codes. Scripts rely on them.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
	exitCondition   = 4
	exitInterrupted = 130
)

// Process is everything outside that a run touches, but for the environment and files.
type Process struct {
	// Args starts with the program's name: called as seff or smail, sfit acts as that program.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Runner         slurm.Runner
	Now            func() time.Time
	// UID is the caller's. A test that leaves it out runs as root, whoever starts it.
	UID int
}

// Main runs sfit as this process, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Children have been told by now. A read of the keyboard or of a stalled pipe must not keep sfit alive.
	const timeToCleanUp = 15 * time.Second
	context.AfterFunc(ctx, func() {
		stop()
		time.AfterFunc(timeToCleanUp, func() { os.Exit(exitInterrupted) })
	})
	return Run(ctx, Process{os.Args, os.Stdin, os.Stdout, os.Stderr, slurm.System{}, time.Now, os.Getuid()})
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, process Process) int {
	a := newProgram(process)
	args := commandLine(process.Args[0], process.Args[1:])
	root := newRoot(a, commandsFor(args))
	root.SetArgs(wrapSbatchOptions(root, args))
	command, err := root.ExecuteContextC(ctx)
	if _, isInvalid := errors.AsType[*app.Invalid](err); !a.hasStarted && !isInvalid {
		err = app.AsInvalid(err)
	}
	flushErr := a.out.Flush()
	code, message := outcome(ctx, cmp.Or(err, flushErr), command.CommandPath())
	a.printNotes(message == "")
	if a.Session != nil {
		if closeErr := a.Close(); closeErr != nil && message == "" {
			code, message = exitFailed, closeErr.Error()
		}
	}
	if message != "" {
		a.printMessage("sfit: ", doc.Bad, message)
	}
	if err == nil && code == exitDone && a.isPartial {
		return exitPartial
	}
	return code
}

// commandLine adds the command that the program's name, or Slurm's way of calling its MailProg, stands for.
func commandLine(program string, args []string) []string {
	switch name := filepath.Base(program); {
	case name == "seff":
		return slices.Concat([]string{"seff"}, args)
	case name == "smail", len(args) == 3 && args[0] == "-s" && strings.HasPrefix(args[1], "Slurm "):
		return slices.Concat([]string{"mail"}, args)
	}
	return append([]string{}, args...) // cobra takes nil to mean os.Args
}

// exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// outcome is the one place where errors become exit codes.
func outcome(ctx context.Context, err error, command string) (code int, message string) {
	if chosen, isChosen := errors.AsType[exitCode](err); isChosen {
		return int(chosen), ""
	}
	invalid, isUsage := errors.AsType[*app.Invalid](err)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return exitDone, ""
	case ctx.Err() != nil:
		return exitInterrupted, ""
	case isUsage && invalid.Option != "":
		return exitUsage, "--" + invalid.Error()
	case isUsage && !strings.Contains(err.Error(), ": "):
		return exitUsage, fmt.Sprintf("%v: see `%s --help`", err, command)
	case isUsage:
		return exitUsage, err.Error()
	}
	return exitFailed, err.Error()
}
