package demo

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func init() { programs["squeue"] = (*Cluster).squeue }

// queued is a job as the controller holds it.
type queued struct {
	*job.Job
	reason string
	condition
}

// queued returns the unfinished jobs, and those that ended within the given time.
func (c *Cluster) queued(ended time.Duration) []queued {
	var jobs []queued
	now, runs := c.Now(), allRuns()
	for i := range runs {
		r := &runs[i]
		if r.hasEnded(now.Add(-ended)) {
			continue
		}
		jobs = append(jobs, r.queuedAt(now))
	}
	return jobs
}

// queuedAt adds what the controller decides to a job's record, so that squeue and sacct agree.
func (r *run) queuedAt(now time.Time) queued {
	q := queued{r.at(now), cmp.Or(r.reason, "None"), conditions[r.id.Number]}
	switch {
	case q.reason == "JobHeldUser", q.reason == "JobArrayTaskLimit", q.dependency != "":
		q.Eligible = time.Time{}
	case q.begin > 0:
		q.Eligible = Start.Add(q.begin)
	}
	if q.reason == "JobHeldUser" {
		q.Priority = units.Known(0)
	} else if q.State.IsWaiting() {
		fairshare, age, size := q.points(now)
		q.Priority = units.Known(fairshare + age + size)
	}
	return q
}

func (c *Cluster) squeue(call call, out *strings.Builder) error {
	const minJobAge = 5 * minute
	var ended time.Duration
	if call.has("states") {
		ended = minJobAge
	}
	filter, ids := job.Filter{Users: call.list("user")}, call.list("jobs")
	for _, q := range c.queued(ended) {
		isNamed := len(ids) == 0 || slices.Contains(ids, q.ID.Number.String()) || slices.Contains(ids, q.Raw.String())
		if !isNamed || !filter.MatchesOwner(q.Job) {
			continue
		}
		for _, column := range call.list("Format") {
			name, suffix, _ := strings.Cut(column, ":0")
			out.WriteString(q.cell(name) + suffix)
		}
		out.WriteByte('\n')
	}
	return nil
}

func (q *queued) cell(column string) string {
	start, end := q.Start, q.End
	if q.estimate > 0 {
		start = Start.Add(q.estimate)
	}
	if end.IsZero() && !start.IsZero() {
		end = start.Add(q.TimeLimit.Or(0))
	}
	firstNode := ""
	if len(q.Steps) > 0 {
		firstNode = q.Steps[0].NodeList
	}
	return map[string]string{
		"JobArrayID": q.ID.String(), "JobID": q.Raw.String(), "Name": q.Name, "UserName": q.User, "Account": q.Account,
		"Partition": q.Partition, "QOS": q.QOS, "State": string(q.State), "Reason": q.reason,
		"PriorityLong": whole(q.Priority), "Nice": "0",
		"SubmitTime": epoch(q.Submit), "EligibleTime": epoch(q.Eligible), "StartTime": epoch(start), "EndTime": epoch(end),
		"TimeUsed": units.FormatClock(q.Elapsed.Or(0)), "TimeLimit": units.FormatClock(q.TimeLimit.Or(0)),
		"tres-alloc": tres(q.Requested), "NumCPUs": whole(q.CPUs()), "NumNodes": whole(q.Nodes()), "OverSubscribe": "OK",
		"NodeList": q.NodeList, "BatchHost": firstNode, "Dependency": q.dependency,
	}[column]
}
