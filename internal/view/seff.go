package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/jobs"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// lines are text for another program to read.
type lines []string

func (l *lines) add(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

// Seff is seff's lines. With debug, the raw figures come first.
func Seff(answer jobs.Seff, debug bool) *doc.Document {
	var out lines
	if answer.Job.ID.Kind != job.Remainder {
		if debug {
			seffData(&out, answer.Job)
		}
		seffJob(&out, answer.Job, answer.Version)
	}
	if answer.Array != nil {
		seffArray(&out, answer.Array)
	}
	return Verbatim(out...)()
}

// seffJob writes one job in the lines of the seff that comes with the cluster's release, which scripts parse.
// They cannot say "unknown", so an unknown figure is 0 here, as in seff; the caller warns of that.
func seffJob(s *lines, j *job.Job, version cluster.Version) {
	isOld := version != 0 && version < 2411
	s.add("Job ID: %s", seffJobID(j))
	if j.ID.Kind == job.Task {
		s.add("Array Job ID: %s", j.ID)
	}
	s.add("Cluster: %s", j.Cluster)
	s.add("User/Group: %s/%s", j.User, j.Group)
	if j.State == job.Pending || j.State == job.Running {
		s.add("State: %s", j.State)
	} else {
		s.add("State: %s (exit code %d)", j.State, j.Exit.Or(job.Exit{}).Status)
	}
	cpus, nodes := j.CPUs().Or(0), max(j.Nodes().Or(1), 1)
	if cpus == 1 {
		s.add("Cores: 1")
	} else {
		s.add("Nodes: %d", nodes)
		s.add("Cores per node: %d", cpus/nodes)
	}
	if j.State == job.Pending {
		s.add("Efficiency not available for jobs in the PENDING state.")
		return
	}
	use := j.Usage()
	s.add("CPU Utilized: %s", use.CPUUsed.Or(0).Clock())
	s.add("CPU Efficiency: %s of %s core-walltime", seffPercent(use.CPUEfficiency()), use.CPUAllocated.Or(0).Clock())
	s.add("Job Wall-clock time: %s", units.FormatClock(j.Elapsed.Or(0)))
	seffMemory(s, j, &use, isOld)
	switch {
	case j.State == job.Running && isOld:
		s.add("WARNING: Efficiency statistics may be misleading for RUNNING jobs.")
	case j.State == job.Running:
		s.add("WARNING: Efficiency statistics can only be obtained after the job has ended as seff tool is based on the " +
			"accounting database data.")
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

func seffMemory(s *lines, j *job.Job, use *job.Usage, isOld bool) {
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
	s.add("Memory Utilized: %s%s", seffSize(use.MemoryPeak.Or(0)), estimated)
	s.add("Memory Efficiency: %s of %s%s", seffPercent(use.MemoryEfficiency()), seffSize(allocated), share)
	if mean := step.MeanTaskMemory(); !isOld && j.State.HasEnded() && mean.IsKnown() && step.MaxRSS.Or(0) > mean.Or(0) {
		s.add("The task which had the largest memory consumption differs by %s from the average task max memory consumption",
			seffPercent(units.Divide(step.MaxRSS, mean)))
	}
}

// seffData writes the lines of seff -d. Memory is in KiB.
func seffData(s *lines, j *job.Job) {
	use, array, perNode := j.Usage(), "", 1
	if j.ID.Kind == job.Task {
		array = j.ID.String()
	}
	if j.MemoryPerCPU {
		perNode = 0
	}
	s.add("Slurm data: JobID ArrayJobID User Group State Clustername Ncpus Nnodes Ntasks Reqmem PerNode Cput " +
		"Walltime Mem ExitStatus")
	s.add("Slurm data: %s %s %s %s %s %s %d %d %d %d %d %.0f %.0f %d %d", seffJobID(j), array, j.User, j.Group, j.State,
		j.Cluster,
		j.CPUs().Or(0), j.Nodes().Or(0), largestStep(j).Tasks.Or(0), use.MemoryAllocated.Or(0)/units.KiB, perNode,
		use.CPUUsed.Or(0), j.Elapsed.Or(0).Seconds(), use.MemoryPeak.Or(0)/units.KiB, j.Exit.Or(job.Exit{}).Status)
	s.add("")
}

// seffArray writes a whole array's sums. No word of seff's labels is in these, so a script's grep finds only what it
// did.
func seffArray(s *lines, totals *usage.Totals) {
	line := func(label, value string, known bool) {
		if !known {
			value = "unknown"
		}
		s.add("All tasks, %s: %s", label, value)
	}
	var states []string
	for _, state := range totals.StatesInOrder() {
		word := cmp.Or(map[job.State]string{job.OutOfMemory: "out of RAM"}[state], stateWord(state))
		states = append(states, units.FormatCount(totals.States[state])+" "+word)
	}
	s.add("")
	line("count", fmt.Sprintf("%d (%s)", totals.Jobs, strings.Join(states, ", ")), true)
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
