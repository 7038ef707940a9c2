package advice

import (
	"math"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// serial is the mean number of busy CPUs up to which a program counts as single-threaded.
	serial = 1.15
	// wantedLoad is how busy the advised CPUs should be.
	wantedLoad = 0.8
	// worthFewer is the share of the CPUs that a cut may leave at most.
	worthFewer = 0.75
	// noticeable is the least slowdown that is allowed for.
	noticeable = 1.05
)

// cpuPlan is a number of CPUs. Tasks and perTask are zero where the request is left as it is.
type cpuPlan struct{ tasks, perTask, total, granted int }

// busyCPUs is the most that a run with as many CPUs as the request kept busy.
func (p *plan) busyCPUs() units.Maybe[float64] {
	return units.KnownIf(p.load.busyCPUs.Or(0), p.load.sawCPUsFinish)
}

func (p *plan) busyGPUs() units.Maybe[float64] {
	l := p.gpuLoad()
	return units.KnownIf(l.busyGPUs.Or(0), l.sawGPUsFinish)
}

func (p *plan) gpuLoad() load {
	return p.track.loadWhere(func(s shape) bool { return s.gpus == p.request.gpus })
}

// tasks returns the number of tasks that the request has, and whether srun was seen to run several at once.
func (p *plan) tasks() (count int, launched bool) {
	r, d, seen := p.request, p.request.declared, p.load.tasks
	switch {
	case d.Tasks.IsKnown() || d.TasksPerNode.IsKnown():
		count = d.Tasks.Or(r.nodes * d.TasksPerNode.Or(1))
	case d.CPUsPerTask.IsKnown():
		count = r.cpus / d.CPUsPerTask.Or(1)
	default:
		count = max(seen, r.nodes)
	}
	return max(count, 1), seen > 1
}

// holdsWholeNodes reports whether the job is given all of a node's CPUs, whatever it asks for.
func (p *plan) holdsWholeNodes() bool {
	r := p.request
	return r.declared.Exclusive || r.granted > r.cpus*max(p.limits.threadsPerCore, 2)
}

// fewerCPUs returns the CPU counts that are worth changing to, fewest first. Threads are cut, and never tasks that
// really ran: their number decides how a program divides its work.
func (p *plan) fewerCPUs() []cpuPlan {
	r := p.request
	busy, known := p.busyCPUs().Get()
	if !known || r.declared.Tied || p.holdsWholeNodes() || r.cpus < 2 {
		return nil
	}
	tasks, launched := p.tasks()
	if tasks > 1 && !launched {
		if busy > serial || r.nodes > 1 || r.declared.UsesMPI {
			return nil
		}
		tasks = 1 // tasks were requested for a serial program, which never started them
	}
	busy /= float64(tasks)
	if tasks > 1 {
		busy = max(busy, p.load.busiestTask.Or(0))
	}
	// A second thread on a core adds little, so each busy thread should have a core of its own.
	threads := max(p.limits.threadsPerCore, 1)
	wanted := int(math.Ceil(busy/wantedLoad)) * max(threads*r.cpus/r.granted, 1)
	switch {
	case busy <= serial:
		wanted = 1
	case p.efficient.isFirm && p.efficient.most >= r.cpus:
		return nil
	case p.efficient.isFirm:
		wanted = p.efficient.perTask(tasks) // measured run times say more than CPU use does
	}
	var plans []cpuPlan
	used := min(r.declared.ThreadsPerCore.Or(threads), threads)
	for perTask := 1; ; perTask = nextCPUCount(perTask) {
		total := tasks * perTask
		granted := (total + used - 1) / used * threads
		if float64(total) > worthFewer*float64(r.cpus) || granted >= r.granted {
			return plans
		}
		if perTask >= wanted {
			plans = append(plans, cpuPlan{tasks, perTask, total, granted})
		}
	}
}

// fewerGPUs cuts only on the sign of some GPUs at full load and the rest idle. Several GPUs at a low load may be
// there for their memory.
func (p *plan) fewerGPUs() int {
	r := p.request
	busy := p.busyGPUs().Or(0)
	count := max(int(math.Ceil(busy)), p.gpuLoad().gpusAtWork)
	_, launched := p.tasks()
	if count == 0 || 2*count > r.gpus || busy < wantedLoad*float64(count) || r.nodes > 1 || r.declared.Tied || launched {
		return r.gpus
	}
	return count
}
