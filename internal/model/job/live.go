package job

import (
	"slices"
	"time"
)

// AddSamples puts sstat's measurements into the job's running steps. If any running step with work in it
// went unmeasured, the job's use stays unknown: a part of it would read as a job that is idle.
func (j *Job) AddSamples(samples []Step, at time.Time) {
	steps := slices.Clone(j.Steps)
	measured := false
	for i := range steps {
		step := &steps[i]
		if !step.State.IsActive() || step.IsProbe() {
			continue
		}
		found := slices.IndexFunc(samples, func(s Step) bool { return s.ID == step.ID && s.IsSampled() })
		if found < 0 {
			if step.ID != ExternStep {
				return
			}
			continue
		}
		sample := &samples[found]
		step.SampledCPU, step.BusiestTaskCPU = sample.SampledCPU, sample.BusiestTaskCPU
		step.MaxRSS, step.AveRSS, step.TotalRSS = sample.MaxRSS, sample.AveRSS, sample.TotalRSS
		step.GPUUse, step.GPUMemory = sample.GPUUse, sample.GPUMemory
		measured = true
	}
	if measured {
		j.Steps, j.SampledAt = steps, at
	}
}
