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
	r, t := p.request, p.track
	a := Advice{
		Cluster: h.cluster, User: h.user, Workload: r.workload, Name: r.name, Partition: r.place.Value().partition,
		Nodes: r.nodes,
		Risk:  h.options.Risk, Margin: h.options.Margin, Record: h.record, Runs: len(t.runs), Used: t.used(),
		MemoryPerNode: sizingOf(p, memory, r.memoryPerNode, float64(units.Byte)),
		Time:          sizingOf(p, wallTime, r.timeLimit, float64(time.Second)),
		CPUs:          countSizing(r.cpus, p.cpus.total, p.busyCPUs()),
		GPUs:          countSizing(r.gpus, p.gpus, p.busyGPUs()),
		Lead:          units.Seconds(r.lead(wallTime)).Duration(),
		Saving:        h.price(p), MemoryOption: r.declared.MemoryOption,
	}
	a.place = r.place
	tasks, _ := p.tasks()
	a.Tasks, a.CPUs.Runs = cmp.Or(p.cpus.tasks, tasks), p.load.runs
	if t.latest != nil {
		a.Name, a.LastEnd = t.name(), t.runs[len(t.runs)-1].end
		a.IsFromPlugin = t.latest.isFromPlugin
	}
	for _, n := range slices.Backward(last(t.runs, mostNamed)) {
		a.Latest = append(a.Latest, n.id)
	}
	if a.Verdict().IsChange() {
		a.Options = p.options()
	}
	a.Notes = h.notes(&a, p)
	return a
}

func (t *track) used() (use Use) {
	for _, n := range t.runs {
		use.BusyCPUs, use.BusyGPUs = units.Max(use.BusyCPUs, n.busyCPUs), units.Max(use.BusyGPUs, n.busyGPUs)
		use.MemoryPerNode = units.Max(use.MemoryPerNode, units.NonZero(units.Bytes(n.need[memory])))
		use.Time = units.Max(use.Time, units.NonZero(n.elapsed))
	}
	return use
}

func sizingOf[T units.Number](p *plan, r resource, asked T, unit float64) Sizing[T] {
	a := &p.answers[r]
	convert := func(amount float64) units.Maybe[T] { return units.NonZero(T(math.Round(amount * unit))) }
	s := Sizing[T]{
		Verdict: a.verdict, Asked: units.NonZero(asked), Advised: convert(a.limit), Runs: a.runs, Killed: a.killed,
		Most: convert(a.used), Submissions: a.submissions, AllowsMore: a.most > a.used*headroom, Room: a.room,
		IsUntried: !a.isTried,
		Ceiling:   convert(a.ceiling.amount), Varies: p.track.varies[r], GrowsOnRetry: p.track.growsOnRetry[r],
	}
	if a.verdict == Lower {
		twins := where(p.track.runs, func(n *run) bool { return n.shape == p.request.shape && n.reading[r] == exactly })
		s.Outliers = len(outliers(twins, r))
	}
	return s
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

// areTasksUnstated reports whether both options must be set: accounting does not tell --ntasks=4 from -c 4.
func (p *plan) areTasksUnstated() bool {
	d := p.request.declared
	return !d.Complete && !d.Tasks.IsKnown() && !d.TasksPerNode.IsKnown() && !d.CPUsPerTask.IsKnown()
}

func (p *plan) cpuOptions() []sbatch.Option {
	if p.cpus.tasks == 0 {
		return nil
	}
	var options []sbatch.Option
	set := func(name string, count int) {
		options = append(options, sbatch.Option{Name: name, Value: strconv.Itoa(count)})
	}
	d := p.request.declared
	tasks, _ := p.tasks()
	if p.areTasksUnstated() || tasks != p.cpus.tasks && (d.Tasks.IsKnown() || !d.TasksPerNode.IsKnown()) {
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
