package job

import (
	"slices"
	"time"
)

// Hung reports whether the job sat idle for an hour or more until its time limit, which more time would not help.
// A shorter one may only have been starting up, or waiting for its files.
func (j *Job) Hung() bool {
	const unused = 0.05 // busy CPUs, or the load of the GPUs
	if j.State != Timeout || j.Elapsed.Or(0) < time.Hour {
		return false
	}
	// Work that reaches other nodes without srun is not counted.
	if j.Nodes().Or(1) > 1 && !slices.ContainsFunc(j.Steps, func(s Step) bool { return s.IsLaunched() }) {
		return false
	}
	usage := j.Usage()
	busy := usage.BusyCPUs().Or(0)
	return busy > 0 && busy < unused && usage.GPULoad().Or(0) < unused
}
