package advice

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// mostNamed is how many of the runs behind a piece of advice it names.
const mostNamed = 20

// describe turns a plan into advice.
func (h *History) describe(p *plan) Advice {
	r := p.request
	a := Advice{
		User: h.user, Workload: r.workload, Name: r.name, Partition: r.partition, Risk: h.options.Risk,
		Runs: len(p.track.runs), Borrowed: p.answers[memory].borrowed || p.answers[wallTime].borrowed, Nodes: r.nodes,
		Used: Use{
			BusyCPUs: p.busyCPUs(), BusyGPUs: p.busyGPUs(),
			MemoryPerNode: units.NonZero(units.Bytes(p.mostUsed(memory))), Time: units.NonZero(units.Seconds(p.mostUsed(wallTime)).Duration()),
		},
		MemoryPerNode: sizingOf(p.answers[memory], r.memoryPerNode, float64(units.Byte)),
		Time:          sizingOf(p.answers[wallTime], r.timeLimit, float64(time.Second)),
		Saving:        h.price(p), MemoryOption: r.declared.MemoryOption,
	}
	if a.Tasks, _ = p.tasks(); p.cpus.tasks > 0 {
		a.Tasks = p.cpus.tasks
	}
	a.CPUs = countSizing(r.cpus, p.cpus.total, a.Used.BusyCPUs)
	a.CPUs.Runs = len(p.cpuRuns())
	a.GPUs = countSizing(r.gpus, p.gpus, a.Used.BusyGPUs)
	if p.track.latest != nil {
		a.Name = p.track.name()
	}
	for _, n := range slices.Backward(last(p.track.runs, mostNamed)) {
		a.Latest = append(a.Latest, n.id)
	}
	if a.Verdict().IsChange() {
		a.Options = p.options()
	}
	h.annotate(&a, p)
	return a
}

// peak is the most that the runs which advice must cover really needed, without the allowance for fewer CPUs.
func (p *plan) peak(r resource) float64 {
	if r == memory {
		return p.answers[memory].peak
	}
	q := question{resource: r, request: p.request, track: p.track, need: func(n *run) float64 { return n.need[r] }}
	return q.peak(q.ownRuns())
}

// largestRecent returns the recent measured run that needed most, under any request, or nil.
func (p *plan) largestRecent(r resource) *run {
	var largest *run
	for _, n := range last(p.track.telling[r], recentRuns) {
		if n.reading[r] == exactly && (largest == nil || n.need[r] > largest.need[r]) {
			largest = n
		}
	}
	return largest
}

// mostUsed includes the recent runs under other requests, since the forecast weighs them too.
func (p *plan) mostUsed(r resource) float64 {
	if n := p.largestRecent(r); n != nil {
		return max(p.peak(r), n.need[r])
	}
	return p.peak(r)
}

func sizingOf[T units.Number](a answer, asked T, unit float64) Sizing[T] {
	return Sizing[T]{a.verdict, units.NonZero(asked), units.NonZero(T(math.Round(a.limit * unit))), a.runs, a.killed, a.borrowed}
}

func countSizing(asked, advised int, busy units.Maybe[float64]) Sizing[int] {
	s := Sizing[int]{Verdict: AboutRight, Asked: units.NonZero(asked), Advised: units.NonZero(advised)}
	switch {
	case advised < asked:
		s.Verdict = Lower
	case !busy.IsKnown():
		s.Verdict = TooLittleEvidence
	}
	return s
}

// options returns what must be set for the plan to hold.
func (p *plan) options() []sbatch.Option {
	r, options := p.request, p.cpuOptions()
	if p.gpus != r.gpus {
		given := r.declared.GPUOption
		if given.Name == "" {
			given = sbatch.Option{Name: sbatch.Gres, Value: strings.TrimSuffix("gpu:"+p.track.latest.gpuType, ":")}
		}
		options = append(options, sbatch.WithGPUs(given, p.gpus))
	}
	// Memory that goes with the CPUs, as Slurm's default does, would shrink with them unless it is stated again.
	isPerNode := r.declared.MemoryOption == sbatch.Mem
	if size := p.answers[memory]; size.verdict.IsChange() || len(options) > 0 && !isPerNode && size.limit > 0 {
		option := sbatch.Option{Name: r.declared.MemoryOption, Value: units.Bytes(math.Round(size.limit / p.memoryUnit)).Slurm()}
		if option.Name == "" {
			option.Name = sbatch.Mem
		}
		options = append(options, option)
	}
	if limit := p.answers[wallTime]; limit.verdict.IsChange() {
		options = append(options, sbatch.Option{Name: sbatch.Time, Value: units.Seconds(limit.limit).Clock()})
	}
	return options
}

func (p *plan) cpuOptions() []sbatch.Option {
	if p.cpus.tasks == 0 {
		return nil
	}
	var options []sbatch.Option
	set := func(name string, count int) {
		options = append(options, sbatch.Option{Name: name, Value: strconv.Itoa(count)})
	}
	d := &p.request.declared
	tasks, _ := p.tasks()
	// Accounting does not tell --ntasks=4 from --cpus-per-task=4, so where the options are unknown both are stated.
	unstated := !d.Complete && !d.Tasks.IsKnown() && !d.TasksPerNode.IsKnown() && !d.CPUsPerTask.IsKnown()
	if unstated || tasks != p.cpus.tasks && (d.Tasks.IsKnown() || !d.TasksPerNode.IsKnown()) {
		set(sbatch.Tasks, p.cpus.tasks)
	}
	if tasks != p.cpus.tasks && d.TasksPerNode.IsKnown() {
		set(sbatch.TasksPerNode, p.cpus.tasks)
	}
	if !d.Complete || p.cpus.perTask != d.CPUsPerTask.Or(1) {
		set(sbatch.CPUsPerTask, p.cpus.perTask)
	}
	return options
}

// Changes lists what changes, as in "CPUs 4 to 1, memory 32 GiB to 8 GiB".
func (a *Advice) Changes() string {
	var parts []string
	parts = appendChange(parts, "CPUs", a.CPUs, strconv.Itoa)
	parts = appendChange(parts, "GPUs", a.GPUs, strconv.Itoa)
	parts = appendChange(parts, "memory", a.MemoryPerNode, units.Bytes.String)
	return strings.Join(appendChange(parts, "time", a.Time, units.FormatDuration), ", ")
}

func appendChange[T units.Number](parts []string, name string, s Sizing[T], format func(T) string) []string {
	if !s.Verdict.IsChange() {
		return parts
	}
	from := "unlimited"
	if asked, known := s.Asked.Get(); known {
		from = format(asked)
	}
	return append(parts, name+" "+from+" to "+format(s.Advised.Or(0)))
}

// Summary is the advice in one line, without the workload's name.
func (a *Advice) Summary() string {
	month := a.Saving.PerMonth().String()
	switch verdict := a.Verdict(); {
	case verdict == AboutRight:
		return "already about right"
	case verdict == TooLittleEvidence:
		return "too little evidence"
	case a.MemoryPerNode.Verdict == Raise && a.MemoryPerNode.Killed > 0:
		return a.Changes() + "; it ran out of memory"
	case a.Time.Verdict == Raise && a.Time.Killed > 0:
		return a.Changes() + "; it ran out of time"
	case a.IsAllBorrowed():
		return a.Changes() + "; going by other jobs, not by its own runs"
	case month != "":
		return a.Changes() + "; frees " + month + " a month"
	case verdict == Lower:
		return a.Changes() + "; it may start sooner"
	default:
		return a.Changes() + "; it came close to its limit"
	}
}
