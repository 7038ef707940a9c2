package review

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/cluster"
	"github.com/sfit-hpc/sfit/internal/job"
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

var signalWords = map[int]string{
	1: "its terminal closed", 2: "interrupted", 4: "illegal instruction: perhaps built for another processor", 6: "aborted",
	7: "bus error", 8: "arithmetic error", 9: "killed, often for lack of memory", 11: "segmentation fault", 13: "broken pipe",
	15: "asked to stop", 53: "it could not start: check that the output file's directory exists",
}

var statusWords = map[int]string{126: "a command is not executable", 127: "a command was not found"}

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
	case exit.Signal != 0:
		return fmt.Sprintf("ended by signal %d%s", exit.Signal, aside(signalWords[exit.Signal]))
	case exit.Status != 0:
		return fmt.Sprintf("failed with exit code %d%s", exit.Status, aside(statusMeaning(exit.Status, version)))
	}
	return "failed"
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

// MayBeSignal reports whether an exit status may really be a shell's 128 + signal, from which sacct subtracts
// the 128 through 25.05.
func MayBeSignal(status int, version cluster.Version) bool {
	return version <= 2505 && (status == 6 || status == 9 || status == 11 || status == 15)
}

func statusMeaning(status int, version cluster.Version) string {
	const signalBase = 128
	switch {
	case status > signalBase && signalWords[status-signalBase] != "":
		return signalWords[status-signalBase]
	case MayBeSignal(status, version):
		return fmt.Sprintf("or %d, which Slurm prints the same: %s", status+signalBase, signalWords[status])
	}
	return statusWords[status]
}

func aside(words string) string {
	if words == "" {
		return ""
	}
	return " (" + words + ")"
}
