package why

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func (t *telling) beginTime() {
	if !t.Eligible.After(t.Now) {
		t.say("Its begin time has just come, and the scheduler has not looked at it since.")
		return
	}
	t.say("It may not begin before %s. That is set with --begin, or by Slurm for a short while after a requeue.",
		t.moment(t.Eligible))
}

func (t *telling) throttle() {
	if t.Throttle == 0 {
		t.say("Its array limits how many tasks run at once, and has %s running.", units.FormatCount(t.RunningTasks))
		return
	}
	t.say("Its array was submitted to run at most %s at once (%%%d), and has %s running.",
		units.Plural(t.Throttle, "task"), t.Throttle, units.FormatCount(t.RunningTasks))
}

func (t *telling) ownReservation() {
	switch r := t.Booked; {
	case r == nil:
		t.say("It waits for its reservation, %s, which sfit cannot see.", t.Reservation)
	case r.Start.After(t.Now):
		t.say("It is to run in reservation %s (nodes %s), which begins at %s and ends at %s.",
			r.Name, r.Nodes, t.moment(r.Start), units.FormatTime(r.End))
	case r.End.After(t.Now):
		t.say("It is to run in reservation %s (nodes %s), which has no room for it now, and ends at %s.",
			r.Name, r.Nodes, t.moment(r.End))
	default:
		t.say("It was to run in reservation %s, which ended at %s.", r.Name, units.FormatTime(r.End))
	}
}

func (t *telling) licences() {
	for _, need := range t.LicenceNeeds {
		t.say("It needs %s.", units.Plural(need.Count, need.Name+" licence"))
		if need.Stock != nil {
			t.say("Free now: %d of %d.", need.Stock.Free, need.Stock.Total)
		}
	}
	if len(t.LicenceNeeds) == 0 {
		t.say("The licences that it needs are in use.")
	}
}

func (t *telling) dependencies() {
	const mostTold = 5
	if strings.Contains(t.Dependency, "?") {
		t.say("Any one of its %d dependencies is enough.", len(t.Awaited))
	}
	for _, a := range t.Awaited[:min(len(t.Awaited), mostTold)] {
		t.say("%s%s.", t.awaited(a), failure(a))
		if a.Next != nil {
			t.helper(a.Next)
			t.standingOf(a.Next, a.Left)
		}
	}
	if len(t.Awaited) > mostTold {
		t.say("It also depends on %s.", units.Plural(len(t.Awaited)-mostTold, "more job"))
	} else if len(t.Awaited) == 0 {
		t.say("It depends on another job. Slurm no longer says on which.")
	}
}

var dependencyVerbs = map[string]string{
	"after": "start", "afterany": "end", "afterok": "succeed", "afternotok": "fail",
	"aftercorr": "succeed, task by task", "afterburstbuffer": "end and copy out its burst buffer",
}

func (t *telling) awaited(a queue.Awaited) string {
	verb, known := dependencyVerbs[a.Kind]
	switch {
	case a.Kind == "singleton":
		return "It waits for every earlier job of " + t.User + " with the same name to end"
	case !known || a.On.Number == 0:
		return "It depends on " + a.Text
	case a.Delay != "":
		return fmt.Sprintf("It waits for job %s to %s, and then for %s minutes (%s)", a.On, verb, a.Delay, a.Kind)
	}
	return fmt.Sprintf("It waits for job %s to %s (%s)", a.On, verb, a.Kind)
}

func failure(a queue.Awaited) string {
	switch j := a.Culprit; {
	case !a.HasFailed:
		return ""
	case j == nil:
		return ", but that job did not"
	case j.End.IsZero():
		return fmt.Sprintf(", but job %s ended as %s", j.ID, j.State)
	default:
		return fmt.Sprintf(", but job %s ended as %s at %s", j.ID, j.State, units.FormatTime(j.End))
	}
}

func (t *telling) helper(awaited *sched.Entry) {
	if awaited.Job().IsHelper() {
		t.say("That is sfit's helper, which resizes these tasks once their pilots have ended.")
	}
}

func (t *telling) standingOf(other *sched.Entry, left int) {
	subject := "Job " + other.Label()
	if left > other.ID.Count() {
		subject = fmt.Sprintf("%s are left; job %s", units.Plural(left, "job"), other.Label())
	}
	switch {
	case other.State.IsWaiting():
		t.say("%s is waiting too: %s.", subject, t.words(other.Reason))
	case other.TimeLeft().IsKnown():
		t.say("%s is running, and ends by %s.", subject, t.moment(other.End))
	default:
		t.say("%s is running.", subject)
	}
}

func (t *telling) deniedAbove() {
	if denied := t.In.Settings["DenyAccounts"]; denied != "" && !slices.Contains(strings.Split(denied, ","), t.Account) {
		t.say("That holds for sub-accounts too.")
	}
}

var pilotEndings = map[job.Cause]string{
	job.LackOfMemory: "ran out of memory", job.LackOfTime: "ran out of time", job.LostNode: "lost the node",
	job.OwnError: "ended with an error",
}

func (t *telling) failedPilots() {
	var endings []string
	for _, cause := range job.Causes {
		var indexes []uint32
		for _, task := range t.FailedPilots {
			if task.Cause() == cause {
				indexes = append(indexes, task.ID.Index)
			}
		}
		if len(indexes) == 1 {
			endings = append(endings, fmt.Sprintf("task %d %s", indexes[0], pilotEndings[cause]))
		} else if len(indexes) > 1 {
			endings = append(endings, fmt.Sprintf("tasks %s %s", job.TasksOf(indexes), pilotEndings[cause]))
		}
	}
	t.say("It is on hold, and every task of its array that has run has failed: %s.", list(endings))
	t.say("When all its pilots fail, `sfit submit --pilot` holds the rest, since they would probably fail too.")
	t.say("They keep the script as it was submitted, so if that must change, cancel them and submit it again.")
}
