// Package sbatch reads and writes the options of Slurm's sbatch command, wherever they were given: in a script's
// #SBATCH lines or on a job's recorded command line. It does no I/O.
package sbatch

import (
	"slices"
	"strings"
)

// The long names of the options that advice reads or changes.
const (
	Array          = "array"
	Comment        = "comment"
	CPUsPerGPU     = "cpus-per-gpu"
	CPUsPerTask    = "cpus-per-task"
	Exclusive      = "exclusive"
	GPUs           = "gpus"
	GPUsPerNode    = "gpus-per-node"
	GPUsPerTask    = "gpus-per-task"
	Gres           = "gres"
	Hint           = "hint"
	JobName        = "job-name"
	Mem            = "mem"
	MemPerCPU      = "mem-per-cpu"
	MemPerGPU      = "mem-per-gpu"
	MinCPUs        = "mincpus"
	Nodes          = "nodes"
	Partition      = "partition"
	Tasks          = "ntasks"
	TasksPerGPU    = "ntasks-per-gpu"
	TasksPerNode   = "ntasks-per-node"
	ThreadsPerCore = "threads-per-core"
	Time           = "time"
	TimeMin        = "time-min"
	Wrap           = "wrap"
)

var (
	known = []string{
		Array, Comment, CPUsPerGPU, CPUsPerTask, Exclusive, GPUs, GPUsPerNode, GPUsPerTask, Gres, JobName, Mem, MemPerCPU,
		MemPerGPU,
		MinCPUs, Nodes, Partition, Tasks, TasksPerGPU, TasksPerNode, Time, TimeMin, Wrap, Hint, ThreadsPerCore,
	}
	shortNames = map[byte]string{'a': Array, 'c': CPUsPerTask, 'G': GPUs, 'J': JobName, 'N': Nodes, 'n': Tasks,
		'p': Partition, 't': Time}
	// switches never take the next word as their value.
	switches = []string{
		"consolidate-segments", "contiguous", Exclusive, "get-user-env", "help", "hold", "ignore-pbs", "nice", "no-kill",
		"no-requeue",
		"oom-kill-step", "overcommit", "oversubscribe", "parsable", "propagate", "quiet", "reboot", "requeue", "spread-job",
		"spread-segments", "stepmgr", "test-only", "usage", "use-min-nodes", "verbose", "version", "wait",
		// A recorded command line may also be srun's or salloc's.
		"bcast", "bell", "compress", "disable-status", "exact", "immediate", "interactive", "kill-command",
		"kill-on-bad-exit", "label",
		"multi-prog", "no-allocate", "no-bell", "no-shell", "overlap", "preserve-env", "pty", "quit-on-interrupt",
		"resv-ports",
		"send-libs", "unbuffered", "x11",
	}
)

// Short options that take no value, and those that take one only within their own word.
const shortSwitches, shortOptionals = "hHOQsvVWEluXZ", "kKI"

// Option is one option, under its long name.
type Option struct{ Name, Value string }

func (o Option) String() string { return "--" + o.Name + "=" + o.Value }

// Join writes options as they go on a command line.
func Join(options []Option) string {
	words := make([]string, len(options))
	for i, option := range options {
		words[i] = option.String()
	}
	return strings.Join(words, " ")
}

// Given is an option with the place of its value: the end of the word at that index.
type Given struct {
	Option
	Word int
}

// Parse reads options as getopt does, up to the first word that is none. It returns them, and the words left.
func Parse(words []string) (options []Given, rest []string) {
	at := 0
	for ; at < len(words) && len(words[at]) > 1 && words[at][0] == '-'; at++ {
		if words[at] == "--" {
			return options, words[at+1:]
		}
		option, wantsValue := parseWord(words[at])
		if wantsValue && at+1 < len(words) {
			at++
			option.Value = words[at]
		}
		options = append(options, Given{option, at})
	}
	return options, words[at:]
}

func parseWord(word string) (option Option, wantsValue bool) {
	if long, isLong := strings.CutPrefix(word, "--"); isLong {
		name, value, hasValue := strings.Cut(long, "=")
		name = fullName(name)
		return Option{name, value}, !hasValue && !slices.Contains(switches, name)
	}
	letters := strings.TrimLeft(word[1:], shortSwitches)
	if letters == "" || strings.Contains(shortOptionals, letters[:1]) {
		return Option{}, false
	}
	return Option{shortNames[letters[0]], letters[1:]}, len(letters) == 1
}

// fullName expands an abbreviation, which sbatch accepts wherever it is unambiguous.
func fullName(name string) string {
	if name == "tasks-per-node" {
		return TasksPerNode
	}
	if slices.Contains(known, name) || slices.Contains(switches, name) || name == "" {
		return name
	}
	for _, names := range [][]string{known, switches} {
		if at := slices.IndexFunc(names, func(full string) bool { return strings.HasPrefix(full, name) }); at >= 0 {
			return names[at]
		}
	}
	return name
}
