package queue

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/quota"
	"github.com/sfit-hpc/sfit/internal/units"
)

// limits returns those that Slurm checks for the job.
func (q *inquiry) limits() []quota.Quota { return q.limitsIn(q.Partitions()[0], q.QOS) }

func (q *inquiry) limitsIn(partition, qos string) []quota.Quota {
	if q.Limits == nil || !q.Limits.Policy.IsEnforced {
		return nil
	}
	return q.Limits.ForJob(q.User, q.Account, partition, qos)
}

// holds returns how much of a resource the job asks for.
func (q *inquiry) holds(resource quota.Resource) units.Maybe[quota.Amount] {
	if listed := resource.In(q.TRES); listed.Or(0) > 0 {
		return listed
	}
	return resource.Of(q.Resources).Else(resource.In(q.TRES))
}

// needs returns what the job would add to a limit.
func (q *inquiry) needs(limit *quota.Quota) units.Maybe[quota.Amount] {
	held, known := q.holds(limit.Resource).Get()
	switch {
	case limit.Kind == quota.MaxTRESPN:
		held = quota.Amount(math.Ceil(float64(held) / float64(max(q.Nodes.Or(1), 1))))
	case limit.Kind.IsTime():
		held, known = held*quota.Amount(q.TimeLimit.Or(0).Minutes()*limit.Factor), known && q.TimeLimit.IsKnown()
	}
	return units.KnownIf(held, known)
}

// blocks repeats Slurm's test of one limit.
func (q *inquiry) blocks(limit *quota.Quota) bool {
	needed, known := q.needs(limit).Get()
	switch {
	case strings.Contains(string(limit.Kind), "Submit"):
		return false // it refuses a submission, and holds nothing
	case limit.Kind == quota.MinTRESPJ:
		return known && needed < limit.Limit
	case limit.Kind.IsSpent() && limit.Used.Or(0) >= limit.Limit:
		return true
	case limit.Kind.IsSpent() && !limit.Policy.IsSafe:
		return false
	}
	return known && needed > limit.Left().Or(limit.Limit)
}

// longestFit returns the longest time limit that one limit allows now. It is unknown where any would do.
func (q *inquiry) longestFit(limit *quota.Quota) units.Maybe[time.Duration] {
	perMinute := float64(q.holds(limit.Resource).Or(0)) * limit.Factor
	switch {
	case limit.Kind.IsSpent() && limit.Used.Or(0) >= limit.Limit:
		return units.Known[time.Duration](0)
	case !limit.Kind.IsTime() || perMinute == 0 || limit.Kind.IsSpent() && !limit.Policy.IsSafe:
		return units.Maybe[time.Duration]{}
	}
	return units.Known(units.Seconds(math.Floor(float64(limit.Left().Or(limit.Limit))/perMinute) * 60).Duration())
}

func (l namedLimit) names(limit *quota.Quota) bool {
	isResource := limit.Resource == l.resource || l.resource == "" ||
		strings.HasSuffix(string(l.resource), "/") && strings.HasPrefix(string(limit.Resource), string(l.resource))
	return limit.Kind == l.kind && (limit.Scope == quota.OfQOS) == l.ofQOS && isResource
}

// findLimit returns the limit that the reason names, in any of the job's partitions.
func (q *inquiry) findLimit() (limit *quota.Quota, stillBlocks bool) {
	named, _ := q.Reason.limit()
	for _, partition := range q.Partitions() {
		for _, candidate := range q.limitsIn(partition, q.QOS) {
			switch {
			case !named.names(&candidate):
			case q.blocks(&candidate):
				return &candidate, true
			case limit == nil:
				limit = &candidate
			}
		}
	}
	return limit, false
}

func (q *inquiry) overLimit() {
	limit, stillBlocks := q.findLimit()
	if limit == nil {
		q.unseenLimit()
		return
	}
	q.Limit, q.Needed = limit, q.needs(limit)
	switch {
	case !stillBlocks:
		q.say("Slurm last held it at this limit: %s (%s).", limit.Summary(), limit.Setting())
		q.Outlook = "By these figures it fits. Slurm looks again within a minute or so, and may count more for it, such as whole cores or nodes."
	case limit.Kind.IsSpent():
		q.overBudget(limit)
	case limit.Kind.IsPerJob():
		q.outOfBounds(limit)
	default:
		q.inUse(limit)
	}
	if stillBlocks && (limit.Kind.IsSpent() || !q.WillStart.Or(true)) {
		q.suggestQOS()
	}
}

func (q *inquiry) unseenLimit() {
	q.say("A limit holds it: %s. sfit cannot see that limit's figures.", q.Reason.Words())
	switch q.Reason.Family() {
	case LimitInUse:
		q.Outlook = "It should start as other jobs end, unless it is too large for the limit on its own."
	case OutOfBounds:
		q.willNotStart()
		q.suggestCancel("Cancel it, and submit it again with another request")
	default:
		q.Outlook = "It can start only when the quota has room again."
	}
	q.suggest("See the limits that you may see", q.command("sfit", "quota"))
}

// request writes how a need for time comes about: "8 CPUs for 1d".
func (q *inquiry) request(limit *quota.Quota) string {
	text := units.FormatDuration(q.TimeLimit.Or(0))
	if limit.Resource != quota.Wall {
		text = quota.Key{Resource: limit.Resource}.Format(q.holds(limit.Resource).Or(0)) + " for " + text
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
		needed, limit.Committed = 0, units.Maybe[quota.Amount]{}
	} else if needed > left {
		q.say("The job must fit whole, and could use %s (%s): %s too much.", limit.Format(needed), q.request(limit), limit.Format(needed-left))
	}
	switch room := limit.RoomAt(needed, q.Now); {
	case max(needed, 1) > limit.Limit:
		q.willNotStart()
		q.Outlook += " It is larger than the whole quota."
	case !room.IsZero() && room.Equal(limit.Policy.Reset.Next(q.Now)):
		q.willStart(" when the quota is reset, at %s", q.moment(room))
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
	case quota.MinTRESPJ:
		q.say("It asks for %s, but %s takes only jobs with at least %s (%s).", limit.Format(needed), limit.Owner(), limit.Format(limit.Limit), limit.Setting())
		q.suggestCancel("Cancel it, and submit it again with at least " + limit.Format(limit.Limit))
		return
	case quota.MaxTRESMinsPJ:
		q.say("It could use %s (%s).", limit.Format(needed), q.request(limit))
	case quota.MaxTRESPN:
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
	case limit.Kind == quota.MaxTRESPN:
		q.suggestCancel("Cancel it, and submit it again with at most " + limit.Format(limit.Limit) + " on each node")
	default:
		// Changing CPUs or memory in place would leave the script's own counts of tasks and threads behind.
		q.suggestCancel("Cancel it, and submit it again with at most " + limit.Format(limit.Limit))
	}
}

func (q *inquiry) inUse(limit *quota.Quota) {
	needed, used := q.Needed.Or(0), limit.Used.Or(0)
	switch {
	case limit.Resource == quota.Jobs:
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
	if first := firstToEnd(q.Queue, func(e *Entry) bool { return q.isCharged(e, limit) }); first != nil {
		q.Outlook += fmt.Sprintf(" Job %s ends by %s.", first.ID, q.moment(first.End))
	}
	if limit.Kind.IsTime() {
		q.suggestTime(q.longestFit(limit).Or(0), "fits now")
	}
}

// isCharged reports whether a running job counts against a limit.
func (q *inquiry) isCharged(e *Entry, limit *quota.Quota) bool {
	switch {
	case limit.Resource.Of(e.Resources).Or(1) == 0, limit.User != "" && e.User != limit.User:
		return false
	case limit.Scope == quota.OfQOS:
		return (e.QOS == limit.Name || q.Limits.PartitionQOS[e.Partition] == limit.Name) && (limit.Account == "" || e.Account == limit.Account)
	}
	return e.Account == limit.Account || limit.Scope == quota.OfAccount && q.Limits.IsUnder(e.Account, limit.Name)
}

func firstToEnd(entries []*Entry, wanted func(*Entry) bool) *Entry {
	var first *Entry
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

func (q *inquiry) isBlockedIn(partition, qos string) bool {
	return slices.ContainsFunc(q.limitsIn(partition, qos), func(limit quota.Quota) bool { return q.blocks(&limit) })
}
