package record_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// A busy machine gives a job less CPU than it wants. So CPU figures are held to what the kernel says that the job got,
// and a finding about cores is asked for only if the job really had that shape.
func TestOnTheLab(t *testing.T) {
	c := start(t)
	t.Run("serial then parallel", c.serialThenParallel)
	t.Run("two lopsided nodes", c.lopsided)
	var sideBySide sync.WaitGroup // t.Parallel would run only two at a time
	for name, test := range map[string]func(*testing.T){
		"healthy": c.healthy, "leak": c.leak, "shared pages": c.sharedPages, "GPU": c.gpu,
		"harmless": c.harmless, "cannot write": c.cannotWrite, "running": c.running, "jobstats": c.jobstats,
		"submit": c.submit,
	} {
		sideBySide.Go(func() { t.Run(name, test) })
	}
	sideBySide.Wait()
	t.Run("killed for memory", c.killedForMemory)
}

func (c cluster) serialThenParallel(t *testing.T) {
	id := c.run(t, "./shape 1 1 0 0 18; ./shape 4 1 0 0 9", "-c4")
	r, kernel := c.recorded(t, "ana", id), c.truths(t, id)
	near(t, "CPU time", r.Recording.CPU, kernel[0].cpu+kernel[1].cpu, 0.1)
	var serial float64
	for _, s := range r.Recording.Samples[:18+2] {
		serial += s.Busy * s.Span
	}
	if serial > kernel[0].cpu*1.05+0.1 {
		t.Errorf("the serial phase shows %.2f s of CPU time, and had %.2f", serial, kernel[0].cpu)
	}
	if name := r.Recording.Programs[0].Name; name != "shape" {
		t.Errorf("the busiest program is %q", name)
	}
	t.Logf("the phases got %.2f and %.2f cores; findings: %v", kernel[0].busy(), kernel[1].busy(), r.shapes())
	if kernel[0].busy() > 0.5 && kernel[1].busy() > 1.6 && !slices.Equal(r.shapes(), []string{"serial_phase"}) {
		t.Errorf("findings: %v", r.shapes())
	}
}

func (c cluster) lopsided(t *testing.T) {
	// Both nodes' steps take all their CPUs, which they could not if the recorder's step held one.
	id := c.run(t, `srun sh -c '[ $SLURM_PROCID = 1 ] && exec ./shape 1 1 600 0 21 || exec ./shape 0 0 200 0 21'`,
		"-N2", "-n2", "--mem=2G", "-J", "lopsided")
	r := c.recorded(t, "ana", id)
	if len(r.Recording.Nodes) != 2 || !slices.Contains(r.shapes(), "uneven_nodes") {
		t.Fatalf("nodes: %+v; findings: %v", r.Recording.Nodes, r.shapes())
	}
	for _, kernel := range c.truths(t, id) {
		var used float64
		for _, s := range r.Recording.Samples {
			if s.Node == kernel.node {
				used += s.Busy * s.Span
			}
		}
		near(t, kernel.node+"'s CPU time", used, kernel.cpu, 0.2)
	}
	near(t, "n1's memory", r.Recording.Nodes[0].Memory/mebibyte, 200, 0)
	near(t, "n2's memory", r.Recording.Nodes[1].Memory/mebibyte, 600, 0)
	near(t, "the job's memory", r.Memory/mebibyte, 800, 0)
	if codes := c.Output(t, "ana", "sacct", "-nPX", "-j", id, "-o", "ExitCode,DerivedExitCode"); codes != "0:0|0:0" {
		t.Errorf("exit codes: %s", codes)
	}
}

func (c cluster) healthy(t *testing.T) {
	id := c.run(t, "./shape 1 1 200 0 24", "--mem=400M")
	r, kernel := c.recorded(t, "ana", id), c.truths(t, id)[0]
	near(t, "CPU time", r.Recording.CPU, kernel.cpu, 0.1)
	near(t, "memory", r.Memory/mebibyte, 200, 0)
	if !r.Recording.Whole || len(r.shapes()) > 0 || kernel.busy() > 0.7 && len(r.Findings) > 0 {
		t.Errorf("whole: %v; findings: %v", r.Recording.Whole, r.Findings)
	}
	if other := c.report(t, "bruno", id); other.Recording != nil || other.Source != "slurm" {
		t.Errorf("bruno sees %+v", other)
	}
}

func (c cluster) leak(t *testing.T) {
	r := c.recorded(t, "ana", c.run(t, "./shape 0 0 0 6 62", "--mem=1G"))
	near(t, "memory", r.Memory/mebibyte, 60*6, 0)
	if !slices.Contains(r.shapes(), "memory_grows") {
		t.Errorf("findings: %v", r.shapes())
	}
}

// Slurm counts the pages once for each process.
func (c cluster) sharedPages(t *testing.T) {
	id := c.run(t, "./shape 4 0 500 0 12", "--mem=8G", "-J", "forks")
	r := c.recorded(t, "ana", id)
	near(t, "memory", r.Memory/mebibyte, 500, 0)
	var answer struct {
		Advice []struct {
			Memory float64 `json:"memory_peak_per_node_bytes"`
		}
	}
	c.Sfit(t, "ana", "advise", id, "--json").Decode(t, &answer)
	near(t, "the memory that advice rests on", answer.Advice[0].Memory/mebibyte, 500, 0)
}

// The job's GPU is one of two, in the words of nvidia-smi's manual.
func (c cluster) gpu(t *testing.T) {
	const standIn = `#!/bin/sh
own=$CUDA_VISIBLE_DEVICES
while :; do printf '%s, GPU-aaaa, 20, 4096\n%s, GPU-bbbb, 100, 80000\n' $own $((1 - own)); sleep 0.05; done
`
	dir := lab.TempDir(t)
	if err := os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte(standIn), 0o755); err != nil {
		t.Fatal(err)
	}
	id := c.Submit(t, "ana", "PATH="+dir+":$PATH "+c.record+" -- ./shape 0 0 0 0 40", "-p", "gpu", "--gres=gpu:1")
	c.WaitEnded(t, id)
	r := c.recorded(t, "ana", id)
	near(t, "GPU use", r.Recording.GPU, 0.2, 0)
	near(t, "CPU time, without the recorder's and nvidia-smi's", r.Recording.CPU, c.truths(t, id)[0].cpu, 0.1)
}

func (c cluster) harmless(t *testing.T) {
	script := c.record + "\nwait\n" + // a second recorder leaves, and neither is waited for
		"echo in | " + c.record + ` -- sh -c 'cat; exit 7'; echo $?` + "\n" +
		c.record + ` -- sh -c 'trap "echo warned" USR1; kill -USR1 $$'` + "\n" +
		"./shape 0 0 0 0 2 >/dev/null; exit 5"
	id := c.run(t, script)
	if output := c.output(t, id); output != "in\n7\nwarned\n" {
		t.Errorf("the output is %q", output)
	}
	if code := c.Output(t, "ana", "sacct", "-nPX", "-j", id, "-o", "ExitCode"); code != "5:0" {
		t.Errorf("the exit code is %s", code)
	}
	lab.Eventually(t, "the job's recorders have gone", func() bool {
		return c.Run(t, "ana", "sh", "-c", `grep -slzx SLURM_JOB_ID=`+id+` /proc/[0-9]*/environ |
			xargs -r grep -slzx SLURM_CONF=$SLURM_CONF`).Stdout == ""
	})
}

func (c cluster) cannotWrite(t *testing.T) {
	id := c.Submit(t, "ana", "set -e; XDG_STATE_HOME=/etc/passwd "+c.record+"; echo went on")
	c.WaitEnded(t, id)
	if output := c.output(t, id); strings.Count(output, "nothing is recorded") != 1 ||
		!strings.HasSuffix(output, "went on\n") {
		t.Errorf("the output is %q", output)
	}
}

func (c cluster) running(t *testing.T) {
	id := c.Submit(t, "ana", "trap '' USR1; "+c.record+"; ./shape 0 0 150 0 100000")
	c.WaitState(t, id, "RUNNING")
	samples := func() int {
		if r := c.report(t, "ana", id); r.Recording != nil && r.Recording.Memory >= 150*mebibyte {
			return len(r.Recording.Samples)
		}
		return 0
	}
	lab.Eventually(t, "the running job has a timeline", func() bool { return samples() > 0 })
	c.Sfit(t, "ana", id, "--verbose").Expect(t, 0, "MiB of memory", "without page cache")
	c.Output(t, "ana", "scancel", "--full", "--signal=USR1", id)
	before := samples()
	lab.Eventually(t, "the recorder outlives a signal", func() bool { return samples() > before+3 })
	c.Output(t, "ana", "scancel", id)
}

func (c cluster) submit(t *testing.T) {
	c.Output(t, "ana", "sh", "-c", `printf '#!/bin/sh -e\n#SBATCH -t 5\n./shape 0 0 $1 0 99\n' > submitted.sh`)
	id := c.Output(t, "ana", lab.Binary(t), "submit", "submitted.sh", "--record", "--parsable", "--as-written", "--",
		"120")
	lab.Eventually(t, "the job is recorded", func() bool {
		return regexp.MustCompile(`12\d MiB without page cache`).MatchString(c.Sfit(t, "ana", id, "--verbose").Stdout)
	})
	c.Sfit(t, "ana", id, "--verbose").Expect(t, 0, "submitted.sh", "every 5s")
	c.Output(t, "ana", "scancel", id)
	c.WaitEnded(t, id)
	c.Sfit(t, "ana", "retry", id, "--cancelled", "--dry-run").Expect(t, 0, "/recordings/scripts/", "!has changed")
	c.Output(t, "ana", "sh", "-c", "echo corrected >> submitted.sh")
	c.Sfit(t, "ana", "retry", id, "--cancelled", "--dry-run").Expect(t, 0, c.Work+"/submitted.sh", "has changed", "!/recordings/")
}

// It comes last, since it makes the lab enforce memory limits.
func (c cluster) killedForMemory(t *testing.T) {
	c.Output(t, "root", "sh", "-c", `echo JobAcctGatherParams=OverMemoryKill >>$SLURM_CONF && scontrol reconfigure`)
	id := c.Submit(t, "chloe", c.record+"; ./shape 0 0 200 5 200", "--mem=300M")
	c.WaitEnded(t, id)
	r := c.recorded(t, "chloe", id)
	last := r.Recording.Samples[len(r.Recording.Samples)-1]
	if r.Findings[0].Code != "out_of_memory" || !r.Recording.Whole || r.Recording.Memory < 285*mebibyte {
		t.Errorf("findings: %v; whole: %v; the last sample: %+v", r.Findings, r.Recording.Whole, last)
	}
	near(t, "the peak, beside Slurm's", r.Recording.Memory/mebibyte, r.Memory/mebibyte, 30)
}
