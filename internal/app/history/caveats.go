package history

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// blindSpots are the figures that a cluster prints without having measured them.
type blindSpots struct{ gpuCount, severalGPUs, memory bool }

func blindSpotsOf(facts *cluster.Facts) blindSpots {
	keepsKernelPeak := facts.Gatherer() == "cgroup" && facts.Version() >= 2411
	return blindSpots{
		gpuCount: facts.Setting("AccountingStorageTRES") != "" && !facts.CountsGPUs(),
		// These releases keep only the last GPU's sample.
		severalGPUs: facts.Version() == 2311 || strings.HasPrefix(facts.Setting("SLURM_VERSION"), "24.05.0"),
		// The only sample is taken as a task exits, when its memory is gone.
		memory: facts.SampleInterval().Or(1) == 0 && !keepsKernelPeak,
	}
}

// forget makes those figures unknown.
func (b blindSpots) forget(j *job.Job) {
	for _, resources := range [...]*job.Resources{&j.Allocated, &j.Requested} {
		if b.gpuCount {
			resources.GPUs = units.NonZero(resources.GPUs.Or(0))
		}
	}
	var noSize units.Maybe[units.Bytes]
	for i := range j.Steps {
		step := &j.Steps[i]
		if b.severalGPUs && j.GPUs().Or(0) > 1 {
			step.GPUUse, step.GPUMemory = units.Maybe[units.Ratio]{}, noSize
		}
		if b.memory {
			step.MaxRSS, step.AveRSS, step.TotalRSS = noSize, noSize, noSize
		}
	}
}

// lostEarlySteps recognises a job that crossed the start of a saved window, which drops the steps before it:
// its step numbers start late, and so does the first of those steps. A failed srun also takes a number, but no time.
func lostEarlySteps(j *job.Job) bool {
	if j.ResumesAfterResize() {
		return false
	}
	var first *job.Step
	for i := range j.Steps {
		step := &j.Steps[i]
		if step.ID == "0" || j.ID.Kind == job.Component {
			return false
		}
		if step.IsLaunched() && (first == nil || step.Start.Before(first.Start)) {
			first = step
		}
	}
	return first != nil && !j.Start.IsZero() && first.Start.Sub(j.Start) > j.Elapsed.Or(0)/10
}
