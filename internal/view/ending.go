package view

import (
	"cmp"
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// endings has each state as a report tells it, and as it follows the job's name in a mail's subject.
var endings = map[job.State]struct{ whole, short string }{
	job.Pending:     {"waiting in the queue", "was waiting in the queue"},
	job.Running:     {"still running", "was still running"},
	job.Suspended:   {"suspended: Slurm has paused it", "was suspended"},
	job.Completing:  {"ending: Slurm is cleaning up", "was ending"},
	job.Completed:   {"finished", "completed"},
	job.Cancelled:   {"cancelled", "was cancelled"},
	job.Timeout:     {"stopped at its time limit", "timed out"},
	job.OutOfMemory: {"killed for using too much memory", "ran out of memory"},
	job.NodeFail:    {"lost when a node failed, which is not your fault", "was lost when a node failed"},
	job.BootFail:    {"lost when a node failed to start, which is not your fault", "was lost when a node failed to start"},
	job.Deadline:    {"dropped, since it could not finish before its deadline", "was dropped"},
	job.Requeued:    {"put back in the queue", "was put back in the queue"},
	job.Resizing:    {"resized", "was resized"},
	job.Revoked:     {"handed to another cluster", "was handed to another cluster"},
	job.Preempted: {
		"stopped to make room for a job of higher priority", "was stopped to make room for a job of higher priority",
	},
}

// Ending tells a job's state and exit code in words. It is empty where the state is unknown.
func Ending(j *job.Job, version cluster.Version) string {
	exit, exitKnown := j.Exit.Get()
	words := cmp.Or(endings[j.State].whole, string(j.State))
	switch {
	case j.State == job.Failed:
		return exitWords(exit) + exitAside(exit, version)
	case j.State == job.Completed && exitKnown:
		return fmt.Sprintf("finished with exit code %d", exit.Status)
	case j.State != job.Cancelled:
		return words
	case j.CancelledBy == "0":
		words = "cancelled by root or by Slurm"
	case j.CancelledBy != "":
		words = "cancelled by uid " + j.CancelledBy
	}
	if !j.HasStarted() {
		return words + " before it started"
	}
	return words
}

// ShortEnding tells how a job ended, to follow its name in a mail's subject: "timed out after 2h".
func ShortEnding(j *job.Job) string {
	state := j.State
	switch {
	case j.RanOutOfMemory() && state == job.Completed:
		return "completed, but a step ran out of memory"
	case j.EndedByWarningSignal():
		state = job.Timeout
	case j.CompletedWithFailedStep():
		return "completed, but a step failed"
	case j.RanOutOfMemory():
		state = job.OutOfMemory
	case state == job.Failed:
		return exitWords(j.Exit.Or(job.Exit{}))
	}
	words := cmp.Or(endings[state].short, "was "+string(state))
	switch elapsed := j.Elapsed.Or(0); {
	case elapsed > 0 && state == job.Completed:
		return words + " in " + units.FormatDuration(elapsed)
	case elapsed > 0 && (state == job.OutOfMemory || state == job.Timeout || state == job.Cancelled):
		return words + " after " + units.FormatDuration(elapsed)
	}
	return words
}

func exitWords(exit job.Exit) string {
	switch {
	case exit.Signal != 0:
		return fmt.Sprintf("ended by signal %d", exit.Signal)
	case exit.Status != 0:
		return fmt.Sprintf("failed with exit code %d", exit.Status)
	}
	return "failed"
}

var signalMeanings = map[int]string{
	1: "its terminal closed", 2: "interrupted", 4: "illegal instruction: perhaps built for another processor",
	6: "aborted", 7: "bus error", 8: "arithmetic error", 9: "killed, often for lack of memory", 11: "segmentation fault",
	13: "broken pipe", 15: "asked to stop", 53: "it could not start: check that the output file's directory exists",
}

var statusMeanings = map[int]string{126: "a command is not executable", 127: "a command was not found"}

// exitAside is what an exit code means, in brackets, or nothing.
func exitAside(exit job.Exit, version cluster.Version) string {
	const signalBase = 128
	meaning := cmp.Or(statusMeanings[exit.Status], signalMeanings[exit.Status-signalBase])
	if exit.Signal != 0 {
		meaning = signalMeanings[exit.Signal]
	} else if findings.MayBeSignal(exit.Status, version) {
		meaning = fmt.Sprintf("or %d, which Slurm prints the same: %s", exit.Status+signalBase, signalMeanings[exit.Status])
	}
	if meaning == "" {
		return ""
	}
	return " (" + meaning + ")"
}
