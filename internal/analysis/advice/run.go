package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
)

// resource is one of the two that kill a job which outgrows them.
type resource int

const (
	memory resource = iota
	wallTime
	resources
)

var resourceNames = [resources]string{"memory", "time"}

// reading tells what a run's figure says of its need.
type reading uint8

const (
	atLeast reading = iota // it ended early or was measured in part: it can hold advice up, never bring it down
	exactly
	killed // it hit its limit, so it needed more
)

// run is what advice keeps of a job, which is a third of its size.
type run struct {
	request
	id                 job.ID
	submit, start, end time.Time
	elapsed            time.Duration
	track              *track
	strand             *strand
	batch              *batch
	burstSize          int

	// need is in bytes on the fullest node, and in seconds. So is advised, which is zero for no advice.
	need, advised [resources]float64
	reading       [resources]reading

	hasStarted, hasEnded, isCompleted, isRunaway, isHelper, isFromPlugin bool
	// succeeded says that it did its work, and ran long enough to be sampled; isQuick says that it was too short.
	succeeded, isQuick bool
	// hung says that it sat idle until its time limit, which more time would not help.
	hung bool
	// hasNoCache says that its memory was measured without page cache, whatever the cluster counts.
	hasNoCache bool
	// isRetry says that a workflow manager submitted it with more, just after a kill.
	isRetry bool
	// countsGPUs says that its record tells how many GPUs it had, if any.
	countsGPUs bool
	// isTimed says that a scaling study can use it, and isLearnt that a replay has passed its end.
	isTimed, isLearnt bool

	gpuType      string
	largestTask  float64
	stepsReserve units.Bytes // the memory that its steps asked srun for, at once

	// tasks is the most that srun ran at once, and 0 where srun was not used.
	tasks int
	// busyCPUs and busiestTask are mean numbers of CPUs at work; busyGPUs is too where the nodes were measured, and
	// else the highest sample. Only then are gpusAtWork and gpuMemory set.
	busyCPUs, busiestTask, busyGPUs units.Maybe[float64]
	gpusAtWork                      int
	gpuMemory                       units.Bytes
}

func newRun(j *job.Job, facts *cluster.Facts) *run {
	r, usage := requestOf(j), j.Usage()
	elapsed := j.Elapsed.Or(0)
	interval := sampleInterval(j, facts)
	n := &run{
		request: r, id: j.ID, submit: j.FirstSubmit(), start: j.Start, end: endOf(j), elapsed: elapsed,
		hasStarted: j.HasStarted(), hasEnded: j.State.HasEnded(), isCompleted: j.State == job.Completed,
		isRunaway: j.IsRunaway(), isTimed: scaling.CanUse(j), gpuType: j.Allocated.GPUType,
		isHelper: j.IsHelper(), isFromPlugin: workload.IsPluginComment(cmp.Or(j.Comment, r.declared.Comment)),
		hasNoCache: usage.IsMemoryExact(), countsGPUs: j.GPUs().IsKnown(),
		need: [resources]float64{float64(usage.FullestNode.Or(0)), elapsed.Seconds()},
	}
	n.readSteps(j)
	for _, attempt := range j.Earlier {
		n.need[memory] = max(n.need[memory], float64(attempt.Usage().FullestNode.Or(0)))
	}

	sampled := usage.FullestNode.IsKnown()
	tooShort := elapsed < interval || !sampled && elapsed < cluster.DefaultSampleInterval
	// Processes that reach other nodes without srun are not counted.
	whole := r.nodes == 1 || n.tasks > 0
	switch {
	case j.RanOutOfMemory():
		n.reading[memory], n.need[memory] = killed, max(n.need[memory], r.limit(memory))
	case j.Hung():
		n.hung = true
	case j.State == job.Timeout || j.EndedByWarningSignal():
		n.reading[wallTime], n.need[wallTime] = killed, cmp.Or(r.limit(wallTime), n.need[wallTime])
	case j.State != job.Completed || j.CompletedWithFailedStep():
	case tooShort:
		n.isQuick = len(j.Earlier) == 0
	default:
		n.succeeded = true
		if len(j.Earlier) == 0 { // a later attempt may have resumed from a checkpoint
			n.reading[wallTime] = exactly
		}
		if sampled && (whole || n.hasNoCache) && usage.MemoryBasis != job.LowerBound {
			n.reading[memory] = exactly
		}
	}
	if whole && !tooShort {
		n.busyCPUs = usage.BusyCPUs()
		n.busyGPUs = units.KnownIf(float64(usage.GPUUse.Or(0))*float64(r.gpus), usage.GPUUse.IsKnown())
	}
	if mean, known := usage.GPUMean.Get(); known && !tooShort {
		n.busyGPUs = units.Known(float64(mean) * float64(r.gpus))
		n.gpusAtWork, n.gpuMemory = usage.GPUsAtWork.Or(r.gpus), usage.GPUMemory.Or(0)
	}
	return n
}

// sampleInterval is the cluster's. A file does not tell it, so Slurm's default is taken, unless a shorter run has
// a sample that saw work done.
func sampleInterval(j *job.Job, facts *cluster.Facts) time.Duration {
	sawWork := slices.ContainsFunc(j.Steps, func(s job.Step) bool { return s.SampledCPU.Or(0) > 0 })
	if sawWork && j.Elapsed.Or(0) < cluster.DefaultSampleInterval {
		return facts.SampleInterval().Or(time.Second)
	}
	return facts.SampleInterval().Or(cluster.DefaultSampleInterval)
}

// endOf never puts a job's end before its submission, as a missing End or the end of daylight saving would.
func endOf(j *job.Job) time.Time {
	if j.End.IsZero() || j.End.Before(j.FirstSubmit()) {
		return cmp.Or(j.Start, j.Submit).Add(j.Elapsed.Or(0))
	}
	return j.End
}

// isTelling reports whether the run finished its work or hit a limit, unlike a crash or a cancellation.
func (n *run) isTelling() bool { return n.succeeded || n.reading != [resources]reading{} }

func (n *run) readSteps(j *job.Job) {
	n.tasks = job.HighestSum(j.Steps, func(s *job.Step) units.Maybe[int] {
		return units.KnownIf(s.Tasks.Or(1), s.IsLaunched())
	}).Or(0)
	perCPU := j.Memory().Or(0) / units.Bytes(max(j.CPUs().Or(1), 1))
	n.stepsReserve = job.HighestSum(j.Steps, func(s *job.Step) units.Maybe[units.Bytes] {
		// A step that was given neither all the memory nor its CPUs' share named its own amount.
		nodes := units.Bytes(max(s.Allocated.Nodes.Or(1), 1))
		size := s.Allocated.Memory.Or(0)
		isOwn := size/nodes < n.memoryPerNode && size != perCPU*units.Bytes(s.Allocated.CPUs.Or(0))
		return units.KnownIf(size/nodes, isOwn && s.IsLaunched())
	}).Or(0)
	for i := range j.Steps {
		if step := &j.Steps[i]; step.IsLaunched() {
			n.largestTask = max(n.largestTask, float64(step.MaxRSS.Or(0)))
		}
	}
	if main := j.MainStep(); main != nil && main.Elapsed.Or(0) > 0 {
		used, known := main.BusiestTaskCPU.Get()
		n.busiestTask = units.KnownIf(float64(used)/main.Elapsed.Or(0).Seconds(), known)
	}
}

// parallelShare is the largest share of the run that can have used all its CPUs. Only its mean use is known, so the
// worst case is assumed: that it used one or none for the rest.
func (n *run) parallelShare() float64 {
	const waiting = 0.9 // below this many busy CPUs, the run spent time on none
	busy, had := n.busyCPUs.Or(float64(n.cpus)), float64(max(n.cpus, 2))
	if busy < waiting {
		return busy / had
	}
	return min(max(busy-1, 0)/(had-1), 1)
}

// slowdown is how much longer work with a parallel share takes on fewer CPUs than it had.
func slowdown(parallel float64, had, cpus int) float64 {
	if cpus == 0 || cpus >= had {
		return 1
	}
	return 1 + parallel*(float64(had)/float64(cpus)-1)
}
