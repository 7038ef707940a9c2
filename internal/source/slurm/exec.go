package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Command is one call of an outside program. No shell ever sees it.
type Command struct {
	Name string
	Args []string
	// Env adds NAME=value settings. DropEnv removes the caller's settings that start with any of its prefixes.
	Env, DropEnv []string
	// WholeEnv, if it is set, is the program's environment as it stands. Dir is its working folder.
	WholeEnv []string
	Dir      string
	Stdin    io.Reader
}

// Runner runs commands: really, or in the demo.
type Runner interface {
	// Run returns when the command has ended or the context has, with what the command wrote to stderr.
	Run(ctx context.Context, command Command, stdout io.Writer) (stderr string, err error)
}

// System runs real programs. It is the only place in sfit that does.
type System struct{}

// reshaping lists the settings with which a user filters or reformats the output of Slurm's commands.
var reshaping = []string{
	"SACCT_", "SQUEUE_", "SSTAT_", "SPRIO_", "SINFO_", "SCONTROL_", "SREPORT_", "SSHARE_", "SACCTMGR_",
	"SLURM_CLUSTERS=", "SLURM_JSON=", "SLURM_YAML=", "SLURM_TIME_FORMAT=", "SLURM_BITSTR_LEN=",
}

// Run implements Runner.
func (System) Run(ctx context.Context, command Command, stdout io.Writer) (string, error) {
	if err := checkConfiguration(command.Name); err != nil {
		return "", err
	}
	process := exec.CommandContext(ctx, command.Name, command.Args...)
	dropped := slices.Concat(reshaping, command.DropEnv)
	process.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return slices.ContainsFunc(dropped, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
	})
	// Epoch times have no daylight-saving gaps, and array ranges must not be cut at 64 bytes.
	process.Env = slices.Concat(process.Env, []string{"SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"}, command.Env)
	if command.WholeEnv != nil {
		process.Env = command.WholeEnv
	}
	process.Dir = command.Dir

	var stderr firstBytes
	process.Stdin, process.Stdout, process.Stderr = command.Stdin, stdout, &stderr
	// Its own process group lets one signal reach a site's wrapper script and the program behind it.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGTERM) }
	process.WaitDelay = time.Second
	err := process.Run()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = ErrNotInstalled
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return stderr.text.String(), err
}

// Detach starts a program that is nobody's child, so that no `wait` waits for it. It shares standard error unless that
// is a pipe, whose reader would wait for it too.
func Detach(words []string) error {
	process := exec.Command("/bin/sh", append([]string{"-c", `"$@" &`, "sh"}, words...)...)
	process.Dir, process.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if info, err := os.Stderr.Stat(); err == nil && info.Mode().IsRegular() {
		process.Stderr = os.Stderr
	}
	// The script's other open files, such as a lock or a pipe, must not be held either.
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if number, err := strconv.Atoi(entry.Name()); err == nil && number > 2 {
			process.ExtraFiles = make([]*os.File, max(number-2, len(process.ExtraFiles))) // nil closes it
		}
	}
	return errors.Join(err, process.Run())
}

// Become replaces this process by a program, which so gets its signals and gives its exit code. It returns only
// if that fails.
func Become(words []string) error {
	path, err := exec.LookPath(words[0])
	if errors.Is(err, exec.ErrNotFound) {
		err = fs.ErrNotExist
	}
	if err == nil || errors.Is(err, exec.ErrDot) {
		signal.Reset()
		err = syscall.Exec(path, words, os.Environ())
	}
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		err = syscall.Exec("/bin/sh", slices.Concat([]string{"sh", path}, words[1:]), os.Environ())
	}
	return fmt.Errorf("cannot run %s: %w", words[0], err)
}

// checkConfiguration saves the 60 seconds for which Slurm's commands retry a missing file.
func checkConfiguration(program string) error {
	path := os.Getenv("SLURM_CONF")
	if path == "" || daemonOf(program) == "" {
		return nil
	}
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return ErrNoConfiguration
	}
	return nil
}

// firstBytes keeps the start of a stream, where the cause of an error is.
type firstBytes struct{ text strings.Builder }

func (f *firstBytes) Write(p []byte) (int, error) {
	const kept = 64 << 10
	f.text.Write(p[:min(len(p), kept-f.text.Len())])
	return len(p), nil
}
