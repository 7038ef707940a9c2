package sampler

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// node is a made-up root folder, in which process 10 is the recorder of job 7.
type node struct {
	*testing.T
	root    string
	sampler *Sampler
	now     time.Time
}

type fake struct {
	pid, parent, ticks, childTicks, readBytes int
	mebibytes, pssMebibytes                   int
	isFork                                    bool
	job                                       string
}

func newNode(t *testing.T) *node {
	n := &node{T: t, root: t.TempDir(), now: time.Unix(1000, 0)}
	n.set(fake{pid: 10, parent: 1, mebibytes: 8, job: "7"})
	return n
}

func (n *node) check(err error) {
	n.Helper()
	if err != nil {
		n.Fatal(err)
	}
}

func (n *node) write(path, text string) {
	path = filepath.Join(n.root, path)
	n.check(os.MkdirAll(filepath.Dir(path), 0o700))
	n.check(os.WriteFile(path, []byte(text), 0o600))
}

func (n *node) set(processes ...fake) {
	for _, p := range processes {
		dir, flags := fmt.Sprint("proc/", p.pid), map[bool]int{true: 0x40}[p.isFork]
		n.write(dir+"/stat", fmt.Sprintf("%d (p%[1]d) S %d 0 0 0 0 %d 0 0 0 0 %d 0 %d 0 20 0 1 0 5 0 %d%s\n",
			p.pid, p.parent, flags, p.ticks, p.childTicks, p.mebibytes*256, strings.Repeat(" 0", 28)))
		n.write(dir+"/status", fmt.Sprintf("RssAnon:\t%8d kB\nRssFile:\t  999999 kB\nRssShmem:\t       0 kB\n",
			p.mebibytes<<10))
		n.write(dir+"/smaps_rollup",
			fmt.Sprintf("Pss:  9999999 kB\nPss_Anon:  %d kB\nPss_Shmem:  0 kB\n", p.pssMebibytes<<10))
		n.write(dir+"/io", fmt.Sprintf("rchar: 99\nread_bytes: %d\nwrite_bytes: 0\n", p.readBytes))
		n.write(dir+"/environ", "SLURM_JOB_ID="+p.job+"\x00SLURMD_NODENAME=n1\x00")
	}
}

func (n *node) end(pid int) { n.check(os.RemoveAll(filepath.Join(n.root, "proc", fmt.Sprint(pid)))) }

func (n *node) start() {
	var err error
	n.sampler, err = New(n.root, 10, Membership{JobID: "7", Node: "n1"}, n.now)
	n.check(err)
}

func (n *node) expect(cpu units.Seconds, mebibytes units.Bytes) recording.Sample {
	n.Helper()
	n.now = n.now.Add(time.Second)
	s := n.sampler.Sample(n.now)
	if math.Abs(float64(s.CPU-cpu)) > 1e-6 || s.Memory != units.Known(mebibytes*units.MiB) {
		n.Errorf("got %g s and %s, want %g s and %d MiB", s.CPU, s.Memory.Or(-1), cpu, mebibytes)
	}
	return s
}

func TestCgroups(t *testing.T) {
	const scope = "/system.slice/slurmstepd.scope/"
	const v1, v2, bySLUID = "/slurm/uid_1000/job_7", scope + "job_7", scope + "s8FXH4BPT3JM00"
	for name, c := range map[string]struct {
		self   string
		dirs   []string
		files  string
		memory units.Bytes
		cpu    units.Seconds
	}{
		"v1": {"5:memory:" + v1 + "/step_batch/task_0\n3:cpu,cpuacct:" + v1 + "/step_batch/task_0\n0::/\n",
			[]string{"memory" + v1, "cpu,cpuacct" + v1}, "v1", 2950504448 + 43384832, 8080821342932e-9},
		"v2": {"0::" + v2 + "/step_batch/user/task_0\n", []string{v2}, "v2", 1280 * units.MiB, 8053156879e-6},
		"v2 26.05": {"0::" + bySLUID + "/step_0/user/task_0\n", []string{bySLUID}, "v2", 1280 * units.MiB,
			8053156879e-6},
		"not Slurm's":       {"0::/user.slice\n", []string{"user.slice"}, "v2", 0, 0},
		"v1, freezer alone": {"6:freezer:" + v1 + "/step_batch\n5:memory:/\n", []string{"memory"}, "v1", 0, 0},
	} {
		n := newNode(t)
		n.write("proc/10/cgroup", c.self)
		for _, dir := range c.dirs {
			n.check(os.CopyFS(filepath.Join(n.root, "sys/fs/cgroup", dir), os.DirFS("testdata/"+c.files)))
		}
		g := findCgroup(n.root, 10)
		if g.memory() != units.NonZero(c.memory) || g.cpu().IsKnown() != (c.cpu > 0) ||
			math.Abs(float64(g.cpu().Or(0)-c.cpu)) > 1e-6 {
			t.Errorf("%s: %+v gives %v and %v", name, g, g.memory(), g.cpu())
		}
	}
}

func TestTheRecorderIsTakenOutOfTheCgroup(t *testing.T) {
	n := newNode(t)
	n.write("proc/10/cgroup", "0::/job_7/step_batch\n")
	n.write("sys/fs/cgroup/job_7/memory.stat", fmt.Sprintf("anon %d\nfile 999999999\nshmem 0\n", 128<<20))
	n.write("sys/fs/cgroup/job_7/cpu.stat", "usage_usec 1000000\n")
	n.start()
	n.write("sys/fs/cgroup/job_7/cpu.stat", "usage_usec 4500000\n")
	n.set(fake{pid: 10, parent: 1, ticks: 10, mebibytes: 8}, fake{pid: 11, parent: 10, ticks: 40, mebibytes: 20})
	n.expect(3, 100)
	if method := n.sampler.Method(); method != recording.CgroupV2 {
		t.Error(method)
	}
}

func TestEndedProcessesCountOnce(t *testing.T) {
	n := newNode(t)
	script := fake{pid: 20, parent: 1, ticks: 900, job: "7"}
	n.set(script, fake{pid: 30, parent: 1, ticks: 5, mebibytes: 999, job: "8"})
	n.start()
	// The child has cleared its environment, and the task's parent is slurmstepd.
	n.set(fake{pid: 21, parent: 20, ticks: 100, mebibytes: 10, readBytes: 1000},
		fake{pid: 22, parent: 2, ticks: 50, mebibytes: 5, job: "7"})
	n.expect(1.5, 15)
	n.end(21)
	n.end(22)
	n.expect(0, 0)
	// The parent's counters follow a reading late, with what the child did last, and with one that was never seen.
	script.childTicks, script.readBytes = 100+20+30, 1000+24
	n.set(script)
	if s := n.expect(0.5, 0); s.Read != units.Known[units.Bytes](24) {
		t.Errorf("read %v", s.Read)
	}
}

func TestSharedPagesCountOnce(t *testing.T) {
	n := newNode(t)
	n.start()
	worker := fake{pid: 21, parent: 20, mebibytes: 500, pssMebibytes: 250, isFork: true}
	n.set(fake{pid: 20, parent: 1, mebibytes: 500, pssMebibytes: 250, job: "7"}, worker,
		fake{pid: 22, parent: 20, mebibytes: 30})
	if s := n.expect(0, 530); s.Guessed != 0 {
		t.Error("a walk is marked as a guess")
	}
	n.sampler.shared.credit, worker.mebibytes = -time.Hour, 600
	n.set(worker, fake{pid: 23, parent: 20, mebibytes: 500, isFork: true})
	if s := n.expect(0, 630); s.Guessed != s.Span {
		t.Error("a guess is not marked")
	}
}

// The lines are made up, in the form that nvidia-smi's manual gives.
func TestGPUs(t *testing.T) {
	const lines = "0, GPU-aaaa-1, 100, 1024\n1, GPU-bbbb-2, 0, 0\n" +
		"2, GPU-cccc-3, [Not Supported], 512\n3, GPU-dddd-4, [N/A], 40000\n"
	for visible, want := range map[string]recording.Sample{
		"0,1":      {GPUUse: units.Known[units.Ratio](0.5), GPUMemory: units.Known(units.GiB), GPUsAtWork: 1},
		"GPU-bbbb": {GPUUse: units.Known[units.Ratio](0), GPUMemory: units.Known[units.Bytes](0)},
		"0,2":      {}, "3": {}, "7": {}, "MIG-eeee-5": {}, "NoDevFiles": {}, "": {},
	} {
		gpus := NewGPUs(visible)
		fmt.Fprint(gpus, "Unable to determine the device handle\n", lines[:9]) //nolint:errcheck // it takes everything
		fmt.Fprint(gpus, lines[9:])                                            //nolint:errcheck // as above
		var got, stale recording.Sample
		gpus.AddTo(&got)
		if got.GPUUse != want.GPUUse || got.GPUMemory != want.GPUMemory || got.GPUsAtWork != want.GPUsAtWork {
			t.Errorf("%q: %+v", visible, got)
		}
		for range 3 {
			stale = recording.Sample{}
			gpus.AddTo(&stale)
		}
		if stale.GPUUse.IsKnown() {
			t.Errorf("%q: a silent nvidia-smi still gives a figure", visible)
		}
	}
}

func FuzzGPUs(f *testing.F) {
	f.Add([]byte("0, GPU-a, 55, 1024\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		gpus, sample := NewGPUs("0"), recording.Sample{}
		_, err := gpus.Write(text)
		if gpus.AddTo(&sample); err != nil || sample.GPUUse.Or(0) < 0 || sample.GPUMemory.Or(0) < 0 {
			t.Errorf("%v, %+v", err, sample)
		}
	})
}

func FuzzStat(f *testing.F) {
	f.Add("a) S 1 (b\n")
	f.Fuzz(func(t *testing.T, name string) {
		n := newNode(t)
		name = name[:min(len(name), 64)]
		n.write("p/stat", "7 ("+name+") D 3 0 0 0 0 64 0 0 0 0 1 2 30 40 20 0 1 0 5 0 6 0 0\n")
		want := stat{name: name, state: "D", parent: 3, flags: 64, pages: 6, ownTicks: 3, childTicks: 70, started: 5}
		if got, ok := readStat(n.root + "/p"); !ok || got != want {
			t.Errorf("got %+v", got)
		}
	})
}
