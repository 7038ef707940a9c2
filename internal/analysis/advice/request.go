package advice

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unique"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
)

// shape is the size of a request, by which runs are told to be alike. Zero is unknown.
type shape struct {
	nodes, cpus, gpus int
	memoryPerNode     units.Bytes
	timeLimit         time.Duration
}

// label tells requests apart in a workload's name and in notes: "4 CPUs, 32G, 1d".
func (s shape) label() string {
	var parts []string
	if s.cpus > 0 {
		parts = append(parts, units.Plural(s.cpus, "CPU"))
	}
	if s.gpus > 0 {
		parts = append(parts, units.Plural(s.gpus, "GPU"))
	}
	if s.memoryPerNode > 0 {
		parts = append(parts, s.memoryPerNode.Slurm())
	}
	if s.timeLimit > 0 {
		parts = append(parts, units.FormatDuration(s.timeLimit))
	}
	return strings.Join(parts, ", ")
}

// limit returns what was asked of a resource, in bytes per node or in seconds.
func (s shape) limit(r resource) float64 {
	if r == memory {
		return float64(s.memoryPerNode)
	}
	return s.timeLimit.Seconds()
}

// key identifies a workload. The shape is set only for a vague name.
type key struct {
	workload.ID
	shape shape
}

// request is all that is known of a job when it is submitted.
type request struct {
	shape
	workload workload.ID
	name     string
	place    unique.Handle[place]
	// granted is the number of CPUs allocated, which whole cores or whole nodes make larger than that asked for.
	granted  int
	declared *sbatch.Request
	// isScript says that it was read from a script, not from accounting.
	isScript bool
}

// undeclared is shared by the many jobs whose options are unknown.
var undeclared = &sbatch.Request{}

// lead is the time by which a warning signal comes before the limit. A run must be done by then.
func (r *request) lead(which resource) float64 {
	// Nextflow asks for its warning in a script that accounting does not show. Slurm may send any a minute early.
	const nextflows, early = 30 * time.Second, time.Minute
	lead := r.declared.SignalLead.Else(units.KnownIf(nextflows, r.workload.Manager == workload.Nextflow))
	if which == memory || !lead.IsKnown() {
		return 0
	}
	return (lead.Or(0) + early).Seconds()
}

// resumes reports whether the options are those of work that saves its state and goes on in another run.
func (r *request) resumes() bool {
	return r.declared.SignalLead.IsKnown() || r.declared.Requeue.Or(false)
}

func (r *request) key() key {
	if r.workload.Vague {
		return key{r.workload, r.shape}
	}
	return key{ID: r.workload}
}

func requestOf(j *job.Job) request {
	declared := undeclared
	if j.SubmitLine != "" || j.MemoryPerCPU {
		read := sbatch.FromSubmitLine(j.SubmitLine, j.Name, j.Comment)
		declared = &read
	}
	if j.MemoryPerCPU {
		declared.MemoryOption = sbatch.MemPerCPU
	}
	r := request{
		shape: shape{
			nodes: max(j.Nodes().Or(1), 1), cpus: j.Requested.CPUs.Else(j.CPUs()).Or(0), gpus: j.GPUs().Or(0),
			memoryPerNode: j.MemoryPerNode().Or(0), timeLimit: j.TimeLimit.Or(0),
		},
		name: j.Name, place: unique.Make(place{j.Partition, j.Account, j.QOS}), granted: j.CPUs().Or(0), declared: declared,
		workload: workload.Identify(workload.Clues{
			Name: j.Name, Comment: cmp.Or(j.Comment, declared.Comment), WorkDir: j.WorkDir, Command: declared.Command,
		}),
	}
	// Memory for only the CPUs asked for shows a --hint or --threads-per-core that was given elsewhere.
	isForAsked := declared.Memory.Or(-1)*units.Bytes(r.cpus) == j.Memory().Or(0)
	if declared.MemoryOption == sbatch.MemPerCPU && r.granted >= 2*r.cpus && isForAsked {
		r.declared.ThreadsPerCore = units.Known(1)
	}
	if j.ID.Kind == job.Component {
		// The command line holds every component's options.
		suffix := fmt.Sprintf("+%d", j.ID.Index)
		r.workload.Name, r.name, r.declared = r.workload.Name+suffix, r.name+suffix, undeclared
	}
	return r
}

// requestFrom sizes a script's request. What the script leaves to Slurm is taken from a past run.
func (h *History) requestFrom(declared *sbatch.Request, id workload.ID, past *request) request {
	r := request{shape: past.shape, workload: id, name: declared.Name, declared: declared, isScript: true}
	was := past.place.Value()
	r.place = unique.Make(place{
		cmp.Or(declared.Partition, was.partition), cmp.Or(declared.Account, was.account), cmp.Or(declared.QOS, was.qos),
	})
	r.nodes = declared.Nodes.Or(max(past.nodes, 1))
	tasks := declared.Tasks.Or(r.nodes * declared.TasksPerNode.Or(1))
	r.nodes = min(r.nodes, tasks)
	if !declared.Tied || past.cpus == 0 {
		r.cpus = tasks * declared.CPUsPerTask.Or(1)
	}
	r.granted = r.cpus
	if r.cpus == past.cpus {
		r.granted = past.granted
	}
	if count, known := declared.GPUs.Get(); known {
		r.gpus = count
		if declared.GPUOption.Name != sbatch.GPUs {
			r.gpus *= r.nodes
		}
	}
	if size := declared.Memory.Or(0); size > 0 {
		usable := r.usableCPUs(cpuPlan{total: r.cpus, granted: r.granted}, h.limitsAt(r.place.Value()))
		r.memoryPerNode = units.Bytes(float64(size) * r.memoryUnitsPerNode(usable, r.gpus))
	}
	r.timeLimit = declared.TimeLimit.Or(past.timeLimit)
	return r
}

// usableCPUs returns the CPUs that --mem-per-cpu counts. Slurm charges for the hardware threads that a job has
// chosen not to use, but gives no memory for them.
func (r *request) usableCPUs(cpus cpuPlan, l *limits) int {
	const usualThreads = 2
	threads := cmp.Or(l.threadsPerCore, usualThreads)
	return max(cpus.granted*min(r.declared.ThreadsPerCore.Or(threads), threads)/threads, min(cpus.total, cpus.granted))
}

// memoryUnitsPerNode returns how many times the value of the request's memory option a node is given.
func (r *request) memoryUnitsPerNode(cpus, gpus int) float64 {
	switch r.declared.MemoryOption {
	case sbatch.MemPerCPU:
		return float64(max(cpus, r.nodes)) / float64(r.nodes)
	case sbatch.MemPerGPU:
		return float64(max(gpus, r.nodes)) / float64(r.nodes)
	default:
		return 1
	}
}
