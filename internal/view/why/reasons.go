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
	sched.LastRun: {words: "just requeued",
		cause: "It was requeued, and Slurm still shows how its last run ended ($reason)."},
	sched.Topology: {words: "no room in one network block",
		cause: "Its nodes must lie close together in the network, and no such group has room for it. It needs $asked."},
	sched.Power: {words: "waits for power",
		cause: "The cluster limits its power, or how many nodes are switched on, and has reached that limit."},
	"FedJobLock": {words: "another cluster is trying it",
		cause: "Another cluster of the federation is trying to start it, or cannot be reached."},
	"MpiPortsBusy": {words: "MPI ports are in use", cause: "The network ports that it needs for MPI are in use."},
	"NvidiaImexChannels": {words: "IMEX channels are in use",
		cause: "It needs an NVIDIA IMEX channel to link GPUs across nodes, and all are in use."},
	"BurstBufferResources": {words: "no room in the burst buffer", cause: "The burst buffer has no room for it yet."},
	"BurstBufferStageIn": {words: "its files are being copied in",
		cause: "Its files are being copied into the burst buffer."},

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
	"ReservationInvalid": {words: "its reservation is not valid", fix: "Then release it",
		cause: "It may not use its reservation any more, or that reservation is gone, so Slurm put it on hold."},
	sched.EnvironmentFailed: {words: "held: login environment failed",
		fix: "Make your shell's start-up files quick and free of errors, and then release it",
		cause: "A node could not load the login environment of $user in time, so Slurm put the job on hold. " +
			"Slurm loads it for --get-user-env, and for --export with anything but ALL."},
	sched.LicenceInvalid: {words: "its licence is not valid", fix: "Cancel it, and submit it again with other licences",
		cause: "It asks for a licence that the cluster no longer has, or has too few of, so Slurm put it on hold."},
	"BurstBufferOperation": {words: "held: burst buffer failed", fix: "Tell your administrator, and then release it",
		cause: "Its burst buffer could not be prepared, so Slurm put it on hold."},
	"BadConstraints": {words: "no node fits its request", details: (*telling).largestNode,
		cause: "No set of nodes in $where can ever give what it asks for: $asked."},

	"InvalidAccount": {words: "its account is not valid", fix: askAccess,
		cause: "$user may not use account $account any more, or the account has been removed."},
	"InvalidQOS": {words: "its QOS is not valid", fix: askAccess,
		cause: "$user may not use its QOS ($qos) any more, or the QOS has been removed."},
	"AccountNotAllowed": {words: "partition refuses its account", details: (*telling).deniedAbove, fix: askAccess,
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
	"Constraints": {words: "no node has its features now",
		cause: "No node has the features or extra constraints that it asks for now. It needs $asked."},
	sched.SystemPartDown: {words: "part of the system is down",
		cause: "The front-end node or the block that would run it is out of service."},

	sched.SomeLimit: {words: "at a limit of its account or QOS", details: (*telling).ownLimit},
	"QOSUsageThreshold": {words: "fairshare too low for its QOS",
		cause: "QOS $qos starts jobs only while their owner's fairshare is above its UsageThreshold, and that of " +
			"$user in account $account is below it."},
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
