package scaling

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Trial is one run of a planned study.
type Trial struct {
	CPUs int
	// Options go on sbatch's command line, where they override the script's own.
	Options []sbatch.Option
	// MostCost and MostGPUCost are the core time and the GPU time that it uses if it runs to its limit.
	MostCost, MostGPUCost units.Maybe[units.Seconds]
}

// planner varies a script's tasks where it has several, and otherwise its threads.
type planner struct {
	script    sbatch.Request
	partition cluster.Partition
	// tasks and perTask are the script's own.
	tasks, perTask int
}

// Plan returns runs of a script on 1, 2, 4… tasks or threads, up to most CPUs. Where most is zero, that is the
// script's own count, or 8 if it has fewer.
func Plan(script sbatch.Request, facts *cluster.Facts, most int) ([]Trial, error) {
	const leastStudy = 8
	p := planner{script: script, partition: partitionOf(facts, script.Partition), perTask: script.CPUsPerTask.Or(1)}
	if perNode := p.partition.Settings["DefMemPerNode"]; perNode == "" || perNode == "UNLIMITED" {
		p.partition.DefMemPerCPU = p.partition.DefMemPerCPU.Else(facts.Size("DefMemPerCPU"))
	}
	p.tasks = script.Tasks.Or(script.Nodes.Or(1) * script.TasksPerNode.Or(1))
	step, room := 1, p.mostCPUs()
	if p.tasks > 1 {
		step = p.perTask
	}
	switch {
	case script.IsArray:
		return nil, errors.New("it is an array, so every task would run at every count: use a copy that runs one task")
	case script.Tied:
		return nil, errors.New("its CPUs are tied to GPUs or to --mincpus: " +
			"use a copy that asks with --cpus-per-task or --ntasks")
	case script.TimeLimit.Or(0) > p.partition.MaxTime.Or(math.MaxInt64):
		return nil, fmt.Errorf("its partition allows a time limit of %s at most: lower --time",
			units.FormatDuration(p.partition.MaxTime.Or(0)))
	case room < 2*step:
		return nil, errors.New("its partition cannot hold it at two counts: ask for less, or use another partition")
	case most > room && p.tasks == 1:
		return nil, fmt.Errorf("one task cannot have more than a node's %d CPUs: lower --max-cpus", room)
	case most > room:
		return nil, fmt.Errorf("its partition holds it on %d CPUs at most: lower --max-cpus", room)
	case most == 0:
		most = min(max(p.tasks*p.perTask, leastStudy), room)
	}
	if most < 2*step {
		return nil, fmt.Errorf("a study needs two counts: give --max-cpus of at least %d", 2*step)
	}
	var trials []Trial
	for count := 1; count < most/step; count *= 2 {
		trials = append(trials, p.trial(count))
	}
	return append(trials, p.trial(most/step)), nil
}

func partitionOf(facts *cluster.Facts, names string) cluster.Partition {
	at := slices.IndexFunc(facts.Partitions, func(p cluster.Partition) bool { return p.IsDefault })
	if names == "" && at >= 0 {
		return facts.Partitions[at]
	}
	first, _, _ := strings.Cut(names, ",")
	return facts.Partition(first)
}

// trial keeps the script's memory, and lengthens its time limit as if the work scaled perfectly.
func (p *planner) trial(count int) Trial {
	t, nodes := Trial{CPUs: count}, 1
	set := func(name, value string) { t.Options = append(t.Options, sbatch.Option{Name: name, Value: value}) }
	if p.tasks == 1 {
		t.Options = append(t.Options, p.script.WithCPUsPerTask(count))
	} else {
		t.CPUs = count * p.perTask
		set(sbatch.Tasks, strconv.Itoa(count))
		nodes = ceilDivide(count, cmp.Or(p.tasksPerNode(), p.tasksOnANode(count)))
		if p.tasksPerNode() > 0 {
			set(sbatch.Nodes, strconv.Itoa(nodes))
		}
		if p.script.TasksPerNode.IsKnown() {
			set(sbatch.TasksPerNode, strconv.Itoa(ceilDivide(count, nodes)))
		}
	}
	own := p.tasks * p.perTask
	if perCPU := p.memoryPerCPU(); perCPU > 0 && t.CPUs != own {
		size := perCPU
		if p.tasks == 1 || t.CPUs < own {
			size = perCPU * units.Bytes(own) / units.Bytes(t.CPUs)
		}
		fits := p.partition.NodeMemory.Or(size*units.Bytes(t.CPUs)) / units.Bytes(t.CPUs) / units.MiB * units.MiB
		if p.tasks > 1 {
			fits = max(fits, perCPU) // its tasks can go to more nodes
		}
		set(sbatch.MemPerCPU, min(size, fits).Slurm())
	}
	if limit, known := p.script.TimeLimit.Get(); known {
		if t.CPUs < own {
			longer := (units.Times(own, limit) / units.Seconds(t.CPUs)).Duration().Round(time.Minute)
			limit = min(longer, cmp.Or(p.partition.MaxTime.Or(0), 365*units.Day))
			set(sbatch.Time, units.FormatClock(limit))
		}
		gpus := p.script.GPUs.Or(0)
		if p.script.GPUOption.Name != sbatch.GPUs {
			gpus *= nodes
		}
		t.MostCost, t.MostGPUCost = units.Known(units.Times(t.CPUs, limit)), units.Known(units.Times(gpus, limit))
	}
	// One at a time: runs of one script would write the same files, and slow each other on a shared node.
	set("dependency", "singleton")
	return t
}

func ceilDivide(a, b int) int { return (a + b - 1) / b }
