package queue

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func (q *inquiry) suggest(what string, command []string) {
	q.Remedies = append(q.Remedies, Remedy{what, command})
}

// command aims a program at the job's cluster.
func (q *inquiry) command(program string, args ...string) []string {
	if q.Cluster != "" {
		return append([]string{program, "-M", q.Cluster}, args...)
	}
	return append([]string{program}, args...)
}

// update returns the command that changes the waiting job.
func (q *inquiry) update(setting, value string) []string {
	return q.command("scontrol", "update", "JobId="+q.target(), setting+"="+value)
}

// target names exactly the jobs that are explained. An array's number would also reach its running tasks, and a
// shorter time limit could end them.
func (q *inquiry) target() string {
	if q.ID.Kind != job.Remainder {
		return q.ID.String()
	}
	if array := q.byNumber[q.ID.Number]; len(array) == 1 && array[0].ID.Count() == q.ID.Count() {
		return q.ID.Number.String()
	}
	return q.ID.Number.String() + "_[" + withoutStrides(q.ID.Tasks()) + "]"
}

// withoutStrides writes tasks as scontrol takes them: 1,3,5 and never 1-5:2.
func withoutStrides(tasks job.Tasks) string {
	var parts []string
	for part := range strings.SplitSeq(tasks.String(), ",") {
		if strided, err := job.ParseTasks(part); err == nil && strings.Contains(part, ":") {
			for index := range strided.All() {
				parts = append(parts, fmt.Sprint(index))
			}
		} else {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ",")
}

func (q *inquiry) suggestCancel(what string) {
	target := q.target()
	if q.ID.Kind == job.Component {
		target = q.ID.Number.String() // Slurm cancels a waiting heterogeneous job only whole
	}
	q.suggest(what, q.command("scancel", target))
}

func (q *inquiry) suggestRelease(what string) {
	q.suggest(what, q.command("scontrol", "release", q.target()))
}

// suggestTime offers the longest time limit within a bound that also suits every other limit of the job.
func (q *inquiry) suggestTime(bound time.Duration, purpose string) bool {
	longest := bound
	if !q.isExemptFromMaxTime() {
		longest = min(bound, q.partition().MaxTime.Or(bound))
	}
	for _, limit := range q.ownLimits() {
		longest = min(longest, q.longestFit(&limit).Or(longest))
	}
	longest = longest.Truncate(time.Minute)
	if longest <= 0 || longest >= q.TimeLimit.Or(longest+1) {
		return false
	}
	what := fmt.Sprintf("If it can finish in %s, the longest time limit that %s", units.FormatDuration(longest), purpose)
	q.suggest(what, q.update("TimeLimit", units.FormatClock(longest)))
	return true
}

func (q *inquiry) isExemptFromMaxTime() bool {
	if q.Limits == nil {
		return false
	}
	qos := q.Limits.FindQOS(q.QOS)
	return qos != nil && qos.Has("PartitionTimeLimit")
}

// suggestPartition offers another partition that would take the job as it is.
func (q *inquiry) suggestPartition() {
	at := slices.IndexFunc(q.Facts.Partitions, q.couldMoveTo)
	if at >= 0 {
		name := q.Facts.Partitions[at].Name
		q.suggest("Move it to partition "+name+", whose limits allow it", q.update("Partition", name))
	}
}
