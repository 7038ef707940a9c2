package usage

import "github.com/sfit-hpc/sfit/internal/job"

// WorkloadOf names the work that a job belongs to.
func WorkloadOf(j *job.Job) string { return j.Name }
