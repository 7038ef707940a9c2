// Package sampler reads what one job uses on this node: from its cgroup where it has one, and else from /proc.
// It only reads, and needs no privileges.
package sampler

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Sampler turns the kernel's counters into samples.
type Sampler struct {
	group     cgroup
	processes *processes
	shared    sharedMemory

	began, last time.Time
	groupCPU    units.Maybe[units.Seconds]
}

// New takes the first reading, from which the first sample counts. The root is "/", but in tests. Self is the
// recorder's process, which is left out with all that it starts.
func New(root string, self int, member Membership, now time.Time) (*Sampler, error) {
	s := &Sampler{group: findCgroup(root, self), shared: sharedMemory{credit: mostCredit}, began: now, last: now}
	var err error
	if s.processes, err = newProcesses(root, self, member, s.group.path); err != nil {
		return nil, err
	}
	s.Sample(now)
	return s, nil
}

// Method tells where memory is read.
func (s *Sampler) Method() recording.Method {
	if s.group.memory().IsKnown() {
		return s.group.method
	}
	return recording.Proc
}

// Sample returns the use since the last one.
func (s *Sampler) Sample(now time.Time) recording.Sample {
	// Times follow the monotonic clock, so they stay in order if the node's is set back.
	sample := recording.Sample{At: s.began.Add(now.Sub(s.began)), Span: now.Sub(s.last)}
	var job []*process
	var ownCPU units.Seconds
	var ownMemory units.Bytes
	for _, p := range s.processes.read() {
		if p.isRecorder {
			ownCPU, ownMemory = ownCPU+p.gained.seconds(), ownMemory+p.resident().Or(0)
			continue
		}
		job, sample.CPU = append(job, p), sample.CPU+p.gained.seconds()
		sample.AddProgram(recording.Program{Name: p.name, CPU: p.gained.seconds()})
		sample.Read = units.Sum(sample.Read, units.KnownIf(units.Bytes(p.gained[read]), p.hasIO))
		sample.Written = units.Sum(sample.Written, units.KnownIf(units.Bytes(p.gained[written]), p.hasIO))
		if p.isBlocked {
			sample.Blocked += units.Seconds(sample.Span.Seconds())
		}
	}
	sample.RankPrograms()
	if len(job) == 0 { // a node that the job leaves idle
		sample.Read, sample.Written = units.Known[units.Bytes](0), units.Known[units.Bytes](0)
	}

	groupCPU := s.group.cpu()
	if groupCPU.IsKnown() && s.groupCPU.IsKnown() {
		sample.CPU = max(groupCPU.Or(0)-s.groupCPU.Or(0)-ownCPU, 0)
	}
	if memory, known := s.group.memory().Get(); known {
		sample.Memory = units.Known(max(memory-ownMemory, 0))
	} else {
		s.shared.count(job, &sample)
	}
	sample.PeakCPUs = sample.BusyCPUs()
	s.last, s.groupCPU = now, groupCPU
	return sample
}
