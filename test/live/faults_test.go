package live_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/terminal"
)

func TestDeadNodeCostsItsOwnJob(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	spread := startAndWait(t, l, "ana", "srun ./burn 100 0 600", 200, "-J", "spread", "-N2", "-n2")
	startAndWait(t, l, "ana", "./burn 50 0 600", 50, "-J", "other", "-p", "gpu")
	term := openTop(t, l, "ana", 160, 30, "--timeout", "4s")
	const whole = `spread .* 2\d\dM +2\d\dM `
	term.Expect(whole, `other .* 5\d(\.\d)?M `)

	restart := l.Stop(t, "slurmd-n2")
	// Without the dead node's step, sstat's answer would read as a job that holds 10 MiB.
	term.Expect(whole+`.* stale`, `These figures are .* old`, `other .* \ds( +idle)?$`)
	lab.Eventually(t, "ps shows the node that answers, and names the other", func() bool {
		r := l.Sfit(t, "ana", "ps", spread, "--timeout", "4s")
		return r.Code == 3 && strings.Contains(r.Stdout, "burn 100") && strings.Contains(r.Stderr, "n2 did not answer")
	})
	restart()
	term.Expect(whole, `!stale`)
}

func TestHungDaemons(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	id := startAndWait(t, l, "ana", "./burn 100 0 600", 100, "-J", "steady", "-w", "n1")
	term := openTop(t, l, "ana", 80, 24, "--timeout", "3s")
	const figures = `steady +run .* 10\dM +10\dM `
	term.Expect(figures)

	resume := l.Hang(t, "slurmctld")
	term.Expect(`^STALE for .*slurmctld`, figures+`.* stale`)
	resume()
	term.Expect(`!STALE|stale`, figures)

	resume = l.Hang(t, "slurmdbd")
	lab.Eventually(t, "the overview has all but accounting's panels", func() bool {
		r := l.Sfit(t, "ana")
		return r.Code == 3 && strings.Contains(r.Stdout, "steady") && strings.Contains(r.Stdout, "slurmdbd")
	})
	leaveWhile(t, term, "sacct", 0)
	resume()

	resume = l.Hang(t, "slurmd-n1")
	as := func(name string, args ...string) *exec.Cmd { return l.Command("ana", name, args...) }
	leaveWhile(t, terminal.Open(t, as, 80, 24, lab.Binary(t), "ps", id, "--timeout", "5m"), "srun", 130)
	resume()
	if state := l.Output(t, "ana", "squeue", "-h", "-o", "%T", "-j", id); state != "RUNNING" {
		t.Errorf("after an interrupted probe the job is %s", state)
	}
}

// leaveWhile presses Ctrl-C while sfit waits for a program, which must then end too.
func leaveWhile(t *testing.T, term *terminal.Terminal, program string, code int) {
	t.Helper()
	var children []string
	lab.Eventually(t, "sfit runs "+program, func() bool {
		children = strings.Fields(lab.Capture(t, exec.Command("pgrep", "-x", "-P", strconv.Itoa(term.PID()), program)).Stdout)
		return len(children) > 0
	})
	term.Press("C-c")
	term.ExpectExit(code)
	for _, pid := range children {
		if _, err := os.Stat(filepath.Join("/proc", pid)); err == nil {
			t.Errorf("%s (pid %s) was left behind", program, pid)
		}
	}
}
