// Package recording is the model of what `sfit record` saw inside a job: each node's use over time.
package recording

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Sample is a job's use during the Span that ends At.
type Sample struct {
	At   time.Time
	Span time.Duration
	// CPU is the time that was used, and PeakCPUs the most cores that any of the readings behind it found busy.
	CPU      units.Seconds
	PeakCPUs float64
	// Blocked is the time that processes spent waiting for storage, judged by their state when they were read.
	Blocked units.Seconds
	// Memory is the highest reading, without page cache, and with shared pages counted once.
	Memory units.Maybe[units.Bytes]
	// Guessed is the part of the Span for which shared pages were not counted afresh.
	Guessed       time.Duration
	Read, Written units.Maybe[units.Bytes]
	// GPUUse is the mean over time and over the job's GPUs. GPUMemory is the highest sum over them.
	GPUUse    units.Maybe[units.Ratio]
	GPUMemory units.Maybe[units.Bytes]
	// GPUsAtWork is the most GPUs that were at work together.
	GPUsAtWork int
	// Programs are the busiest few, the busiest first.
	Programs []Program
}

// Program is the CPU time of all processes with one name, which is the user's own text.
type Program struct {
	Name string
	CPU  units.Seconds
}

// GPUIdleBelow is the use under which a GPU does no work.
const GPUIdleBelow units.Ratio = 0.05

// Start returns when the sample's span began.
func (s *Sample) Start() time.Time { return s.At.Add(-s.Span) }

// BusyCPUs is the mean number of cores at work.
func (s *Sample) BusyCPUs() float64 { return float64(s.CPU) / s.Span.Seconds() }

// Merge makes one sample of some that follow each other. Amounts add up, and every peak is kept.
func Merge(samples []Sample) (whole Sample) {
	var gpuBusy, gpuMeasured float64
	for i := range samples {
		s := &samples[i]
		whole.At, whole.Span, whole.Guessed = s.At, whole.Span+s.Span, whole.Guessed+s.Guessed
		whole.CPU, whole.Blocked = whole.CPU+s.CPU, whole.Blocked+s.Blocked
		whole.Read, whole.Written = units.Sum(whole.Read, s.Read), units.Sum(whole.Written, s.Written)
		whole.PeakCPUs, whole.GPUsAtWork = max(whole.PeakCPUs, s.PeakCPUs), max(whole.GPUsAtWork, s.GPUsAtWork)
		whole.Memory, whole.GPUMemory = units.Max(whole.Memory, s.Memory), units.Max(whole.GPUMemory, s.GPUMemory)
		if use, known := s.GPUUse.Get(); known {
			gpuBusy, gpuMeasured = gpuBusy+float64(use)*s.Span.Seconds(), gpuMeasured+s.Span.Seconds()
		}
		for _, program := range s.Programs {
			whole.AddProgram(program)
		}
	}
	whole.GPUUse = units.KnownIf(units.Ratio(gpuBusy/gpuMeasured), gpuMeasured > 0)
	whole.RankPrograms()
	return whole
}

// AddProgram adds to the time of the program with that name.
func (s *Sample) AddProgram(program Program) {
	if at := slices.IndexFunc(s.Programs, func(p Program) bool { return p.Name == program.Name }); at >= 0 {
		s.Programs[at].CPU += program.CPU
	} else if program.CPU > 0 {
		s.Programs = append(s.Programs, program)
	}
}

// RankPrograms keeps the busiest.
func (s *Sample) RankPrograms() {
	const kept = 3
	slices.SortFunc(s.Programs, func(a, b Program) int {
		return cmp.Or(cmp.Compare(b.CPU, a.CPU), cmp.Compare(a.Name, b.Name))
	})
	s.Programs = s.Programs[:min(len(s.Programs), kept)]
}

// Thin merges neighbours until at most so many samples are left, of about equal spans.
func Thin(samples []Sample, most int) (thinned []Sample) {
	var total, span time.Duration
	for i := range samples {
		total += samples[i].Span
	}
	first := 0
	for i := range samples {
		span += samples[i].Span
		if span*time.Duration(most) >= total || i == len(samples)-1 {
			thinned, first, span = append(thinned, Merge(samples[first:i+1])), i+1, 0
		}
	}
	return thinned
}
