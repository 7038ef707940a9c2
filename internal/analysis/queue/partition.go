package queue

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// partition returns the one in which the job stands best, or else its first.
func (q *inquiry) partition() cluster.Partition {
	return q.Facts.Partition(q.Place.Or(Place{Partition: q.Partitions()[0]}).Partition)
}

// setting reads a number of a partition's. UNLIMITED is unknown.
func setting(p cluster.Partition, key string) units.Maybe[int] {
	number, err := strconv.Atoi(p.Settings[key])
	return units.KnownIf(number, err == nil)
}

// allows applies a partition's Allow and Deny lists of "Accounts", "Qos" or "Groups".
func allows(p cluster.Partition, kind, name string) bool {
	if allowed := p.Settings["Allow"+kind]; allowed != "" && allowed != "ALL" {
		return slices.Contains(strings.Split(allowed, ","), name)
	}
	return !slices.Contains(strings.Split(p.Settings["Deny"+kind], ","), name) || name == ""
}

func accessRule(p cluster.Partition, kind string) string {
	if allowed := p.Settings["Allow"+kind]; allowed != "" && allowed != "ALL" {
		return ", which takes only " + list(strings.Split(allowed, ","))
	}
	return ""
}

// couldMoveTo is cautious: it never offers GPU nodes to a job without GPUs, nor a move that it cannot judge.
func (q *inquiry) couldMoveTo(p cluster.Partition) bool {
	nodes := max(q.Nodes.Or(1), 1)
	hasGPUs := strings.Contains(strings.ToLower(p.Settings["TRES"]+p.Settings["TRESBillingWeights"]), "gpu")
	isOpen := p.Settings["State"] == "UP" && p.Settings["Hidden"] != "YES" && p.Settings["RootOnly"] != "YES" && p.Settings["ReqResv"] != "YES" &&
		allows(p, "Accounts", q.Account) && allows(p, "Qos", q.QOS) && allows(p, "Groups", "")
	fits := (!p.MaxTime.IsKnown() || q.TimeLimit.IsKnown() && q.TimeLimit.Or(0) <= p.MaxTime.Or(0)) &&
		nodes >= setting(p, "MinNodes").Or(0) && nodes <= mostNodes(p).Or(0) && q.CPUs.Or(1) <= nodes*p.NodeCPUs.Or(0) &&
		q.Memory.Or(0) <= units.Bytes(nodes)*p.MaxMemPerNode.Else(p.NodeMemory).Or(0)
	isPlain := q.GPUs.Or(0) == 0 && q.Features == "" && q.RequiredNodes == "" && q.Reservation == ""
	return !slices.Contains(q.Partitions(), p.Name) && isOpen && fits && isPlain && !hasGPUs && !q.isBlockedIn(p.Name, q.QOS)
}

func mostNodes(p cluster.Partition) units.Maybe[int] {
	total, known := setting(p, "TotalNodes").Get()
	return units.KnownIf(min(total, setting(p, "MaxNodes").Or(total)), known)
}

func (q *inquiry) partitionBar() {
	p := q.partition()
	q.willNotStart()
	switch q.Reason {
	case "PartitionDown", "PartitionInactive":
		q.say("Partition %s is switched off (%s), so it starts no jobs.", p.Name, strings.ToLower(strings.TrimPrefix(string(q.Reason), "Partition")))
		q.needsAdministrator("switches it on, or the job is moved")
	case "PartitionTimeLimit":
		q.tooLong(p)
	case "PartitionNodeLimit":
		q.wrongNodeCount(p)
	default:
		q.say("Partition %s cannot give what it asks for: %s.", p.Name, q.asked())
		q.sayLargestNode()
		if most, known := p.MaxMemPerCPU.Get(); known {
			q.say("A job may have at most %s for each CPU.", most)
		} else if most, known := p.MaxMemPerNode.Get(); known {
			q.say("A job may have at most %s on each node.", most)
		}
		q.suggestCancel("Cancel it, and submit it again with a smaller request")
	}
	q.suggestPartition()
}

func (q *inquiry) tooLong(p cluster.Partition) {
	most, known := p.MaxTime.Get()
	switch limit := q.TimeLimit.Or(0); {
	case !known && p.Settings == nil:
		q.say("Its time limit is longer than partition %s allows.", p.Name)
	case !known || q.TimeLimit.IsKnown() && limit <= most:
		q.say("Its time limit was too long for partition %s, but fits now.", p.Name)
		q.willStart(" once the scheduler has looked at it again")
	case q.IsLimitOverAYear:
		q.say("Its time limit is %s, but partition %s allows at most %s.", q.LimitWords(), p.Name, units.FormatDuration(most))
	case !q.TimeLimit.IsKnown():
		q.say("It has no time limit, but partition %s allows at most %s.", p.Name, units.FormatDuration(most))
	default:
		q.say("Its time limit of %s is %s over the %s that partition %s allows.",
			units.FormatDuration(limit), units.FormatDuration(limit-most), units.FormatDuration(most), p.Name)
	}
	q.suggestTime(most, "is allowed")
}

func (q *inquiry) wrongNodeCount(p cluster.Partition) {
	nodes := q.Nodes.Or(1)
	switch least, most := setting(p, "MinNodes").Or(0), mostNodes(p); {
	case nodes < least:
		q.say("It asks for %s, but partition %s takes only jobs with at least %d.", units.Plural(nodes, "node"), p.Name, least)
		q.suggestCancel("Cancel it, and submit it again with --nodes=" + strconv.Itoa(least))
	case nodes > most.Or(nodes):
		q.say("It asks for %s, but a job in partition %s can have at most %d.", units.Plural(nodes, "node"), p.Name, most.Or(0))
		q.suggestCancel("Cancel it, and submit it again with --nodes=" + strconv.Itoa(most.Or(0)))
	default:
		q.say("Partition %s cannot give it %s now. Slurm also says this when too many nodes are down or drained.", p.Name, units.Plural(nodes, "node"))
		q.sayNodesOut(p.Settings["Nodes"])
		q.WillStart, q.Outlook = units.Maybe[bool]{}, "It can start if those nodes come back."
	}
}

func (q *inquiry) sayLargestNode() {
	p := q.partition()
	if total, known := setting(p, "TotalNodes").Get(); known && p.NodeCPUs.IsKnown() {
		q.say("Partition %s has %s, with up to %s and %s each.", p.Name, units.Plural(total, "node"), units.Plural(p.NodeCPUs.Or(0), "CPU"), p.NodeMemory.Or(0))
	}
}
