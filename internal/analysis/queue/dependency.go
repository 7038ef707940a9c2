package queue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var dependencyWords = map[string]string{
	"after": "start", "afterany": "end", "afterok": "succeed", "afternotok": "fail",
	"aftercorr": "succeed, task by task", "afterburstbuffer": "end and copy out its burst buffer",
}

func (q *inquiry) dependent() {
	const mostTold = 5
	dependencies, anyOne := q.Dependencies()
	if anyOne {
		q.say("Any one of its %d dependencies is enough.", len(dependencies))
	}
	var dead, stuck, open, kept []string
	var firstStuck job.ID
	isSure := true
	for _, d := range dependencies {
		sentence, blocker, willStart := q.follow(d)
		switch isSure = isSure && willStart.IsKnown(); {
		case d.HasFailed:
			dead = append(dead, sentence)
			continue
		case willStart.Or(true):
			open = append(open, sentence)
		default:
			stuck, firstStuck = append(stuck, sentence), cmp.Or(firstStuck, blocker)
		}
		kept = append(kept, d.Text)
	}
	sentences := slices.Concat(dead, stuck, open)
	if q.Causes = append(q.Causes, sentences[:min(len(sentences), mostTold)]...); len(sentences) > mostTold {
		q.say("It also depends on %s.", units.Plural(len(sentences)-mostTold, "more job"))
	} else if len(sentences) == 0 {
		q.say("It depends on another job. Slurm no longer says on which.")
	}
	switch {
	case q.Reason == "DependencyNeverSatisfied" || len(dead) > 0 && (!anyOne || len(kept) == 0):
		q.willNotStart()
		q.Outlook += " The dependency can never be met."
		q.suggestCancel("Cancel it")
		q.suggest("Or run it without what has failed", q.update("Dependency", strings.Join(kept, ",")))
	case len(stuck) > 0 && (!anyOne || len(open) == 0):
		q.WillStart, q.Outlook = units.Known(false), fmt.Sprintf("It will not start until somebody sees to job %s.", firstStuck)
		q.suggest("See what that job needs", q.command("sfit", "why", firstStuck.String()))
	case !isSure:
		q.Outlook = "It joins the queue once that has happened. sfit cannot tell whether it will."
	default:
		q.willStart(" once that has happened, when its turn comes")
	}
}

// follow tells of one dependency, and whether the jobs that it waits for can get anywhere.
func (q *inquiry) follow(d sched.Dependency) (sentence string, blocker job.ID, willStart units.Maybe[bool]) {
	sentence, others := q.awaited(d)
	if len(others) == 0 || d.HasFailed {
		return sentence + q.howItEnded(d) + ".", job.ID{}, units.Known(true)
	}
	willStart, told := units.Known(true), others[0]
	for _, other := range others {
		verdict, seen := q.visited[other.Raw]
		if !seen {
			verdict = q.inquire(other, q.visited).WillStart
		}
		if !verdict.Or(true) {
			willStart, told = verdict, other
			break
		} else if !verdict.IsKnown() {
			willStart = verdict
		}
	}
	if blocker = told.ID; blocker.Kind == job.Remainder {
		blocker = job.ID{Number: blocker.Number}
	}
	return sentence + ". " + q.standingOf(told, CountJobs(others)), blocker, willStart
}

// awaited words a dependency, and returns the jobs in the queue that it is on.
func (q *inquiry) awaited(d sched.Dependency) (string, []*sched.Entry) {
	if d.Kind == "singleton" {
		earlier := slices.DeleteFunc(slices.Clone(q.Queue), func(e *sched.Entry) bool {
			return e.User != q.User || e.Name != q.Name || e.Raw == q.Raw || e.State.IsWaiting() && e.Raw > q.Raw
		})
		return "It waits for every earlier job of " + q.User + " with the same name to end", earlier
	}
	verb, known := dependencyWords[d.Kind]
	if !known || d.On.Number == 0 {
		return "It depends on " + d.Text, nil
	}
	if d.Delay != "" {
		verb += ", and then for " + d.Delay + " minutes"
	}
	return fmt.Sprintf("It waits for job %s to %s (%s)", d.On, verb, d.Kind), Named(q.byNumber[d.On.Number], d.On)
}

func (q *inquiry) standingOf(other *sched.Entry, count int) string {
	subject := "Job " + other.Label()
	if count > other.ID.Count() {
		subject = fmt.Sprintf("%s are left; job %s", units.Plural(count, "job"), other.Label())
	}
	switch {
	case other.State.IsWaiting():
		return subject + " is waiting too: " + other.Why() + "."
	case other.TimeLeft().IsKnown():
		return subject + " is running, and ends by " + q.moment(other.End) + "."
	}
	return subject + " is running."
}

func (q *inquiry) howItEnded(d sched.Dependency) string {
	jobs := d.On.Pick(q.Ended)
	if !d.HasFailed {
		return ""
	}
	// Of an array, the task to name is one that ended the wrong way.
	at := slices.IndexFunc(jobs, func(j *job.Job) bool {
		return j.State.HasEnded() && (j.State == job.Completed) == (d.Kind == "afternotok")
	})
	if at < 0 {
		return ", but that job did not"
	}
	ending := fmt.Sprintf(", but job %s ended as %s", jobs[at].ID, jobs[at].State)
	if !jobs[at].End.IsZero() {
		ending += " at " + units.FormatTime(jobs[at].End)
	}
	return ending
}
