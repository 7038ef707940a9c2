package view

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

type jobField = field.Field[*review.Line]

// ofJob is a value that an array takes from its first task, and that a sum lacks.
func ofJob(value func(*job.Job) field.Value) func(*review.Line) field.Value {
	return func(r *review.Line) field.Value {
		if r.Job == nil {
			return field.Value{}
		}
		return value(r.Job)
	}
}

// summed is a value that an array or a sum takes from its totals. With no second function, they lack it.
func summed(one func(*review.Line) field.Value, many func(*usage.Totals) field.Value) func(*review.Line) field.Value {
	return func(r *review.Line) field.Value {
		switch {
		case r.Totals == nil:
			return one(r)
		case many == nil:
			return field.Value{}
		}
		return many(r.Totals)
	}
}

func efficiency(share units.Maybe[units.Ratio]) field.Value {
	return field.Ratio(share).Styled(ShareStyle(share))
}

// JobFields is the one table behind the columns, sorting, CSV, JSON and help of jobs, arrays and groups.
var JobFields = field.Table[*review.Line]{
	{Name: "id", Title: "Id", Header: "ID", Help: "as sacct's JobID", Value: idValue, Adorn: linkToJob},
	{Name: "raw_id", Header: "RAW ID", Help: "as sacct's JobIDRaw", Value: summed(rawIDValue, nil)},
	{Name: "name", Title: "Name", Header: "NAME", Help: "the job's name", Shrinks: true,
		Value: ofJob(func(j *job.Job) field.Value { return field.Text(j.Name) })},
	{Name: "user", Title: "User", Header: "USER", Help: "who submitted it", Adorn: linkToUser,
		Value: ofJob(func(j *job.Job) field.Value { return field.Text(j.User) })},
	{Name: "account", Header: "ACCOUNT", Help: "who is charged",
		Value: ofJob(func(j *job.Job) field.Value { return field.Text(j.Account) })},
	{Name: "cluster", Header: "CLUSTER", Help: "the cluster",
		Value: ofJob(func(j *job.Job) field.Value { return field.Text(j.Cluster) })},
	{Name: "partition", Header: "PARTITION", Help: "the partition",
		Value: ofJob(func(j *job.Job) field.Value { return field.Text(j.Partition) })},
	{Name: "qos", Header: "QOS", Help: "the quality of service",
		Value: ofJob(func(j *job.Job) field.Value { return field.Text(j.QOS) })},
	{Name: "state", Title: "State", Header: "STATE", Help: "Slurm's word for it", Value: stateValue},
	{Name: "job_count", Short: "jobs", Title: "Jobs", Header: "JOBS", Help: "jobs or tasks, pending ones too",
		Value: summed(
			func(r *review.Line) field.Value { return field.Int(r.Job.ID.Count()) },
			func(t *usage.Totals) field.Value { return field.Int(t.Jobs) })},
	{Name: "failed_count", Short: "failed", Title: "Failed", Header: "FAILED", Help: "those of them that failed",
		Value: failedValue},
	{Name: "attempts", Header: "TRIES", Help: "more than 1 after a requeue", Value: summed(
		func(r *review.Line) field.Value { return field.Int(len(r.Job.Earlier) + 1) }, nil)},
	{Name: "exit_code", Short: "exit", Title: "Exit code", Header: "EXIT", Help: "the script's exit code",
		Value: exitValue(func(e job.Exit) int { return e.Status })},
	{Name: "exit_signal", Short: "signal", Header: "SIGNAL", Help: "the signal that ended it",
		Value: exitValue(func(e job.Exit) int { return e.Signal })},
	{Name: "submit", Header: "SUBMIT", Help: "when it was submitted",
		Value: ofJob(func(j *job.Job) field.Value { return field.Time(j.Submit) })},
	{Name: "start", Title: "Start", Header: "START", Help: "when it started", Spare: 3,
		Value: ofJob(func(j *job.Job) field.Value { return field.Time(j.Start) })},
	{Name: "end", Header: "END", Help: "when it ended",
		Value: summed(func(r *review.Line) field.Value { return field.Time(r.Job.End) }, nil)},
	{Name: "wait_seconds", Short: "wait", Title: "Wait", Header: "WAIT", Help: "from eligible to start (a group's mean)",
		Spare: 2, Value: summed(
			func(r *review.Line) field.Value { return field.Duration(r.Job.Wait()) },
			func(t *usage.Totals) field.Value { return field.Duration(t.MeanWait()) })},
	{Name: "held_seconds", Short: "held", Header: "HELD", Help: "from submit to eligible", Value: summed(
		func(r *review.Line) field.Value { return field.Duration(r.Job.Held()) }, nil)},
	{Name: "elapsed_seconds", Short: "elapsed", Title: "Ran", Header: "ELAPSED", Help: "run time (an array's longest)",
		Value: elapsedValue},
	{Name: "time_limit_seconds", Short: "limit", Header: "LIMIT", Help: "the time limit", Value: ofJob(
		func(j *job.Job) field.Value { return field.Duration(j.TimeLimit) })},
	{Name: "time_efficiency", Short: "time_eff", Title: "Time used", Header: "TIME%", Help: "run time over the limit",
		Spare: 1, Value: summed(
			func(r *review.Line) field.Value { return field.Ratio(r.Use.TimeEfficiency()) },
			func(t *usage.Totals) field.Value { return field.Ratio(t.TimeEfficiency()) })},
	{Name: "nodes", Header: "NODES", Help: "how many nodes",
		Value: ofJob(func(j *job.Job) field.Value { return field.Count(j.Nodes()) })},
	{Name: "node_list", Title: "Nodes", Header: "ON", Help: "which nodes", Shrinks: true, Spare: 1, Value: summed(
		func(r *review.Line) field.Value { return field.Text(r.Job.NodeList) }, nil)},
	{Name: "cpus", Title: "CPUs", Header: "CPUS", Help: "CPUs allocated",
		Value: ofJob(func(j *job.Job) field.Value { return field.Count(j.CPUs()) })},
	{Name: "cpu_used_seconds", Short: "cpu_time", Title: "CPU time", Header: "CPU TIME", Help: "CPU time used",
		Value: summed(
			func(r *review.Line) field.Value { return field.Span(r.Use.CPUUsed) },
			func(t *usage.Totals) field.Value { return field.Span(t.CPUUsed()) })},
	{Name: "cpu_allocated_seconds", Short: "hours", Title: "Core-hours", Header: "CORE-H", Help: "CPUs times run time",
		Spare: 1, Value: summed(
			func(r *review.Line) field.Value { return field.Hours(r.Use.CPUAllocated) },
			func(t *usage.Totals) field.Value { return field.Hours(t.CPUAllocated()) })},
	{Name: "cpu_unused_seconds", Short: "unused", Title: "Unused core-hours", Header: "UNUSED-H",
		Help: "the part of that not used", Value: summed(
			func(r *review.Line) field.Value { return field.Hours(r.Use.CPUUnused()) },
			func(t *usage.Totals) field.Value { return field.Hours(t.CPUUnused()) })},
	{Name: "cpu_efficiency", Short: "cpu_eff", Title: "CPU used", Header: "CPU%", Help: "CPU time used over allocated",
		Value: summed(
			func(r *review.Line) field.Value { return efficiency(r.Use.CPUEfficiency()) },
			func(t *usage.Totals) field.Value { return efficiency(t.CPUEfficiency()) })},
	{Name: "memory_peak_bytes", Short: "peak", Title: "Peak memory", Header: "PEAK", Help: "peak (~ estimate, > at least)",
		Value: summed(
			func(r *review.Line) field.Value { return peakValue(r.Use.MemoryPeak, r.Use.MemoryBasis) },
			func(t *usage.Totals) field.Value { return peakValue(t.MemoryPeak(), t.MemoryBasis()) })},
	{Name: "memory_peak_basis", Header: "BASIS", Help: "measured, estimate or lower_bound", Value: summed(
		func(r *review.Line) field.Value { return field.Text(r.Use.MemoryBasis) },
		func(t *usage.Totals) field.Value { return field.Text(t.MemoryBasis()) })},
	{Name: "memory_peak_per_node_bytes", Header: "NODE PEAK", Help: "bound on the fullest node", Value: summed(
		func(r *review.Line) field.Value { return field.Size(r.Use.FullestNode) }, nil)},
	{Name: "memory_allocated_bytes", Short: "mem", Header: "MEMORY", Help: "memory allocated", Value: ofJob(
		func(j *job.Job) field.Value { return field.Size(j.Memory()) })},
	{Name: "memory_efficiency", Short: "mem_eff", Title: "Memory used", Header: "MEM%", Help: "peak over allocated",
		Value: summed(
			func(r *review.Line) field.Value { return efficiency(r.Use.MemoryEfficiency()) },
			func(t *usage.Totals) field.Value { return efficiency(t.MemoryEfficiency()) })},
	{Name: "gpus", Header: "GPUS", Help: "GPUs allocated",
		Value: ofJob(func(j *job.Job) field.Value { return field.Count(j.GPUs()) })},
	{Name: "gpu_allocated_seconds", Short: "gpu_hours", Title: "GPU-hours", Header: "GPU-H", Help: "GPUs times run time",
		Spare: 2, Value: summed(
			func(r *review.Line) field.Value { return field.Hours(r.Use.GPUAllocated) },
			func(t *usage.Totals) field.Value { return field.Hours(t.GPUAllocated()) })},
	{Name: "gpu_peak_utilization", Short: "gpu_use", Header: "GPU%", Help: "highest sample, of all its GPUs",
		Value: summed(
			func(r *review.Line) field.Value { return efficiency(r.Use.GPUUse) }, nil)},
	{Name: "gpu_memory_peak_bytes", Short: "gpu_mem", Header: "GPU MEM", Help: "highest sample of GPU memory",
		Value: summed(
			func(r *review.Line) field.Value { return field.Size(r.Use.GPUMemory) }, nil)},
	{Name: "billing_seconds", Short: "billing", Header: "BILLING-H", Help: "billing weight times run time", Value: summed(
		func(r *review.Line) field.Value { return field.Hours(r.Use.Billing) },
		func(t *usage.Totals) field.Value { return field.Hours(t.Billing()) })},
	{Name: "so_far", Header: "SO FAR", Help: "whether it still runs", Value: summed(
		func(r *review.Line) field.Value { return field.Bool(r.Job.State.IsActive()) },
		func(t *usage.Totals) field.Value { return field.Bool(t.States[job.Running] > 0) })},
	{Name: "work_dir", Header: "WORKDIR", Help: "the working directory", Shrinks: true, Value: ofJob(
		func(j *job.Job) field.Value { return field.Text(j.WorkDir) })},
	{Name: "output_file", Short: "output", Header: "OUTPUT", Help: "the output file (Slurm 24.05 on)", Shrinks: true,
		Value: summed(
			func(r *review.Line) field.Value { return field.Text(r.Job.OutputFile()) }, nil)},
	{Name: "findings", Title: "Findings", Header: "FINDINGS", Help: "what to look into", Shrinks: true, Spare: 4,
		Value: func(r *review.Line) field.Value {
			if r.Job == nil {
				return field.Value{}
			}
			return findingsValue(r.Findings())
		}},
	{Name: "memory_source", Header: "PEAK FROM", Help: "slurm, jobstats or recording", Value: summed(
		func(r *review.Line) field.Value { return field.Text(r.Use.MemorySource) }, nil)},
	{Name: "gpu_mean", Header: "GPU MEAN", Help: "mean GPU use, which Slurm alone does not know", Value: summed(
		func(r *review.Line) field.Value { return efficiency(r.Use.GPUMean) }, nil)},
	{Name: "gpu_source", Header: "GPU FROM", Help: "slurm, jobstats or recording", Value: summed(
		func(r *review.Line) field.Value { return field.Text(r.Use.GPUSource) }, nil)},
}

func idValue(r *review.Line) field.Value {
	switch {
	case r.Job == nil:
		return field.Text(r.Label)
	case r.Tasks != nil:
		return field.Text(r.Job.ID.Number.String()).ShownAs(r.Job.ID.Number.String() +
			"_*").SortedAs(float64(r.Job.ID.Number))
	}
	return field.Text(r.Job.ID.String()).SortedAs(float64(r.Job.ID.Number) + float64(r.Job.ID.Index)/(job.MaxTasks+1))
}

func rawIDValue(r *review.Line) field.Value {
	if r.Job.Raw == 0 {
		return field.Value{}
	}
	return field.Text(r.Job.Raw.String()).SortedAs(float64(r.Job.Raw))
}

func stateValue(r *review.Line) field.Value {
	switch {
	case r.Totals == nil:
		return field.Text(r.Job.State).Styled(StateStyle(r.Job.State))
	case r.Job == nil:
		return field.Value{}
	}
	// One cell has room for the state that needs attention most.
	states := r.Totals.StatesInOrder()
	state := states[len(states)-1]
	count := r.Totals.States[state]
	if failures := r.Totals.Failures(); failures > 0 {
		state, count = job.Failed, failures
	} else if running := r.Totals.States[job.Running]; running > 0 {
		state, count = job.Running, running
	}
	text := units.FormatCount(count)
	if count < r.Totals.Jobs {
		text += " of " + units.FormatCount(r.Totals.Jobs)
	}
	return field.Text(text + " " + stateWord(state)).Styled(StateStyle(state))
}

func failedValue(r *review.Line) field.Value {
	switch {
	case r.Totals != nil && r.Totals.States[""] < r.Totals.Jobs:
		return field.Int(r.Totals.Failures())
	case r.Totals != nil || r.Job.State == "":
		return field.Value{}
	case r.Job.State.IsFailure():
		return field.Int(r.Job.ID.Count())
	}
	return field.Int(0)
}

// exitValue is unknown until the job has run to its end, though sacct prints 0:0 from the start.
func exitValue(part func(job.Exit) int) func(*review.Line) field.Value {
	return summed(func(r *review.Line) field.Value {
		exit, known := r.Job.Exit.Get()
		return field.Count(units.KnownIf(part(exit), known && r.Job.HasStarted() && !r.Job.State.IsActive()))
	}, nil)
}

func elapsedValue(r *review.Line) field.Value {
	switch {
	case r.Totals == nil:
		return field.Duration(r.Use.Elapsed)
	case r.Job == nil:
		return field.Value{}
	}
	return field.Duration(r.Totals.Longest())
}

func findingsValue(found []findings.Finding) field.Value {
	var codes []string
	for _, finding := range found {
		if !slices.Contains(codes, string(finding.Code)) { // an array may have failed in several ways
			codes = append(codes, string(finding.Code))
		}
	}
	return field.List(found, func(f findings.Finding) field.Value {
		return field.Object(
			field.Named("code", field.Text(f.Code)), field.Named("severity", field.Text(f.Severity)),
			field.Named("evidence", field.Text(Evidence(f))), field.Named("action", field.Text(Action(f))),
		)
	}).ShownAs(strings.Join(codes, " "))
}

func linkToJob(r *review.Line, cell *doc.Cell) {
	if r.Tasks != nil {
		cell.To = jobPage(job.ID{Number: r.Job.ID.Number})
	} else if r.Job != nil {
		cell.To = jobPage(r.Job.ID)
	}
}

func linkToUser(r *review.Line, cell *doc.Cell) { cell.To = pageOf("users", r.Job.User) }
