package job

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Source is who measured a figure.
type Source string

// The sources. The later ones look closer.
const (
	FromSlurm     Source = "slurm"
	FromJobstats  Source = "jobstats"
	FromRecording Source = "recording"
)

// Summary is what was measured on the nodes themselves, over the whole of an attempt. Its memory has no page cache.
type Summary struct {
	MemoryPeak, FullestNode units.Maybe[units.Bytes]
	// GPUMean is over time and over the job's GPUs. GPUMemory is their peak together.
	GPUMean    units.Maybe[units.Ratio]
	GPUMemory  units.Maybe[units.Bytes]
	GPUsAtWork units.Maybe[int]
}

// Recorded is a job's recording, with those of its figures that can stand for the whole job.
type Recorded struct {
	*recording.Recording
	// IsWhole says that it covers every node from start to end, and that it saw the work that Slurm saw.
	IsWhole bool
	Summary Summary
}

// WithRecording returns a copy of the job that has it. Where Slurm enforces its own count of memory, shared pages and
// all, that count stays the one to go by.
func (j *Job) WithRecording(r *recording.Recording, slurmsCountLimits bool) *Job {
	const leastSamples = 10
	with := *j
	with.Recorded = &Recorded{Recording: r, IsWhole: j.isCoveredBy(r)}
	if !with.Recorded.IsWhole || len(r.Timeline) < leastSamples {
		return &with
	}
	summary := &with.Recorded.Summary
	if 2*r.Whole.Guessed < r.Whole.Span && !slurmsCountLimits {
		summary.MemoryPeak, summary.FullestNode = r.Whole.Memory, r.FullestNode()
	}
	if r.GPUs() == j.GPUs().Or(0) && r.HasGPUUse() {
		summary.GPUMean, summary.GPUMemory = r.Whole.GPUUse, r.Whole.GPUMemory
		summary.GPUsAtWork = units.Known(r.Whole.GPUsAtWork)
	}
	return &with
}

func (j *Job) isCoveredBy(r *recording.Recording) bool {
	const startAndEnd = 10 * time.Second
	elapsed := j.Elapsed.Or(0)
	least := elapsed - max(elapsed/50, 3*r.Nodes[0].Interval+startAndEnd)
	hasGap := slices.ContainsFunc(r.Wholes, func(node recording.Sample) bool { return node.Span < least })
	return len(r.Nodes) == j.Nodes().Or(0) && !hasGap && 2*r.Whole.CPU+1 >= j.cpuUsed().Or(0)
}

// lookCloser puts what was measured on the nodes in place of Slurm's figures.
func (u *Usage) lookCloser(j *Job) {
	if u.MemoryPeak.IsKnown() {
		u.MemorySource = FromSlurm
	}
	if u.GPUUse.IsKnown() {
		u.GPUSource = FromSlurm
	}
	if j.Jobstats != nil {
		u.take(j, j.Jobstats, FromJobstats)
	}
	if j.Recorded != nil {
		u.take(j, &j.Recorded.Summary, FromRecording)
	}
}

func (u *Usage) take(j *Job, s *Summary, source Source) {
	// The spike that killed a job is likelier to be in Slurm's figure.
	isKilledHigher := j.RanOutOfMemory() && u.MemoryPeak.Or(0) > s.MemoryPeak.Or(0)
	if s.MemoryPeak.Or(0) > 0 && !isKilledHigher {
		u.MemoryPeak, u.FullestNode, u.MemoryBasis, u.MemorySource = s.MemoryPeak, s.FullestNode, Measured, source
	}
	if s.GPUMean.IsKnown() {
		u.GPUMean, u.GPUsAtWork, u.GPUSource = s.GPUMean, s.GPUsAtWork, source
	}
	u.GPUMemory = s.GPUMemory.Else(u.GPUMemory)
}

// IsMemoryExact reports whether the memory figures leave out page cache, and FullestNode is more than a bound.
func (u *Usage) IsMemoryExact() bool {
	return u.MemorySource == FromJobstats || u.MemorySource == FromRecording
}

// GPULoad is the mean use where that is known, and else the highest sample.
func (u *Usage) GPULoad() units.Maybe[units.Ratio] { return u.GPUMean.Else(u.GPUUse) }

// SlurmsPeak is the job's memory as accounting alone has it.
func (j *Job) SlurmsPeak() units.Maybe[units.Bytes] { return j.accountedUsage().MemoryPeak }
