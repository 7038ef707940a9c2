package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ControllerLog returns slurmctld's log for the three days before the demo's start.
func ControllerLog() string {
	var lines []string
	write := func(at time.Time, format string, args ...any) {
		if Start.Sub(at) < 3*units.Day && !at.After(Start) {
			lines = append(lines, at.Local().Format("[2006-01-02T15:04:05.000] ")+fmt.Sprintf(format, args...)+"\n")
		}
	}
	for _, j := range New(func() time.Time { return Start }).Jobs() {
		id := j.ID.String()
		if j.ID.Kind == job.Task {
			id += "(" + j.Raw.String() + ")"
		}
		if j.Raw == j.ID.Number {
			write(j.Submit, "_slurm_rpc_submit_batch_job: JobId=%s InitPrio=%d", j.ID.Number, j.Priority.Or(0))
		}
		write(j.Start, "sched: Allocate JobId=%s NodeList=%s #CPUs=%d Partition=%s",
			id, j.NodeList, j.CPUs().Or(0), j.Partition)
		switch j.State {
		case job.Timeout:
			write(j.End, "Time limit exhausted for JobId=%s", id)
		case job.OutOfMemory:
			write(j.End, "_job_complete: JobId=%s OOM failure", id)
		default:
			write(j.End, "_job_complete: JobId=%s WEXITSTATUS %d", id, j.Exit.Or(job.Exit{}).Status)
		}
	}
	for i := 1; i <= 7; i++ {
		write(Start.Add(-time.Duration(i)*97*minute), "error: Nodes cn%02d not responding", 10-i%2)
		write(Start.Add(-time.Duration(i)*96*minute), "Node cn%02d now responding", 10-i%2)
	}
	write(Start.Add(-30*hour), "error: slurmdbd: agent queue filling (5012), MaxDBDMsgs=10000, RESTART SLURMDBD NOW")
	write(Start.Add(-4*minute), "update_node: node %s reason set to: memory errors in DIMM B2", drainedNode)
	slices.Sort(lines)
	return strings.Join(lines, "")
}
