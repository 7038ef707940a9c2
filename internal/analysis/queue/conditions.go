package queue

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func (q *inquiry) ownCondition() {
	switch q.Reason {
	case "Dependency":
		q.dependent()
	case "BeginTime":
		q.deferred()
	case "JobArrayTaskLimit":
		q.throttled()
	default:
		q.reserved()
	}
}

func (q *inquiry) deferred() {
	if !q.Eligible.After(q.Now) {
		q.say("Its begin time has just come, and the scheduler has not looked at it since.")
		q.willStart("")
		return
	}
	q.say("It may not begin before %s. That is set with --begin, or by Slurm for a short while after a requeue.", q.moment(q.Eligible))
	q.willStart(" after that, when its turn comes")
	q.suggest("Let it join the queue now", q.update("StartTime", "now"))
}

func (q *inquiry) throttled() {
	running, limit := 0, ""
	for _, e := range q.byNumber[q.ID.Number] {
		if e.State.IsActive() {
			running++
		}
		if _, throttle, found := strings.Cut(e.ID.Range, "%"); found {
			limit = throttle
		}
	}
	q.willStart(" as the running tasks end")
	most, err := strconv.Atoi(limit)
	if err != nil {
		q.say("Its array limits how many tasks run at once, and has %s running.", units.FormatCount(running))
		return
	}
	q.say("Its array was submitted to run at most %s at once (%%%d), and has %s running.", units.Plural(most, "task"), most, units.FormatCount(running))
	q.suggest("Let twice as many run", q.command("scontrol", "update", "JobId="+q.ID.Number.String(), "ArrayTaskThrottle="+strconv.Itoa(2*most)))
}

func (q *inquiry) needsPerson() {
	q.willNotStart()
	switch q.Reason.Key() {
	case "JobHeldUser":
		q.say("It is on hold: it was submitted with --hold, or held since in a way that its owner may undo.")
		q.suggestRelease("Release it")
	case "JobHeldAdmin":
		q.say("An administrator put it on hold, or Slurm did after a fault.")
		q.needsAdministrator("releases it")
		q.suggestRelease("Ask your administrator why, and to run")
	case "JobHoldMaxRequeue":
		q.say("Slurm put it on hold, because it was requeued too many times.")
		q.suggest("See how its tries ended", q.command("sfit", q.ID.String()))
		q.suggestRelease("Try again; this may need an administrator")
	case sched.RequeuedHeld:
		q.say("It was put back in the queue on hold: by `scontrol requeuehold`, or by an exit code that this cluster treats so.")
		q.suggestRelease("Run it again")
	case sched.LaunchFailed:
		q.say("A node failed to launch it, so Slurm put it back in the queue on hold. The fault is usually the node's.")
		q.suggestRelease("Try again, and tell your administrator if it happens twice")
	case "DependencyNeverSatisfied":
		q.dependent()
	case "BadConstraints":
		q.say("No set of nodes in %s can ever give what it asks for: %s.", q.where(), q.asked())
		q.sayLargestNode()
		q.suggestCancel("Cancel it, and submit it again with another request")
	case "ReservationDeleted":
		q.say("The reservation that it was to run in has ended or been deleted, so Slurm put it on hold.")
		q.suggest("Take it out of the reservation", q.update("ReservationName", ""))
		q.suggestRelease("Then release it")
	default:
		q.notAllowed()
	}
}

func (q *inquiry) notAllowed() {
	switch q.Reason.Key() {
	case sched.GroupNotAllowed:
		q.say("The group of %s is not allowed in %s%s.", q.User, q.where(), accessRule(q.partition(), "Groups"))
		q.suggestPartition()
	case "InvalidAccount":
		q.say("%s may not use account %s any more, or the account has been removed.", q.User, q.Account)
		q.suggestAccount()
	case "AccountNotAllowed":
		q.say("Account %s is not allowed in %s%s.", q.Account, q.where(), accessRule(q.partition(), "Accounts"))
		q.suggestAccount()
		q.suggestPartition()
	case "InvalidQOS":
		q.say("%s may not use its QOS (%s) any more, or the QOS has been removed.", q.User, cmp.Or(q.QOS, "unnamed"))
		q.suggestQOS()
	default:
		q.say("QOS %s is not allowed in %s%s.", q.QOS, q.where(), accessRule(q.partition(), "Qos"))
		q.suggestQOS()
		q.suggestPartition()
	}
	if len(q.Remedies) == 0 {
		q.suggestCancel("Ask your administrator for access, or cancel it")
	}
}

func (q *inquiry) suggestAccount() {
	if q.Limits == nil {
		return
	}
	partition := q.partition()
	for _, a := range q.Limits.OfUser(q.User) {
		if a.Account != q.Account && (a.Partition == "" || a.Partition == partition.Name) && allows(partition, "Accounts", a.Account) {
			q.suggest("Charge it to account "+a.Account+", if that is right", q.update("Account", a.Account))
			return
		}
	}
}

// asked writes the job's request: "2 whole nodes with 16 CPUs and 32 GiB".
func (q *inquiry) asked() string {
	var parts []string
	if cpus, known := q.CPUs.Get(); known {
		parts = append(parts, units.Plural(cpus, "CPU"))
	}
	if gpus := q.GPUs.Or(0); gpus > 0 {
		parts = append(parts, units.Plural(gpus, strings.TrimSpace(q.GPUType+" GPU")))
	}
	if memory, known := q.Memory.Get(); known {
		parts = append(parts, memory.String())
	}
	node := "node"
	if q.IsExclusive && q.Facts.Version() < 2605 { // from then on, squeue says "NO" of every job
		node = "whole node"
	}
	text := list(parts) + " on " + units.Plural(q.Nodes.Or(1), node)
	if q.Features != "" {
		text += " with the features " + q.Features
	}
	if q.RequiredNodes != "" {
		text += ", including " + q.RequiredNodes
	}
	return text
}

func (q *inquiry) where() string {
	if names := q.Partitions(); len(names) > 1 {
		return "partitions " + list(names)
	}
	return "partition " + q.Partition
}
