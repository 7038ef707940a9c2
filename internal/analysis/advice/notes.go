package advice

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Note is a caveat or a hint: a stable code for scripts, and those facts that its sentence needs.
type Note struct {
	Code string
	// Resource is "memory" or "time", and Request the label of another request.
	Resource, Request string
	Count             int     // of runs, nodes, CPUs or tasks
	Figure            float64 // a slowdown, or a number of busy CPUs
	Memory            units.Bytes
	Time              time.Duration
	// IsFirm says that a scaling study can be acted on, and IsFollowed that the advice keeps within it.
	IsFirm, IsFollowed bool
}

// MemoryFormNote is the code of the note that --mem was assumed.
const MemoryFormNote = "memory_form"

const (
	idle   = 0.5  // the load below which CPUs or GPUs that are kept need a word of explanation
	unused = 0.05 // the load below which a GPU did no work
)

type notes []Note

func (n *notes) addIf(holds bool, note Note) {
	if holds {
		*n = append(*n, note)
	}
}

// notes returns what a user must know to act on the advice.
func (h *History) notes(a *Advice, p *plan) (n notes) {
	n.addIf(a.MemoryPerNode.Borrowed && a.Time.Borrowed, Note{Code: "borrowed"})
	for r, name := range resourceNames {
		n.addIf(p.answers[r].borrowed && !p.answers[1-r].borrowed, Note{Code: "borrowed", Resource: name})
	}
	n.addIf(p.track.latest != nil && p.request.exceeds(p.track.latest.shape), Note{Code: "request_changed"})
	for r, name := range resourceNames {
		size := p.answers[r]
		switch {
		case size.capped:
			n = append(n, Note{Code: "partition_limit", Resource: name})
		case size.verdict == Raise && size.killed > 0:
			n = append(n, Note{Code: "killed_for_" + name, Resource: name, Count: size.killed})
		case size.killed > 0 && size.peak >= size.limit:
			n = append(n, Note{Code: "killed_earlier", Resource: name, Count: size.killed})
		}
	}
	for _, latest := range last(p.track.runs, 1) {
		n.addIf(latest.hung, Note{Code: "idle_timeout"})
		stayedHome := latest.succeeded && latest.nodes > 1 && latest.tasks == 0
		n.addIf(stayedHome && p.request.nodes > 1, Note{Code: "first_node_only"})
	}
	for r := range resources {
		other := p.largestRecent(r)
		if other.shape != p.request.shape && other.need[r] > p.peak(r)*headroom {
			n = append(n, Note{
				Code: "other_request_" + resourceNames[r], Request: other.label(),
				Memory: units.Bytes(p.peak(memory)), Time: units.Seconds(p.peak(wallTime)).Duration(),
			})
		}
	}
	study := Note{Code: "see_scaling", Count: p.efficient.most, IsFirm: p.efficient.isFirm}
	study.IsFollowed = p.cpus.total <= study.Count
	n.addIf(study.Count > 0 && (!study.IsFollowed || a.CPUs.Verdict == Lower), study)
	n.onMemory(a, p, h.options.Facts.CountsPageCache().Or(true))
	n.onProcessors(a, p)
	return n
}

func (s shape) exceeds(other shape) bool {
	return other.memoryPerNode > 0 && s.memoryPerNode > other.memoryPerNode ||
		other.timeLimit > 0 && s.timeLimit > other.timeLimit
}

func (n *notes) onMemory(a *Advice, p *plan, countsCache bool) {
	r, size, most := p.request, p.answers[memory], p.limits.memoryPerCPU
	wasFull := size.limit > 0 && size.peak >= size.limit*nearLimit
	n.addIf(wasFull && !size.verdict.IsChange() && size.killed == 0 && countsCache, Note{Code: "page_cache"})
	setsMem := slices.ContainsFunc(a.Options, func(o sbatch.Option) bool { return o.Name == sbatch.Mem })
	n.addIf(setsMem && r.declared.MemoryOption == "" && !r.declared.Complete, Note{Code: MemoryFormNote})
	n.addIf(setsMem && r.nodes > 1, Note{Code: "fullest_node", Count: r.nodes})
	addsCPUs := most > 0 && size.limit*float64(r.nodes) > float64(most)*float64(r.usableCPUs(p.cpus, p.limits))
	n.addIf(addsCPUs && size.verdict == Raise, Note{Code: "memory_per_cpu_limit", Memory: most})
}

func (n *notes) onProcessors(a *Advice, p *plan) {
	r := p.request
	busy, known := a.Used.BusyCPUs.Get()
	tasks, _ := p.tasks()
	switch {
	case a.CPUs.Verdict == Lower || !known:
		n.addIf(p.slowdown > noticeable && busy > serial, Note{Code: "slower", Figure: p.slowdown})
	case p.holdsWholeNodes() && busy < idle*float64(r.granted):
		*n = append(*n, Note{Code: "whole_nodes", Count: r.granted, Figure: busy})
	default:
		n.addIf(tasks > 1 && busy < idle*float64(r.cpus), Note{Code: "tasks_kept", Count: tasks})
	}
	busy, known = a.Used.BusyGPUs.Get()
	n.addIf(known && busy < unused, Note{Code: "gpus_idle"})
	isLight := known && busy >= unused && busy < idle*float64(p.gpus)
	n.addIf(isLight && !a.GPUs.Verdict.IsChange() && p.gpus > 1, Note{Code: "gpus_underused"})
}
