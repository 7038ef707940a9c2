// Package cli wires flags to use cases to presentation, with one thin file for each command.
package cli

import (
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

	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Exit codes. Scripts rely on them.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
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
	return Run(ctx, Process{os.Args, os.Stdin, os.Stdout, os.Stderr, slurm.System{}, time.Now})
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, process Process) int {
	a := newApp(process)
	args := commandLine(process.Args[0], process.Args[1:])
	root := newRoot(a, commandsFor(args))
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if !a.started && err != nil {
		err = usageError{err}
	}
	if flushErr := a.close(); err == nil {
		err = flushErr
	}
	code, message := outcome(ctx, err, command.CommandPath())
	if a.askingScope.Wait(); message == "" {
		a.addScopeNotes()
	}
	partial := a.printNotes()
	if message != "" {
		a.printMessage("sfit: ", message)
	}
	if err == nil && partial {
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

// usageError is a command line or a setting that is wrong.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// asUsage marks an error, if there is one, as the user's to mend.
func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// outcome is the one place where errors become exit codes.
func outcome(ctx context.Context, err error, command string) (code int, message string) {
	if chosen, isChosen := errors.AsType[exitCode](err); isChosen {
		return int(chosen), ""
	}
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return exitDone, ""
	case ctx.Err() != nil:
		return exitInterrupted, ""
	case isUsage && !strings.Contains(err.Error(), ": "):
		return exitUsage, fmt.Sprintf("%v: see `%s --help`", err, command)
	case isUsage:
		return exitUsage, err.Error()
	}
	return exitFailed, err.Error()
}
