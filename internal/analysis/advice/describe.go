package advice

import (
	"cmp"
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
			MemoryPerNode: units.NonZero(units.Bytes(p.mostUsed(memory))),
			Time:          units.NonZero(units.Seconds(p.mostUsed(wallTime)).Duration()),
		},
		MemoryPerNode: sizingOf(p.answers[memory], r.memoryPerNode, float64(units.Byte)),
		Time:          sizingOf(p.answers[wallTime], r.timeLimit, float64(time.Second)),
		Saving:        h.price(p), MemoryOption: r.declared.MemoryOption,
	}
	tasks, _ := p.tasks()
	a.Tasks = cmp.Or(p.cpus.tasks, tasks)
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
	a.Notes = h.notes(&a, p)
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

// largestRecent returns the recent measured run that needed most, under any request, or an empty one.
func (p *plan) largestRecent(r resource) *run {
	largest := &run{}
	for _, n := range last(p.track.telling[r], recentRuns) {
		if n.reading[r] == exactly && n.need[r] > largest.need[r] {
			largest = n
		}
	}
	return largest
}

// mostUsed includes the recent runs under other requests, since the forecast weighs them too.
func (p *plan) mostUsed(r resource) float64 { return max(p.peak(r), p.largestRecent(r).need[r]) }

func sizingOf[T units.Number](a answer, asked T, unit float64) Sizing[T] {
	advised := units.NonZero(T(math.Round(a.limit * unit)))
	return Sizing[T]{a.verdict, units.NonZero(asked), advised, a.runs, a.killed, a.borrowed}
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
		value := units.Bytes(math.Round(size.limit / p.memoryUnit)).Slurm()
		options = append(options, sbatch.Option{Name: cmp.Or(r.declared.MemoryOption, sbatch.Mem), Value: value})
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
		options = append(options, d.WithCPUsPerTask(p.cpus.perTask))
	}
	return options
}
