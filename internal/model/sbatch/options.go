// Package sbatch reads and writes the options of Slurm's sbatch command, wherever they were given: in a script's
// #SBATCH lines or on a job's recorded command line. It does no I/O.
package sbatch

import (
	"cmp"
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
	GPUsPerSocket  = "gpus-per-socket"
	Gres           = "gres"
	Hint           = "hint"
	JobName        = "job-name"
	Mem            = "mem"
	MemPerCPU      = "mem-per-cpu"
	MemPerGPU      = "mem-per-gpu"
	MinCPUs        = "mincpus"
	NodeInfo       = "extra-node-info"
	Nodes          = "nodes"
	NoRequeue      = "no-requeue"
	Oversubscribe  = "oversubscribe"
	Partition      = "partition"
	Account        = "account"
	QOS            = "qos"
	Requeue        = "requeue"
	Signal         = "signal"
	Tasks          = "ntasks"
	TasksPerGPU    = "ntasks-per-gpu"
	TasksPerNode   = "ntasks-per-node"
	TasksPerSocket = "ntasks-per-socket"
	TasksPerTRES   = "ntasks-per-tres"
	ThreadsPerCore = "threads-per-core"
	Time           = "time"
	TimeMin        = "time-min"
	TRESPerTask    = "tres-per-task"
	Wrap           = "wrap"
)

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

// Given is an option with its place among the words. Its value is the end of the word at Word.
type Given struct {
	Option
	FirstWord, Word int
	// Line is the number, from 1, of the script's line on which it starts.
	Line int
	// IsUnknown marks a name that sbatch itself lacks, or an abbreviation with several meanings. It is kept as written.
	IsUnknown bool
}

var synonyms = map[string]string{"tasks-per-node": TasksPerNode, "cluster": "clusters"}

// Parse reads sbatch's options as getopt does, up to the first word that is none. It returns them, and the words left.
func Parse(words []string) (options []Given, rest []string) { return parse(Specs, words) }

func parse(table []Spec, words []string) (options []Given, rest []string) {
	at := 0
	for ; at < len(words) && isOption(words[at]); at++ {
		if words[at] == "--" {
			return options, words[at+1:]
		}
		inWord, wantsValue := parseWord(table, words[at])
		for i := range inWord {
			inWord[i].FirstWord, inWord[i].Word = at, at
		}
		// A plugin's option may be a switch, so it never takes another option as its value.
		last := &inWord[len(inWord)-1]
		if wantsValue && at+1 < len(words) && (!last.IsUnknown || !isOption(words[at+1])) {
			at++
			last.Value, last.Word = words[at], at
		}
		options = append(options, inWord...)
	}
	return options, words[at:]
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// parseWord reads one long option, or short ones that share a word, such as -Hc4.
func parseWord(table []Spec, word string) (options []Given, wantsValue bool) {
	if long, isLong := strings.CutPrefix(word, "--"); isLong {
		name, value, hasValue := strings.Cut(long, "=")
		spec, known := lookup(table, name)
		given := Given{Option: Option{cmp.Or(synonyms[spec.Name], spec.Name, name), value}, IsUnknown: !known}
		return []Given{given}, !hasValue && (!known || spec.Argument == NeedsValue)
	}
	for letters := word[1:]; letters != ""; letters = letters[1:] {
		at := slices.IndexFunc(table, func(spec Spec) bool { return spec.Letter == letters[0] })
		if at < 0 {
			return append(options, Given{Option: Option{letters[:1], letters[1:]}, IsUnknown: true}), len(letters) == 1
		}
		spec := table[at]
		if spec.Argument != NoValue {
			given := Given{Option: Option{spec.Name, letters[1:]}}
			return append(options, given), len(letters) == 1 && spec.Argument == NeedsValue
		}
		options = append(options, Given{Option: Option{Name: spec.Name}})
	}
	return options, false
}
