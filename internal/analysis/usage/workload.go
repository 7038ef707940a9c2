package usage

import (
	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// WorkloadOf names the work that a job belongs to, as advice does. Stored summaries hold these names: see Format.
func WorkloadOf(j *job.Job) string { return advice.WorkloadOf(j).Name }
