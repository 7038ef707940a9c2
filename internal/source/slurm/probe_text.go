package slurm

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// probeText gathers the lines that probe.sh printed on one node.
type probeText struct {
	node           string
	ticksPerSecond float64
	pageSize       units.Bytes
	ownPID         int
	before, after  map[int]processStat
	commands       map[int]string
	gpus           []probedGPU
	ownGPUs        []string
	hasScontrol    bool
	isComplete     bool
}

// processStat is one reading of /proc/PID/stat. Its times are in the kernel's ticks, but for uptime.
type processStat struct {
	step, state            string
	uptime, cpu, started   float64
	parent, threads, pages int
}

type probedGPU struct {
	job.GPU
	uuid     string
	memoryOf map[int]units.Maybe[units.Bytes]
}

// parseProbes returns the nodes whose probe ran to its end. srun's --label starts each line with its task's number.
// Other lines, such as a login script's greeting, are passed over.
func parseProbes(text string, labelled bool) []NodeView {
	byTask := map[string]*probeText{}
	for line := range strings.SplitSeq(text, "\n") {
		task := ""
		if labelled {
			task, line, _ = strings.Cut(line, ": ")
		}
		if byTask[task] == nil {
			byTask[task] = &probeText{before: map[int]processStat{}, after: map[int]processStat{}, commands: map[int]string{}}
		}
		byTask[task].read(line)
	}
	var views []NodeView
	for _, task := range slices.Sorted(maps.Keys(byTask)) {
		if p := byTask[task]; p.isComplete && p.ticksPerSecond > 0 && p.pageSize > 0 {
			views = append(views, p.view())
		}
	}
	return views
}

func (p *probeText) read(line string) {
	switch kind, rest, _ := strings.Cut(line, " "); kind {
	case "node":
		if cells := strings.Fields(rest); len(cells) == 4 {
			p.node, p.ticksPerSecond = cells[0], probeNumber(cells[1]).Or(0)
			p.pageSize, p.ownPID = units.Bytes(probeNumber(cells[2]).Or(0)), int(probeNumber(cells[3]).Or(0))
		}
	case "before":
		readProcessStat(rest, p.before)
	case "after":
		readProcessStat(rest, p.after)
	case "command":
		pid, part, _ := strings.Cut(rest, " ")
		p.commands[int(probeNumber(pid).Or(0))] += part
	case "gpu":
		if cells := strings.SplitN(rest, ", ", 6); len(cells) == 6 {
			percent, known := probeNumber(cells[2]).Get()
			p.gpus = append(p.gpus, probedGPU{uuid: cells[0], memoryOf: map[int]units.Maybe[units.Bytes]{}, GPU: job.GPU{
				Node: p.node, Index: cells[1], Name: cells[5],
				Use: units.KnownIf(units.Ratio(percent/100), known), Memory: gpuMemory(cells[3]), MemorySize: gpuMemory(cells[4]),
			}})
		}
	case "gpuprocess":
		for _, gpu := range p.gpus {
			if cells := strings.Split(rest, ", "); len(cells) == 3 && cells[0] == gpu.uuid {
				gpu.memoryOf[int(probeNumber(cells[1]).Or(0))] = gpuMemory(cells[2])
			}
		}
	case "owngpus":
		p.ownGPUs = strings.Split(rest, ",")
	case "scontrol":
		p.hasScontrol = true
	case "end":
		p.isComplete = true
	}
}

// probeNumber is unknown for nvidia-smi's "[N/A]" and "[Not Supported]".
func probeNumber(text string) units.Maybe[float64] {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return units.KnownIf(value, err == nil && value >= 0)
}

func gpuMemory(mebibytes string) units.Maybe[units.Bytes] {
	size, known := probeNumber(mebibytes).Get()
	return units.KnownIf(units.Bytes(size)*units.MiB, known)
}

// readProcessStat reads a pid, a step and the uptime, and then the fields of proc(5) from the third on.
func readProcessStat(line string, into map[int]processStat) {
	const state, parent, userTime, systemTime, threads, startTime, rss = 3, 4, 14, 15, 20, 22, 24
	cells := strings.Fields(line)
	if len(cells) <= rss {
		return
	}
	number := func(at int) float64 { return probeNumber(cells[at]).Or(0) }
	into[int(number(0))] = processStat{
		step: cells[1], state: cells[state], uptime: number(2), cpu: number(userTime) + number(systemTime),
		started: number(startTime),
		parent:  int(number(parent)), threads: int(number(threads)), pages: int(number(rss)),
	}
}

func (p *probeText) view() NodeView {
	view := NodeView{Node: p.node, IsListed: p.hasScontrol || len(p.after) > 0}
	for _, pid := range slices.Sorted(maps.Keys(p.after)) {
		if p.isWork(pid) {
			view.Processes = append(view.Processes, p.process(pid))
		}
	}
	for _, gpu := range p.gpus {
		inUse := slices.ContainsFunc(view.Processes, func(process job.Process) bool {
			_, found := gpu.memoryOf[process.PID]
			return found
		})
		if inUse || slices.Contains(p.ownGPUs, gpu.Index) || slices.Contains(p.ownGPUs, gpu.uuid) {
			view.GPUs = append(view.GPUs, gpu.GPU)
		} else {
			view.OtherGPUs = append(view.OtherGPUs, gpu.GPU)
		}
	}
	return view
}

// isWork leaves out processes that have ended, Slurm's own, and those of any probe.
func (p *probeText) isWork(pid int) bool {
	stat, command := p.after[pid], strings.TrimSpace(p.commands[pid])
	switch {
	case stat.state == "Z" && stat.threads <= 1, stat.state == "X", strings.HasPrefix(command, "slurmstepd: "):
		return false
	case stat.step == job.ExternStep && (strings.HasSuffix(command, "sleep 100000000") || pid == p.after[p.ownPID].parent):
		return false // what holds the step open, and the sshd that let the probe in
	}
	for range len(p.after) { // bounded, since a reused pid could close a loop
		if pid == p.ownPID || isProbe(p.commands[pid]) {
			return false
		}
		pid = p.after[pid].parent
		if pid == 0 {
			break
		}
	}
	return true
}

func (p *probeText) process(pid int) job.Process {
	stat := p.after[pid]
	born := stat.started / p.ticksPerSecond
	process := job.Process{
		Node: p.node, PID: pid, Parent: stat.parent, Step: stat.step, State: stat.state, Threads: stat.threads,
		RSS: units.Bytes(stat.pages) * p.pageSize, CPUTime: units.Seconds(stat.cpu / p.ticksPerSecond),
		Elapsed: units.Seconds(max(stat.uptime-born, 0)).Duration(), Command: strings.TrimSpace(p.commands[pid]),
	}
	// A process that started between the readings is measured over its whole life, unless that is only a few ticks.
	const shortestSpan = 0.2
	earlier := p.before[pid]
	if earlier.started != stat.started {
		earlier = processStat{}
	}
	if span := stat.uptime - cmp.Or(earlier.uptime, born); span >= shortestSpan {
		process.CPU = units.Known(units.Ratio((stat.cpu - earlier.cpu) / p.ticksPerSecond / span))
		process.Grown = units.Bytes(float64(units.Bytes(stat.pages-earlier.pages)*p.pageSize) / max(span, 1))
	}
	for _, gpu := range p.gpus {
		if memory, found := gpu.memoryOf[pid]; found {
			process.GPUUse, process.GPUMemory = units.Sum(process.GPUUse, gpu.Use), units.Sum(process.GPUMemory, memory)
		}
	}
	return process
}
