package review

import (
	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Next is what to request next time. It is nil until a run has ended.
type Next = *advice.Advice

// nextRequest advises from one job, or from the tasks of one array, at the default risk.
func nextRequest(jobs []*job.Job, facts *cluster.Facts) Next {
	return advice.FromRuns(jobs, advice.Options{Facts: facts})
}
