package advice

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// MemoryFormNote is the code of the note that --mem was assumed.
const MemoryFormNote = "memory_form"

const (
	// idle is the load below which CPUs or GPUs that are kept need a word of explanation.
	idle = 0.5
	// unused is the load below which a GPU did no work.
	unused = 0.05
)

// annotate adds what a user must know to act on the advice.
func (h *History) annotate(a *Advice, p *plan) {
	var borrowed []string
	for r, name := range resourceNames {
		if p.answers[r].borrowed {
			borrowed = append(borrowed, name)
		}
	}
	if a.Borrowed {
		a.note("borrowed", fmt.Sprintf("No run of it shows its full need of %s. That advice rests on how much of their requests "+
			"the same user's other jobs use.", list(borrowed)))
	}
	if latest := p.track.latest; latest != nil && p.request.exceeds(latest.shape) {
		a.note("request_changed", "It asks for more than its last run did. sfit takes that to mean a larger input, and leaves more room.")
	}
	for r, name := range resourceNames {
		if size := p.answers[r]; size.capped {
			a.note("partition_limit", fmt.Sprintf("It needs more %s than its partition allows: use another partition, or divide the work.", name))
		} else if size.verdict == Raise && size.killed > 0 {
			a.note("killed_for_"+name, fmt.Sprintf("%s ran out of %s, so the real need is unknown and may be higher still.",
				units.Plural(size.killed, "run"), name))
		} else if size.killed > 0 && size.peak >= size.limit {
			a.note("killed_earlier", fmt.Sprintf("%s ran out of %s, but later ones completed, so the limit is kept. Raise it to repeat those.",
				units.Plural(size.killed, "earlier run"), name))
		}
	}
	annotateRuns(a, p)
	annotateOtherRequests(a, p)
	annotateScaling(a, p)
	h.annotateMemory(a, p)
	annotateCPUs(a, p)
	switch busy, known := a.Used.BusyGPUs.Get(); {
	case known && busy < unused:
		a.note("gpus_idle", "It hardly used a GPU. If that is as intended, request none, in a partition without GPUs.")
	case known && !a.GPUs.Verdict.IsChange() && p.gpus > 1 && busy < idle*float64(p.gpus):
		a.note("gpus_underused", "Its GPUs were lightly loaded. They are kept, since it may need their memory: try a run with fewer.")
	}
}

// annotateRuns tells of what resizing cannot mend.
func annotateRuns(a *Advice, p *plan) {
	runs := last(p.track.runs, recentRuns)
	if len(runs) == 0 {
		return
	}
	latest := runs[len(runs)-1]
	if latest.hung {
		a.note("idle_timeout", "Its last run sat idle until the time limit, so more time is not advised.")
	}
	if latest.succeeded && latest.nodes > 1 && latest.tasks == 0 && p.request.nodes > 1 {
		a.note("first_node_only", "Slurm saw work on its first node only. Start an MPI program with srun; for any other, ask for --nodes=1.")
	}
}

// annotateOtherRequests tells where the most that was used is from a run with another request.
func annotateOtherRequests(a *Advice, p *plan) {
	if own, n := p.peak(memory), p.largestRecent(memory); n != nil && n.shape != p.request.shape && n.need[memory] > own*headroom {
		a.note("other_request_memory", fmt.Sprintf("The run with most memory had another request (%s). With this one it used at most %s.",
			n.size(), units.Bytes(own)))
	}
	if own, n := p.peak(wallTime), p.largestRecent(wallTime); n != nil && n.shape != p.request.shape && n.need[wallTime] > own*headroom {
		a.note("other_request_time", fmt.Sprintf("The longest run had another request (%s). With this one it took at most %s.",
			n.size(), units.FormatDuration(units.Seconds(own).Duration())))
	}
}

func (s shape) exceeds(other shape) bool {
	return other.memoryPerNode > 0 && s.memoryPerNode > other.memoryPerNode || other.timeLimit > 0 && s.timeLimit > other.timeLimit
}

func (h *History) annotateMemory(a *Advice, p *plan) {
	r, size := p.request, p.answers[memory]
	wasFull := size.limit > 0 && size.peak >= size.limit*nearLimit
	if wasFull && !size.verdict.IsChange() && size.killed == 0 && h.options.Facts.CountsPageCache().Or(true) {
		a.note("page_cache", "Its memory was full, but that may be cached files, which fill any limit. Raise it only if a run is killed.")
	}
	setsMem := slices.ContainsFunc(a.Options, func(o sbatch.Option) bool { return o.Name == sbatch.Mem })
	if setsMem && r.declared.MemoryOption == "" && !r.declared.Complete {
		a.note(MemoryFormNote, "--mem replaces any --mem-per-cpu or --mem-per-gpu line.")
	}
	if setsMem && r.nodes > 1 {
		a.note("fullest_node", fmt.Sprintf("--mem is per node, and is sized for the fullest of %d: keep the tasks spread as they were.", r.nodes))
	}
	usable := float64(r.usableCPUs(p.cpus, p.limits))
	if most := p.limits.memoryPerCPU; most > 0 && size.verdict == Raise && size.limit*float64(r.nodes) > float64(most)*usable {
		a.note("memory_per_cpu_limit", fmt.Sprintf("The partition allows %s per CPU, so Slurm will add CPUs to give this memory.", most))
	}
}

func annotateCPUs(a *Advice, p *plan) {
	r := p.request
	busy, known := a.Used.BusyCPUs.Get()
	tasks, _ := p.tasks()
	switch {
	case a.CPUs.Verdict == Lower && p.slowdown > noticeable && busy > serial:
		a.note("slower", fmt.Sprintf("On fewer CPUs a run takes at most %.1f times as long; the time limit allows for that. "+
			"If the script sets a number of threads, lower it too.", p.slowdown))
	case a.CPUs.Verdict == Lower || !known:
	case p.holdsWholeNodes() && busy < idle*float64(r.granted):
		a.note("whole_nodes", fmt.Sprintf("It holds whole nodes (%d CPUs) and keeps %.1f busy: leave out --exclusive, or use a shared partition.",
			r.granted, busy))
	case tasks > 1 && busy < idle*float64(r.cpus):
		a.note("tasks_kept", fmt.Sprintf("Its %d tasks were idle much of the time. Their number decides how the work is divided, "+
			"so it is kept: `sfit scaling` can test fewer.", tasks))
	}
}
