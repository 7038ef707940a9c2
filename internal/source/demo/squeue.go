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

// condition is what squeue says of a waiting job, beyond its record in accounting.
type condition struct {
	dependency string
	// begin and estimate count from the demo's start.
	begin, estimate time.Duration
}

var conditions = map[job.Number]condition{
	48150: {estimate: 9*hour + 50*minute},
	48152: {estimate: 10 * hour},
	48153: {dependency: "afterok:48130(unfulfilled)"},
	48022: {dependency: "afterok:48020(failed)"},
	48158: {begin: 8 * hour, estimate: 8 * hour},
}

// waiting returns the jobs that stay in the queue.
func waiting() []run {
	pending := func(number job.Number, ago time.Duration, asked request, reason string) run {
		r := submitted(number, ago, 0, asked, behaviour{})
		r.reason = reason
		return r
	}
	annotate := request{user: "ana", name: "annotate", cpus: 2, memory: 8 * gib, limit: hour}
	plot := request{user: "ana", name: "plot", cpus: 1, memory: 2 * gib, limit: 30 * minute}
	dock := request{user: "ana", name: "dock", qos: "grant", cpus: 64, memory: 64 * gib, limit: 3 * units.Day}
	backup := request{user: "bruno", name: "backup", cpus: 1, memory: 2 * gib, limit: 4 * hour}
	montecarlo := request{user: "farah", name: "montecarlo", cpus: 2, memory: 4 * gib, limit: 8 * hour}
	large := galaxy
	large.cpus, large.nodes, large.tasks, large.memory = 384, 6, 384, 1200*gib
	wide := segment
	wide.cpus, wide.gpus = 32, 4
	return []run{
		pending(48022, 47*hour-minute, plot, "DependencyNeverSatisfied"),
		pending(48150, 35*minute, large, "Resources"),
		pending(48152, 20*minute, assemble, "Priority"),
		pending(48153, 19*minute, annotate, "Dependency"),
		pending(48155, 15*minute, dock, "QOSGrpCPUMinutesLimit"),
		pending(48156, 12*minute, wide, "QOSMaxGRESPerUser"),
		pending(48157, 9*minute, montecarlo, "JobHeldUser"),
		pending(48158, 5*minute, backup, "BeginTime"),
	}
}
