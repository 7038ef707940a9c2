package queue

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

func (q *inquiry) ownCondition() {
	switch {
	case q.Reason == "Dependency":
		q.dependent()
	case q.Reason == "JobArrayTaskLimit":
		q.throttled()
	case q.Reason != "BeginTime":
		q.reserved()
	case q.Eligible.After(q.Now):
		q.Outlook = AfterBeginTime
		q.suggestUpdate(BeginNow, "StartTime", "now")
	default:
		q.Outlook = InTurn
	}
}

func (q *inquiry) throttled() {
	q.Outlook = AfterTasksEnd
	for _, e := range q.byNumber[q.ID.Number] {
		if e.State.IsActive() {
			q.RunningTasks++
		}
		_, throttle, _ := strings.Cut(e.ID.Range, "%")
		if most, err := strconv.Atoi(throttle); err == nil {
			q.Throttle = most
		}
	}
	if q.Throttle > 0 {
		twice := "ArrayTaskThrottle=" + strconv.Itoa(2*q.Throttle)
		q.suggest(DoubleThrottle, "scontrol", "update", "JobId="+q.ID.Number.String(), twice)
	}
}

// lookForHold allows for a hold behind a reason that does not tell of one, such as a site's own words.
func (q *inquiry) lookForHold() {
	if q.IsHeld() && !q.Reason.IsStuck() {
		q.Outlook = Never
		q.suggest(ReleaseHold, "scontrol", "release", q.target())
	}
}

func (q *inquiry) needsPerson() {
	q.Outlook = Never
	switch q.Cause {
	case "JobHeldUser", sched.RequeuedHeld, sched.LaunchFailed, sched.EnvironmentFailed, "BurstBufferOperation":
		q.afterPilots()
		q.suggestRelease()
	case "JobHeldAdmin":
		q.Outlook = NeedsRelease
		q.suggestRelease()
	case "JobHoldMaxRequeue":
		q.suggest(SeeTries, "sfit", q.ID.String())
		q.suggestRelease()
	case "DependencyNeverSatisfied":
		q.dependent()
	case "ReservationDeleted", "ReservationInvalid":
		q.suggestUpdate(LeaveReservation, "ReservationName", "")
		q.suggestRelease()
	case sched.GroupNotAllowed:
		q.suggestPartition()
	case "InvalidAccount":
		q.suggestAccount()
	case "AccountNotAllowed":
		q.suggestAccount()
		q.suggestPartition()
	case "InvalidQOS":
		q.suggestQOS()
	case "QOSNotAllowed":
		q.suggestQOS()
		q.suggestPartition()
	}
	if len(q.Remedies) == 0 {
		q.suggestCancel()
	}
}

// afterPilots knows an array that is held while every task of it that has run has failed.
func (q *inquiry) afterPilots() {
	if q.Cause != "JobHeldUser" || !q.ID.InArray() {
		return
	}
	var failed []*job.Job
	for _, task := range (job.Ref{ID: job.ID{Number: q.ID.Number}}).Pick(q.Ended) {
		switch cause := task.Cause(); {
		case !task.HasStarted() || task.User != q.User:
		case cause == job.NoCause || cause == job.StoppedByPerson:
			return
		default:
			failed = append(failed, task)
		}
	}
	if q.FailedPilots = failed; len(failed) == 0 {
		return
	}
	q.suggest(SeeLogs, "sfit", "logs", q.ID.Number.String())
	ranOut := func(task *job.Job) bool { return task.Cause() == job.LackOfMemory || task.Cause() == job.LackOfTime }
	if slices.ContainsFunc(failed, ranOut) {
		q.suggest(Resize, "sfit", "resize", q.ID.Number.String())
	}
}
