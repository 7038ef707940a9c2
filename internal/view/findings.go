package view

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Evidence says what was found, in whole sentences.
func Evidence(f findings.Finding) string {
	if f.Detail == findings.LargestKilled {
		return fmt.Sprintf("The tasks are uneven: the median one needed %s, but the largest was killed at %s.",
			f.UsualPeak, f.Peak)
	}
	if f.Job == nil {
		return fmt.Sprintf("The tasks are uneven: %s needed up to %s, the median one %s.",
			units.Plural(f.Tasks, "task"), f.Peak, f.UsualPeak)
	}
	evidence, _ := findingWords(f)
	switch {
	case f.Detail == findings.OtherExits:
		return fmt.Sprintf("Various other exit codes ended %s, such as %s: %s",
			units.Plural(f.Tasks, "more task"), f.Job.ID, evidence)
	case f.Tasks == 0:
		return evidence
	case f.Tasks == 1:
		return fmt.Sprintf("Task %s: %s", f.Job.ID, evidence)
	}
	return fmt.Sprintf("In %s, such as %s: %s", units.Plural(f.Tasks, "task"), f.Job.ID, evidence)
}

// Action says what to do about a finding, in whole sentences.
func Action(f findings.Finding) string {
	if f.Job == nil {
		return "Submit the large ones separately, and the others can ask for less."
	}
	_, action := findingWords(f)
	return action
}

func findingWords(f findings.Finding) (evidence, action string) {
	j := f.Job
	if f.Shape != nil {
		return shapeWords(f)
	}
	switch f.Code {
	case findings.Failed:
		return "The job " + Ending(j, f.Version) + ".", seeOutput(j)
	case findings.FailedStep:
		return failedStepWords(f), "Check its results. " + seeOutput(j) + " " +
			"With `set -e`, a script stops at the first failure."
	case findings.SignalBeforeLimit:
		return fmt.Sprintf("The job ran out of time: a warning signal (--signal) ended it after %s, just before its "+
				"limit of %s.", units.FormatDuration(j.Elapsed.Or(0)), units.FormatDuration(j.TimeLimit.Or(0))),
			"Ask for more with --time, or save checkpoints to continue from."
	case findings.Timeout:
		return timeoutWords(f)
	case findings.OutOfMemory:
		return outOfMemoryWords(f)
	case findings.MemoryTooLarge, findings.MemoryNearLimit, findings.MaybePageCache:
		return memoryUseWords(f)
	case findings.UnevenTasks:
		return unevenTasksWords(f)
	case findings.TooShort:
		return tooShortWords(f), "Size the request from a longer run."
	case findings.StaleRecord:
		return "The job is far past its time limit, so accounting has probably missed its end, and its hours are too high.",
			"If squeue does not list it, ask your administrator to run `sacctmgr show runawayjobs`."
	default:
		return processorWords(f)
	}
}

func seeOutput(j *job.Job) string {
	return "`sfit logs " + j.ID.String() + "` shows its output."
}

func failedStepWords(f findings.Finding) string {
	exit := f.Step.Exit.Or(job.Exit{})
	ending := exitWords(exit) + exitAside(exit, f.Version)
	if f.Step.State == job.Timeout {
		ending = "reached its own time limit"
	}
	if count := len(f.Job.FailedSteps()); count > 1 {
		return fmt.Sprintf("The job says COMPLETED, but %d of its steps failed. The first, step %s, %s.",
			count, f.Step.ID, ending)
	}
	return fmt.Sprintf("The job says COMPLETED, but its step %s %s.", f.Step.ID, ending)
}

func soFarIfRunning(j *job.Job) string {
	if j.State.IsActive() {
		return " so far"
	}
	return ""
}

func processorWords(f findings.Finding) (evidence, action string) {
	j, use := f.Job, f.Job.Usage()
	cpus, busy, soFar := j.CPUs().Or(0), units.FormatNumber(use.BusyCPUs().Or(0)), soFarIfRunning(j)
	const checkTheGPU = "Check with nvidia-smi that the program uses the GPU. If it needs none, use a CPU partition."
	const askForOne = "Ask for one core, or set its threads (often --threads or OMP_NUM_THREADS)."
	switch {
	case f.Code == findings.IdleGPU && use.GPUMean.IsKnown():
		return fmt.Sprintf("The job held %s, and the mean use%s was %s.",
			units.Plural(j.GPUs().Or(1), "GPU"), soFar, use.GPUMean.Or(0)), checkTheGPU
	case f.Code == findings.IdleGPU:
		return fmt.Sprintf("The job held %s, and the highest use that Slurm sampled%s was %s.",
			units.Plural(j.GPUs().Or(1), "GPU"), soFar, use.GPUUse.Or(0)), checkTheGPU
	case f.Code == findings.TooManyThreads:
		return fmt.Sprintf("The job kept %s cores busy%s but was given %d, so it runs more threads than it has cores.",
				busy, soFar, cpus),
			"Ask for more with --cpus-per-task, or set the program's threads to $SLURM_CPUS_PER_TASK."
	case f.Code == findings.IdleJob:
		return fmt.Sprintf("The job did almost no work%s: %s of CPU time in %s.",
				soFar, use.CPUUsed.Or(0), units.FormatDuration(j.Elapsed.Or(0))),
			"Check whether it hung or waited for input, and end interactive sessions when you leave them."
	case f.Code == findings.FirstNodeOnly:
		return fmt.Sprintf("Only the first of %d nodes worked%s: Slurm saw almost no CPU time on the others.",
				j.Nodes().Or(1), soFar),
			"Start an MPI program with srun (Slurm cannot see work started with ssh). For any other program, ask for --nodes=1."
	case f.Code == findings.HardwareThreads:
		return fmt.Sprintf("The %d CPUs are hardware threads of %s, so %s is the most that one thread on each core can show.",
				cpus, units.Plural(f.Cores, "real core"), 1/units.Ratio(f.Threads)),
			"This needs no change: Slurm hands out whole cores here."
	case f.Detail == findings.UnderOneCore:
		return fmt.Sprintf("Less than one of the %d cores was busy%s: the program is serial, or was not told to use "+
			"%[1]d threads.", cpus, soFar), askForOne
	case f.Code == findings.OneBusyCore:
		return fmt.Sprintf("One core did all the work%s: the program is serial, or was not told to use %d threads.",
			soFar, cpus), askForOne
	case cpus == 1:
		return fmt.Sprintf("The core was busy only %s of the time%s.", use.CPUEfficiency().Or(0), soFar),
			"The program mostly waits: if that is for files, try a faster file system."
	}
	return fmt.Sprintf("On average only %s of %s were busy%s.", busy, units.Plural(cpus, "core"), soFar),
		"The program waits for files or the network, or cannot use so many: try fewer cores."
}

func unevenTasksWords(f findings.Finding) (evidence, action string) {
	tasks := f.Step.Tasks.Or(1)
	if f.Severity == findings.Waste {
		return fmt.Sprintf("The %d tasks of step %s are uneven: the busiest used %s of CPU time, the average one %s.",
				tasks, f.Step.ID, f.BusiestCPU, f.MeanCPU),
			"The others wait for it: share the work more evenly, or use fewer tasks."
	}
	return fmt.Sprintf("The %d tasks of step %s are uneven: the largest used %s, the average one %s.",
			tasks, f.Step.ID, f.Peak, f.UsualPeak),
		"Size the memory for the node with the largest task, not for the average."
}

func timeoutWords(f findings.Finding) (evidence, action string) {
	evidence = "Slurm stopped the job at its time limit."
	if limit, known := f.Job.TimeLimit.Get(); known {
		evidence = fmt.Sprintf("Slurm stopped the job at its time limit of %s.", units.FormatDuration(limit))
	}
	switch f.Detail {
	case findings.Hung:
		action = "More time is unlikely to help, since it was idle."
	case findings.AtPartitionLimit:
		action = "That is the most that the partition allows: save checkpoints to continue from, or use another partition."
	default:
		action = "Ask for more with --time, or save checkpoints to continue from."
	}
	return evidence, action
}

func outOfMemoryWords(f findings.Finding) (evidence, action string) {
	who, limit := "The job", f.Limit.String()
	if f.Step != nil {
		who = "Step " + f.Step.ID
	}
	if f.Nodes > 1 {
		limit += " per node"
	}
	evidence, action = who+" ran out of memory and was killed.", "Ask for more memory."
	if f.Limit > 0 {
		evidence = fmt.Sprintf("%s ran out of memory at its limit of %s and was killed.", who, limit)
		action = fmt.Sprintf("Ask for more than %s.", limit)
	}
	if f.Job.State == job.Completed {
		evidence += " The job still says COMPLETED, so check its results."
	}
	if f.Detail == findings.MissedSpike {
		evidence += " The peak shown is lower because the samples missed the spike."
	}
	return evidence, action
}

func memoryUseWords(f findings.Finding) (evidence, action string) {
	use := fmt.Sprintf("the peak%s was %s of %s", soFarIfRunning(f.Job), f.Peak, f.Limit)
	if f.Job.Nodes().Or(1) > 1 || f.Job.Usage().MemoryBasis == job.Estimate {
		use = fmt.Sprintf("the fullest node used up to %s of %s%s", f.Peak, f.Limit, soFarIfRunning(f.Job))
	}
	switch {
	case f.Code == findings.MemoryTooLarge:
		return "The memory request is far too large: " + use + ".", "Ask for less, and the job will start sooner."
	case f.Code == findings.MaybePageCache:
		return "Memory looks full (" + use + "), but this cluster also counts cached files, which fill any limit.",
			"If the job reads or writes large files, it may need much less. Raise the request only if it runs out of memory."
	case f.Detail == findings.OverRequest:
		return "The job used more memory than it asked for: " + use + ".",
			"Ask for more, or it may be killed, or take memory from other jobs."
	case f.Detail == findings.MayCountCache:
		return "Memory is near its limit: " + use + ".",
			"Ask for more, unless this is page cache: some clusters count the files that a job reads or writes."
	}
	return "Memory is near its limit: " + use + ".", "A slightly larger input could kill the job: ask for more."
}

func tooShortWords(f findings.Finding) string {
	often, outcome := "every", "its real peak may be higher"
	if f.Detail == findings.AssumedInterval {
		often = "usually every"
	}
	if !f.Job.Usage().MemoryPeak.IsKnown() {
		outcome = "its peak is unknown"
	}
	return fmt.Sprintf("The job was too short to judge: Slurm samples memory %s %s, so %s.",
		often, units.FormatDuration(f.Interval), outcome)
}
