package advice

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

func signalLead(*sbatch.Request) time.Duration { return 0 }
func requeues(*sbatch.Request) bool            { return false }
func signalled(*job.Job) bool                  { return false }
func stepFailed(*job.Job) bool                 { return false }
