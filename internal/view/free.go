package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/capacity"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

type freeRow = *capacity.Partition

func outOf(part, whole int) field.Value {
	return field.Int(part).ShownAs(units.FormatCount(part) + " of " + units.FormatCount(whole))
}

// FreeFields has what is free in a partition.
var FreeFields = field.Table[freeRow]{
	{Name: "partition", Title: "Partition", Help: "its name",
		Value: func(p freeRow) field.Value { return field.Text(p.Name) }},
	{Name: "state", Title: "State", Help: "only one that is UP starts jobs", Value: func(p freeRow) field.Value {
		return field.Text(p.Settings["State"])
	}},
	{Name: "nodes", Title: "Nodes", Help: "all its nodes",
		Value: func(p freeRow) field.Value { return field.Int(p.Nodes) }},
	{Name: "nodes_idle", Short: "idle", Title: "Idle nodes", Help: "those that are wholly free", Spare: 1,
		Value: func(p freeRow) field.Value { return outOf(p.Idle, p.Nodes) }},
	{Name: "nodes_unavailable", Short: "away", Title: "Away", Help: "drained, down or not responding",
		Value: func(p freeRow) field.Value { return field.Int(p.Away) }},
	{Name: "nodes_reserved", Short: "reserved", Title: "Reserved", Help: "in a reservation now",
		Value: func(p freeRow) field.Value { return field.Int(p.Reserved) }},
	{Name: "cpus", Title: "All CPUs", Help: "all its CPUs",
		Value: func(p freeRow) field.Value { return field.Int(p.Total.CPUs) }},
	{Name: "cpus_free", Title: "CPUs", Help: "those that no job holds",
		Value: func(p freeRow) field.Value { return outOf(p.Free.CPUs, p.Total.CPUs) }},
	{Name: "memory_bytes", Title: "All memory", Help: "all that jobs can have",
		Value: func(p freeRow) field.Value { return field.Size(units.Known(p.Total.Memory)) }},
	{Name: "memory_free_bytes", Short: "mem", Title: "Memory", Help: "what no job holds", IsMinor: true,
		Value: func(p freeRow) field.Value { return field.Size(units.Known(p.Free.Memory)) }},
	{Name: "gpus", Title: "All GPUs", Help: "all its GPUs",
		Value: func(p freeRow) field.Value { return field.Int(p.Total.GPUs) }},
	{Name: "gpus_free", Title: "GPUs", Help: "those that no job holds", Value: func(p freeRow) field.Value {
		return field.Int(p.Free.GPUs).ShownAs(gpuWords(p.GPUs))
	}},
	{Name: "gpu_models", Title: "Models", Help: "the GPUs by model", Value: func(p freeRow) field.Value {
		return field.List(p.GPUs, func(stock cluster.GPUStock) field.Value {
			return field.Object(field.Named("model", field.Text(stock.Model)), field.Named("gpus", field.Int(stock.Total)),
				field.Named("gpus_free", field.Int(stock.Free))).ShownAs(gpuWords([]cluster.GPUStock{stock}))
		})
	}},
	{Name: "largest_cpus", Title: "Most CPUs", Help: "the most that are free on one node",
		Value: func(p freeRow) field.Value { return field.Int(p.LargestCPUs) }},
	{Name: "largest_job", Short: "largest", Title: "Largest on a node", Help: "what fits now, as options of sbatch",
		Value: func(p freeRow) field.Value { return field.Text(largestJob(p.Largest)) }},
	{Name: "time_limit_seconds", Short: "limit", Title: "Max time", Help: "the longest job that it takes", Spare: 2,
		Value: func(p freeRow) field.Value { return field.Duration(p.MaxTime) }},
	{Name: "reserved_from", Title: "Reserved from", Help: "when a reservation next takes nodes",
		Value: func(p freeRow) field.Value { return field.Time(p.ReservedFrom) }},
}

func gpuWords(all []cluster.GPUStock) string {
	var parts []string
	for _, stock := range all {
		parts = append(parts, doc.Words(" ", fmt.Sprintf("%d of %d", stock.Free, stock.Total), stock.Model))
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}

// largestJob rounds memory down, so that the request still fits.
func largestJob(room capacity.Room) string {
	if room.CPUs == 0 {
		return ""
	}
	options, memory := fmt.Sprintf("-c %d", room.CPUs), room.Memory
	if memory >= 2*units.GiB {
		memory = memory / units.GiB * units.GiB
	}
	if memory > 0 {
		options += " --mem=" + memory.Slurm()
	}
	if room.GPUs > 0 {
		options += fmt.Sprintf(" -G %d", room.GPUs)
	}
	return options
}

// Free shows what is free in each partition.
func Free(free scheduler.Free, layout Layout) (Forms, error) {
	usual := strings.Fields("partition idle cpus_free mem gpus_free largest limit")
	if !slices.ContainsFunc(free.Partitions, func(p freeRow) bool { return p.Total.GPUs > 0 }) {
		usual = slices.DeleteFunc(usual, func(name string) bool { return name == "gpus_free" })
	}
	columns, rows, err := Arrange(layout.withKeys("partition"), FreeFields, FreeFields.Only(usual...), free.Partitions)
	return Forms{
		CSV: CSVOf(columns, rows),
		JSON: func() []field.Member {
			return []field.Member{field.Named("rows", columns.List(rows)), field.Named("at", field.Time(free.At))}
		},
		Document: func() *doc.Document {
			d, table := Titled("Free", "at "+units.FormatTime(free.At)), columns.Of(rows)
			table.IsMain = true
			d.Say(table, notFree(rows), doc.Text("Jobs that wait already may come first.",
				"`sfit check job.sh` tells when yours would start."))
			return d
		},
	}, err
}

func notFree(rows []freeRow) (notes doc.Notes) {
	say := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, doc.Note{Tone: doc.Faint, Text: fmt.Sprintf(format, args...)})
		}
	}
	for _, p := range rows {
		say(!p.IsUp(), "Partition %s is %s, so it starts no new job.", p.Name, p.Settings["State"])
		say(p.Away > 0, "Partition %s has %s out of service.", p.Name, units.Plural(p.Away, "node"))
		say(p.Reserved > 0, "Partition %s has %s reserved.", p.Name, units.Plural(p.Reserved, "node"))
		say(!p.ReservedFrom.IsZero(), "Nodes of partition %s are reserved from %s, and take only jobs that end before.",
			p.Name, units.FormatTime(p.ReservedFrom))
	}
	return notes
}
