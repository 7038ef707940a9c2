package view

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// reportJSON returns the members of `sfit job`'s JSON: every job, task and component, the sums of each
// array and heterogeneous job, and why jobs wait.
func reportJSON(reports []review.Report, options ReportOptions) []field.Member {
	type entry struct {
		row  *review.Line
		next review.Next
	}
	var entries []entry
	var arrays []*review.Array
	var wholes []*review.Heterogeneous
	var causes []*cause.Group
	addJob := func(j *review.Job) { entries = append(entries, entry{j.Line(), j.Next}) }
	for _, report := range reports {
		causes = append(causes, report.Causes...)
		switch {
		case report.Job != nil:
			addJob(report.Job)
		case report.Array != nil:
			arrays = append(arrays, report.Array)
			for _, row := range report.Lines() {
				entries = append(entries, entry{row: row})
			}
		default:
			wholes = append(wholes, report.Heterogeneous)
			for _, component := range report.Heterogeneous.Components {
				addJob(component)
			}
		}
	}
	return []field.Member{
		field.Named("jobs", field.List(entries, func(e entry) field.Value {
			members := append(reportFields.Members(e.row), field.Named("earlier_attempts", attemptsJSON(e.row)),
				field.Named("next", nextJSON(e.next)))
			members = append(members, field.Named("recording", recordingJSON(e.row.Job, options.Samples)))
			if options.Steps {
				members = append(members, field.Named("steps", StepFields.List(StepRows(e.row.Job))))
			}
			return field.Object(members...)
		})),
		field.Named("arrays", field.List(arrays, func(a *review.Array) field.Value {
			members := append(arrayMembers(a), field.Named("next", nextJSON(a.Next)))
			return field.Object(append(members, billMembers(a.Bill)...)...)
		})),
		field.Named("heterogeneous_jobs", field.List(wholes, heterogeneousJSON)),
		field.Named("explanations", explanationsJSON(reports)),
		field.Named("causes", causesJSON(causes)),
		field.Named("work", workJSON(reports)),
	}
}

// explanationsJSON is unknown where jobs wait, and the queue could not tell why.
func explanationsJSON(reports []review.Report) field.Value {
	var all []queue.Explanation
	waits := false
	for _, report := range reports {
		all, waits = append(all, report.Why...), waits || len(report.Waiting()) > 0
	}
	if waits && len(all) == 0 {
		return field.Value{}
	}
	return WhyJSON(all)
}

func attemptsJSON(r *review.Line) field.Value {
	if len(r.Job.Earlier) == 0 {
		return field.Table[*review.Line]{}.List(nil)
	}
	fields := JobFields.Only("state", "submit", "start", "end", "elapsed", "cpu_time", "hours", "peak", "node_list")
	return fields.List(review.Lines(r.Job.Earlier, r.Facts))
}

// sumFields are the fields that a sum of jobs has.
func sumFields() field.Table[*review.Line] {
	return JobFields.Only("jobs", "failed", "wait", "time_eff", "cpu_time", "hours", "unused", "cpu_eff", "peak",
		"mem_eff", "gpu_hours", "billing")
}

// sumMembers is sumFields, with the jobs by state and those that were not measured.
func sumMembers(totals *usage.Totals) []field.Member {
	var states []field.Member
	for _, state := range totals.StatesInOrder() {
		if state != "" {
			states = append(states, field.Named(string(state), field.Int(totals.States[state])))
		}
	}
	return append(sumFields().Members(review.SumLine("", totals)),
		field.Named("states", field.Object(states...)), field.Named("unmeasured_count", field.Int(totals.Unmeasured())))
}

func arrayMembers(a *review.Array) []field.Member {
	identity := JobFields.Only("id", "name", "user",
		"account").Members(&review.Line{Job: a.Tasks[0], Tasks: a.Tasks, Totals: &a.Totals})
	return slices.Concat(identity, sumMembers(&a.Totals), []field.Member{
		field.Named("running_count", field.Int(a.Running)),
		field.Named("sampled_count", field.Int(a.Sampled)),
		field.Named("spread", field.Object(
			field.Named("memory_peak_bytes", spreadJSON(a.Memory, field.Size)),
			field.Named("elapsed_seconds", spreadJSON[time.Duration](a.Time, field.Duration)),
			field.Named("cpu_efficiency", spreadJSON(a.CPU, field.Ratio)),
		)),
		field.Named("rerun", field.Text(a.Rerun.String())),
		field.Named("cancelled", field.Text(a.Cancelled.String())),
		field.Named("findings", findingsValue(a.Findings)),
	})
}

func spreadJSON[T units.Number](spread review.Spread[T], value func(units.Maybe[T]) field.Value) field.Value {
	if spread.Count == 0 {
		return field.Value{}
	}
	return field.Object(
		field.Named("count", field.Int(spread.Count)),
		field.Named("min", value(units.Known(spread.Min))), field.Named("median", value(units.Known(spread.Median))),
		field.Named("p95", value(units.Known(spread.P95))), field.Named("max", value(units.Known(spread.Max))),
		field.Named("outliers", field.List(spread.Outliers, func(r review.Reading[T]) field.Value {
			return field.Text(r.Task.String())
		})),
	)
}

func heterogeneousJSON(whole *review.Heterogeneous) field.Value {
	sums := JobFields.Only("id", "jobs", "cpu_time", "hours",
		"cpu_eff").Members(review.SumLine(whole.Number.String(), &whole.Totals))
	sums = append(sums, field.Named("memory_peak_bytes", field.Size(whole.MemoryPeak)),
		field.Named("memory_allocated_bytes", field.Size(whole.MemoryAllocated)))
	return field.Object(append(sums, billMembers(whole.Bill)...)...)
}
