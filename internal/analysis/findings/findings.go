// Package findings tells what was wrong with a job: a code, a severity and the figures that show it. Package view
// has the sentences. A job that is fine has none. Each rule is a function of the job and the cluster's facts.
package findings

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Code names a kind of finding for programs. Codes are never renamed.
type Code string

// The codes. The manual's list is made from their comments.
const (
	// OutOfMemory: The job or any step was killed for memory, also by `OverMemoryKill`, also in a COMPLETED job.
	OutOfMemory Code = "out_of_memory"
	// Failed: The state is FAILED for another reason. After less than a minute, nothing else is said.
	Failed Code = "failed"
	// Timeout: The state is TIMEOUT.
	Timeout Code = "timeout"
	// SignalBeforeLimit: USR1 or USR2 (exit code 138 or 140) ended it in the last fifth of its limit, from 2 to 31
	// minutes; or TERM, INT, ALRM or XCPU in the last 2 minutes.
	SignalBeforeLimit Code = "signal_before_limit"
	// FailedStep: The job is COMPLETED, but an srun step failed or crashed.
	FailedStep Code = "failed_step"
	// IdleJob: Under 5% of one core was busy, and no GPU, in a run of a minute or more.
	IdleJob Code = "idle_job"
	// FirstNodeOnly: Several nodes, and under 5% of the CPU time was outside the first.
	FirstNodeOnly Code = "first_node_only"
	// OneBusyCore: Several cores, at most 1.1 busy, and no parallel tasks shared the work.
	OneBusyCore Code = "one_busy_core"
	// LowCPU: Efficiency under 50% otherwise; under 25% with one core or a GPU.
	LowCPU Code = "low_cpu"
	// TooManyThreads: Efficiency over 105%.
	TooManyThreads Code = "too_many_threads"
	// UnevenTasks: One task used 1.5 times the mean CPU time or twice the mean memory; in an array, memory outliers.
	UnevenTasks Code = "uneven_tasks"
	// IdleGPU: The highest GPU sample was under 5%.
	IdleGPU Code = "idle_gpu"
	// MemoryTooLarge: A completed job's fullest node used under 25%, and left 1 GiB or more.
	MemoryTooLarge Code = "memory_too_large"
	// MemoryNearLimit: The fullest node reached 90%, or passed a limit that is not enforced.
	MemoryNearLimit Code = "memory_near_limit"
	// MaybePageCache: The fullest node reached 90% of its memory, on a cluster that counts the page cache.
	MaybePageCache Code = "maybe_page_cache"
	// HardwareThreads: The CPUs are hardware threads, and about one was busy on each core.
	HardwareThreads Code = "hardware_threads"
	// TooShort: The job ran for less than two sampling intervals.
	TooShort Code = "too_short"
	// StaleRecord: A record is RUNNING 12 hours past its limit, so accounting probably missed its end.
	StaleRecord Code = "stale_record"
)

// Severity says how a finding should be taken.
type Severity string

// The severities.
const (
	Failure Severity = "failure" // work was lost
	Waste   Severity = "waste"   // resources went unused
	Risk    Severity = "risk"    // the next run may fail or be slow
	Remark  Severity = "remark"  // how to read a figure
)

// Detail tells apart the cases of one code.
type Detail int

// The details.
const (
	_                Detail = iota
	MissedSpike             // OutOfMemory: the sampled peak is well under the limit
	OtherExits              // Failed, FailedStep: in an array, the tasks with the rarer exit codes
	Hung                    // Timeout: the job sat idle
	AtPartitionLimit        // Timeout: no more time can be asked for
	UnderOneCore            // OneBusyCore: even that one was mostly idle
	OverRequest             // MemoryNearLimit: the limit is not enforced, and was passed
	MayCountCache           // MemoryNearLimit: what the cluster counts is unknown
	LargestKilled           // UnevenTasks: an array's largest peak is where a task was killed for memory
	AssumedInterval         // TooShort: the time between samples is unknown
)

// Finding is one thing to know about a job.
type Finding struct {
	Code     Code
	Severity Severity
	Detail   Detail
	// Cost ranks findings: the core-seconds lost, with memory and GPUs counted as the cores that they stand for.
	Cost units.Seconds

	// Job is the one that shows it. In an array it is the costliest of the Tasks that do, and nil
	// where the finding is about how the tasks differ.
	Job   *job.Job
	Tasks int
	// The other figures are those that the job's record does not give at once. Each code sets the ones that it needs.
	Step                   *job.Step
	Nodes, Cores, Threads  int
	Peak, UsualPeak, Limit units.Bytes
	BusiestCPU, MeanCPU    units.Seconds
	Interval               time.Duration
	Version                cluster.Version
	Shape                  *Shape
}

// subject is a job with what the rules need to know of it.
type subject struct {
	*job.Job
	use       job.Usage
	facts     *cluster.Facts
	partition cluster.Partition
	elapsed   time.Duration
	// interval is the time between samples.
	interval time.Duration
}

// A rule returns a finding, or one with no code.
type rule func(*subject) Finding

var rules = []rule{
	outOfMemory, failed, failedStep, timeout, signalBeforeLimit, staleRecord,
	cpuUse, unevenTasks, idleGPU, memoryUse, tooShort,
}

// Of returns a job's findings, the costliest first.
func Of(j *job.Job, facts *cluster.Facts) []Finding {
	if !j.HasStarted() {
		return nil
	}
	s := &subject{Job: j, use: j.Usage(), facts: facts, partition: facts.Partition(j.Partition)}
	s.elapsed = j.Elapsed.Or(0)
	s.interval = cmp.Or(facts.SampleInterval().Or(0), cluster.DefaultSampleInterval)
	var found []Finding
	for _, apply := range rules {
		if finding := apply(s); finding.Code != "" {
			finding.Job = j
			found = append(found, finding)
		}
	}
	found = s.withCloserLook(found)
	crashed := j.State == job.Failed || j.CompletedWithFailedStep()
	if crashed && j.Elapsed.Or(0) < shortestJudged { // a crash at the start says nothing of the work
		found = slices.DeleteFunc(found, func(f Finding) bool { return f.Severity != Failure })
	}
	rank(found)
	return found
}

// shortestJudged is how long a job that failed, or still runs, must have run for its use to mean something.
const shortestJudged = time.Minute

// rank puts failures first, whatever they cost: the job has to be run again.
func rank(found []Finding) {
	isFailure := func(f Finding) int { return map[Severity]int{Failure: 1}[f.Severity] }
	slices.SortStableFunc(found, func(a, b Finding) int {
		return cmp.Or(isFailure(b)-isFailure(a), cmp.Compare(b.Cost, a.Cost))
	})
}

// ranLongEnough says that start-up and the gaps between samples no longer dominate the figures.
func (s *subject) ranLongEnough() bool {
	return s.elapsed >= 2*s.interval && (!s.State.IsActive() || s.elapsed >= shortestJudged)
}

func (s *subject) didItsWork() bool {
	return s.State == job.Completed && !s.CompletedWithFailedStep() && !s.EndedByWarningSignal()
}
