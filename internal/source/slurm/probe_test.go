package slurm_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

func TestProbeReadsRealProcesses(t *testing.T) {
	// The kernel names a process after its file, and escapes nothing.
	dir := t.TempDir()
	program, argument := filepath.Join(dir, "a) R 1\nb"), "two\nlines "+strings.Repeat("long ", 400)+"end"
	if err := os.Symlink("/bin/sh", program); err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), program, "-c", "read line", argument)
	if _, err := child.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = child.Wait() }) //nolint:errcheck // it was killed
	pid := child.Process.Pid
	for name, script := range map[string]string{
		"scontrol": fmt.Sprintf("echo PID JOBID STEPID; echo %d 7 0 - -; echo %d 8 0 - -; echo -1 7 extern; echo 4194305 7 0",
			pid, os.Getpid()),
		"nvidia-smi": fmt.Sprintf(`case $2 in --query-gpu*) echo "GPU-a, 0, 85, 900, 40960, A100, new"
			echo "GPU-b, 1, [N/A], 5, 40960, A100" ;;
			*) echo "GPU-a, %d, 800"; echo "GPU-b, 1, 5" ;; esac`, pid),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))

	client := slurm.Client{Runner: slurm.System{}, Timeout: 10 * slurm.DefaultTimeout}
	views, err := client.ProbeHere(t.Context(), 7, "cn1")
	if err != nil || len(views) != 1 || len(views[0].Processes) != 1 {
		t.Fatalf("want the one live process of job 7: %+v, %v", views, err)
	}
	p, gpus := views[0].Processes[0], views[0].GPUs
	if p.PID != pid || p.Parent != os.Getpid() || p.Threads != 1 || p.RSS < 4*units.KiB || p.RSS > 64*units.MiB ||
		p.CPU.Or(1) > 0.2 {
		t.Errorf("%+v", p)
	}
	if want := strings.ReplaceAll(program+" -c read line "+argument, "\n", " "); p.Command != want {
		t.Errorf("command is %q", p.Command)
	}
	if p.GPUMemory.Or(0) != 800*units.MiB || p.GPUUse.Or(0) != 0.85 || len(gpus) != 1 || gpus[0].Name != "A100, new" {
		t.Errorf("%+v on %+v", p, gpus)
	}
	if others := views[0].OtherGPUs; len(others) != 1 || others[0].Use.IsKnown() {
		t.Errorf("other GPUs: %+v", others)
	}
}

type probeOutput string

func (text probeOutput) Run(_ context.Context, _ slurm.Command, stdout io.Writer) (string, error) {
	_, err := io.WriteString(stdout, string(text))
	return "", err
}

func TestProbeKeepsOnlyTheJobsWork(t *testing.T) {
	var text strings.Builder
	process := func(pid, parent int, step, state string, before, after int, command string) {
		const stat = " 0: %s %d %s %d %s %d 0 0 0 0 0 0 0 0 0 %d 0 0 0 20 0 1 0 %d 0 2\n"
		started := 9950 // half a second before the first reading
		if before < 0 {
			started = 10100
		} else {
			fmt.Fprintf(&text, stat, "before", pid, step, 100, state, parent, before, started)
		}
		fmt.Fprintf(&text, stat, "after", pid, step, 102, state, parent, after, started)
		fmt.Fprintf(&text, "10: node n2 100 4096 1\n 0: command %d %s\n", pid, command) // n2 never comes to its end
	}
	text.WriteString(" 0: node n1 100 65536 50\n")
	process(10, 1, "0", "R", 100, 700, "three cores")
	process(11, 10, "0", "R", -1, 50, "born a second ago")
	process(12, 10, "0", "Z", 0, 0, "")
	process(20, 1, "extern", "S", 0, 0, "sleep 100000000")
	process(21, 1, "0", "S", 0, 0, "slurmstepd: [7.0]")
	process(30, 1, "2", "S", 0, 0, "/bin/sh -s sfit-probe 7")
	process(31, 30, "2", "S", 0, 0, "sleep 1")
	text.WriteString(" 0: end\n")

	client := slurm.Client{Runner: probeOutput(text.String())}
	views, err := client.ProbeByStep(t.Context(), job.ID{Number: 7}, 7, []string{"n1", "n2"}, 0)
	if err != nil || len(views) != 1 {
		t.Fatalf("%+v, %v", views, err)
	}
	var got []string
	for _, p := range views[0].Processes {
		got = append(got, fmt.Sprint(p.Command, " ", p.CPU.Or(-1), " ", p.RSS))
	}
	if want := "three cores 300% 128 KiB; born a second ago 50% 128 KiB"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}
