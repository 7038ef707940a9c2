package view

import (
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Seff prints one job in the lines of the seff that comes with the cluster's release, which scripts parse.
// They cannot say "unknown", so an unknown figure is 0 here, as in seff; the caller warns of that.
func Seff(s *screen.Screen, j *job.Job, version cluster.Version) {
	isOld := version != 0 && version < 2411
	s.Linef("Job ID: %s", seffJobID(j))
	if j.ID.Kind == job.Task {
		s.Linef("Array Job ID: %s", j.ID)
	}
	s.Linef("Cluster: %s", j.Cluster)
	s.Linef("User/Group: %s/%s", j.User, j.Group)
	if j.State == job.Pending || j.State == job.Running {
		s.Linef("State: %s", j.State)
	} else {
		s.Linef("State: %s (exit code %d)", j.State, j.Exit.Or(job.Exit{}).Status)
	}
	cpus, nodes := j.CPUs().Or(0), max(j.Nodes().Or(1), 1)
	if cpus == 1 {
		s.Line("Cores: 1")
	} else {
		s.Linef("Nodes: %d", nodes)
		s.Linef("Cores per node: %d", cpus/nodes)
	}
	if j.State == job.Pending {
		s.Line("Efficiency not available for jobs in the PENDING state.")
		return
	}
	use := j.Usage()
	s.Linef("CPU Utilized: %s", use.CPUUsed.Or(0).Clock())
	s.Linef("CPU Efficiency: %s of %s core-walltime", seffPercent(use.CPUEfficiency()), use.CPUAllocated.Or(0).Clock())
	s.Linef("Job Wall-clock time: %s", units.FormatClock(j.Elapsed.Or(0)))
	printSeffMemory(s, j, &use, isOld)
	switch {
	case j.State == job.Running && isOld:
		s.Line("WARNING: Efficiency statistics may be misleading for RUNNING jobs.")
	case j.State == job.Running:
		s.Line("WARNING: Efficiency statistics can only be obtained after the job has ended as seff tool is based on the accounting database data.")
	}
}

func seffJobID(j *job.Job) string {
	if j.Raw == 0 {
		return j.ID.String()
	}
	return j.Raw.String()
}

// largestStep is the step whose number of tasks decides the wording of seff's memory lines.
func largestStep(j *job.Job) *job.Step {
	largest, size := &job.Step{}, units.Bytes(0)
	for _, row := range StepRows(j) {
		if peak, _ := row.MemoryPeak(); peak.Or(0) > size {
			largest, size = row.Step, peak.Or(0)
		}
	}
	return largest
}

func printSeffMemory(s *screen.Screen, j *job.Job, use *job.Usage, isOld bool) {
	step, allocated := largestStep(j), use.MemoryAllocated.Or(0)
	estimated, share := "", fmt.Sprintf(" (%s/node)", seffSize(j.MemoryPerNode().Or(0)))
	if j.MemoryPerCPU || strings.Contains(j.SubmitLine, "--mem-per-cpu") {
		share = fmt.Sprintf(" (%s/core)", seffSize(allocated/units.Bytes(max(j.CPUs().Or(1), 1))))
	}
	if oneTask := step.Tasks.Or(0) == 1; isOld && oneTask {
		share = ""
	} else if isOld || use.MemoryBasis == job.Estimate {
		estimated = " (estimated maximum)"
	}
	s.Linef("Memory Utilized: %s%s", seffSize(use.MemoryPeak.Or(0)), estimated)
	s.Linef("Memory Efficiency: %s of %s%s", seffPercent(use.MemoryEfficiency()), seffSize(allocated), share)
	if mean := step.MeanTaskMemory(); !isOld && j.State.HasEnded() && mean.IsKnown() && step.MaxRSS.Or(0) > mean.Or(0) {
		s.Linef("The task which had the largest memory consumption differs by %s from the average task max memory consumption",
			seffPercent(units.Divide(step.MaxRSS, mean)))
	}
}

// SeffData prints the lines of seff -d. Memory is in KiB.
func SeffData(s *screen.Screen, j *job.Job) {
	use, array, perNode := j.Usage(), "", 1
	if j.ID.Kind == job.Task {
		array = j.ID.String()
	}
	if j.MemoryPerCPU {
		perNode = 0
	}
	s.Line("Slurm data: JobID ArrayJobID User Group State Clustername Ncpus Nnodes Ntasks Reqmem PerNode Cput Walltime Mem ExitStatus")
	s.Linef("Slurm data: %s %s %s %s %s %s %d %d %d %d %d %.0f %.0f %d %d", seffJobID(j), array, j.User, j.Group, j.State, j.Cluster,
		j.CPUs().Or(0), j.Nodes().Or(0), largestStep(j).Tasks.Or(0), use.MemoryAllocated.Or(0)/units.KiB, perNode,
		use.CPUUsed.Or(0), j.Elapsed.Or(0).Seconds(), use.MemoryPeak.Or(0)/units.KiB, j.Exit.Or(job.Exit{}).Status)
	s.Line()
}

// SeffArray prints a whole array's sums. No word of seff's labels is in these, so a script's grep finds only what it did.
func SeffArray(s *screen.Screen, totals *usage.Totals) {
	line := func(label, value string, known bool) {
		if !known {
			value = "unknown"
		}
		s.Linef("All tasks, %s: %s", label, value)
	}
	s.Line()
	line("count", fmt.Sprintf("%d (%s)", totals.Jobs, strings.ReplaceAll(StateCounts(totals), "out of memory", "out of RAM")), true)
	line("processor time used", totals.CPUUsed().Or(0).Clock(), totals.CPUUsed().IsKnown())
	line("processor time allocated", totals.CPUAllocated().Or(0).Clock(), totals.CPUAllocated().IsKnown())
	line("share of processor time used", seffPercent(totals.CPUEfficiency()), totals.CPUEfficiency().IsKnown())
	line("largest RAM peak", seffSize(totals.MemoryPeak().Or(0)), totals.MemoryPeak().IsKnown())
	line("share of RAM used", seffPercent(totals.MemoryEfficiency()), totals.MemoryEfficiency().IsKnown())
}

func seffPercent(share units.Maybe[units.Ratio]) string {
	return fmt.Sprintf("%.2f%%", 100*float64(share.Or(0)))
}

func seffSize(size units.Bytes) string {
	if size == 0 {
		return "0.00 MB"
	}
	value, name := float64(size)/1024, "KB"
	for _, larger := range [...]string{"MB", "GB", "TB"} {
		if value < 1024 {
			break
		}
		value, name = value/1024, larger
	}
	return fmt.Sprintf("%.2f %s", value, name)
}
