// Package now shows what jobs are doing at this moment: the rows of `sfit top`, a job's processes, and the overview.
package now

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

type row = *live.Row

var jobFields = field.Table[row]{
	{Name: "id", Title: "Job", Value: func(r row) field.Value { return field.Text(ID(r)) }},
	{Name: "name", Title: "Name", Shrinks: true, Value: func(r row) field.Value { return field.Text(r.Name) }},
	{Name: "user", Title: "User", Value: func(r row) field.Value { return field.Text(r.User) }},
	{Name: "account", Value: func(r row) field.Value { return field.Text(r.Account) }},
	{Name: "partition", Value: func(r row) field.Value { return field.Text(r.Partition) }},
	{Name: "state", Title: "State", Spare: 4, Value: func(r row) field.Value { return field.Text(State(r)) }},
	{Name: "reason", Value: func(r row) field.Value { return onlyIf(r.State.IsWaiting(), field.Text(r.Reason)) }},
	{Name: "node_list", Value: func(r row) field.Value { return field.Text(r.NodeList) }},
	{Name: "cpus", Title: "CPUs", Spare: 2, Value: func(r row) field.Value { return field.Count(r.CPUs) }},
	{Name: "cpu_percent", Value: func(r row) field.Value { return percent(r.Use.CPU) }},
	{Name: "cpu_mean_percent", Value: func(r row) field.Value { return percent(r.Use.MeanCPU) }},
	{Name: "memory_bytes", Title: "Memory", Value: func(r row) field.Value { return field.Size(r.Use.Memory) }},
	{Name: "memory_peak_bytes", Title: "Peak memory", Header: "PEAK", Spare: 3, Value: func(r row) field.Value {
		return field.Size(r.Use.Peak)
	}},
	{Name: "memory_allocated_bytes", Title: "Limit", Spare: 1, Value: func(r row) field.Value {
		return field.Size(r.Memory)
	}},
	{Name: "gpus", Title: "GPUs", Spare: 6, Value: func(r row) field.Value { return field.Count(r.GPUs) }},
	{Name: "gpu_utilization", Title: "GPU", Spare: 5, Value: func(r row) field.Value { return field.Ratio(r.Use.GPU) }},
	{Name: "gpu_memory_bytes", Value: func(r row) field.Value { return field.Size(r.Use.GPUMemory) }},
	{Name: "elapsed_seconds", Value: func(r row) field.Value { return field.Duration(r.Elapsed) }},
	{Name: "time_limit_seconds", Value: func(r row) field.Value { return field.Duration(r.TimeLimit) }},
	{Name: "time_left_seconds", Title: "Left", Value: func(r row) field.Value { return field.Duration(r.TimeLeft()) }},
	{Name: "sampled", Value: func(r row) field.Value { return field.Time(r.Use.At) }},
	{Name: "flags", Value: func(r row) field.Value { return field.List(r.Flags(), field.Text) }},
	{Name: "note", Value: func(r row) field.Value { return field.Text(Note(r, InFull)) }},
	{Name: "memory_full_in_seconds", Value: func(r row) field.Value { return field.Duration(r.MemoryFullIn()) }},
}

// cpuField is for people, who get the better of the two figures.
var cpuField = field.Field[row]{Name: "cpu", Title: "CPU", Value: func(r row) field.Value {
	return percent(r.Use.CPU.Else(r.Use.MeanCPU)).ShownAs(CPU(r.Use))
}}

func onlyIf(applies bool, value field.Value) field.Value {
	if !applies {
		return field.Value{}
	}
	return value
}

// percent exports a use of CPUs as ps and top count it: 100 for each.
func percent(use units.Maybe[units.Ratio]) field.Value {
	if !use.IsKnown() {
		return field.Value{}
	}
	return field.Number(units.Known(math.Round(float64(use.Or(0))*1000) / 10)).ShownAs(use.Or(0).String())
}

// CPU writes the use now, or until there are two samples the mean since the start.
func CPU(use *live.Use) string {
	if !use.CPU.IsKnown() && use.MeanCPU.IsKnown() {
		return fmt.Sprintf("~%.0f%%", use.MeanCPU.Or(0)*100)
	}
	return field.Ratio(use.CPU).String()
}

// ID writes a folded array as 123_*, which sfit's commands also take.
func ID(r *live.Row) string {
	if r.IsArray() {
		return r.ID.Number.String() + "_*"
	}
	return r.ID.String()
}

// State is the job's own. The tasks of an array that is over may have ended in different ways.
func State(r *live.Row) job.State {
	if r.IsArray() && r.State.HasEnded() {
		return "ENDED"
	}
	return r.State
}

// Brevity is how short a note must be.
type Brevity uint8

// Each is shorter than the one before. A count is left out, never cut.
const (
	InFull Brevity = iota
	ShortCounts
	ShortFlags
	OneCount
)

// OverMemory takes the place of NearMemoryLimit's words for a job that is past its request.
const OverMemory = "over memory request"

func flagWords(r *live.Row, flag live.Flag, brevity Brevity) string {
	switch {
	case brevity >= ShortFlags:
		return map[live.Flag]string{
			live.NearMemoryLimit: "mem!", live.MemoryGrowing: "mem+", live.NearTimeLimit: "time!", live.Idle: "idle",
		}[flag]
	case flag == live.NearMemoryLimit && r.IsOverMemory():
		return OverMemory
	case flag == live.NearMemoryLimit:
		return "near memory limit"
	case flag == live.MemoryGrowing:
		return "memory full in " + units.FormatRoughly(r.MemoryFullIn().Or(0))
	case flag == live.NearTimeLimit:
		return "near time limit"
	}
	return "idle"
}

// Note says in a few words what the figures do not.
func Note(r *live.Row, brevity Brevity) string {
	var parts []string
	switch {
	case r.State == job.Running && r.Use.Failure != "" && r.Use.At.IsZero():
		parts = append(parts, "not measured")
	case r.State == job.Running && r.Use.Failure != "":
		parts = append(parts, "stale")
	case r.State.IsWaiting():
		parts = append(parts, why.Waits(r.Entry))
	case r.State.IsActive() && r.State != job.Running:
		parts = append(parts, strings.ToLower(string(r.State)))
	}
	for _, flag := range r.Flags() {
		parts = append(parts, flagWords(r, flag, brevity))
	}
	if r.IsHidden && r.State == job.Running {
		parts = append(parts, "owner only")
	}
	if r.IsArray() && !r.State.HasEnded() || r.ID.Kind == job.Remainder && r.State.IsWaiting() {
		parts = append(parts, taskCounts(live.Count(r), brevity))
	}
	if brevity >= ShortFlags {
		return strings.Join(parts, " ")
	}
	return strings.Join(parts, "; ")
}

func taskCounts(counts live.Counts, brevity Brevity) string {
	if brevity == InFull {
		return Tally(counts, false)
	}
	if brevity == OneCount && counts.Running > 0 {
		counts.Waiting = 0
	}
	return doc.Words(", ", counted(counts.Running, "run"), counted(counts.Waiting, "wait"))
}

func counted(count int, word string) string {
	if count == 0 {
		return ""
	}
	return units.FormatCount(count) + " " + word
}

// NoteStyle colours a row's note by how much it matters.
func NoteStyle(r *live.Row) doc.Tone {
	flags := r.Flags()
	switch {
	case slices.Contains(flags, live.NearMemoryLimit), r.IsStuck(), r.State.IsFailure():
		return doc.Bad
	case len(flags) > 0, r.Use.Failure != "":
		return doc.Warning
	case r.State.IsWaiting():
		return doc.Normal
	}
	return doc.Faint
}

// Tally writes counts such as "4 running, 32 waiting". Only the latest ended jobs are remembered, so they are a choice.
func Tally(counts live.Counts, withEnded bool) string {
	ended := ""
	if withEnded && counts.Ended >= live.MostEnded {
		ended = units.FormatCount(counts.Ended) + "+ ended"
	} else if withEnded {
		ended = counted(counts.Ended, "ended")
	}
	tally := doc.Words(", ", counted(counts.Running, "running"), counted(counts.Waiting, "waiting"), ended)
	return cmp.Or(tally, "none in the queue")
}

// HasOthers reports whether the rows belong to anybody but the caller.
func HasOthers(rows []*live.Row, me string) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return r.User != me })
}

// Outcome says how a job ended, as far as the controller knows.
func Outcome(r *live.Row) string {
	switch {
	case r.IsArray() && live.Count(r).Failed > 0:
		return "some tasks failed"
	case r.IsArray():
		return "its tasks have ended"
	case r.State == live.Gone:
		return "left the queue"
	case r.Elapsed.Or(0) == 0:
		return string(r.State)
	}
	return fmt.Sprintf("%s after %s", r.State, field.Duration(r.Elapsed))
}
