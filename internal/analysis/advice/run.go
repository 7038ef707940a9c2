package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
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

// run is what advice keeps of a job that has ended.
type run struct {
	// What every forecast reads comes first, so that it shares a cache line.
	need, asked [resources]float64 // bytes on the fullest node, and seconds
	trust       float64
	batch       *batch
	reading     [resources]reading
	succeeded   bool
	// hung says that it sat idle until its time limit, which more time would not mend.
	hung bool

	request
	job          *job.Job
	id           job.ID
	submit, end  time.Time
	track        *track
	gpuType      string
	largestTask  float64
	stepsReserve units.Bytes // the memory that its steps asked srun for, at once

	// tasks is the most that srun ran at once, and 0 where srun was not used.
	tasks int
	// busyCPUs and busiestTask are mean numbers of CPUs at work; busyGPUs is the highest sample.
	busyCPUs, busiestTask, busyGPUs units.Maybe[float64]
}

func newRun(j *job.Job, r request, facts *cluster.Facts) *run {
	usage := j.Usage()
	elapsed := j.Elapsed.Or(0)
	interval := sampleInterval(j, facts)
	n := &run{
		request: r, job: j, id: j.ID, gpuType: j.Allocated.GPUType, submit: j.FirstSubmit(), end: endOf(j),
		need:  [resources]float64{float64(usage.FullestNode.Or(0)), elapsed.Seconds()},
		asked: [resources]float64{r.limit(memory), r.limit(wallTime)},
		trust: (elapsed.Seconds() + 1) / (elapsed.Seconds() + 1 + interval.Seconds()/2),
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
	case j.State == job.Timeout:
		n.reading[wallTime], n.need[wallTime] = killed, cmp.Or(r.limit(wallTime), n.need[wallTime])
	case j.State == job.Completed && !tooShort:
		n.succeeded = true
		if len(j.Earlier) == 0 { // a later attempt may have resumed from a checkpoint
			n.reading[wallTime] = exactly
		}
		if sampled && whole && usage.MemoryBasis != job.LowerBound {
			n.reading[memory] = exactly
		}
	}
	if whole && !tooShort {
		n.busyCPUs = usage.BusyCPUs()
		n.busyGPUs = units.KnownIf(float64(usage.GPUUse.Or(0))*float64(r.gpus), usage.GPUUse.IsKnown())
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

// slowdownOn bounds how much longer the run would have taken on fewer CPUs. Only its mean use is known, so the
// worst case is assumed: that it used all its CPUs for a part of the time, and one or none for the rest.
func (n *run) slowdownOn(cpus int) float64 {
	const waiting = 0.9 // below this many busy CPUs, the run spent time on none
	if cpus == 0 || cpus >= n.cpus {
		return 1
	}
	busy, had := n.busyCPUs.Or(float64(n.cpus)), float64(n.cpus)
	parallel := max(busy-1, 0) / (had - 1)
	if busy < waiting {
		parallel = busy / had
	}
	return 1 + min(parallel, 1)*(had/float64(cpus)-1)
}
