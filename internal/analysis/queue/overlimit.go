package queue

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func (q *inquiry) overLimit() {
	limit, stillBlocks := q.findLimit()
	if limit == nil {
		q.unseenLimit()
		return
	}
	if stillBlocks {
		q.heldBy(limit)
		return
	}
	q.Limit, q.Needed = limit, q.needs(limit)
	q.say("Slurm last held it at a limit of %s (%s), which has room for %s.", limit.Owner(), limit.Setting(), limit.Format(limit.Left().Or(limit.Limit)))
	q.Outlook = "By these figures it fits. Slurm looks again within a minute or so, and may count more for it, such as whole cores or nodes."
	if q.ID.Kind == job.Component {
		q.Outlook = "This component fits alone, but Slurm counts all the components together."
	}
}

// lookAhead warns of a lasting limit behind a passing reason, since Slurm shows only one. The verdict is then
// unsure: --time-min or an administrator's change can get a job past a limit, and squeue shows neither.
func (q *inquiry) lookAhead() {
	if !q.WillStart.Or(false) || len(q.Partitions()) > 1 || q.Reason.Family() == sched.BudgetSpent {
		return
	}
	for _, limit := range q.ownLimits() {
		if isLasting := limit.Kind.IsSpent() || limit.Kind.IsPerJob() || q.needs(&limit).Or(0) > limit.Limit; isLasting && q.blocks(&limit) {
			q.say("Slurm shows one reason at a time, and there is another.")
			q.Remedies = nil
			if q.heldBy(&limit); !q.WillStart.Or(true) {
				q.WillStart, q.Outlook = units.Maybe[bool]{}, "By these figures it will not start, even when its turn comes."
			}
			return
		}
	}
}

func (q *inquiry) heldBy(limit *quota.Quota) {
	q.Limit, q.Needed, q.WillStart = limit, q.needs(limit), units.Maybe[bool]{}
	switch {
	case limit.Kind.IsSpent():
		q.overBudget(limit)
	case limit.Kind.IsPerJob():
		q.outOfBounds(limit)
	default:
		q.inUse(limit)
	}
	if limit.Kind.IsSpent() || !q.WillStart.Or(true) {
		q.suggestQOS()
	}
}

func (q *inquiry) unseenLimit() {
	q.say("A limit holds it: %s. sfit cannot see that limit's figures.", q.Reason.Words())
	switch q.Reason.Family() {
	case sched.LimitInUse:
		q.Outlook = "It should start as other jobs end, unless it is too large for the limit on its own."
	case sched.OutOfBounds:
		q.willNotStart()
		q.suggestCancel("Cancel it, and submit it again with another request")
	default:
		q.Outlook = "It can start only when the quota has room again."
	}
	q.suggest("See the limits that you may see", q.command("sfit", "quota"))
}

// request writes how a need for time comes about: "8 CPUs for 1d".
func (q *inquiry) request(limit *quota.Quota) string {
	text := cmp.Or(q.LimitWords(), "an unlimited time")
	if limit.Resource != limits.Wall {
		text = limits.Key{Resource: limit.Resource}.Format(q.holds(limit.Resource).Or(0)) + " for " + text
	}
	if limit.Factor != 1 {
		text += fmt.Sprintf(", times the QOS's usage factor of %g", limit.Factor)
	}
	return text
}

func (q *inquiry) overBudget(limit *quota.Quota) {
	needed, left := q.Needed.Or(0), limit.Left().Or(0)
	q.say("The quota of %s has %s left (%s, in minutes).", limit.Owner(), limit.PartOf(left), limit.Setting())
	if committed := limit.Committed.Or(0); committed > 0 {
		q.say("Past jobs used %s, and running jobs have booked %s.", limit.Format(limit.Used.Or(0)), limit.Format(committed))
	}
	if !limit.Policy.IsSafe {
		needed, limit.Committed = 0, units.Maybe[limits.Amount]{}
	} else if needed > left {
		q.say("The job must fit whole, and could use %s (%s): %s too much.", limit.Format(needed), q.request(limit), limit.Format(needed-left))
	}
	switch room := limit.RoomAt(needed, q.Now); {
	case max(needed, 1) > limit.Limit:
		q.willNotStart()
		q.Outlook += " It is larger than the whole quota."
	case !room.IsZero() && room.Equal(limit.Policy.Reset.Next(q.Now)):
		q.willStart(" when the quota is reset, at %s", q.moment(room))
	case limit.Policy.MayNotDecay:
		q.Outlook = "It will start as past use decays, unless the QOS has the flag NoDecay, which sfit could not look up."
	case !room.IsZero():
		q.willStart(" as past use decays: about %s, if nothing more is charged", q.moment(room))
	case limit.Used.Or(0)+max(needed, 1) <= limit.Limit:
		q.Outlook = "It will start only if the running jobs end well before their time limits. This quota is never renewed by itself."
	default:
		q.needsAdministrator("raises the quota, or the job is changed")
	}
	if !q.suggestTime(q.longestFit(limit).Or(0), "fits the quota") {
		q.suggest("Ask your administrator for more, with these figures", q.command("sfit", "quota"))
	}
}

func (q *inquiry) outOfBounds(limit *quota.Quota) {
	needed := q.Needed.Or(0)
	q.willNotStart()
	switch limit.Kind {
	case limits.MinTRESPJ:
		q.say("It asks for %s, but %s takes only jobs with at least %s (%s).", limit.Format(needed), limit.Owner(), limit.Format(limit.Limit), limit.Setting())
		q.suggestCancel("Cancel it, and submit it again with at least " + limit.Format(limit.Limit))
		return
	case limits.MaxTRESMinsPJ:
		q.say("It could use %s (%s).", limit.Format(needed), q.request(limit))
	case limits.MaxWallPJ:
		if limit.Factor == 1 {
			q.say("It asks for %s.", limit.Format(needed))
		} else {
			q.say("Slurm counts %s for it (%s).", limit.Format(needed), q.request(limit))
		}
	case limits.MaxTRESPN:
		q.say("It asks for %s on each node.", limit.Format(needed))
	default:
		q.say("It asks for %s.", limit.Format(needed))
	}
	q.say("That is %s over the %s that %s allows one job (%s).", limit.Format(needed-limit.Limit), limit.Format(limit.Limit),
		allower(limit), limit.Setting())
	q.suggestSmaller(limit)
}

func allower(limit *quota.Quota) string {
	if limit.Scope == quota.OfUser {
		return "account " + limit.Account
	}
	return limit.Owner()
}

func (q *inquiry) suggestSmaller(limit *quota.Quota) {
	switch {
	case limit.Kind.IsTime() && q.suggestTime(q.longestFit(limit).Or(0), "is allowed"):
	case limit.Limit == 0:
		q.suggestCancel("The limit is zero, so cancel it, and ask your administrator")
	case limit.Kind == limits.MaxTRESPN:
		q.suggestCancel("Cancel it, and submit it again with at most " + limit.Format(limit.Limit) + " on each node")
	default:
		// Changing CPUs or memory in place would leave the script's own counts of tasks and threads behind.
		q.suggestCancel("Cancel it, and submit it again with at most " + limit.Format(limit.Limit))
	}
}

func (q *inquiry) inUse(limit *quota.Quota) {
	needed, used := q.Needed.Or(0), limit.Used.Or(0)
	switch {
	case limit.Resource == limits.Jobs:
		q.say("Running jobs of %s: %s allowed (%s).", limit.Owner(), limit.PartOf(used), limit.Setting())
	case limit.Kind.IsTime():
		q.say("Running jobs of %s have booked %s allowed (%s, in minutes).", limit.Owner(), limit.PartOf(used), limit.Setting())
		q.say("This job would book %s (%s): %s too much.", limit.Format(needed), q.request(limit), limit.Format(used+needed-limit.Limit))
	default:
		q.say("Running jobs of %s hold %s allowed (%s).", limit.Owner(), limit.PartOf(used), limit.Setting())
		q.say("This job needs %s: %s over the limit.", limit.Format(needed), limit.Format(used+needed-limit.Limit))
	}
	if needed > limit.Limit {
		q.willNotStart()
		q.Outlook += " It is over the limit even with nothing else running."
		q.suggestSmaller(limit)
		return
	}
	q.willStart(" as those jobs end")
	if first := firstToEnd(q.Queue, q.chargedTo(limit)); first != nil {
		q.Outlook += fmt.Sprintf(" Job %s ends by %s.", first.ID, q.moment(first.End))
	}
	if limit.Kind.IsTime() {
		q.suggestTime(q.longestFit(limit).Or(0), "fits now")
	}
}

// chargedTo returns the test of whether a running job counts against a limit.
func (q *inquiry) chargedTo(limit *quota.Quota) func(*sched.Entry) bool {
	accounts := []string{limit.Account}
	if limit.Scope == quota.OfAccount {
		accounts = q.Limits.Family(limit.Name)
	}
	return func(e *sched.Entry) bool {
		isInQOS := limit.Scope != quota.OfQOS || e.QOS == limit.Name || q.Limits.PartitionQOS[e.Partition] == limit.Name
		return isInQOS && limit.Resource.Of(e.Resources).Or(1) > 0 && (limit.User == "" || e.User == limit.User) &&
			(limit.Account == "" || slices.Contains(accounts, e.Account))
	}
}

func firstToEnd(entries []*sched.Entry, wanted func(*sched.Entry) bool) *sched.Entry {
	var first *sched.Entry
	for _, e := range entries {
		if e.State.IsActive() && e.TimeLimit.IsKnown() && (first == nil || e.End.Before(first.End)) && wanted(e) {
			first = e
		}
	}
	return first
}

// suggestQOS offers another of the user's QOS in which no limit holds the job.
func (q *inquiry) suggestQOS() {
	if q.Limits == nil {
		return
	}
	for _, name := range q.Limits.QOSOf(q.User, q.Account, q.partition().Name) {
		// A QOS with a quota of its own is somebody's grant, which is not sfit's to offer.
		isGrant := slices.ContainsFunc(q.limitsIn("", name), func(limit quota.Quota) bool { return limit.Scope == quota.OfQOS && limit.Kind.IsSpent() })
		if name != q.QOS && !isGrant && allows(q.partition(), "Qos", name) && !q.isBlockedIn(q.partition().Name, name) {
			q.suggest("Run it in QOS "+name+", whose limits allow it", q.update("QOS", name))
			return
		}
	}
}
