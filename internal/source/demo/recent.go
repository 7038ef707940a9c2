package demo

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const minute = time.Minute

// submitted makes a job that was submitted some time before the demo's start.
func submitted(number job.Number, ago, wait time.Duration, asked request, did behaviour) run {
	return run{id: job.ID{Number: number}, request: asked, behaviour: did, submit: Start.Add(-ago), wait: wait}
}

// sharedNode takes the small jobs that run now, since the large ones fill their nodes.
const sharedNode = 1

func (r run) on(node int) run {
	r.node = node
	return r
}

// recent returns the last three days, written to show each thing that sfit can tell.
func recent() []run {
	mpi := request{user: "ana", name: "fold", cpus: 64, nodes: 2, memory: 64 * gib, limit: 8 * hour}
	merge := request{user: "ana", name: "merge", cpus: 2, memory: 8 * gib, limit: 4 * hour}
	notebook := request{
		user: "ana", name: "notebook", partition: "gpu", cpus: 4, gpus: 1, memory: 32 * gib, limit: 8 * hour,
	}
	runs := []run{
		submitted(48010, 50*hour, 14*minute, mpi, behaviour{takes: 190 * minute, busy: 31.6, peak: 19 * gib}),
		submitted(48020, 47*hour, 40*time.Second, merge,
			behaviour{takes: 26 * minute, busy: 1.8, peak: 8100 * units.MiB, ends: job.OutOfMemory}),
		submitted(48030, 45*hour, 22*minute, assemble, behaviour{takes: 430 * minute, busy: 14.6, peak: 71 * gib}),
		polishing(),
		submitted(48040, 30*hour, 9*minute, notebook,
			behaviour{takes: 8*hour + 9*time.Second, busy: 0.02, peak: gib, ends: job.Timeout}),
		submitted(48120, 7*hour, 3*minute, align, behaviour{takes: 130 * minute, busy: 0.995, peak: 2250 * units.MiB}),

		// These are running.
		submitted(48005, 52*hour, 31*hour, lattice, behaviour{takes: 31 * hour, busy: 126, peak: 152 * gib}),
		submitted(48125, 6*hour, 50*minute, galaxy, behaviour{takes: 15 * hour, busy: 173, peak: 215 * gib}),
		submitted(48128, 5*hour, 12*minute, segment, behaviour{takes: 10 * hour, busy: 3.2, peak: 31 * gib, gpuUse: 0.64}),
		submitted(48130, 4*hour, 18*minute, assemble, behaviour{takes: 5 * hour, busy: 14.4, peak: 95 * gib}),
		submitted(48131, 3*hour, 25*minute, train, behaviour{takes: 5 * hour, busy: 6.3, peak: 22 * gib, gpuUse: 0.95}),
		submitted(48135, 2*hour, 2*minute, align,
			behaviour{takes: 120 * minute, busy: 0.99, peak: 2300 * units.MiB}).on(sharedNode),
		submitted(48138, 95*minute, 4*minute, notebook,
			behaviour{takes: 8*hour + 9*time.Second, busy: 0.01, peak: gib, ends: job.Timeout}),
	}
	runs = slices.Concat(runs, endedSweep(), runningSweep(), waiting())
	slices.SortStableFunc(runs, func(a, b run) int { return a.submit.Compare(b.submit) })
	return runs
}

func sweepTasks(number job.Number, ago time.Duration, tasks int) []run {
	h := habit{
		request: sweep, behaviour: behaviour{takes: 25 * minute, busy: 0.96, peak: 900 * units.MiB}, spread: 0.2,
		arrayTasks: tasks,
	}
	return h.submit(nil, number, Start.Add(-ago), rand.New(rand.NewPCG(uint64(number), 1)))
}

// endedSweep is an array with a few tasks that failed, and one that was far larger than the rest.
func endedSweep() []run {
	runs := sweepTasks(48050, 26*hour, 60)
	runs[16].behaviour = behaviour{takes: 2*hour + 11*time.Second, busy: 0.98, peak: gib, ends: job.Timeout}
	runs[41].behaviour = behaviour{takes: 34 * minute, busy: 0.95, peak: 3300 * units.MiB}
	return runs
}

// runningSweep is an array of which four tasks run at a time.
func runningSweep() []run {
	const started = 8
	runs := sweepTasks(48140, 40*minute, started+1)[1:] // the waiting tasks keep the array's own raw id
	for i := range runs {
		runs[i].node = sharedNode
		runs[i].id.Index, runs[i].wait = uint32(i+1), minute+time.Duration(i/4)*30*minute
		runs[i].takes = min(max(runs[i].takes, 18*minute), 29*minute)
		runs[i].peak, runs[i].ends = max(runs[i].peak, 700*units.MiB), ""
	}
	rest := submitted(48140, 40*minute, 0, sweep, behaviour{})
	rest.id, rest.reason = job.ID{Number: 48140, Kind: job.Remainder, Range: "9-40%4"}, "JobArrayTaskLimit"
	return append(runs, rest)
}
