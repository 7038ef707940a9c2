// Package lab gives tests and benchmarks a real, throw-away Slurm cluster (tools/slurm-lab), and runs
// programs on it as its ordinary users: ana and bruno in account bio, and chloe in physics.
package lab

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// T is the part of testing.T that the lab needs, so that benchmarks can use it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Cleanup(func())
}

// Options changes the cluster.
type Options struct {
	// Conf and AccountingConf are lines for slurm.conf and slurmdbd.conf.
	Conf, AccountingConf string
	// Env is passed to slurm-lab: MAILPROG, DB_MEMORY.
	Env []string
}

// Lab is a running cluster.
type Lab struct {
	// Dir holds its configuration and logs. Work is a directory that every user may write to, where commands run.
	Dir, Work string
}

// Missing skips a test that cannot run here, with the reason. SFIT_TEST_NO_SKIP makes that a failure, as in CI.
func Missing(t T, reason string) {
	t.Helper()
	if os.Getenv("SFIT_TEST_NO_SKIP") != "" {
		t.Fatalf("cannot run, and SFIT_TEST_NO_SKIP forbids skipping: %s", reason)
	}
	t.Skipf("SKIPPED: %s", reason)
}

// Need skips the test unless every program is on PATH.
func Need(t T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program+" is not installed (.ci/run lists the packages)")
		}
	}
}

// Start starts a cluster that stops when the test and its subtests have ended.
func Start(t T, options Options) *Lab {
	t.Helper()
	Need(t, "slurmctld", "slurmd", "slurmdbd", "sacct", "munged", "mariadbd", "cc")
	if os.Getuid() != 0 {
		Missing(t, "the Slurm lab needs root")
	}
	dir := TempDir(t)
	l := Attach(dir)
	t.Cleanup(func() { must(t, exec.Command(Tool("slurm-lab"), "down", dir)) })
	up := exec.Command(Tool("slurm-lab"), "up", dir, strconv.Itoa(Ports(t)))
	up.Env = append(append(os.Environ(), options.Env...), "EXTRA_CONF="+options.Conf,
		"EXTRA_DBD_CONF="+options.AccountingConf)
	must(t, up)
	must(t, exec.Command("cc", "-O1", "-o", filepath.Join(l.Work, "burn"), Tool("burn.c")))
	return l
}

// Attach uses a cluster that slurm-lab has started already.
func Attach(dir string) *Lab { return &Lab{Dir: dir, Work: filepath.Join(dir, "work")} }

// TempDir makes a directory that other users can enter, with a path short enough for Unix sockets.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "sfit-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o755))
	return dir
}

// Root returns the directory of the source tree.
var Root = sync.OnceValue(func() string {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(module))
})

// Tool returns the path of a file in tools/.
func Tool(name string) string { return filepath.Join(Root(), "tools", name) }

// Ports reserves ten loopback ports in a row, also against other test processes, and returns the first.
// They lie below the kernel's ephemeral range, so no outgoing connection takes one.
func Ports(t T) int {
	t.Helper()
	const first, last, block = 21000, 29000, 10
	for offset := 0; offset < last-first; offset += block {
		port := first + (os.Getpid()*block*7+offset)%(last-first)
		// Listening on the block's last port is the lock.
		lock, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port+block-1))
		if err != nil {
			continue
		}
		t.Cleanup(func() { check(t, lock.Close()) })
		if areFree(port, block-1) {
			return port
		}
	}
	t.Fatalf("no free ports from %d to %d", first, last)
	return 0
}

func areFree(first, count int) bool {
	for port := first; port < first+count; port++ {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil || listener.Close() != nil {
			return false
		}
	}
	return true
}

// Hang freezes a daemon ("slurmctld", "slurmdbd", "slurmd-n1", "munged", "db") until the returned function is
// called, or the test ends.
func (l *Lab) Hang(t T, daemon string) (resume func()) {
	t.Helper()
	pid := l.pid(t, daemon)
	check(t, syscall.Kill(pid, syscall.SIGSTOP))
	resume = func() { _ = syscall.Kill(pid, syscall.SIGCONT) } //nolint:errcheck // it may have been stopped since
	t.Cleanup(resume)
	return resume
}

// Stop ends a daemon, and waits until it has gone. The returned function starts it again, unless it is "db".
func (l *Lab) Stop(t T, daemon string) (restart func()) {
	t.Helper()
	pid := l.pid(t, daemon)
	check(t, syscall.Kill(pid, syscall.SIGTERM))
	Eventually(t, daemon+" has gone", func() bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(status), ") Z ")
	})
	return func() {
		if node, isNode := strings.CutPrefix(daemon, "slurmd-"); isNode {
			must(t, l.Command("root", "slurmd", "-N", node))
			return
		}
		var args []string
		if daemon == "munged" {
			in := l.Dir + "/munge"
			args = []string{"--force", "--key-file=" + in + ".key", "--socket=" + in + ".sock", "--seed-file=" + in + ".seed",
				"--pid-file=" + in + "d.pid", "--log-file=" + l.Dir + "/log/munged.log"}
		}
		must(t, l.Command("root", daemon, args...))
		ping := map[string][]string{
			"slurmctld": {"squeue"}, "munged": {"squeue"}, "slurmdbd": {"sacctmgr", "show", "cluster"},
		}[daemon]
		Eventually(t, daemon+" answers", func() bool { return l.Run(t, "root", ping[0], ping[1:]...).Code == 0 })
	}
}

func (l *Lab) pid(t T, daemon string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(l.Dir, daemon+".pid"))
	check(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	check(t, err)
	return pid
}

// must runs a command that may leave daemons behind. They would keep a pipe open, so its output goes to a file.
func must(t T, command *exec.Cmd) {
	t.Helper()
	log, err := os.CreateTemp("", "sfit-log-")
	check(t, err)
	command.Stdout, command.Stderr = log, log
	runErr := command.Run()
	output, err := os.ReadFile(log.Name())
	check(t, err)
	check(t, log.Close())
	check(t, os.Remove(log.Name()))
	if runErr != nil {
		t.Fatalf("%s: %v\n%s", command, runErr, output)
	}
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
