package view

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// sampleRow is one sample of a node, or all of them as one.
type sampleRow struct {
	owner job.ID
	node  string
	*recording.Sample
}

func sampleRows(jobs ...*job.Job) (rows []sampleRow) {
	for _, j := range jobs {
		if j.Recorded == nil {
			continue
		}
		for _, node := range j.Recorded.Nodes {
			for i := range node.Samples {
				rows = append(rows, sampleRow{j.ID, node.Name, &node.Samples[i]})
			}
		}
	}
	return rows
}

func nodeRows(r *job.Recorded) (rows []sampleRow) {
	for i, node := range r.Nodes {
		rows = append(rows, sampleRow{node: node.Name, Sample: &r.Wholes[i]})
	}
	return rows
}

func sampleField(name, title string, spare int, value func(sampleRow) field.Value) field.Field[sampleRow] {
	return field.Field[sampleRow]{Name: name, Title: title, Spare: spare, Value: value}
}

var sampleFields = field.Table[sampleRow]{
	sampleField("id", "Job", 2, func(r sampleRow) field.Value { return field.Text(r.owner.String()) }),
	sampleField("at", "Time", 0, func(r sampleRow) field.Value {
		return field.Time(r.At).ShownAs(r.At.Local().Format("01-02 15:04:05"))
	}),
	sampleField("node", "Node", 0, func(r sampleRow) field.Value { return field.Text(r.node) }),
	sampleField("span_seconds", "Span", 3, func(r sampleRow) field.Value { return field.Duration(units.Known(r.Span)) }),
	sampleField("busy_cpus", "Busy cores", 0, func(r sampleRow) field.Value {
		return field.Number(units.Known(r.BusyCPUs()))
	}),
	sampleField("busy_cpus_peak", "Most", 4, func(r sampleRow) field.Value {
		return field.Number(units.Known(r.PeakCPUs))
	}),
	sampleField("memory_bytes", "Memory", 0, func(r sampleRow) field.Value { return field.Size(r.Memory) }),
	sampleField("read_bytes", "Read", 1, func(r sampleRow) field.Value { return field.Size(r.Read) }),
	sampleField("written_bytes", "Written", 1, func(r sampleRow) field.Value { return field.Size(r.Written) }),
	sampleField("io_wait_seconds", "I/O wait", 4, func(r sampleRow) field.Value {
		return field.Span(units.Known(r.Blocked))
	}),
	sampleField("gpu_mean", "GPU", 1, func(r sampleRow) field.Value { return field.Ratio(r.GPUUse) }),
	sampleField("gpu_memory_bytes", "GPU memory", 2, func(r sampleRow) field.Value { return field.Size(r.GPUMemory) }),
	sampleField("program", "Busiest", 2, func(r sampleRow) field.Value {
		if len(r.Programs) == 0 {
			return field.Value{}
		}
		return field.Text(r.Programs[0].Name)
	}),
}

var nodeFields = sampleFields.Only("node", "busy_cpus", "memory_bytes", "read_bytes", "written_bytes", "gpu_mean")

func samplesSection(jobs []*job.Job) doc.Section {
	if rows := sampleRows(jobs...); len(rows) > 0 {
		return doc.Section{Topic: "Samples", Blocks: blocks(sampleFields.Of(rows))}
	}
	return doc.Section{Blocks: blocks(doc.Text("You have no recording of this job. `sfit record` in a script makes one."))}
}

// recordingJSON is unknown for a job that has none.
func recordingJSON(j *job.Job, withSamples bool) field.Value {
	r := j.Recorded
	if r == nil {
		return field.Value{}
	}
	totals := sampleFields.Only("read_bytes", "written_bytes", "gpu_mean", "gpu_memory_bytes")
	members := slices.Concat([]field.Member{
		field.Named("start", field.Time(r.Start)), field.Named("end", field.Time(r.End)),
		field.Named("interval_seconds", field.Duration(units.Known(r.Nodes[0].Interval))),
		field.Named("method", field.Text(r.Nodes[0].Method)), field.Named("whole", field.Bool(r.IsWhole)),
		field.Named("cpu_used_seconds", field.Span(units.Known(r.Whole.CPU))),
		field.Named("memory_peak_bytes", field.Size(r.Whole.Memory)),
		field.Named("memory_peak_per_node_bytes", field.Size(r.FullestNode())),
		field.Named("memory_estimated_seconds", field.Duration(units.Known(r.Whole.Guessed))),
	}, totals.Members(sampleRow{Sample: &r.Whole}))
	members = append(members, field.Named("nodes", nodeFields.List(nodeRows(r))),
		field.Named("programs", field.List(r.Whole.Programs, func(p recording.Program) field.Value {
			return field.Object(
				field.Named("name", field.Text(p.Name)), field.Named("cpu_used_seconds", field.Span(units.Known(p.CPU))))
		})))
	if withSamples {
		members = append(members, field.Named("samples", sampleFields[1:].List(sampleRows(j))))
	}
	return field.Object(members...)
}
