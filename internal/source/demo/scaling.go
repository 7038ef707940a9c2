package demo

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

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
