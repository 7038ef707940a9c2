package sbatch

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Request is what a set of options declares. What they leave to Slurm's defaults is unknown.
type Request struct {
	Name, Partition, Comment string
	// Command is the script with its arguments, or what --wrap runs.
	Command []string
	// Complete says that no other options applied, so that an absent one means Slurm's default.
	Complete bool

	Nodes, Tasks, TasksPerNode, CPUsPerTask units.Maybe[int]
	// ThreadsPerCore is how many of each core's hardware threads the job may use.
	ThreadsPerCore units.Maybe[int]
	// Tied says that CPUs, tasks and GPUs depend on each other, as with --cpus-per-gpu, so that none can change alone.
	Tied      bool
	Exclusive bool
	IsArray   bool
	// UsesMPI says that the script starts its tasks with an MPI launcher.
	UsesMPI bool

	// MemoryOption is Mem, MemPerCPU or MemPerGPU, and Memory its value. Zero asks for all of a node's.
	MemoryOption string
	Memory       units.Maybe[units.Bytes]

	TimeLimit, TimeMin units.Maybe[time.Duration]

	// GPUOption is the option that asks for GPUs, and GPUs the count in it.
	GPUOption Option
	GPUs      units.Maybe[int]
}

// Set applies one option. A later one overrides an earlier one, as in sbatch.
func (r *Request) Set(option Option) error {
	var err error
	switch value := option.Value; option.Name {
	case JobName:
		r.Name = value
	case Partition:
		r.Partition = value
	case Comment:
		r.Comment = value
	case Array:
		r.IsArray = true
	case Exclusive:
		r.Exclusive = value == "" // with "user" or "mcs", a job gets only the CPUs that it asks for
	case Hint:
		r.ThreadsPerCore = units.KnownIf(1, value == "nomultithread" || value == "compute_bound" || value == "memory_bound")
	case ThreadsPerCore:
		r.ThreadsPerCore, err = parseCount(value)
	case CPUsPerGPU, TasksPerGPU, GPUsPerTask, MinCPUs:
		r.Tied = true
	case Nodes:
		least, _, _ := strings.Cut(strings.ReplaceAll(value, ",", "-"), "-")
		r.Nodes, err = parseCount(least)
	case Tasks:
		r.Tasks, err = parseCount(value)
	case TasksPerNode:
		r.TasksPerNode, err = parseCount(value)
	case CPUsPerTask:
		r.CPUsPerTask, err = parseCount(value)
	case Mem, MemPerCPU, MemPerGPU:
		var size units.Bytes
		size, err = units.ParseBytes(value, units.MiB)
		r.MemoryOption, r.Memory = option.Name, units.KnownIf(size, err == nil)
	case Time:
		r.TimeLimit, err = units.ParseTimeLimit(value)
	case TimeMin:
		r.TimeMin, err = units.ParseTimeLimit(value)
	case Gres, GPUs, GPUsPerNode:
		if _, count, _, found := findGPUs(option); found {
			r.GPUOption, r.GPUs = option, units.Known(count)
		}
	}
	if err != nil {
		return fmt.Errorf("%q: %w", option.String(), err)
	}
	return nil
}

func parseCount(text string) (units.Maybe[int], error) {
	const most = 1 << 24
	count, err := units.ParseCount(text)
	if err != nil || count < 1 || count > most {
		return units.Maybe[int]{}, errors.New("not a count such as 4")
	}
	return units.Known(count), nil
}

// findGPUs splits a value such as "tmp:10G,gpu:a100:2" around its count of GPUs.
func findGPUs(option Option) (before string, count int, after string, found bool) {
	start := 0
	for item := range strings.SplitSeq(option.Value, ",") {
		end := start + len(item)
		if kind, _, _ := strings.Cut(strings.TrimPrefix(item, "gres/"), ":"); option.Name != Gres || kind == "gpu" {
			digits := strings.LastIndexByte(item, ':') + 1
			if count, err := strconv.Atoi(item[digits:]); err == nil {
				return option.Value[:start+digits], count, option.Value[end:], true
			}
			return option.Value[:end] + ":", 1, option.Value[end:], true
		}
		start = end + 1
	}
	return "", 0, "", false
}

// WithGPUs returns an option that asks for GPUs with another count, and the rest of its value unchanged.
func WithGPUs(option Option, count int) Option {
	before, _, after, _ := findGPUs(option)
	return Option{option.Name, before + strconv.Itoa(count) + after}
}

// FromSubmitLine reads a job's recorded command line. Slurm drops its quotes, so a value with a space ends the
// options early, and what cannot be read stays unknown.
func FromSubmitLine(line string) Request {
	var r Request
	words := strings.Fields(line)
	if len(words) == 0 {
		return r
	}
	options, rest := Parse(words[1:])
	r.Command, r.Complete = rest, path.Base(words[0]) != "sbatch"
	for _, given := range options {
		if given.Name == Wrap {
			r.Command = append([]string{given.Value}, words[given.Word+2:]...)
			r.Complete = !strings.Contains(strings.Join(rest, " "), " -")
		}
		if r.Set(given.Option) != nil {
			r.Complete = false
		}
	}
	return r
}
