package sampler

import (
	"bytes"
	"math/bits"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/prometheus/procfs"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// counters only rise. When a process is waited for, the kernel adds its own to its parent's.
type counters [3]int64

const (
	ticks = iota
	read
	written
)

func (c counters) seconds() units.Seconds {
	const ticksPerSecond = 100 // in /proc, on every platform that Go runs on
	return units.Seconds(c[ticks]) / ticksPerSecond
}

// process is one of the job's, as it was last read.
type process struct {
	proc       procfs.Proc
	dir, name  string
	parent     int
	started    uint64
	isRecorder bool
	// isFork says that it has run no program of its own, and so may share its parent's pages.
	isBlocked, isFork, hasIO bool

	// gained is what it did since the reading before. counted is what its ended children had been seen to do,
	// and countedBefore what was left of that after the reading before.
	total, gained, counted, countedBefore counters
	ownTicks, ownTicksGained              int64
	pages                                 int
	anonymous, shared                     units.Maybe[units.Bytes]
}

func (p *process) resident() units.Maybe[units.Bytes] { return units.Sum(p.anonymous, p.shared) }

// processes follows those of one job.
type processes struct {
	fs         procfs.FS
	dir        string
	self       int
	member     Membership
	cgroupPath string

	known map[int]*process
	// others counts how often each of the node's other processes has been seen.
	others map[int]uint
}

func newProcesses(root string, self int, member Membership, cgroupPath string) (*processes, error) {
	dir := filepath.Join(root, "proc")
	fs, err := procfs.NewFS(dir)
	return &processes{fs: fs, dir: dir, self: self, member: member, cgroupPath: cgroupPath}, err
}

// read returns the job's processes, each with what it gained.
func (ps *processes) read() (live []*process) {
	all, _ := ps.fs.AllProcs() //nolint:errcheck // newProcesses has opened the folder
	slices.SortFunc(all, func(a, b procfs.Proc) int { return a.PID - b.PID })
	known, others := make(map[int]*process, len(ps.known)), make(map[int]uint, len(ps.others))
	for _, proc := range all {
		p, seen := ps.known[proc.PID], ps.others[proc.PID]+1
		// A task is slurmstepd's until it runs its program, so others are looked at again, ever more seldom.
		if p == nil && bits.OnesCount(seen) > 1 {
			others[proc.PID] = seen
			continue
		}
		dir := ps.dir + "/" + strconv.Itoa(proc.PID)
		stat, ok := readStat(dir)
		if !ok {
			continue
		}
		if p == nil || p.started != stat.started {
			p = ps.admit(proc, dir, &stat, known[stat.parent])
		}
		if p == nil {
			others[proc.PID] = seen
			continue
		}
		p.update(&stat)
		known[proc.PID], live = p, append(live, p)
	}
	for pid, p := range ps.known {
		if known[pid] != p {
			ps.bequeath(p, known)
		}
	}
	for _, p := range live {
		p.discountChildren()
	}
	ps.known, ps.others = known, others
	return live
}

// admit returns nil for a process that is not the job's.
func (ps *processes) admit(proc procfs.Proc, dir string, stat *stat, parent *process) *process {
	p := &process{proc: proc, dir: dir, started: stat.started, pages: -1}
	if parent == nil {
		parent = ps.known[stat.parent]
	}
	p.isRecorder = proc.PID == ps.self || stat.parent == ps.self || parent != nil && parent.isRecorder
	if p.isRecorder || parent != nil || ps.member.includes(proc) {
		return p
	}
	// A login that pam_slurm_adopt took in has only the cgroup to show.
	if ps.cgroupPath != "" && stat.name != "slurmstepd" &&
		bytes.Contains(readTable(p.dir+"/cgroup"), []byte(ps.cgroupPath+"/step_")) {
		return p
	}
	return nil
}

func (p *process) update(stat *stat) {
	const forkedWithoutExec = 0x40 // PF_FORKNOEXEC
	p.name, p.parent = stat.name, stat.parent
	p.isBlocked, p.isFork = stat.state == "D", stat.flags&forkedWithoutExec != 0
	total, ownTicks := p.total, stat.ownTicks
	total[ticks] = ownTicks + stat.childTicks
	// Most of the cost is in opening files, so those that cannot have changed much are not read.
	if total[ticks] != p.total[ticks] || p.isBlocked || p.pages < 0 {
		io := readTable(p.dir + "/io")
		total[read], total[written] = io.number("read_bytes:").Or(total[read]), io.number("write_bytes:").Or(total[written])
		p.hasIO = p.hasIO || io.number("read_bytes:").IsKnown()
	}
	if stat.pages != p.pages {
		status := readTable(p.dir + "/status")
		p.anonymous, p.shared = status.size("RssAnon:", units.KiB), status.size("RssShmem:", units.KiB)
	}
	for i := range total {
		p.gained[i] = max(total[i]-p.total[i], 0)
	}
	p.total, p.ownTicks, p.ownTicksGained, p.pages = total, ownTicks, ownTicks-p.ownTicks, stat.pages
}

// bequeath tells the nearest living ancestor of an ended process what has been counted already.
func (ps *processes) bequeath(ended *process, living map[int]*process) {
	ancestor := ps.known[ended.parent]
	for steps := 0; ancestor != nil && steps < len(ps.known); steps++ {
		if living[ancestor.proc.PID] == ancestor {
			for i := range ended.total {
				ancestor.counted[i] += ended.total[i]
			}
			return
		}
		ancestor = ps.known[ancestor.parent]
	}
}

// discountChildren keeps an ended child from being counted twice. Its counters may reach the parent a reading late,
// or never.
func (p *process) discountChildren() {
	for i := range p.gained {
		inherited := p.gained[i]
		if i == ticks {
			inherited = max(inherited-p.ownTicksGained, 0)
		}
		late := min(inherited, p.countedBefore[i])
		prompt := min(inherited-late, p.counted[i])
		p.gained[i] -= late + prompt
		p.countedBefore[i], p.counted[i] = p.counted[i]-prompt, 0
	}
}
