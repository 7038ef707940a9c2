package now

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Process is a process with its job.
type Process struct {
	Job job.ID
	job.Process
}

// ProcessFields has every fact about a process.
var ProcessFields = field.Table[Process]{
	{Name: "job_id", Short: "job", Title: "Job", Help: "the job or array task", Value: func(p Process) field.Value {
		return field.Text(p.Job.String())
	}},
	{Name: "node", Title: "Node", Help: "where it runs", Value: func(p Process) field.Value { return field.Text(p.Node) }},
	{Name: "step", Title: "Step", Help: "the step that it belongs to", Spare: 1, Value: func(p Process) field.Value {
		return field.Text(p.Step)
	}},
	{Name: "pid", Title: "Pid", Help: "its process id", Value: func(p Process) field.Value { return pid(p.PID) }},
	{Name: "parent_pid", Short: "ppid", Title: "Ppid", Help: "its parent's", Value: func(p Process) field.Value {
		return pid(p.Parent)
	}},
	{
		Name: "state", Title: "S", Help: "R runs, S sleeps, D waits for I/O", Spare: 2,
		Value: func(p Process) field.Value { return field.Text(p.State) },
	},
	{
		Name: "cpu_percent", Short: "cpu", Title: "%CPU", Help: "over one second; 100 for each busy core",
		Value: func(p Process) field.Value { return percent(p.CPU) },
	},
	{Name: "rss_bytes", Short: "rss", Title: "Rss", Help: "resident memory", Value: func(p Process) field.Value {
		return field.Size(units.Known(p.RSS))
	}},
	{Name: "threads", Title: "Threads", Help: "how many threads it has", Value: func(p Process) field.Value {
		return field.Int(p.Threads)
	}},
	{
		Name: "cpu_used_seconds", Short: "time", Title: "CPU time", Help: "CPU time so far", Spare: 3,
		Value: func(p Process) field.Value { return field.Span(units.Known(p.CPUTime)) },
	},
	{
		Name: "elapsed_seconds", Short: "elapsed", Title: "Elapsed", Help: "time since it started",
		Value: func(p Process) field.Value { return field.Duration(units.Known(p.Elapsed)) },
	},
	{
		Name: "gpu_utilization", Short: "gpu", Title: "GPU", Help: "use of the GPUs that it is on",
		Value: func(p Process) field.Value { return field.Ratio(p.GPUUse) },
	},
	{
		Name: "gpu_memory_bytes", Short: "gpu_mem", Title: "GPU mem", Help: "GPU memory that it holds",
		Value: func(p Process) field.Value { return field.Size(p.GPUMemory) },
	},
	{Name: "command", Title: "Command", Help: "its command line", Shrinks: true, Value: func(p Process) field.Value {
		return field.Text(p.Command)
	}},
}

// pid has no commas, so that it can be pasted.
func pid(number int) field.Value { return field.Int(number).ShownAs(job.Number(number).String()) }

var gpuFields = field.Table[job.GPU]{
	{Name: "node", Title: "Node", Value: func(g job.GPU) field.Value { return field.Text(g.Node) }},
	{Name: "index", Title: "GPU", Value: func(g job.GPU) field.Value { return field.Text(g.Index) }},
	{Name: "utilization", Title: "Use", Value: func(g job.GPU) field.Value { return field.Ratio(g.Use) }},
	{Name: "memory_bytes", Title: "Memory", Value: func(g job.GPU) field.Value { return field.Size(g.Memory) }},
	{Name: "memory_size_bytes", Title: "Of", Value: func(g job.GPU) field.Value { return field.Size(g.MemorySize) }},
	{Name: "name", Title: "Model", Shrinks: true, Value: func(g job.GPU) field.Value { return field.Text(g.Name) }},
}

var stepFields = field.Table[job.Step]{
	{Header: "STEP", Value: func(s job.Step) field.Value { return field.Text(s.ID) }},
	{Header: "NAME", Shrinks: true, Value: func(s job.Step) field.Value { return field.Text(s.Name) }},
	{Header: "NODES", Shrinks: true, Value: func(s job.Step) field.Value { return field.Text(s.NodeList) }},
	{Header: "TASKS", Value: func(s job.Step) field.Value { return field.Count(s.Tasks) }},
	{Header: "ELAPSED", Spare: 1, Value: func(s job.Step) field.Value { return field.Duration(s.Elapsed) }},
	{Header: "CPU TIME", Value: func(s job.Step) field.Value { return field.Span(s.SampledCPU) }},
	{Header: "MEMORY", Value: func(s job.Step) field.Value { return field.Size(s.TotalRSS) }},
	{Header: "TASK PEAK", Value: func(s job.Step) field.Value { return field.Size(s.MaxRSS) }},
}

var nodeFields = field.Table[live.NodeUse]{
	{Header: "NODE", Value: func(n live.NodeUse) field.Value { return field.Text(n.Node) }},
	{Header: "PROCESSES", Value: func(n live.NodeUse) field.Value { return field.Int(n.Processes) }},
	{Header: "%CPU", Value: func(n live.NodeUse) field.Value { return percent(n.CPU) }},
	{Header: "RSS", Value: func(n live.NodeUse) field.Value { return field.Size(units.Known(n.RSS)) }},
}

func processesOf(inside *live.Inside) []Process {
	processes := make([]Process, len(inside.Processes))
	for i, process := range inside.Processes {
		processes[i] = Process{inside.Job.ID, process}
	}
	return processes
}

// usualColumns returns the usual columns, with those for GPUs where any process is on one.
func usualColumns(processes []Process) field.Table[Process] {
	names := []string{"node", "step", "pid", "state", "cpu", "rss", "threads", "time"}
	if slices.ContainsFunc(processes, func(p Process) bool { return p.GPUMemory.IsKnown() || p.GPUUse.IsKnown() }) {
		names = append(names[:len(names)-1], "gpu", "gpu_mem")
	}
	return ProcessFields.Only(append(names, "command")...)
}

// request lists what a job asks for, or was given.
func request(e *sched.Entry) string {
	request := units.Plural(e.CPUs.Or(0), "core")
	if memory, known := e.Memory.Get(); known {
		request += ", " + memory.String()
	}
	if gpus := e.GPUs.Or(0); gpus > 0 {
		request += ", " + units.Plural(gpus, "GPU")
	}
	return request
}

// Steps lists a job's running steps.
func Steps(steps []job.Step) *doc.Table { return stepFields.Of(steps) }

// Processes shows what each job does on its nodes.
func Processes(insides []*live.Inside, layout view.Layout) (view.Forms, error) {
	var all []Process
	var gpus []field.Value
	var parts []*doc.Document
	for _, inside := range insides {
		e, processes := inside.Job, processesOf(inside)
		all = append(all, processes...)
		for _, gpu := range inside.GPUs {
			members := slices.Insert(gpuFields.Members(gpu), 0, field.Named("job_id", field.Text(e.ID.String())))
			gpus = append(gpus, field.Object(members...))
		}
		columns, processes, err := view.Arrange(layout, ProcessFields, usualColumns(processes), processes)
		if err != nil {
			return view.Forms{}, err
		}
		d := insideDocument(inside, columns.Of(processes))
		d.Title = e.ID.String() + " " + e.Name
		d.Byline = []string{request(e) + " on " + e.NodeList, "running " + field.Duration(e.Elapsed).String()}
		parts = append(parts, d)
	}
	columns, all, err := view.Arrange(layout, ProcessFields, ProcessFields, all)
	members := []field.Member{
		field.Named("processes", columns.List(all)),
		field.Named("gpus", field.List(gpus, func(gpu field.Value) field.Value { return gpu })),
		field.Named("jobs", field.List(insides, func(inside *live.Inside) field.Value {
			return field.Object(field.Named("id", field.Text(inside.Job.ID.String())),
				field.Named("memory_full_in_seconds", field.Duration(inside.MemoryFullIn)))
		})),
	}
	return view.Forms{
		Document: func() *doc.Document { return doc.Join("Processes", parts...) },
		JSON:     func() []field.Member { return members }, CSV: view.CSVOf(columns, all),
	}, err
}

// Inside is Processes for one job on the full screen, with what could not be seen.
func Inside(inside *live.Inside) *doc.Document {
	processes := processesOf(inside)
	d := insideDocument(inside, usualColumns(processes).Of(processes))
	d.Say(doc.Paragraph{Text: doc.Words(" ", inside.Gaps...), Tone: doc.Warning})
	return d
}

func insideDocument(inside *live.Inside, processes *doc.Table) *doc.Document {
	if processes.Count == 0 {
		return doc.Of(doc.Text("No process of this job was found."))
	}
	growth := doc.Paragraph{Text: growthWords(inside.MemoryFullIn), Tone: doc.Bad}
	return doc.Of(nodeFields.Of(inside.Nodes()), growth, gpuFields.Of(inside.GPUs), processes)
}
