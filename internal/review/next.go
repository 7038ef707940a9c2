package review

import (
	"github.com/sfit-hpc/sfit/internal/cluster"
	"github.com/sfit-hpc/sfit/internal/job"
)

// Next is what to request next time.
type Next struct{}

// nextRequest advises from one job, or from the tasks of one array.
func nextRequest([]*job.Job, *cluster.Facts) Next { return Next{} }
