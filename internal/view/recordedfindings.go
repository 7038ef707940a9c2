package view

import (
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// shapeWords is findingWords for what a recording or jobstats showed.
func shapeWords(f findings.Finding) (evidence, action string) {
	shape, soFar := f.Shape, soFarIfRunning(f.Job)
	switch f.Code {
	case findings.SerialPhase, findings.IdlePhase:
		return phaseWords(f)
	case findings.MemoryGrows:
		return growthWords(f)
	case findings.GPUMostlyIdle:
		return fmt.Sprintf("No GPU worked for %s of the time%s.", shape.Share, soFar),
			"Move the parts that need no GPU, such as preparing the data, into a job of their own on a CPU partition."
	case findings.GPUUnderfed:
		return underfedWords(f)
	case findings.WaitsForIO:
		return fmt.Sprintf("The job waited for files for about %s of its time%s.", shape.Share, soFar),
			"Copy the input to the node's own disk first, or use fewer and larger files. More cores will not help."
	}
	if f.Severity == findings.Waste {
		return fmt.Sprintf("The nodes are out of balance: %s kept %s cores busy%s, and the others %s on average.",
				shape.CPU.Node, units.FormatNumber(shape.CPU.Most), soFar, units.FormatNumber(shape.CPU.Others)),
			"The others wait for it: share the work more evenly, or use fewer nodes."
	}
	return fmt.Sprintf("The nodes are out of balance: %s needed %s%s, and the others %s on average.",
			shape.Memory.Node, shape.Memory.Most, soFar, shape.Memory.Others),
		"--mem must fit the fullest node: spread the data more evenly, and you can ask for less."
}

func phaseWords(f findings.Finding) (evidence, action string) {
	phase := f.Shape.Phase
	when := fmt.Sprintf("For %s, starting %s into the job", units.FormatRoughly(phase.Length),
		units.FormatRoughly(phase.After))
	if phase.After < phase.Length/20 {
		when = "For the first " + units.FormatRoughly(phase.Length)
	}
	if phase.IsIdle {
		return when + ", the job did almost no work.",
			fmt.Sprintf("Find what it waited for, such as a download or another job. Doing that outside the job saves %s.",
				f.Cost.Of("core"))
	}
	program := ""
	if phase.Program != "" {
		program = " (" + phase.Program + ")"
	}
	return fmt.Sprintf("%s, at most one of %d cores was busy%s. The parallel part kept %s busy.",
			when, f.Job.CPUs().Or(0), program, units.FormatNumber(phase.BusyOtherwise)),
		fmt.Sprintf("Split the job: run that part on one core, and chain the two with --dependency=afterok. That saves %s.",
			f.Cost.Of("core"))
}

func growthWords(f findings.Finding) (evidence, action string) {
	growth := f.Shape.Growth
	evidence = fmt.Sprintf("Memory grew steadily on %s, from %s to %s: %s an hour.",
		growth.Node, growth.From, growth.To, growth.PerHour)
	hours := float64(f.Limit-growth.To) / float64(growth.PerHour)
	if hours > 0 && hours < 30*24 && !f.Job.RanOutOfMemory() {
		evidence += fmt.Sprintf(" At that rate, another %s would fill its %s.",
			units.FormatRoughly(time.Duration(hours*float64(time.Hour))), f.Limit)
	}
	return evidence, "Look for a leak, or for results that pile up in memory. If it is meant, a longer run needs more."
}

func underfedWords(f findings.Finding) (evidence, action string) {
	use, gpus, soFar := f.Job.Usage(), f.Job.GPUs().Or(1), soFarIfRunning(f.Job)
	if atWork := use.GPUsAtWork.Or(gpus); atWork < gpus && atWork > 0 {
		return fmt.Sprintf("Only %d of the %d GPUs worked%s, so their mean use was %s.", atWork, gpus, soFar, f.Shape.Share),
			"Ask for fewer, or tell the program to use them all."
	}
	if f.Shape.IsCPUBound {
		return fmt.Sprintf("The mean GPU use was only %s%s, while the job's cores were full: they feed it too slowly.",
			f.Shape.Share, soFar), "Ask for more cores with --cpus-per-task, and give the program more workers to load data."
	}
	return fmt.Sprintf("The mean GPU use was only %s%s.", f.Shape.Share, soFar),
		"It is probably fed too slowly: try larger batches, more workers to load data, or data on the node's own disk."
}
