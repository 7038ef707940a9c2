package advice

import (
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// plan is a new size for a request, before it is described.
type plan struct {
	request *request
	track   *track
	burst   burst
	limits  *limits
	// load is that of the runs with as many CPUs as the request.
	load load
	cpus cpuPlan
	gpus int
	// efficient is left empty where the CPUs are to be kept.
	efficient efficientCPUs
	answers   [resources]answer
	// memoryUnit is how many times the value of the memory option a node will be given.
	memoryUnit float64
	// slowdown bounds how much longer a run takes on the new CPUs.
	slowdown float64
}

func (h *History) newPlan(r *request, t *track) plan {
	return plan{
		request: r, track: t, limits: h.limitsAt(r.place.Value()), gpus: r.gpus,
		cpus: cpuPlan{total: r.cpus, granted: r.granted},
		load: t.loadWhere(func(s shape) bool { return s.cpus == r.cpus }),
	}
}

// plan takes the fewest CPUs for which the memory and the time stay within the limits.
func (h *History) plan(r *request, t *track, keepCPUs bool, b burst) plan {
	p := h.newPlan(r, t)
	p.burst = b
	if !keepCPUs {
		p.gpus, p.efficient = p.fewerGPUs(), h.efficientCPUs(t)
		for _, cpus := range p.fewerCPUs() {
			fewer := p
			fewer.cpus = cpus
			h.size(&fewer)
			if fewer.isAllowed() {
				return fewer
			}
		}
	}
	h.size(&p)
	return p
}

// keepUntriedLimits takes back the cuts of a request that has not run. Advice is not cut twice on the same evidence.
func (p *plan) keepUntriedLimits() {
	for r := range p.answers {
		if a := &p.answers[r]; a.verdict == Lower && !a.isTried {
			a.verdict, a.limit = TooLittleEvidence, p.request.limit(resource(r))
		}
	}
}

func (p *plan) isAllowed() bool {
	perCPU := p.answers[memory].limit * float64(p.request.nodes) / float64(p.request.usableCPUs(p.cpus, p.limits))
	// Slurm answers too much memory per CPU by adding CPUs.
	return p.answers[wallTime].wanted == 0 && (p.limits.memoryPerCPU == 0 || perCPU <= float64(p.limits.memoryPerCPU))
}

func (h *History) size(p *plan) {
	q := h.question(p, memory)
	p.answers[memory] = h.answer(&q)
	q = h.question(p, wallTime)
	p.answers[wallTime], p.slowdown = h.answer(&q), slowdown(p.load.parallel.Or(1), p.request.cpus, p.cpus.total)

	// A limit that was not cut has no margin to spare for the slowdown.
	const margin = 2
	a := p.answers[wallTime]
	needed := min(q.asked()*p.slowdown, a.used*margin+q.lead())
	if p.slowdown > noticeable && a.verdict != Lower && a.kept != OnPurpose && needed > a.limit {
		p.answers[wallTime] = q.raise(a, needed)
	}
}

func (h *History) question(p *plan, which resource) question {
	r, cpus, size := p.request, p.cpus.total, p.request.shape
	size.cpus, size.gpus = p.cpus.granted, p.gpus
	q := question{
		resource: which, request: r, track: p.track, burst: p.burst, now: h.now, unit: 1,
		ceiling: p.limits.ceilingFor(which, size),
	}
	if which == wallTime {
		q.least = r.declared.TimeMin.Or(0).Seconds()
		q.need = func(s *strand, seconds float64) float64 {
			return seconds * slowdown(s.load.parallel.Or(1), s.cpus, cpus)
		}
		return q
	}
	p.memoryUnit = r.memoryUnitsPerNode(r.usableCPUs(p.cpus, p.limits), p.gpus)
	q.unit, q.cacheMayFill = p.memoryUnit, h.countsCache && !p.wasReallyFull()
	q.need = func(_ *strand, bytes float64) float64 { return bytes }
	if r.declared.MemoryOption == sbatch.MemPerCPU && r.nodes > 1 && !r.declared.TasksPerNode.IsKnown() {
		// The largest task may be put alone on a node, where it has only its own CPUs' memory.
		q.need = func(s *strand, bytes float64) float64 { return max(bytes, s.widestTask/float64(r.nodes)) }
	}
	if latest := p.track.latest; latest != nil {
		q.least = float64(latest.stepsReserve)
	}
	return q
}

// wasReallyFull reports whether the latest run filled its memory, measured without page cache.
func (p *plan) wasReallyFull() bool {
	n := p.track.latest
	return n != nil && n.hasNoCache && n.need[memory] >= n.limit(memory)*nearLimit
}
