package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// habit is work that somebody submits again and again. A %d in its name becomes a sample's number.
type habit struct {
	request
	behaviour
	perWeek float64
	// spread is how much time and memory vary between runs, as the deviation of their logarithm.
	spread     float64
	arrayTasks int
}

const (
	gib  = units.GiB
	hour = time.Hour
)

// These habits also have jobs in the last two days, which the documentation shows.
var (
	align    = request{user: "ana", name: "align", cpus: 4, memory: 32 * gib, limit: units.Day}
	sweep    = request{user: "ana", name: "sweep", cpus: 1, memory: 4 * gib, limit: 2 * hour}
	assemble = request{user: "ana", name: "assemble", cpus: 16, memory: 96 * gib, limit: 12 * hour}
	train    = request{user: "ana", name: "train", partition: "gpu", cpus: 8, gpus: 1, memory: 48 * gib, limit: 12 * hour}
	lattice  = request{
		user: "chloe", name: "lattice", cpus: 128, nodes: 2, tasks: 128, memory: 256 * gib, limit: 2 * units.Day,
	}
	galaxy  = request{user: "goran", name: "galaxy", cpus: 192, nodes: 3, tasks: 192, memory: 600 * gib, limit: units.Day}
	segment = request{
		user: "dev", name: "segment", partition: "gpu", cpus: 16, gpus: 2, memory: 128 * gib, limit: units.Day,
	}
)

var habits = []habit{
	{align, behaviour{takes: 2 * hour, busy: 0.99, peak: 2200 * units.MiB}, 9, 0.12, 0},
	{sweep, behaviour{takes: 25 * time.Minute, busy: 0.96, peak: 900 * units.MiB}, 0.7, 0.2, 40},
	{assemble, behaviour{takes: 7 * hour, busy: 14.2, peak: 68 * gib}, 2, 0.1, 0},
	{train, behaviour{takes: 5 * hour, busy: 6.1, peak: 21 * gib, gpuUse: 0.93}, 2, 0.15, 0},
	{lattice, behaviour{takes: 30 * hour, busy: 125, peak: 150 * gib}, 4.5, 0.15, 0},
	{galaxy, behaviour{takes: 14 * hour, busy: 171, peak: 210 * gib}, 4, 0.2, 0},
	{segment, behaviour{takes: 11 * hour, busy: 3.1, peak: 30 * gib, gpuUse: 0.62}, 12, 0.3, 0},
	{
		request{user: "bruno", name: "nf-CALL_VARIANTS_(sample%d)", cpus: 8, memory: 64 * gib, limit: 16 * hour},
		behaviour{takes: 3 * hour, busy: 2.6, peak: 9 * gib}, 45, 0.25, 0,
	},
	{
		request{user: "bruno", name: "blast", cpus: 32, memory: 120 * gib, limit: 2 * units.Day},
		behaviour{takes: 9 * hour, busy: 1, peak: 14 * gib}, 6, 0.3, 0,
	},
	{
		request{user: "emre", name: "spikes_%d", partition: "smt", cpus: 16, memory: 16 * gib, limit: 10 * hour},
		behaviour{takes: 5 * hour, busy: 7.9, peak: 11 * gib}, 25, 0.15, 0,
	},
	{
		request{user: "farah", name: "montecarlo", cpus: 2, memory: 4 * gib, limit: 8 * hour},
		behaviour{takes: 5 * hour, busy: 1.97, peak: 2600 * units.MiB}, 1.5, 0.12, 50,
	},
	{
		request{user: "hana", name: "wrap", cpus: 24, memory: 200 * gib, limit: 3 * units.Day},
		behaviour{takes: 8 * hour, busy: 13, peak: 22 * gib}, 10, 0.5, 0,
	},
}

// history invents the year up to three days ago, the same each time.
func history() []run {
	const firstID, days, lastDay = 30001, 365, 3
	random := rand.New(rand.NewPCG(2026, 318))
	var runs []run
	for at := Start.Add(-days * units.Day); at.Before(Start.Add(-lastDay * units.Day)); at = at.Add(hour) {
		// People submit on working days, in the daytime.
		pace := 0.25
		if day := at.UTC(); day.Weekday()%6 != 0 && day.Hour() >= 8 && day.Hour() < 18 {
			pace = 2.77
		}
		submit := at
		for i := range habits {
			if h := &habits[i]; random.Float64() < h.perWeek/(7*24)*pace {
				submit = submit.Add(time.Duration(random.IntN(280)) * time.Second)
				runs = h.submit(runs, job.Number(firstID+len(runs)), submit, random)
			}
		}
	}
	runs = append(runs, scalingStudy()...)
	slices.SortStableFunc(runs, func(a, b run) int { return a.submit.Compare(b.submit) })
	return runs
}

// submit adds one job, or one whole array, whose first raw id is the given number.
func (h *habit) submit(runs []run, number job.Number, at time.Time, random *rand.Rand) []run {
	wait := seconds(math.Exp(random.NormFloat64()*1.4) * 25 * float64(h.cpus+h.gpus*40))
	for task := range max(h.arrayTasks, 1) {
		r := run{
			id: job.ID{Number: number}, raw: number + job.Number(task), request: h.request, behaviour: h.vary(random),
			submit: at,
		}
		r.wait = min(wait, 20*hour) + time.Duration(task)*20*time.Second
		if h.arrayTasks > 0 {
			r.id.Kind, r.id.Index = job.Task, uint32(task+1)
		}
		if strings.Contains(r.name, "%d") {
			r.name = fmt.Sprintf(r.name, 100+random.IntN(900))
		}
		runs = append(runs, r)
	}
	return runs
}

func (h *habit) vary(random *rand.Rand) behaviour {
	b := h.behaviour
	b.takes = seconds(b.takes.Seconds() * math.Exp(random.NormFloat64()*h.spread))
	b.peak = units.Bytes(float64(b.peak) * math.Exp(random.NormFloat64()*h.spread*0.7))
	b.busy *= 1 - 0.05*random.Float64()
	switch fate := random.Float64(); {
	case b.takes > h.limit:
		b.takes, b.ends = h.limit+12*time.Second, job.Timeout
	case b.peak > h.memory:
		b.peak, b.ends = h.memory-h.memory/100, job.OutOfMemory
	case fate < 0.03:
		b.takes, b.peak, b.ends = seconds(5+random.Float64()*200), b.peak/10, job.Failed
	case fate < 0.045:
		b.takes, b.ends = seconds(b.takes.Seconds()*random.Float64()+1), job.Cancelled
	}
	return b
}

func seconds(count float64) time.Duration { return time.Duration(count) * time.Second }

// scalingStudy is one input solved on 1 to 32 CPUs, one run after another. 5% of the work is serial.
func scalingStudy() []run {
	const firstID, serial, alone = 47001, 0.05, 8 * hour
	var runs []run
	at := Start.Add(-12 * units.Day)
	for i, noise := range []float64{1.01, 0.98, 1.02, 0.99, 1.03, 0.98} {
		cpus := 1 << i
		share := serial + (1-serial)/float64(cpus)
		r := run{
			id: job.ID{Number: job.Number(firstID + i)}, submit: at, wait: time.Minute,
			request:   request{user: "ana", name: "solver", cpus: cpus, memory: 8 * gib, limit: 12 * hour},
			behaviour: behaviour{takes: seconds(alone.Seconds() * share * noise), busy: 0.99 / share, peak: 5 * gib},
		}
		runs, at = append(runs, r), r.end()
	}
	return runs
}
