package why

import (
	"cmp"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// meaning is what is said of one reason: a few words for a table, the cause for fill, and the words before the
// command that cancels or releases the job. details adds the sentences that turn on figures.
type meaning struct {
	words, cause, fix string
	details           func(*telling)
}

const (
	nodesAway = "Nodes that it could use are down, drained, reserved, or kept for another partition. It needs $asked."
	tooLarge  = "Partition $partition cannot give what it asks for: $asked."
	askAccess = "Ask your administrator for access, or cancel it"
	askLess   = "Cancel it, and submit it again with a smaller request"
)

var meanings = map[sched.Reason]meaning{
	"None": {words: "not looked at yet",
		cause: "The scheduler has not looked at it yet. That usually takes less than a minute, or longer " +
			"in a very long queue."},
	"Priority":  {words: "others are ahead", details: (*telling).behindOthers},
	"Resources": {words: "no room on the nodes yet", details: (*telling).noRoom},
	"Licenses": {words: "licences are in use", details: (*telling).licences,
		fix: "Cancel it, and submit it again with fewer licences"},
	"Prolog": {words: "nodes are being prepared", cause: "Its nodes are being prepared."},
	"Cleaning": {words: "its last run is being cleaned up",
		cause: "It was requeued, and its last run is still being cleaned up."},

	"Dependency": {words: "waits for another job", details: (*telling).dependencies, fix: "Cancel it"},
	"DependencyNeverSatisfied": {words: "dependency can never be met", details: (*telling).dependencies,
		fix: "Cancel it"},
	"BeginTime":         {words: "waits for its begin time", details: (*telling).beginTime},
	"JobArrayTaskLimit": {words: "array's own limit on tasks", details: (*telling).throttle},
	"Reservation":       {words: "waits for its reservation", details: (*telling).ownReservation},

	"JobHeldUser": {words: "held by its owner", fix: "Release it",
		cause: "It is on hold: it was submitted with --hold, or held since in a way that its owner may undo."},
	"JobHeldAdmin": {words: "held by an administrator", fix: "Ask your administrator why, and to run",
		cause: "An administrator put it on hold, or Slurm did after a fault."},
	"JobHoldMaxRequeue": {words: "held: requeued too often", fix: "Try again; this may need an administrator",
		cause: "Slurm put it on hold, because it was requeued too many times."},
	sched.RequeuedHeld: {words: "requeued on hold", fix: "Run it again",
		cause: "It was put back in the queue on hold: by `scontrol requeuehold`, or by an exit code that " +
			"this cluster treats so."},
	sched.LaunchFailed: {words: "held: it failed to launch",
		fix:   "Try again, and tell your administrator if it happens twice",
		cause: "A node failed to launch it, so Slurm put it back in the queue on hold. The fault is usually the node's."},
	"ReservationDeleted": {words: "its reservation is gone", fix: "Then release it",
		cause: "The reservation that it was to run in has ended or been deleted, so Slurm put it on hold."},
	"BadConstraints": {words: "no node fits its request", details: (*telling).largestNode,
		cause: "No set of nodes in $where can ever give what it asks for: $asked."},

	"InvalidAccount": {words: "its account is not valid", fix: askAccess,
		cause: "$user may not use account $account any more, or the account has been removed."},
	"InvalidQOS": {words: "its QOS is not valid", fix: askAccess,
		cause: "$user may not use its QOS ($qos) any more, or the QOS has been removed."},
	"AccountNotAllowed": {words: "partition refuses its account", fix: askAccess,
		cause: "Account $account is not allowed in $accounts."},
	"QOSNotAllowed": {words: "partition refuses its QOS", fix: askAccess,
		cause: "QOS $qos is not allowed in $qoss."},
	sched.GroupNotAllowed: {words: "partition refuses its group", fix: askAccess,
		cause: "The group of $user is not allowed in $groups."},

	"PartitionTimeLimit": {words: "too long for the partition", details: (*telling).tooLong},
	"PartitionNodeLimit": {words: "node count refused by partition", details: (*telling).nodeCount},
	"PartitionConfig": {words: "does not fit the partition", details: (*telling).partitionSizes, fix: askLess,
		cause: tooLarge},
	"MaxMemPerLimit": {words: "too much memory for partition", details: (*telling).partitionSizes,
		fix: askLess, cause: tooLarge},
	"PartitionDown": {words: "partition is down",
		cause: "Partition $partition is switched off (down), so it starts no jobs."},
	"PartitionInactive": {words: "partition is inactive",
		cause: "Partition $partition is switched off (inactive), so it starts no jobs."},

	"ReqNodeNotAvail": {words: "nodes are unavailable", details: (*telling).namedNodes, cause: nodesAway},
	"NodeDown":        {words: "a node is down", cause: nodesAway},
	sched.NodesDown:   {words: "nodes are down or reserved", cause: nodesAway},
	sched.Maintenance: {words: "would run into maintenance", details: (*telling).maintenance},
}

// Waits gives a job's reason in a few words, or nothing for a job that does not wait.
func Waits(e *sched.Entry) string {
	if !e.State.IsWaiting() {
		return ""
	}
	return Words(e.Reason)
}

// Words gives a reason in a few plain words. One that sfit does not know is returned as Slurm gave it.
func Words(r sched.Reason) string {
	if m, found := meanings[r.Key()]; found {
		return m.words
	}
	if limit, isLimit := r.Limit(); isLimit {
		return limitWords(limit)
	}
	return string(r)
}

var resourceFamilies = map[limits.Resource]string{
	"gres/": "GPU/GRES", "license/": "licence", "bb/": "burst buffer", "": "resource", limits.Billing: "billing",
}

func limitWords(l sched.NamedLimit) string {
	owner, noun, kind := "account", cmp.Or(resourceFamilies[l.Resource], l.Resource.Noun()), string(l.Kind)
	if l.OfQOS {
		owner = "QOS"
	}
	switch l.Kind {
	case limits.GrpTRESMins:
		return "over " + owner + "'s " + noun + " quota"
	case limits.GrpWall:
		return "over " + owner + "'s time quota"
	case limits.MaxWallPJ:
		return "too long for its " + owner
	case limits.MinTRESPJ:
		return "under QOS's " + noun + " minimum"
	case limits.MaxTRESPJ, limits.MaxTRESPN:
		return "over " + owner + "'s " + noun + " maximum"
	case limits.MaxTRESMinsPJ:
		return "over " + owner + "'s " + noun + "-time maximum"
	}
	if strings.Contains(kind, "Jobs") {
		noun = "job"
	} else if l.Kind.IsTime() {
		noun += "-time"
	}
	if strings.HasSuffix(kind, "PA") {
		owner = "account"
	} else if strings.HasPrefix(kind, "Max") {
		owner = "user"
	}
	return owner + " is at its " + noun + " limit"
}
