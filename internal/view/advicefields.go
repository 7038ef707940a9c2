package view

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

func adviceField(name, help string, value func(*advice.Advice) field.Value) field.Field[advice.Advice] {
	return field.Field[advice.Advice]{Name: name, Help: help, Value: func(a advice.Advice) field.Value {
		return value(&a)
	}}
}

func savedField(name, help string, amount func(advice.Saving) units.Seconds) field.Field[advice.Advice] {
	return adviceField(name, help, func(a *advice.Advice) field.Value {
		return field.Hours(units.Known(amount(a.Saving)))
	})
}

func monthlyField(name, help string, amount func(advice.Saving) units.Seconds) field.Field[advice.Advice] {
	return adviceField(name, help, func(a *advice.Advice) field.Value {
		return field.Hours(units.KnownIf(amount(a.Saving), a.Saving.RunsPerMonth.IsKnown()))
	})
}

// AdviceFields are the JSON and CSV of `sfit advise`.
var AdviceFields = field.Table[advice.Advice]{
	adviceField("workload", "its name, with * for what varies", func(a *advice.Advice) field.Value {
		return field.Text(a.Name)
	}),
	adviceField("user", "whose it is", func(a *advice.Advice) field.Value { return field.Text(a.User) }),
	adviceField("manager", "snakemake or nextflow", func(a *advice.Advice) field.Value {
		return field.Text(a.Workload.Manager)
	}),
	adviceField("partition", "where it runs", func(a *advice.Advice) field.Value { return field.Text(a.Partition) }),
	adviceField("verdict", "the answer as a whole", func(a *advice.Advice) field.Value { return field.Text(a.Verdict()) }),
	adviceField("summary", "the advice in one line", func(a *advice.Advice) field.Value {
		return field.Text(AdviceSummary(a))
	}),
	adviceField("runs", "its runs that ended", func(a *advice.Advice) field.Value { return field.Int(a.Runs) }),
	adviceField("nodes", "nodes, as requested", func(a *advice.Advice) field.Value { return field.Int(a.Nodes) }),
	adviceField("tasks", "tasks to request", func(a *advice.Advice) field.Value { return field.Int(a.Tasks) }),
	adviceField("cpus", "CPUs to request", func(a *advice.Advice) field.Value { return field.Count(a.CPUs.Advised) }),
	adviceField("gpus", "GPUs to request", func(a *advice.Advice) field.Value { return field.Count(a.GPUs.Advised) }),
	adviceField("memory_bytes", "memory to request", func(a *advice.Advice) field.Value { return field.Size(a.Memory()) }),
	adviceField("memory_per_node_bytes", "the same, per node", func(a *advice.Advice) field.Value {
		return field.Size(a.MemoryPerNode.Advised)
	}),
	adviceField("time_limit_seconds", "time to request", func(a *advice.Advice) field.Value {
		return field.Duration(a.Time.Advised)
	}),
	adviceField("sbatch", "the options to set", func(a *advice.Advice) field.Value { return field.Text(a.Sbatch()) }),

	adviceField("cpus_verdict", "the answer for CPUs", func(a *advice.Advice) field.Value {
		return field.Text(a.CPUs.Verdict)
	}),
	adviceField("memory_verdict", "the answer for memory", func(a *advice.Advice) field.Value {
		return field.Text(a.MemoryPerNode.Verdict)
	}),
	adviceField("time_verdict", "the answer for time", func(a *advice.Advice) field.Value {
		return field.Text(a.Time.Verdict)
	}),
	adviceField("requested_cpus", "CPUs requested now", func(a *advice.Advice) field.Value {
		return field.Count(a.CPUs.Asked)
	}),
	adviceField("requested_gpus", "GPUs requested now", func(a *advice.Advice) field.Value {
		return field.Count(a.GPUs.Asked)
	}),
	adviceField("requested_memory_per_node_bytes", "memory requested now", func(a *advice.Advice) field.Value {
		return field.Size(a.MemoryPerNode.Asked)
	}),
	adviceField("requested_time_limit_seconds", "time requested now", func(a *advice.Advice) field.Value {
		return field.Duration(a.Time.Asked)
	}),
	adviceField("busy_cpus", "most CPUs at work, as a run's mean", func(a *advice.Advice) field.Value {
		return field.Number(a.Used.BusyCPUs)
	}),
	adviceField("memory_peak_per_node_bytes", "the most that a run used", func(a *advice.Advice) field.Value {
		return field.Size(a.Used.MemoryPerNode)
	}),
	adviceField("longest_run_seconds", "the longest run", func(a *advice.Advice) field.Value {
		return field.Duration(a.Used.Time)
	}),

	savedField("cpu_saved_per_run_seconds", "core time", func(s advice.Saving) units.Seconds { return s.PerRun.CPU }),
	monthlyField("cpu_saved_per_month_seconds", "core time", func(s advice.Saving) units.Seconds {
		return s.PerMonth().CPU
	}),
	savedField("gpu_saved_per_run_seconds", "GPU time", func(s advice.Saving) units.Seconds { return s.PerRun.GPU }),
	monthlyField("gpu_saved_per_month_seconds", "GPU time", func(s advice.Saving) units.Seconds {
		return s.PerMonth().GPU
	}),
	savedField("memory_saved_per_run_byte_seconds", "memory held", func(s advice.Saving) units.Seconds {
		return byteSeconds(s.PerRun.Memory)
	}),
	monthlyField("memory_saved_per_month_byte_seconds", "memory held", func(s advice.Saving) units.Seconds {
		return byteSeconds(s.PerMonth().Memory)
	}),
	adviceField("runs_per_month", "its pace", func(a *advice.Advice) field.Value {
		return field.Number(a.Saving.RunsPerMonth)
	}),

	adviceField("job_ids", "its latest runs", func(a *advice.Advice) field.Value {
		return field.List(a.Latest,
			func(id job.ID) field.Value { return field.Text(id.String()) }).ShownAs(joinIDs(a.Latest, " "))
	}),
	adviceField("split", "a smaller request for most tasks", splitValue),
	adviceField("notes", "caveats and hints", adviceNotesValue),
	adviceField("memory_why", "the reason for its margin", func(a *advice.Advice) field.Value {
		return field.Text(memoryWhy(a))
	}),
	adviceField("time_why", "the reason for its margin", func(a *advice.Advice) field.Value {
		return field.Text(timeWhy(a))
	}),
	adviceField("replayed_memory_killed_count", "kills in a replay of all the user's jobs",
		func(a *advice.Advice) field.Value {
			return field.Int(a.Record.Memory.Killed)
		}),
	adviceField("replayed_time_killed_count", "kills in a replay of all the user's jobs",
		func(a *advice.Advice) field.Value {
			return field.Int(a.Record.Time.Killed)
		}),
	adviceField("cost_saved_per_run", "money, at today's rates", func(a *advice.Advice) field.Value {
		return moneyValue(a.Saving.MoneyPerRun)
	}),
	adviceField("cost_saved_per_month", "money, at today's rates", func(a *advice.Advice) field.Value {
		return moneyValue(a.Saving.MoneyPerMonth)
	}),
	adviceField("currency", "the site's currency", func(a *advice.Advice) field.Value {
		return field.Text(a.Saving.Currency)
	}),
}

func joinIDs(ids []job.ID, separator string) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return strings.Join(texts, separator)
}

func splitValue(a *advice.Advice) field.Value {
	if a.Split == nil {
		return field.Value{}
	}
	return field.Object(
		field.Named("usual_tasks", field.Text(a.Split.Usual.String())),
		field.Named("large_tasks", field.Text(a.Split.Large.String())),
		field.Named("sbatch", field.Text(sbatch.Join(a.Split.Options))),
	).ShownAs(a.Split.Large.String())
}

func adviceNotesValue(a *advice.Advice) field.Value {
	var codes []string
	for _, note := range a.Notes {
		codes = append(codes, note.Code)
	}
	return field.List(a.Notes, func(note advice.Note) field.Value {
		return field.Object(field.Named("code", field.Text(note.Code)), field.Named("text", field.Text(AdviceNote(note))))
	}).ShownAs(strings.Join(codes, " "))
}
