package jobs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// each checks the command lines at the same time, since most only wait.
func each(t *testing.T, lines []string, check func(t *testing.T, line string)) {
	var checks sync.WaitGroup
	for _, line := range lines {
		checks.Go(func() { t.Run(line, func(t *testing.T) { check(t, line) }) })
	}
	checks.Wait()
}

// site is a lab with one job that has ended and one that is held, and the commands that need each daemon.
type site struct {
	*lab.Lab
	ended, held                    string
	needController, needAccounting []string
}

func (s site) sfit(t *testing.T, line string) lab.Result {
	return s.Sfit(t, "ana", strings.Fields(line)...)
}

// fail checks that each command gives one line that names the cause.
func (s site) fail(t *testing.T, lines []string, timeout, cause string) {
	each(t, lines, func(t *testing.T, line string) { expectOneLine(t, s.sfit(t, line+" --timeout "+timeout), cause) })
}

// What must succeed is given time, so that a loaded machine does not look like a hung daemon.
const soon, patient = "1s", "5m"

func TestOutages(t *testing.T) {
	t.Parallel()
	s := site{Lab: lab.Start(t, lab.Options{})}
	s.ended, s.held = s.Submit(t, "ana", "true"), s.Submit(t, "ana", "true", "--hold")
	s.WaitEnded(t, s.ended)
	s.needController = []string{"queue", "why " + s.held, "top", "ps " + s.held, "share"}
	s.needAccounting = []string{s.ended + " --no-store", "jobs", "jobs --no-store",
		"advise", "report users", "wait", "export", "sync", "digest"}

	t.Run("no home", s.testNoHome)
	t.Run("a closed pipe", s.testClosedPipe)
	t.Run("the controller", s.testController)
	t.Run("munged hangs", func(t *testing.T) {
		s.Hang(t, "munged")
		s.fail(t, []string{s.ended + " --no-store", "queue"}, soon, "did not answer")
	})
	t.Run("munged has stopped", func(t *testing.T) {
		restart := s.Stop(t, "munged")
		s.fail(t, slices.Concat(s.needController, s.needAccounting), patient, "munged")
		restart()
	})
	t.Run("Ctrl-C", s.testInterrupt)
	for _, daemon := range []string{"slurmdbd", "db"} {
		t.Run(daemon+" hangs", func(t *testing.T) {
			s.Hang(t, daemon)
			s.withoutAccounting(t, soon, "(slurmdbd) did not answer")
		})
	}
	for _, daemon := range []string{"db", "slurmdbd"} {
		t.Run(daemon+" has stopped", func(t *testing.T) {
			s.Stop(t, daemon)
			s.withoutAccounting(t, patient, "(slurmdbd) cannot be reached")
		})
	}
}

func (s site) withoutAccounting(t *testing.T, timeout, cause string) {
	s.fail(t, s.needAccounting, timeout, cause)
	s.sfit(t, s.ended+" --timeout "+timeout).Expect(t, 3, "COMPLETED", "from the store", cause)
	s.sfit(t, "queue --timeout "+patient).Expect(t, 0, "held")
	s.sfit(t, "jobs --offline --timeout "+patient).Expect(t, 0, "COMPLETED")
}

func (s site) testController(t *testing.T) {
	without := func(cause string) {
		s.fail(t, s.needController, soon, cause)
		s.sfit(t, s.ended).Expect(t, 0, "COMPLETED")
	}
	resume := s.Hang(t, "slurmctld")
	without("(slurmctld) did not answer")
	s.sfit(t, "doctor --timeout "+soon).Expect(t, 1, "(slurmctld) did not answer")
	s.Sfit(t, "chloe", s.ended).Expect(t, 0, "COMPLETED") // she has no settings cached
	resume()
	restart := s.Stop(t, "slurmctld")
	without("(slurmctld)")
	restart()
}

func (s site) testNoHome(t *testing.T) {
	run := func(t *testing.T, line string, home ...string) lab.Result {
		command := s.Command("ana", lab.Binary(t), append(strings.Fields(line), "--timeout", patient)...)
		command.Env = append(slices.DeleteFunc(command.Env, func(setting string) bool { return strings.HasPrefix(setting, "HOME=") }), home...)
		return lab.Capture(t, command)
	}
	each(t, []string{"", s.ended, "jobs", "advise", "report users", "queue", "quota"}, func(t *testing.T, line string) {
		run(t, line).Expect(t, 0, "ana")
		run(t, line, "HOME="+filepath.Join(s.Dir, "not-mounted")).Expect(t, 0, "ana")
	})
	expectOneLine(t, run(t, "sync"), "name a file with --store")
}

func (s site) testClosedPipe(t *testing.T) {
	each(t, []string{"", s.ended, "jobs --json", "jobs --csv", "export", "queue", "report --html -", "--help"}, func(t *testing.T, line string) {
		reader, writer, err := os.Pipe()
		if err != nil || reader.Close() != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		command := s.Command("ana", lab.Binary(t), append(strings.Fields(line), "--timeout", patient)...)
		command.Stdout, command.Stderr = writer, &stderr
		if err := command.Run(); err != nil && err.Error() != "signal: broken pipe" || stderr.Len() > 0 {
			t.Errorf("%v: %s", err, &stderr)
		}
		if err := writer.Close(); err != nil {
			t.Error(err)
		}
	})
}

func (s site) testInterrupt(t *testing.T) {
	s.sfit(t, "sync").Expect(t, 0)
	s.Hang(t, "slurmdbd")
	each(t, []string{s.ended, "--wait " + s.ended, "jobs --no-store", "sync", "export --output jobs.csv"}, func(t *testing.T, line string) {
		command := s.Command("ana", lab.Binary(t), append(strings.Fields(line), "--timeout", patient)...)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		var child string
		lab.Eventually(t, "sfit asks accounting", func() bool {
			child = childNamed(command.Process.Pid, "sacct")
			return child != ""
		})
		if err := command.Process.Signal(syscall.SIGINT); err != nil || command.Wait() == nil || command.ProcessState.ExitCode() != 130 {
			t.Errorf("after Ctrl-C: %v, %v", err, command.ProcessState)
		}
		if _, err := os.Stat(child); err == nil {
			t.Errorf("Ctrl-C left %s behind", child)
		}
	})
	if left, err := filepath.Glob(filepath.Join(s.Work, "*jobs.csv*")); err != nil || len(left) > 0 {
		t.Errorf("an interrupted export left %v (%v)", left, err)
	}
}

// childNamed returns the /proc directory of a process's child.
func childNamed(parent int, name string) string {
	paths, err := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, readErr := os.ReadFile(path)
		if fields := strings.Fields(string(stat)); err == nil && readErr == nil && len(fields) > 3 && fields[1] == "("+name+")" && fields[3] == fmt.Sprint(parent) {
			return filepath.Dir(path)
		}
	}
	return ""
}
