package queue

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// Awaited is one dependency, and how the jobs that it is on are doing.
type Awaited struct {
	sched.Dependency
	// Left counts those that are in the queue. Next is one of them that will not start, or else the first.
	Left int
	Next *sched.Entry
	// Culprit is the job that ended the wrong way, where accounting has it.
	Culprit *job.Job
	outlook Outlook
}

func (q *inquiry) dependent() {
	dependencies, anyOne := q.Dependencies()
	var dead, stuck, open []Awaited
	var kept []string
	isSure := true
	for _, d := range dependencies {
		if d.HasFailed {
			dead = append(dead, Awaited{Dependency: d, Culprit: q.culprit(d)})
			continue
		}
		awaited := q.follow(d)
		kept, isSure = append(kept, d.Text), isSure && awaited.outlook.WillStart().IsKnown()
		if awaited.outlook.IsStuck() {
			stuck = append(stuck, awaited)
		} else {
			open = append(open, awaited)
		}
	}
	q.Awaited = slices.Concat(dead, stuck, open)
	switch {
	case q.Reason == "DependencyNeverSatisfied" || len(dead) > 0 && (!anyOne || len(kept) == 0):
		q.Outlook = DependencyFailed
		q.suggestCancel()
		q.suggestUpdate(DropFailed, "Dependency", strings.Join(kept, ","))
	case len(stuck) > 0 && (!anyOne || len(open) == 0):
		q.Outlook, q.Blocker = NeedsBlocker, stuck[0].Next.ID
		if q.Blocker.Kind == job.Remainder {
			q.Blocker = job.ID{Number: q.Blocker.Number}
		}
		q.suggest(SeeBlocker, "sfit", "why", q.Blocker.String())
	case isSure:
		q.Outlook = AfterDependency
	default:
		q.Outlook = IfDependencyMet
	}
}

// follow finds out whether the jobs that a dependency is on can get anywhere.
func (q *inquiry) follow(d sched.Dependency) Awaited {
	others := Named(q.byNumber[d.On.Number], d.On)
	if d.Kind == "singleton" {
		others = slices.DeleteFunc(slices.Clone(q.Queue), func(e *sched.Entry) bool {
			return e.User != q.User || e.Name != q.Name || e.Raw == q.Raw || e.State.IsWaiting() && e.Raw > q.Raw
		})
	}
	awaited := Awaited{Dependency: d, Left: CountJobs(others), outlook: InTurn}
	for _, other := range others {
		outlook, seen := q.visited[other.Raw]
		if !seen {
			outlook = q.inquire(other, q.visited).Outlook
		}
		awaited.Next = others[0]
		if outlook.IsStuck() {
			awaited.Next, awaited.outlook = other, outlook
			break
		}
		if !outlook.WillStart().IsKnown() {
			awaited.outlook = outlook
		}
	}
	return awaited
}

// culprit returns, of an array, a task that ended the wrong way.
func (q *inquiry) culprit(d sched.Dependency) *job.Job {
	for _, j := range d.On.Pick(q.Ended) {
		if j.State.HasEnded() && (j.State == job.Completed) == (d.Kind == "afternotok") {
			return j
		}
	}
	return nil
}
