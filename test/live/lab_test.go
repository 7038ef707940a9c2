package live_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/terminal"
)

type process struct {
	Node, Step, Command string
	PID                 int
	CPUPercent          float64 `json:"cpu_percent"`
	CPUUsed             float64 `json:"cpu_used_seconds"`
	RSS                 int64   `json:"rss_bytes"`
}

// burners returns the processes of the lab's test program among those that sfit ps printed.
func burners(t *testing.T, result lab.Result) (found []process) {
	t.Helper()
	var answer struct{ Processes []process }
	result.Decode(t, &answer)
	for _, p := range answer.Processes {
		if strings.Contains(p.Command, "sfit-probe") || strings.HasPrefix(p.Command, "sleep 1") {
			t.Errorf("the probe shows itself: %+v", p)
		}
		if program, _, _ := strings.Cut(p.Command, " "); strings.HasSuffix(program, "/burn") {
			found = append(found, p)
		}
	}
	return found
}

// startAndWait submits a job, and waits until so many of its burners hold their memory.
func startAndWait(t *testing.T, l *lab.Lab, login, script string, mebibytes int, options ...string) string {
	t.Helper()
	id := l.Submit(t, login, script, options...)
	lab.Eventually(t, "job "+id+" holds its memory", func() bool {
		held := 0
		for line := range strings.Lines(l.Run(t, login, "sstat", "-anP", "--noconvert", "-o", "NTasks,AveRSS", "-j", id).Stdout) {
			var tasks, bytes int
			if _, err := fmt.Sscanf(line, "%d|%d", &tasks, &bytes); err == nil {
				held = max(held, tasks*bytes>>20)
			}
		}
		return held >= mebibytes
	})
	return id
}

func openTop(t *testing.T, l *lab.Lab, login string, width, height int, args ...string) *terminal.Terminal {
	t.Helper()
	as := func(name string, args ...string) *exec.Cmd { return l.Command(login, name, args...) }
	return terminal.Open(t, as, width, height, append([]string{lab.Binary(t), "top", "--interval", "5s"}, args...)...)
}

func probesOf(t *testing.T, l *lab.Lab, id string) int {
	t.Helper()
	return strings.Count(l.Output(t, "root", "sacct", "-nP", "-o", "JobName", "-j", id), "sfit-probe")
}

func TestOnTheLab(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	for name, test := range map[string]func(*testing.T, *lab.Lab){
		"ps": testPs, "ps without srun": testPsWithoutSrun, "ps of components": testPsOfComponents,
		"busy": testBusy, "a job's life": testLife, "overview": testOverview,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, l)
		})
	}
}

func testPs(t *testing.T, l *lab.Lab) {
	startAndWait(t, l, "bruno", "./burn 40 0 600", 40, "-w", "n1")
	id := startAndWait(t, l, "bruno", "srun -n2 ./burn 250 1 600", 500, "-J", "live", "-n2", "-w", "n1", "--mem=2G")
	found := burners(t, l.Sfit(t, "bruno", "ps", id, "--json"))
	if len(found) != 2 {
		t.Fatalf("want the job's two processes, and not its neighbour's: %+v", found)
	}
	for _, p := range found {
		if p.RSS < 250<<20 || p.RSS > 260<<20 || p.Node != "n1" || p.Step != "0" {
			t.Errorf("want about 250 MiB in step 0 on n1: %+v", p)
		}
	}
	if r := l.Sfit(t, "ana", "ps", id); r.Code != 1 || !strings.Contains(r.Stderr, "belongs to bruno") {
		t.Errorf("another user's job: %+v", r)
	}
	if r := l.Sfit(t, "ana", "top", "-u", "bruno"); r.Code != 0 || !strings.Contains(r.Stdout, "owner only") {
		t.Errorf("another user's row: %+v", r)
	}

	l.Output(t, "bruno", "scancel", id)
	l.WaitEnded(t, id)
	if report := l.Sfit(t, "bruno", id, "--json").Stdout; probesOf(t, l, id) != 1 || strings.Contains(report, "sfit-probe") {
		t.Errorf("want one probe in accounting, and none in the report:\n%s", report)
	}
}

func testPsWithoutSrun(t *testing.T, l *lab.Lab) {
	id := startAndWait(t, l, "chloe", "srun ./burn 30 0 600", 60, "-N2", "-n2", "--mem=200M")
	nodesOf := func(environment []string, args ...string) (nodes string) {
		for _, p := range burners(t, l.Run(t, "chloe", "env", append(append(environment, lab.Binary(t), "ps", id, "--json"), args...)...)) {
			nodes += p.Node + " "
		}
		return nodes
	}
	// The lab's nodes are all this host, so its ssh need only run the command, as sshd would: through a shell.
	dir := lab.TempDir(t)
	ssh := "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; shift 2; echo Welcome; exec sh -c \"$*\"\n"
	if err := os.WriteFile(filepath.Join(dir, "ssh"), []byte(ssh), 0o755); err != nil {
		t.Fatal(err)
	}
	if got := nodesOf([]string{"PATH=" + dir + ":" + os.Getenv("PATH"), "SFIT_LIVE_PROBE=ssh"}); got != "n1 n2 " {
		t.Errorf("by ssh: found processes on %q", got)
	}
	if got := nodesOf([]string{"SLURMD_NODENAME=n2"}, "--node", "n2"); got != "n2 " {
		t.Errorf("on the node itself: found processes on %q", got)
	}
	// Settings left by another job must not shape the probe's step.
	if got := nodesOf([]string{"SLURM_NTASKS=99", "SRUN_CPUS_PER_TASK=99", "SLURM_MEM_PER_CPU=99999"}); got != "n1 n2 " {
		t.Errorf("by srun: found processes on %q", got)
	}
	lab.Eventually(t, "the probe is in accounting", func() bool { return probesOf(t, l, id) > 0 })
	if probes := probesOf(t, l, id); probes != 1 {
		t.Errorf("%d steps were taken, and only srun's should be", probes)
	}
}

func testPsOfComponents(t *testing.T, l *lab.Lab) {
	id := startAndWait(t, l, "bruno", "srun ./burn 20 0 600 : ./burn 30 0 600", 20, "-p", "smt", ":", "-t", "10", "-p", "gpu")
	lab.Eventually(t, "ps finds each component's process", func() bool {
		r := l.Sfit(t, "bruno", "ps", id, "--csv", "-o", "job,node,command")
		if r.Code != 0 {
			t.Fatalf("%+v", r)
		}
		return regexp.MustCompile(`(?s)\+0,ht1,\S+/burn 20 .*\+1,g1,\S+/burn 30 `).MatchString(r.Stdout)
	})
}

// testBusy compares with what the kernel gave the job, which is a whole core only if the machine has one free.
func testBusy(t *testing.T, l *lab.Lab) {
	id := startAndWait(t, l, "ana", "./burn 10 600", 10, "-p", "gpu", "-c2")
	defer l.Output(t, "ana", "scancel", id)
	pid := burners(t, l.Sfit(t, "ana", "ps", id, "--json"))[0].PID
	agrees := func(measure func() float64) bool {
		before := readClocks(t, pid)
		got := measure()
		after := readClocks(t, pid)
		want := (after.ticks - before.ticks) / (after.uptime - before.uptime)
		t.Logf("sfit shows %.0f%%, and the kernel gave %.0f%%", got, want)
		return got > 0 && math.Abs(got-want) < 15
	}
	lab.Eventually(t, "ps agrees with the kernel", func() bool {
		return agrees(func() float64 { return burners(t, l.Sfit(t, "ana", "ps", id, "--json"))[0].CPUPercent })
	})
	lab.Eventually(t, "top agrees with the kernel", func() bool {
		return agrees(func() float64 {
			var answer struct{ Jobs []process }
			l.Sfit(t, "ana", "top", id, "--json", "--interval", "10s").Decode(t, &answer)
			return answer.Jobs[0].CPUPercent
		})
	})
}

// clocks has a process's CPU time in hundredths of a second, and the time in seconds.
type clocks struct{ ticks, uptime float64 }

func readClocks(t *testing.T, pid int) (c clocks) {
	t.Helper()
	text := lab.Capture(t, exec.Command("awk", `NR == 1 { print $14 + $15 } NR == 2 { print $1 }`, fmt.Sprintf("/proc/%d/stat", pid), "/proc/uptime")).Stdout
	if _, err := fmt.Sscan(text, &c.ticks, &c.uptime); err != nil {
		t.Fatal(err)
	}
	return c
}

func testLife(t *testing.T, l *lab.Lab) {
	id := l.Submit(t, "ana", "./burn 95 1 600", "-J", "red\x1b[31m", "-p", "smt", "--mem=100M", "--hold")
	term := openTop(t, l, "ana", 80, 24, "--name", "red*")
	term.Expect(`^>` + id + ` +red\\x1b\[31m +wait +\d+ held by its owner`)
	term.Press("Enter")
	term.Expect(`scontrol release ` + id)
	l.Output(t, "ana", "scontrol", "release", id)
	term.Expect(`^Memory .* 9\d(\.\d)? MiB of 100 MiB`, `Memory is near the limit`, `p reads them`)
	if probes := probesOf(t, l, id); probes != 0 {
		t.Errorf("%d probes that nobody asked for", probes)
	}
	term.Press("p")
	term.Expect(`^ht1 +batch +\d+ .* 9\d(\.\d)? MiB .*burn 95 1 600`)
	l.Output(t, "ana", "scancel", id)
	term.Expect(`^`+id+` .*CANCELLED`, `^Memory .* of 100 MiB`, `r ask again`, `!Asking Slurm`)
	term.Press("Left")
	term.Expect(`: 1 ended`, `CANCELLED after \d+.*; Enter shows its report`)
	term.Press("q")
	term.ExpectExit(0)
}

func testOverview(t *testing.T, l *lab.Lab) {
	l.WaitEnded(t, l.Submit(t, "ana", "exit 3", "-J", "broken", "-p", "gpu", "-q", "annual"))
	startAndWait(t, l, "ana", "./burn 120 0 600", 120, "-J", "holder", "-p", "gpu", "--mem=1G")
	l.Submit(t, "ana", "true", "-J", "later", "--begin=now+1day")
	r := l.Sfit(t, "ana", "--timeout", "60s")
	for _, want := range []string{`holder .* 12\d MiB .* 1 GiB`, `later .* waits for its begin time`, `broken +FAILED`, `annual`} {
		if !regexp.MustCompile(want).MatchString(r.Stdout) || r.Code != 0 {
			t.Errorf("no %q in: %+v", want, r)
		}
	}
}
