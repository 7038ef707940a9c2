package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/test/outcome"
)

// Result is what a command printed, and its exit code.
type Result = outcome.Result

// Home returns the user's home directory on the lab, which starts empty.
func (l *Lab) Home(login string) string { return filepath.Join(l.Dir, "home-"+login) }

// Command prepares a command to run as a user, in Work, with a clean environment.
func (l *Lab) Command(login, name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir = l.Work
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "SLURM_CONF=" + filepath.Join(l.Dir, "slurm.conf"), "HOME=" + l.Home(login),
		"USER=" + login, "LANG=C.UTF-8",
	}
	if zone := os.Getenv("TZ"); zone != "" {
		command.Env = append(command.Env, "TZ="+zone)
	}
	account, err := user.Lookup(login)
	if err != nil {
		command.Err = err
		return command
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	command.Err = errors.Join(command.Err, uidErr, gidErr, os.MkdirAll(l.Home(login), 0o700),
		os.Chown(l.Home(login), uid, gid))
	return command
}

// Capture runs a command to its end.
func Capture(t T, command *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// Run runs a command as a user.
func (l *Lab) Run(t T, login, name string, args ...string) Result {
	t.Helper()
	return Capture(t, l.Command(login, name, args...))
}

// Output runs a command that must succeed, and returns what it printed, trimmed.
func (l *Lab) Output(t T, login, name string, args ...string) string {
	t.Helper()
	result := l.Run(t, login, name, args...)
	if result.Code != 0 {
		t.Fatalf("%s %q: exit code %d\n%s%s", name, args, result.Code, result.Stdout, result.Stderr)
	}
	return strings.TrimSpace(result.Stdout)
}

// Sfit runs the built program as a user.
func (l *Lab) Sfit(t T, login string, args ...string) Result {
	t.Helper()
	return l.Run(t, login, Binary(t), args...)
}

// Submit submits a one-line script with a limit of ten minutes, and returns the job's id.
// In it, `./burn MIB CPU_SECONDS SLEEP_SECONDS` holds that memory and spends that time.
func (l *Lab) Submit(t T, login, script string, options ...string) string {
	t.Helper()
	return l.Output(t, login, "sbatch",
		append(append([]string{"--parsable", "-t", "10"}, options...), "--wrap", script)...)
}

// WaitState waits until accounting has the job's last attempt in a state such as RUNNING.
func (l *Lab) WaitState(t T, id, state string) {
	t.Helper()
	Eventually(t, "job "+id+" is "+state, func() bool {
		return strings.HasPrefix(l.Run(t, "root", "sacct", "-nPX", "-o", "State", "-j", id).Stdout, state)
	})
}

// WaitEnded waits until the jobs have left the queue, and they and all their steps have ended in accounting.
func (l *Lab) WaitEnded(t T, ids ...string) {
	t.Helper()
	for _, id := range ids {
		Eventually(t, "job "+id+" has ended", func() bool {
			if l.Run(t, "root", "squeue", "-h", "-j", id).Stdout != "" {
				return false
			}
			ends := l.Run(t, "root", "sacct", "-nP", "-o", "End,JobName,Partition", "-j", id).Stdout
			return ends != "" && !strings.Contains(ends, "Unknown") &&
				!strings.Contains(ends, "|allocation|\n") // see job.IsStandIn
		})
	}
}

// Eventually waits for a condition. Its limit is generous, since tests share a small machine.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	const limit, pause = 5 * time.Minute, 400 * time.Millisecond
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(pause) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// AddHourOfUse gives a cluster made-up sums for sreport, in the hour of a moment. Of 3,600 s on 32 CPUs, 50,000 are
// allocated, 10,000 down, 20,000 planned down, 30,000 idle and 5,200 planned.
func (l *Lab) AddHourOfUse(t T, cluster string, at time.Time) {
	t.Helper()
	// The order of the columns is the same in every release, but not their names.
	row := fmt.Sprintf("replace into %s_usage_hour_table values (0, 0, 0, 1, %d, 32, 50000, 10000, 20000, 30000, 5200, 0)",
		cluster, at.Truncate(time.Hour).Unix())
	l.Output(t, "root", "mariadb", "-S", filepath.Join(l.Dir, "db.sock"), "-e", row, "slurm_acct_db")
}

// Release returns the release of the first Slurm on PATH, which is the one that labs run.
func Release(t T) cluster.Version {
	t.Helper()
	Need(t, "slurmd")
	command := exec.Command("slurmd", "-V")
	command.Env = append(os.Environ(), "SLURM_CONF=/dev/null")
	return cluster.ParseVersion(Capture(t, command).Stdout)
}
