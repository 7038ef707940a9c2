package export

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

// kind is a column's type. It is declared, since a column may hold nothing but unknowns.
type kind uint8

const (
	// name is text that a person chose. It may tell who they are, so it is what a Disguise replaces.
	name kind = iota
	// word is text that Slurm or sfit chose: an id, a state, a code.
	word
	integer
	float
	boolean
	moment
)

type heading struct {
	name string
	kind kind
}

type column[T any] struct {
	heading
	value func(T) field.Value
}

// borrow makes columns of one kind from the fields that the commands show.
func borrow[T, R any](fields field.Table[R], rowOf func(T) R, k kind, names ...string) []column[T] {
	columns := make([]column[T], len(names))
	for i, f := range fields.Only(names...) {
		columns[i] = column[T]{heading{f.Name, k}, func(row T) field.Value { return f.Value(rowOf(row)) }}
	}
	return columns
}

func own[T any](name string, k kind, value func(T) field.Value) []column[T] {
	return []column[T]{{heading{name, k}, value}}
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

func jobColumns() []column[attempt] {
	shown := func(k kind, names ...string) []column[attempt] {
		return borrow(view.JobFields, func(a attempt) *review.Line { return a.Line }, k, names...)
	}
	return slices.Concat(
		shown(word, "id", "raw_id"),
		own("array_id", word, func(a attempt) field.Value {
			if !a.Job.ID.InArray() {
				return field.Value{}
			}
			return field.Text(a.Job.ID.Number.String())
		}),
		own("attempt", integer, func(a attempt) field.Value { return field.Int(a.number) }),
		own("is_last_attempt", boolean, func(a attempt) field.Value { return field.Bool(a.isLast) }),
		shown(integer, "job_count"),
		shown(name, "name", "user", "account", "cluster", "partition", "qos"),
		shown(word, "state"),
		shown(integer, "exit_code", "exit_signal"),
		shown(moment, "submit"),
		own("eligible", moment, func(a attempt) field.Value { return field.Time(a.Job.Eligible) }),
		shown(moment, "start", "end"),
		shown(float, "wait_seconds", "held_seconds", "elapsed_seconds", "time_limit_seconds", "time_efficiency"),
		shown(integer, "nodes", "cpus"),
		shown(float, "cpu_used_seconds", "cpu_allocated_seconds", "cpu_unused_seconds", "cpu_efficiency"),
		shown(integer, "memory_peak_bytes", "memory_peak_per_node_bytes", "memory_allocated_bytes"),
		shown(word, "memory_peak_basis"),
		shown(float, "memory_efficiency"),
		shown(integer, "gpus", "gpu_memory_peak_bytes"),
		shown(float, "gpu_allocated_seconds", "gpu_peak_utilization", "billing_seconds"),
		own("energy_joules", float, func(a attempt) field.Value { return field.Number(a.Job.Energy) }),
		shown(name, "node_list", "work_dir"),
		own("findings", word, func(a attempt) field.Value { return field.Text(findingCodes(a.Line)) }),
	)
}

func findingCodes(row *review.Line) string {
	codes := ""
	for i, finding := range row.Findings() {
		if i > 0 {
			codes += " "
		}
		codes += string(finding.Code)
	}
	return codes
}

// step is one row of the steps' table.
type step struct {
	view.StepRow
	job *job.Job
}

func stepsOf(j *job.Job) []step {
	var steps []step
	for _, tried := range j.Attempts() {
		for _, row := range view.StepRows(tried) {
			steps = append(steps, step{row, tried})
		}
	}
	return steps
}

func stepColumns() []column[step] {
	shown := func(k kind, names ...string) []column[step] {
		return borrow(view.StepFields, func(s step) view.StepRow { return s.StepRow }, k, names...)
	}
	exit := func(part func(job.Exit) int) func(step) field.Value {
		return func(s step) field.Value {
			code, known := s.Exit.Get()
			return field.Count(units.KnownIf(part(code), known && !s.State.IsActive()))
		}
	}
	return slices.Concat(
		shown(word, "id"),
		own("job_id", word, func(s step) field.Value { return field.Text(s.job.ID.String()) }),
		own("job_submit", moment, func(s step) field.Value { return field.Time(s.job.Submit) }),
		own("step", word, func(s step) field.Value { return field.Text(s.ID) }),
		shown(name, "name"),
		own("user", name, func(s step) field.Value { return field.Text(s.job.User) }),
		own("account", name, func(s step) field.Value { return field.Text(s.job.Account) }),
		own("cluster", name, func(s step) field.Value { return field.Text(s.job.Cluster) }),
		shown(word, "state"),
		own("exit_code", integer, exit(func(e job.Exit) int { return e.Status })),
		own("exit_signal", integer, exit(func(e job.Exit) int { return e.Signal })),
		own("start", moment, func(s step) field.Value { return field.Time(s.Start) }),
		own("end", moment, func(s step) field.Value { return field.Time(s.End) }),
		shown(float, "elapsed_seconds", "cpu_used_seconds"),
		shown(integer, "nodes", "tasks", "cpus", "memory_allocated_bytes", "memory_peak_bytes", "task_memory_max_bytes", "task_memory_mean_bytes"),
		own("memory_peak_basis", word, func(s step) field.Value {
			if peak, basis := s.MemoryPeak(); peak.Or(0) > 0 {
				return field.Text(basis)
			}
			return field.Value{}
		}),
		own("node_list", name, func(s step) field.Value { return field.Text(s.NodeList) }),
	)
}
