package review

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

var stateWords = map[job.State]string{
	job.Pending:     "waiting in the queue",
	job.Running:     "still running",
	job.Suspended:   "suspended: Slurm has paused it",
	job.Completing:  "ending: Slurm is cleaning up",
	job.Timeout:     "stopped at its time limit",
	job.OutOfMemory: "killed for using too much memory",
	job.NodeFail:    "lost when a node failed, which is not your fault",
	job.BootFail:    "lost when a node failed to start, which is not your fault",
	job.Preempted:   "stopped to make room for a job of higher priority",
	job.Deadline:    "dropped, since it could not finish before its deadline",
	job.Requeued:    "put back in the queue",
	job.Resizing:    "resized",
	job.Revoked:     "handed to another cluster",
}

// Ending tells a job's state and exit code in words. It is empty where the state is unknown.
func Ending(j *job.Job, version cluster.Version) string {
	exit, exitKnown := j.Exit.Get()
	switch {
	case j.State == job.Cancelled:
		return cancellation(j)
	case j.State == job.Completed && exitKnown:
		return fmt.Sprintf("finished with exit code %d", exit.Status)
	case j.State == job.Completed:
		return "finished"
	case j.State != job.Failed:
		if words, known := stateWords[j.State]; known {
			return words
		}
		return string(j.State)
	}
	return findings.FailureWords(exit, version)
}

func cancellation(j *job.Job) string {
	words := "cancelled"
	if j.CancelledBy == "0" {
		words += " by root or by Slurm"
	} else if j.CancelledBy != "" {
		words += " by uid " + j.CancelledBy
	}
	if !j.HasStarted() {
		words += " before it started"
	}
	return words
}
