package view

import (
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// StepRow is a step with its job's id.
type StepRow struct {
	Owner job.ID
	*job.Step
}

// StepRows lists the jobs' steps, without sfit's own probes.
func StepRows(jobs ...*job.Job) []StepRow {
	var rows []StepRow
	for _, j := range jobs {
		for i := range j.Steps {
			if !j.Steps[i].IsProbe() {
				rows = append(rows, StepRow{j.ID, &j.Steps[i]})
			}
		}
	}
	return rows
}

// StepFields drives the table, CSV and JSON of steps.
var StepFields = field.Table[StepRow]{
	{Name: "id", Title: "Step", Value: func(r StepRow) field.Value { return field.Text(r.Owner.String() + "." + r.ID) }},
	{Name: "name", Title: "Name", Shrinks: true, Spare: 1,
		Value: func(r StepRow) field.Value { return field.Text(r.Name) }},
	{Name: "state", Title: "State", Spare: 2,
		Value: func(r StepRow) field.Value { return field.Text(r.State).Styled(StateStyle(r.State)) }},
	{Name: "nodes", Title: "Nodes", Spare: 3,
		Value: func(r StepRow) field.Value { return field.Count(r.Allocated.Nodes) }},
	{Name: "tasks", Title: "Tasks", Value: func(r StepRow) field.Value { return field.Count(r.Tasks) }},
	{Name: "cpus", Title: "CPUs", Value: func(r StepRow) field.Value { return field.Count(r.Allocated.CPUs) }},
	{Name: "memory_allocated_bytes", Title: "Memory",
		Value: func(r StepRow) field.Value { return field.Size(r.Allocated.Memory) }},
	{Name: "memory_peak_bytes", Title: "Peak memory", Header: "PEAK",
		Value: func(r StepRow) field.Value { return peakValue(r.MemoryPeak()) }},
	{Name: "task_memory_max_bytes", Title: "Largest task", Header: "TASK MAX", Spare: 1,
		Value: func(r StepRow) field.Value { return field.Size(units.NonZero(r.MaxRSS.Or(0))) }},
	{Name: "task_memory_mean_bytes", Title: "Mean task", Header: "TASK AVG",
		Value: func(r StepRow) field.Value { return field.Size(r.MeanTaskMemory()) }},
	{Name: "elapsed_seconds", Title: "Elapsed", Value: func(r StepRow) field.Value { return field.Duration(r.Elapsed) }},
	{Name: "cpu_used_seconds", Title: "CPU time", Value: func(r StepRow) field.Value { return field.Span(r.CPUUsed()) }},
}

// peakValue marks an estimate with ~ and a lower bound with >.
func peakValue(peak units.Maybe[units.Bytes], basis job.Basis) field.Value {
	if peak.Or(0) == 0 {
		return field.Value{}
	}
	mark := map[job.Basis]string{job.Estimate: "~", job.LowerBound: ">"}[basis]
	return field.Size(peak).ShownAs(mark + peak.Or(0).String())
}

func stepsTable(rows []StepRow) *doc.Table {
	return minor(StepFields, "tasks", "cpus", "memory_allocated_bytes", "task_memory_mean_bytes").Of(rows)
}

func stepsSection(jobs []*job.Job) doc.Section {
	if rows := StepRows(jobs...); len(rows) > 0 {
		return doc.Section{Topic: "Steps", Blocks: blocks(stepsTable(rows))}
	}
	return doc.Section{Blocks: blocks(doc.Text("No steps are recorded."))}
}
