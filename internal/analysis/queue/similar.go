package queue

import (
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// SimilarOver is how far back similar jobs are looked for.
const SimilarOver = 7 * units.Day

// SimilarWaits is how long jobs like one have waited lately.
type SimilarWaits struct {
	Count int
	// The jobs had from LeastCPUs to MostCPUs.
	LeastCPUs, MostCPUs int
	Median, P90         time.Duration
}

// similarWaits takes jobs of the same partition, with half to twice the CPUs, and GPUs only if the job has some.
// An array counts once, by its first task to start: its later tasks waited for each other.
func similarWaits(e *sched.Entry, started []*job.Job) *SimilarWaits {
	const fewest = 5
	cpus := e.CPUs.Or(1)
	similar := SimilarWaits{LeastCPUs: (cpus + 1) / 2, MostCPUs: cpus * 2}
	partitions, firsts := e.Partitions(), map[job.Number]*job.Job{}
	for _, j := range started {
		size := j.CPUs().Or(0)
		isAlike := size >= similar.LeastCPUs && size <= similar.MostCPUs &&
			slices.Contains(partitions, j.Partition) && (j.GPUs().Or(0) > 0) == (e.GPUs.Or(0) > 0)
		first := firsts[j.ID.Number]
		if isAlike && j.HasStarted() && j.Wait().IsKnown() && (first == nil || j.Start.Before(first.Start)) {
			firsts[j.ID.Number] = j
		}
	}
	similar.Count = len(firsts)
	if similar.Count < fewest {
		return nil
	}
	var waits []time.Duration
	for _, j := range firsts {
		waits = append(waits, j.Wait().Or(0))
	}
	slices.Sort(waits)
	rank := func(share float64) time.Duration { return waits[int(math.Ceil(share*float64(len(waits))))-1] }
	similar.Median, similar.P90 = rank(0.5), rank(0.9)
	return &similar
}
