// Package findings says in plain words what was wrong with a job, on what evidence, and what to do.
// A job that is fine has none. Each rule is a function of the job's figures and the cluster's facts.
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

// The codes; docs/figures.md gives each one's threshold.
const (
	OutOfMemory     Code = "out_of_memory"
	Failed          Code = "failed"
	Timeout         Code = "timeout"
	IdleJob         Code = "idle_job"
	FirstNodeOnly   Code = "first_node_only"
	OneBusyCore     Code = "one_busy_core"
	LowCPU          Code = "low_cpu"
	TooManyThreads  Code = "too_many_threads"
	UnevenTasks     Code = "uneven_tasks"
	IdleGPU         Code = "idle_gpu"
	MemoryTooLarge  Code = "memory_too_large"
	MemoryNearLimit Code = "memory_near_limit"
	MaybePageCache  Code = "maybe_page_cache"
	HardwareThreads Code = "hardware_threads"
	TooShort        Code = "too_short"
	StaleRecord     Code = "stale_record"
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

// Finding is one thing to know about a job.
type Finding struct {
	Code     Code
	Severity Severity
	// Evidence and Action are whole sentences.
	Evidence, Action string
	// Cost ranks findings: the core-seconds lost, with memory and GPUs counted as the cores that they stand for.
	Cost units.Seconds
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

var rules = []rule{outOfMemory, failed, timeout, staleRecord, cpuUse, unevenTasks, idleGPU, memoryUse, tooShort}

// Of returns a job's findings, the costliest first.
func Of(j *job.Job, facts *cluster.Facts) []Finding {
	if !j.HasStarted() {
		return nil
	}
	s := &subject{Job: j, use: j.Usage(), facts: facts, partition: facts.Partition(j.Partition), elapsed: j.Elapsed.Or(0)}
	s.interval = cmp.Or(facts.SampleInterval().Or(0), cluster.DefaultSampleInterval)
	var found []Finding
	for _, apply := range rules {
		if finding := apply(s); finding.Code != "" {
			found = append(found, finding)
		}
	}
	if j.State == job.Failed && j.Elapsed.Or(0) < shortestJudged { // a crash at the start says nothing of the work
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
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Or(isFailure(b)-isFailure(a), cmp.Compare(b.Cost, a.Cost)) })
}

// ranLongEnough says that start-up and the gaps between samples no longer dominate the figures.
func (s *subject) ranLongEnough() bool {
	return s.elapsed >= 2*s.interval && (!s.State.IsActive() || s.elapsed >= shortestJudged)
}

// soFar marks the evidence of a job that still runs.
func (s *subject) soFar() string {
	if s.State.IsActive() {
		return " so far"
	}
	return ""
}
