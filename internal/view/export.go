package view

import (
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/keep"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/export"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Export writes a row for each attempt of a job, or for each step, and returns a note of what it wrote.
// The figures are those of `sfit jobs`, under the same names.
func Export(out io.Writer, stream *keep.Stream, steps bool, options export.Options) (note string, err error) {
	var count int
	if steps {
		count, err = export.Write(out, exportedStepColumns(), exportedRows(stream, exportedSteps), options)
	} else {
		attempts := func(j *job.Job) []attempt { return attemptsOf(j, stream.Facts) }
		count, err = export.Write(out, attemptColumns(), exportedRows(stream, attempts), options)
	}
	return fmt.Sprintf("Wrote %s for the jobs %s.", units.Plural(count, "row"), Scope(stream.Scope)), err
}

func exportedRows[T any](stream *keep.Stream, rowsOf func(*job.Job) []T) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		for j, err := range stream.Jobs {
			if err != nil {
				yield(nil, err)
			}
			if err != nil || !yield(rowsOf(j), nil) {
				return
			}
		}
	}
}

// attempt is one row of the jobs' table. A requeued job has several, so that a column's sum counts them all.
type attempt struct {
	*review.Line
	number int
	isLast bool
}

func attemptsOf(j *job.Job, facts *cluster.Facts) []attempt {
	rows := review.Lines(j.Attempts(), facts)
	attempts := make([]attempt, len(rows))
	for i, row := range rows {
		attempts[i] = attempt{row, i + 1, i == len(rows)-1}
	}
	return attempts
}

func attemptColumns() []export.Column[attempt] {
	shown := func(kind export.Kind, names ...string) []export.Column[attempt] {
		return export.Typed(kind, field.Lift(JobFields.Only(names...), func(a attempt) *review.Line { return a.Line }))
	}
	return slices.Concat(
		shown(export.Word, "id", "raw_id"),
		export.Of("array_id", export.Word, func(a attempt) field.Value {
			if !a.Job.ID.InArray() {
				return field.Value{}
			}
			return field.Text(a.Job.ID.Number.String())
		}),
		export.Of("attempt", export.Integer, func(a attempt) field.Value { return field.Int(a.number) }),
		export.Of("is_last_attempt", export.Boolean, func(a attempt) field.Value { return field.Bool(a.isLast) }),
		shown(export.Integer, "job_count"),
		shown(export.Name, "name", "user", "account", "cluster", "partition", "qos"),
		shown(export.Word, "state"),
		shown(export.Integer, "exit_code", "exit_signal"),
		shown(export.Moment, "submit"),
		export.Of("eligible", export.Moment, func(a attempt) field.Value { return field.Time(a.Job.Eligible) }),
		shown(export.Moment, "start", "end"),
		shown(export.Float, "wait_seconds", "held_seconds", "elapsed_seconds", "time_limit_seconds", "time_efficiency"),
		shown(export.Integer, "nodes", "cpus"),
		shown(export.Float, "cpu_used_seconds", "cpu_allocated_seconds", "cpu_unused_seconds", "cpu_efficiency"),
		shown(export.Integer, "memory_peak_bytes", "memory_peak_per_node_bytes", "memory_allocated_bytes"),
		shown(export.Word, "memory_peak_basis"),
		shown(export.Float, "memory_efficiency"),
		shown(export.Integer, "gpus", "gpu_memory_peak_bytes"),
		shown(export.Float, "gpu_allocated_seconds", "gpu_peak_utilization", "billing_seconds"),
		export.Of("energy_joules", export.Float, func(a attempt) field.Value { return field.Number(a.Job.Energy) }),
		shown(export.Name, "node_list", "work_dir"),
		export.Of("findings", export.Word, func(a attempt) field.Value { return field.Text(findingCodes(a.Line)) }),
	)
}

func findingCodes(row *review.Line) string {
	codes := ""
	for _, finding := range row.Findings() {
		codes = doc.Words(" ", codes, string(finding.Code))
	}
	return codes
}

// jobStep is one row of the steps' table.
type jobStep struct {
	StepRow
	job *job.Job
}

func exportedSteps(j *job.Job) []jobStep {
	var steps []jobStep
	for _, tried := range j.Attempts() {
		for _, row := range StepRows(tried) {
			steps = append(steps, jobStep{row, tried})
		}
	}
	return steps
}

func exportedStepColumns() []export.Column[jobStep] {
	shown := func(kind export.Kind, names ...string) []export.Column[jobStep] {
		return export.Typed(kind, field.Lift(StepFields.Only(names...), func(s jobStep) StepRow { return s.StepRow }))
	}
	exit := func(part func(job.Exit) int) func(jobStep) field.Value {
		return func(s jobStep) field.Value {
			code, known := s.Exit.Get()
			return field.Count(units.KnownIf(part(code), known && !s.State.IsActive()))
		}
	}
	return slices.Concat(
		shown(export.Word, "id"),
		export.Of("job_id", export.Word, func(s jobStep) field.Value { return field.Text(s.job.ID.String()) }),
		export.Of("job_submit", export.Moment, func(s jobStep) field.Value { return field.Time(s.job.Submit) }),
		export.Of("step", export.Word, func(s jobStep) field.Value { return field.Text(s.ID) }),
		shown(export.Name, "name"),
		export.Of("user", export.Name, func(s jobStep) field.Value { return field.Text(s.job.User) }),
		export.Of("account", export.Name, func(s jobStep) field.Value { return field.Text(s.job.Account) }),
		export.Of("cluster", export.Name, func(s jobStep) field.Value { return field.Text(s.job.Cluster) }),
		shown(export.Word, "state"),
		export.Of("exit_code", export.Integer, exit(func(e job.Exit) int { return e.Status })),
		export.Of("exit_signal", export.Integer, exit(func(e job.Exit) int { return e.Signal })),
		export.Of("start", export.Moment, func(s jobStep) field.Value { return field.Time(s.Start) }),
		export.Of("end", export.Moment, func(s jobStep) field.Value { return field.Time(s.End) }),
		shown(export.Float, "elapsed_seconds", "cpu_used_seconds"),
		shown(export.Integer, "nodes", "tasks", "cpus", "memory_allocated_bytes", "memory_peak_bytes"),
		shown(export.Integer, "task_memory_max_bytes", "task_memory_mean_bytes"),
		export.Of("memory_peak_basis", export.Word, func(s jobStep) field.Value {
			if peak, basis := s.MemoryPeak(); peak.Or(0) > 0 {
				return field.Text(basis)
			}
			return field.Value{}
		}),
		export.Of("node_list", export.Name, func(s jobStep) field.Value { return field.Text(s.NodeList) }),
	)
}
