package advice

import (
	"math"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// plan is a new size for a request, before it is put into words.
type plan struct {
	request *request
	track   *track
	limits  limits
	cpus    cpuPlan
	gpus    int
	// efficient is left empty where the CPUs are to be kept.
	efficient efficientCPUs
	answers   [resources]answer
	// memoryUnit is how many times the value of the memory option a node will be given.
	memoryUnit float64
	// slowdown bounds how much longer a run takes on the new CPUs.
	slowdown float64
}

// plan takes the fewest CPUs for which the memory and the time stay within the partition's limits.
func (h *History) plan(r *request, t *track, keepCPUs bool) plan {
	p := plan{request: r, track: t, limits: limitsOf(h.options.Facts, r.partition), gpus: r.gpus}
	if !keepCPUs {
		p.gpus, p.efficient = p.fewerGPUs(), t.efficientCPUs()
		for _, p.cpus = range p.fewerCPUs() {
			h.size(&p)
			if p.isAllowed() {
				return p
			}
		}
	}
	p.cpus = cpuPlan{total: r.cpus, granted: r.granted}
	h.size(&p)
	return p
}

func (p *plan) isAllowed() bool {
	perCPU := p.answers[memory].limit * float64(p.request.nodes) / float64(p.request.usableCPUs(p.cpus, p.limits))
	// Slurm answers too much memory per CPU by adding CPUs.
	return !p.answers[wallTime].capped && (p.limits.memoryPerCPU == 0 || perCPU <= float64(p.limits.memoryPerCPU))
}

func (h *History) size(p *plan) {
	p.answers[memory], p.answers[wallTime] = h.sizeMemory(p), h.sizeTime(p)
}

func (h *History) sizeMemory(p *plan) answer {
	r := p.request
	p.memoryUnit = r.memoryUnitsPerNode(r.usableCPUs(p.cpus, p.limits), p.gpus)
	q := question{
		resource: memory, request: r, track: p.track, unit: p.memoryUnit,
		most:         math.Floor(float64(p.limits.memoryPerNode/units.MiB)/p.memoryUnit) * p.memoryUnit * float64(units.MiB),
		need:         func(n *run) float64 { return n.need[memory] },
		cacheMayFill: h.options.Facts.CountsPageCache().Or(true),
	}
	if r.declared.MemoryOption == sbatch.MemPerCPU && r.nodes > 1 && !r.declared.TasksPerNode.IsKnown() {
		// The largest task may be put alone on a node, where it has only its own CPUs' memory.
		q.need = func(n *run) float64 { return max(n.need[memory], n.largestTask*float64(n.tasks)/float64(r.nodes)) }
	}
	if latest := p.track.latest; latest != nil {
		q.least = float64(latest.stepsReserve)
	}
	return h.answer(q)
}

func (h *History) sizeTime(p *plan) answer {
	r := p.request
	q := question{
		resource: wallTime, request: r, track: p.track, unit: 1,
		least: r.declared.TimeMin.Or(0).Seconds(), most: p.limits.time.Seconds(),
	}
	cpus := p.cpus.total
	q.need = func(n *run) float64 { return n.need[wallTime] * n.slowdownOn(cpus) }
	a := h.answer(q)
	p.slowdown = 1
	if p.cpus.total == r.cpus {
		return a
	}
	for _, n := range p.cpuRuns() {
		p.slowdown = max(p.slowdown, n.slowdownOn(p.cpus.total))
	}
	// A limit that was not cut has no margin to spare for the slowdown.
	const margin = 2
	needed := min(r.limit(wallTime)*p.slowdown, a.peak*margin)
	if p.slowdown > noticeable && a.verdict != Lower && needed > a.limit {
		return q.raise(a, needed)
	}
	return a
}
