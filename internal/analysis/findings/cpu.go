package findings

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// idleBelow and oneCoreUpTo are in busy CPUs; the others are shares of the allocation.
	idleBelow     = 0.05
	oneCoreUpTo   = 1.1
	lowBelow      = 0.5
	veryLowBelow  = 0.25
	overusedAbove = 1.05
)

// cpuUse gives the one explanation that fits best, the most specific first.
func cpuUse(s *subject) Finding {
	if !s.use.CPUEfficiency().IsKnown() || !s.ranLongEnough() {
		return Finding{}
	}
	if s.elapsed < shortestJudged && s.busy() < idleBelow { // start-up alone can leave so short a run idle
		return Finding{}
	}
	for _, explain := range []rule{tooManyThreads, idleJob, firstNodeOnly, hardwareThreads, oneBusyCore, lowCPU} {
		if finding := explain(s); finding.Code != "" {
			if finding.Severity == Waste && finding.Cost == 0 {
				finding.Cost = s.use.CPUUnused().Or(0)
			}
			return finding
		}
	}
	return Finding{}
}

func (s *subject) busy() float64 { return s.use.BusyCPUs().Or(0) }

func (s *subject) cpus() int { return s.CPUs().Or(0) }

func tooManyThreads(s *subject) Finding {
	// Elapsed is in whole seconds, so one more is allowed for.
	if s.use.CPUUsed.Or(0) <= overusedAbove*units.Times(s.cpus(), s.elapsed+time.Second) {
		return Finding{}
	}
	return Finding{Code: TooManyThreads, Severity: Risk, Cost: s.use.CPUUsed.Or(0) - s.use.CPUAllocated.Or(0)}
}

func idleJob(s *subject) Finding {
	if s.busy() >= idleBelow || max(s.use.GPUUse.Or(0), s.use.GPUMean.Or(0)) >= gpuIdleBelow {
		return Finding{}
	}
	return Finding{Code: IdleJob, Severity: Waste}
}

func firstNodeOnly(s *subject) Finding {
	nodes, batch := s.Nodes().Or(1), s.Step(job.BatchStep)
	if nodes < 2 || batch == nil {
		return Finding{}
	}
	var elsewhere units.Seconds
	for i := range s.Steps {
		step := &s.Steps[i]
		if step != batch && !step.IsProbe() && (step.NodeList == "" || step.NodeList != batch.NodeList) {
			elsewhere += step.CPUUsed().Or(0)
		}
	}
	if elsewhere > idleBelow*s.use.CPUUsed.Or(0) {
		return Finding{}
	}
	return Finding{Code: FirstNodeOnly, Severity: Waste}
}

// threadsPerCore takes the partition's figure. Without one, an allocation of exactly twice the request shows
// that Slurm gave whole cores of two threads.
func (s *subject) threadsPerCore() int {
	if threads, known := s.partition.ThreadsPerCore.Get(); known {
		return threads
	}
	asked, known := s.Requested.CPUs.Get()
	memoryDoubled := s.Allocated.Memory.Or(0) == 2*s.Requested.Memory.Or(-1)
	if known && s.cpus() == 2*asked || !known && s.cpus() == 2 && memoryDoubled {
		return 2
	}
	return 1
}

func hardwareThreads(s *subject) Finding {
	threads := s.threadsPerCore()
	cores := s.cpus() / max(threads, 1)
	share := s.busy() / float64(cores)
	if threads < 2 || cores == 0 || share > oneCoreUpTo || share < 0.7 && cores > 1 {
		return Finding{}
	}
	return Finding{Code: HardwareThreads, Severity: Remark, Cores: cores, Threads: threads}
}

func oneBusyCore(s *subject) Finding {
	if s.cpus() < 2 || s.busy() > oneCoreUpTo || s.sharesWork() {
		return Finding{}
	}
	if s.busy() < lowBelow {
		return Finding{Code: OneBusyCore, Severity: Waste, Detail: UnderOneCore}
	}
	return Finding{Code: OneBusyCore, Severity: Waste}
}

// sharesWork reports whether several tasks or parallel steps each did a part of the work.
func (s *subject) sharesWork() bool {
	var stepTime time.Duration
	for i := range s.Steps {
		if s.Steps[i].IsLaunched() {
			stepTime += s.Steps[i].Elapsed.Or(0)
		}
	}
	if stepTime > s.elapsed*3/2 {
		return true
	}
	main := s.MainStep()
	return main != nil && main.Tasks.Or(1) > 1 && main.BusiestTaskCPU.Or(0) < 0.8*main.CPUUsed().Or(0)
}

func lowCPU(s *subject) Finding {
	limit := units.Ratio(lowBelow)
	if s.cpus() == 1 || s.GPUs().Or(0) > 0 { // one core cannot be halved, and cores that feed a GPU wait by design
		limit = veryLowBelow
	}
	if s.use.CPUEfficiency().Or(1) >= limit {
		return Finding{}
	}
	return Finding{Code: LowCPU, Severity: Waste}
}

func unevenTasks(s *subject) Finding {
	const unevenCPU, unevenMemory = 1.5, 2
	const leastCPUGap, leastMemoryGap = 10, 256 * units.MiB
	step := s.MainStep()
	if step == nil || step.Tasks.Or(1) < 2 || !s.ranLongEnough() {
		return Finding{}
	}
	tasks := step.Tasks.Or(1)
	busiest, meanCPU := step.BusiestTaskCPU.Or(0), step.CPUUsed().Or(0)/units.Seconds(tasks)
	if busiest > unevenCPU*meanCPU && busiest-meanCPU > leastCPUGap && s.sharesWork() {
		cost := min((busiest-meanCPU)*units.Seconds(tasks), s.use.CPUUnused().Or(0))
		return Finding{Code: UnevenTasks, Severity: Waste, Cost: cost, Step: step, BusiestCPU: busiest, MeanCPU: meanCPU}
	}
	total, basis := step.MemoryPeak()
	largest, mean := step.MaxRSS.Or(0), total.Or(0)/units.Bytes(tasks)
	if basis != job.Measured || largest <= unevenMemory*mean || largest-mean < leastMemoryGap {
		return Finding{}
	}
	return Finding{Code: UnevenTasks, Severity: Remark, Step: step, Peak: largest, UsualPeak: mean}
}
