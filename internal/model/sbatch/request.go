package sbatch

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Request is what a set of options declares. What they leave to Slurm's defaults is unknown.
type Request struct {
	Name, Partition, Account, QOS, Comment string
	// Command is the script with its arguments, or what --wrap runs.
	Command []string
	// Complete says that no other options applied, so that an absent one means Slurm's default.
	Complete bool

	Nodes, Tasks, TasksPerNode, CPUsPerTask units.Maybe[int]
	// HasNodeRange says that Nodes is only the least of several counts.
	HasNodeRange bool
	// TRESPerTask is that option's value. Any CPUs in it are also in CPUsPerTask.
	TRESPerTask string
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
	// SignalLead is how long before its time limit the job gets the signal of --signal, which usually ends its work.
	SignalLead units.Maybe[time.Duration]
	// Requeue is true for --requeue, and false for --no-requeue.
	Requeue units.Maybe[bool]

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
	case Account:
		r.Account = value
	case QOS:
		r.QOS = value
	case Comment:
		r.Comment = value
	case Array:
		r.IsArray = true
	case Exclusive: // with "user", "mcs" or "topo", a job gets only the CPUs that it asks for
		r.Exclusive = slices.Contains([]string{"", "exclusive", "allocation"}, strings.ToLower(value))
	case Oversubscribe:
		r.Exclusive = false
	case Requeue, NoRequeue:
		r.Requeue = units.Known(option.Name == Requeue)
	case Signal:
		r.SignalLead, err = parseSignalLead(value)
	case Hint:
		hints := strings.ToLower(value)
		oneThread := strings.Contains(hints, "nomultithread") || strings.Contains(hints, "_bound")
		r.ThreadsPerCore = units.KnownIf(1, oneThread)
	case ThreadsPerCore:
		r.ThreadsPerCore, err = parseCount(value)
	case NodeInfo:
		if levels := strings.Split(value, ":"); len(levels) == 3 && levels[2] != "*" {
			r.ThreadsPerCore, err = parseLeast(levels[2])
		}
	case CPUsPerGPU, TasksPerGPU, TasksPerTRES, TasksPerSocket, GPUsPerTask, GPUsPerSocket, MinCPUs:
		r.Tied = true
	case TRESPerTask:
		err = r.setTRESPerTask(option)
	case Nodes:
		r.Nodes, err = parseLeast(value)
		r.HasNodeRange = strings.ContainsAny(value, "-,")
	case Tasks:
		r.Tasks, err = parseCount(value)
	case TasksPerNode:
		r.TasksPerNode, err = parseCount(value)
	case CPUsPerTask:
		r.CPUsPerTask, err = parseCount(value)
	case Mem, MemPerCPU, MemPerGPU:
		var size units.Bytes
		size, err = units.ParseBytes(asNumber(value), units.MiB)
		size = (size + units.MiB - 1) / units.MiB * units.MiB
		r.MemoryOption, r.Memory = option.Name, units.KnownIf(size, err == nil)
	case Time:
		r.TimeLimit, err = units.ParseTimeLimit(value)
	case TimeMin:
		r.TimeMin, err = units.ParseTimeLimit(value)
	case Gres, GPUs, GPUsPerNode:
		r.setGPUs(option)
	}
	if err != nil {
		return fmt.Errorf("%q: %w", option.String(), err)
	}
	return nil
}

func parseCount(text string) (units.Maybe[int], error) {
	const most = 1 << 24
	count, err := units.ParseCount(asNumber(text))
	if err != nil || count < 1 || count > most {
		return units.Maybe[int]{}, errors.New("not a count such as 4")
	}
	return units.Known(count), nil
}

// asNumber drops what C's strtol allows before a number.
func asNumber(text string) string { return strings.TrimPrefix(strings.TrimLeft(text, " \t"), "+") }

// parseLeast reads the least of a count, a range or a list: "4", "2-8", "2-8:2", "8,2,4". With 0, Slurm chooses.
func parseLeast(text string) (units.Maybe[int], error) {
	var counts []int
	for item := range strings.SplitSeq(text, ",") {
		first := strings.TrimSpace(item[:strings.IndexAny(item+"-", "-:")])
		count, err := parseCount(first)
		if err != nil && first != "0" {
			return count, err
		}
		counts = append(counts, count.Or(0))
	}
	return units.NonZero(slices.Min(counts)), nil
}

// parseSignalLead reads [B:]SIGNAL[@SECONDS].
func parseSignalLead(text string) (units.Maybe[time.Duration], error) {
	signal, lead, hasLead := strings.Cut(text, "@")
	if !hasLead {
		lead = "60"
	}
	seconds, err := strconv.ParseUint(cmp.Or(asNumber(lead), "0"), 10, 16)
	if err != nil || signal == "" {
		return units.Maybe[time.Duration]{}, errors.New("not a signal with its seconds, such as B:USR1@600")
	}
	return units.Known(time.Duration(seconds) * time.Second), nil
}

func (r *Request) setTRESPerTask(option Option) (err error) {
	if len(findCounts(r.TRESPerTask, "cpu")) > 0 {
		r.CPUsPerTask = units.Maybe[int]{}
	}
	r.TRESPerTask, r.Tied = option.Value, r.Tied || len(findGPUs(option)) > 0
	if cpus := findCounts(option.Value, "cpu"); len(cpus) > 0 {
		r.CPUsPerTask, err = parseCount(strconv.Itoa(cpus[0].count))
	}
	return err
}

func (r *Request) setGPUs(option Option) {
	if option.Name == r.GPUOption.Name {
		r.GPUOption, r.GPUs = Option{}, units.Maybe[int]{}
	}
	found, total := findGPUs(option), 0
	for _, model := range found {
		total += model.count
	}
	if len(found) > 0 {
		r.GPUOption, r.GPUs = option, units.Known(total)
		r.Tied = r.Tied || len(found) > 1 // nothing tells which model to take fewer of
	}
}

// FromSubmitLine reads a job's recorded command line as RecordedWords does. Any other value with a space ends the
// options early, and what cannot be read stays unknown.
func FromSubmitLine(line string, wholeValues ...string) Request {
	var r Request
	words := RecordedWords(line, wholeValues...)
	if len(words) == 0 {
		return r
	}
	options, rest := parse(specsOf(words[0]), words[1:])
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
