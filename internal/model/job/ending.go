package job

import (
	"slices"
	"time"
)

// Signals, by their numbers on Linux.
const (
	sigInt, sigKill, sigUsr1, sigUsr2, sigAlarm, sigTerm, sigCPUTime = 2, 9, 10, 12, 14, 15, 24
)

// PossibleSignal returns the signal that may have ended a process. A shell reports one as the status 128 + N,
// from which sacct subtracts the 128 through 25.05.
func (e Exit) PossibleSignal() int {
	if e.Signal != 0 {
		return e.Signal
	}
	return e.Status % 128
}

// EndedByWarningSignal reports whether the job ran out of time without the state TIMEOUT: the signal that --signal
// sends shortly before the limit ended it, as it does Nextflow's jobs.
func (j *Job) EndedByWarningSignal() bool {
	limit, ran := j.TimeLimit.Or(0), j.Elapsed.Or(0)
	if j.State != Failed && j.State != Completed || limit == 0 || ran < limit/2 || j.RanOutOfMemory() {
		return false
	}
	// The default lead is a minute, and Slurm may send the signal up to another minute early.
	const usualLead, longestLead = 2 * time.Minute, 31 * time.Minute
	isWarning := func(exit Exit) bool {
		switch exit.PossibleSignal() {
		case sigUsr1, sigUsr2: // little else sends these
			return limit-ran <= max(usualLead, min(limit/5, longestLead))
		case sigInt, sigAlarm, sigTerm, sigCPUTime:
			return limit-ran <= usualLead && j.State == Failed && exit.Status != sigInt // 2 is a common status
		}
		return false
	}
	return isWarning(j.Exit.Or(Exit{})) ||
		slices.ContainsFunc(j.Steps, func(s Step) bool { return s.IsLaunched() && isWarning(s.Exit.Or(Exit{})) })
}

// CompletedWithFailedStep reports whether the script went on after an srun step failed, and ended as if all were well.
func (j *Job) CompletedWithFailedStep() bool { return j.State == Completed && len(j.FailedSteps()) > 0 }

// FailedSteps returns the srun steps that failed or crashed. Those that ran out of memory are told by RanOutOfMemory.
func (j *Job) FailedSteps() []*Step {
	var failed []*Step
	for i := range j.Steps {
		step := &j.Steps[i]
		// A signal leaves a step CANCELLED. Slurm itself sends TERM and KILL to the steps that outlive their script.
		signal := step.Exit.Or(Exit{}).Signal
		crashed := step.State == Cancelled && signal != 0 && signal != sigTerm && signal != sigKill
		if step.IsLaunched() && (step.State.IsFailure() || crashed) && !step.RanOutOfMemory(j) {
			failed = append(failed, step)
		}
	}
	return failed
}
