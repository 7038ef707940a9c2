package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Note is a caveat or a hint: a stable code for scripts, and those facts that its sentence needs.
type Note struct {
	Code string
	// Resource is "memory" or "time", and Request the label of another request.
	Resource, Request string
	// Holder sets a limit, which Partition may not have.
	Holder    Holder
	Partition string
	Count     int     // of runs, nodes, CPUs or tasks
	Figure    float64 // a slowdown, or a number of busy CPUs
	Memory    units.Bytes
	Time      time.Duration
	// Job is a run that was killed.
	Job job.ID
	// IsFirm says that a scaling study can be acted on, and IsFollowed that the advice keeps within it.
	IsFirm, IsFollowed bool
}

// noteOn starts a note about an amount of a resource.
func noteOn(code string, r resource, amount float64) Note {
	if r == memory {
		return Note{Code: code, Resource: resourceNames[r], Memory: units.Bytes(amount)}
	}
	return Note{Code: code, Resource: resourceNames[r], Time: units.Seconds(amount).Duration()}
}

// The codes of the notes that some places treat apart.
const (
	MemoryFormNote     = "memory_form"
	KilledEarlierNote  = "killed_earlier"
	FirstNodeNote      = "first_node_only"
	TryFirstNote       = "try_first"
	TasksFormNote      = "tasks_form"
	requestChangedNote = "request_changed"
	NoHistoryNote      = "no_history"
)

// CeilingNotes are the codes of the notes that a need is above a limit.
var CeilingNotes = []string{"partition_limit", "qos_limit", "association_limit"}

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
	r, t := p.request, p.track
	n.addIf(t.latest != nil && t.strandOf(r.shape) == nil && r.exceeds(t.latest.shape), Note{Code: requestChangedNote})
	room := 0
	for which := range resources {
		n = append(n, h.onLimit(p, which)...)
		if size := &p.answers[which]; size.verdict == Lower && !size.isPiloted {
			room = tighter(room, size.room)
		}
	}
	comesInBursts := t.latest != nil && t.latest.batch.size > room
	n.addIf(room > 0 && comesInBursts, Note{Code: TryFirstNote, Count: room})
	for _, latest := range last(t.runs, 1) {
		n.addIf(latest.hung, Note{Code: "idle_timeout"})
		stayedHome := latest.succeeded && latest.nodes > 1 && latest.tasks == 0
		n.addIf(stayedHome && r.nodes > 1, Note{Code: FirstNodeNote})
	}
	for which, other := range t.largest {
		own := cmp.Or(t.strandOf(r.shape), &strand{}).gauges[which]
		// A killed run's figure is where it was stopped, and a rerun's is of the same work.
		isWhole := own.most > 0 && own.killed == 0 && p.answers[which].verdict != Raise
		if other != nil && other.shape != r.shape && isWhole && other.need[which] > own.most*headroom {
			note := noteOn("other_request_"+resourceNames[which], resource(which), own.most)
			note.Request = other.label()
			n = append(n, note)
		}
	}
	study := Note{Code: "see_scaling", Count: p.efficient.most, IsFirm: p.efficient.isFirm}
	study.IsFollowed = p.cpus.total <= study.Count
	n.addIf(study.Count > 0 && (!study.IsFollowed || a.CPUs.Verdict == Lower), study)
	n.onMemory(a, p, h.countsCache && !p.wasReallyFull())
	n.onProcessors(a, p)
	return n
}

// onLimit tells of kills, and of what kept memory or time from being changed.
func (h *History) onLimit(p *plan, r resource) []Note {
	size := &p.answers[r]
	note := Note{Resource: resourceNames[r], Count: size.killed}
	switch {
	case size.kept == Unconfirmed:
		note.Code, note.Count = string(size.kept), len(p.track.unconfirmed[r])
	case size.kept == BudgetSpent:
		note.Code, note.Count = string(size.kept), h.record.of(r).Killed
	case size.kept == OnPurpose:
		note.Code = string(size.kept)
	case size.wanted > 0:
		note = noteOn(size.ceiling.Kind+"_limit", r, size.ceiling.amount)
		note.Holder, note.Partition = size.ceiling.Holder, h.roomierPartition(p, r, size.wanted)
	case size.killed > 0 && size.verdict == Raise:
		note = noteOn("killed_for_"+note.Resource, r, size.rerunNeed)
		note.Count = size.killed
	case size.killed > 0:
		unit := [resources]float64{memory: p.memoryUnit, wallTime: 1}[r]
		again := tighter(natural()[r].above(max(size.toRepeat, p.request.limit(r)*afterKill)/unit)*unit, size.ceiling.amount)
		note = noteOn(KilledEarlierNote, r, again)
		note.Count, note.Job = size.killed, size.lastKill
	default:
		return nil
	}
	return []Note{note}
}

func (s shape) exceeds(other shape) bool {
	return other.memoryPerNode > 0 && s.memoryPerNode > other.memoryPerNode ||
		other.timeLimit > 0 && s.timeLimit > other.timeLimit
}

func (n *notes) onMemory(a *Advice, p *plan, countsCache bool) {
	r, size, most := p.request, p.answers[memory], p.limits.memoryPerCPU
	wasFull := size.limit > 0 && size.used >= size.limit*nearLimit
	n.addIf(wasFull && !size.verdict.IsChange() && size.killed == 0 && countsCache, Note{Code: "page_cache"})
	setsMem := slices.ContainsFunc(a.Options, func(o sbatch.Option) bool { return o.Name == sbatch.Mem })
	n.addIf(setsMem && r.declared.MemoryOption == "" && !r.declared.Complete, Note{Code: MemoryFormNote})
	n.addIf(setsMem && r.nodes > 1, Note{Code: "fullest_node", Count: r.nodes})
	addsCPUs := most > 0 && size.limit*float64(r.nodes) > float64(most)*float64(r.usableCPUs(p.cpus, p.limits))
	n.addIf(addsCPUs && size.verdict == Raise, Note{Code: "memory_per_cpu_limit", Memory: most})
}

func (n *notes) onProcessors(a *Advice, p *plan) {
	r := p.request
	busy, known := p.busyCPUs().Get()
	tasks, _ := p.tasks()
	switch {
	case a.CPUs.Verdict == Lower || !known:
		n.addIf(p.slowdown > noticeable && busy > serial, Note{Code: "slower", Figure: p.slowdown})
	case p.holdsWholeNodes() && busy < idle*float64(r.granted):
		*n = append(*n, Note{Code: "whole_nodes", Count: r.granted, Figure: busy})
	default:
		n.addIf(tasks > 1 && busy < idle*float64(r.cpus), Note{Code: "tasks_kept", Count: tasks})
	}
	n.addIf(len(a.Options) > 0 && p.cpus.tasks > 0 && p.areTasksUnstated(), Note{Code: TasksFormNote})
	busy, known = p.busyGPUs().Get()
	n.addIf(known && busy < unused, Note{Code: "gpus_idle"})
	isLight := known && busy >= unused && busy < idle*float64(p.gpus)
	n.addIf(isLight && !a.GPUs.Verdict.IsChange() && p.gpus > 1, Note{Code: "gpus_underused"})
	held := p.gpuLoad().gpuMemory
	n.addIf(isLight && p.gpus == 1 && held > 0, Note{Code: "gpu_light", Memory: held})
}
