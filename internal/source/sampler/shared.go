package sampler

import (
	"syscall"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// To divide shared pages among processes, the kernel walks all their pages. That may take one part in
	// creditEvery of a core, and mostCredit at a stretch.
	creditEvery = 2000
	mostCredit  = 5 * time.Second
	// leastShared is not worth a walk.
	leastShared = units.MiB
)

// sharedMemory adds up processes' memory where no cgroup does, and counts shared pages once.
type sharedMemory struct {
	credit time.Duration
	// total is that of the processes that share, when they were last walked. resident is what each had then, or when
	// it was first seen.
	total    units.Bytes
	resident map[*process]units.Bytes
}

func (m *sharedMemory) count(job []*process, sample *recording.Sample) {
	hasFork := map[int]bool{}
	for _, p := range job {
		hasFork[p.parent] = hasFork[p.parent] || p.isFork && p.anonymous.Or(0) > leastShared
	}
	var sharers []*process
	sample.Memory = units.KnownIf[units.Bytes](0, len(job) == 0)
	for _, p := range job {
		if p.shared.Or(0) > leastShared || (p.isFork || hasFork[p.proc.PID]) && p.anonymous.Or(0) > leastShared {
			sharers = append(sharers, p)
		} else {
			sample.Memory = units.Sum(sample.Memory, p.resident())
		}
	}
	m.credit = min(m.credit+sample.Span/creditEvery, mostCredit)
	if len(sharers) == 0 {
		m.total, m.resident = 0, nil
		return
	}
	if m.credit <= 0 || !m.walk(sharers) {
		sample.Guessed = sample.Span
	}
	sample.Memory = units.Known(sample.Memory.Or(0) + m.carriedForward(sharers))
}

// walk fails if a process ends meanwhile, since those after it would count its share again.
func (m *sharedMemory) walk(sharers []*process) bool {
	before := cpuUsed()
	defer func() { m.credit -= cpuUsed() - before }()
	var total units.Bytes
	for _, p := range sharers {
		rollup := readTable(p.dir + "/smaps_rollup")
		share := units.Sum(rollup.size("Pss_Anon:", units.KiB), rollup.size("Pss_Shmem:", units.KiB))
		all, known := rollup.size("Pss:", units.KiB).Get()
		if !known {
			return false
		}
		total += share.Or(min(all, p.resident().Or(0))) // older kernels do not tell files apart
	}
	for _, p := range sharers {
		if stat, ok := readStat(p.dir); !ok || stat.pages == 0 {
			return false
		}
	}
	m.total, m.resident = total, nil
	return true
}

// carriedForward adds to the last walk how each process has grown since. The truth is at least the largest of them,
// and at most their sum.
func (m *sharedMemory) carriedForward(sharers []*process) units.Bytes {
	resident := make(map[*process]units.Bytes, len(sharers))
	var grown, largest, sum units.Bytes
	for _, p := range sharers {
		now := p.resident().Or(0)
		then, wasSeen := m.resident[p]
		if !wasSeen {
			then = now
		}
		resident[p], grown, largest, sum = then, grown+now-then, max(largest, now), sum+now
	}
	m.resident = resident
	return min(max(m.total+grown, largest), sum)
}

func cpuUsed() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) //nolint:errcheck // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
