package queue

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// allows applies a partition's Allow and Deny lists of "Accounts", "Qos" or "Groups" to what goes by any of the names.
func allows(p cluster.Partition, kind string, names ...string) bool {
	isIn := func(list string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return name != "" && slices.Contains(strings.Split(list, ","), name)
		})
	}
	if allowed := p.Settings["Allow"+kind]; allowed != "" && allowed != "ALL" {
		return isIn(allowed)
	}
	return !isIn(p.Settings["Deny"+kind])
}

// admitsAccount is unknown where the answer may turn on an account above this one that the caller cannot see.
func (q *inquiry) admitsAccount(p cluster.Partition, account string) units.Maybe[bool] {
	const coversSubAccounts = 2302
	if q.Facts.Version() < coversSubAccounts {
		return units.Known(allows(p, "Accounts", account))
	}
	lineage := []string{account}
	if q.Limits != nil {
		for _, a := range q.Limits.Lineage(account) {
			lineage = append(lineage, a.Account)
		}
	}
	isAdmitted, byDefault := allows(p, "Accounts", lineage...), allows(p, "Accounts")
	hasList := !byDefault || p.Settings["DenyAccounts"] != ""
	return units.KnownIf(isAdmitted, isAdmitted != byDefault || !hasList || slices.Contains(lineage, "root"))
}

// couldMoveTo is cautious: it never offers GPU nodes to a job without GPUs, nor a move that it cannot judge.
func (q *inquiry) couldMoveTo(p cluster.Partition) bool {
	nodes := max(q.Nodes.Or(1), 1)
	hasGPUs := strings.Contains(strings.ToLower(p.Settings["TRES"]+p.Settings["TRESBillingWeights"]), "gpu")
	isOpen := p.Settings["State"] == "UP" && p.Settings["Hidden"] != "YES" && p.Settings["RootOnly"] != "YES" &&
		p.Settings["ReqResv"] != "YES"
	admits := q.admitsAccount(p, q.Account).Or(false) && allows(p, "Qos", q.QOS) && allows(p, "Groups")
	fits := q.FitsMaxTime(p) && nodes >= p.Number("MinNodes").Or(0) && nodes <= p.MostNodes().Or(0) &&
		q.CPUs.Or(1) <= nodes*p.NodeCPUs.Or(0) &&
		q.Memory.Or(0) <= units.Bytes(nodes)*p.MaxMemPerNode.Else(p.NodeMemory).Or(0)
	isPlain := q.GPUs.Or(0) == 0 && q.Features == "" && q.RequiredNodes == "" && q.Reservation == ""
	isOther := !slices.Contains(q.Partitions(), p.Name)
	return isOther && isOpen && admits && fits && isPlain && !hasGPUs && !q.isBlockedIn(p.Name, q.QOS)
}

// FitsMaxTime reports whether the job is short enough for a partition, as far as that is known.
func (x *Explanation) FitsMaxTime(p cluster.Partition) bool {
	return !p.MaxTime.IsKnown() || x.TimeLimit.IsKnown() && x.TimeLimit.Or(0) <= p.MaxTime.Or(0)
}

// NearestNodeCount returns the number of nodes closest to the job's that its partition takes.
func (x *Explanation) NearestNodeCount() int {
	nodes := x.Nodes.Or(1)
	return max(x.In.Number("MinNodes").Or(0), min(nodes, x.In.MostNodes().Or(nodes)))
}

func (q *inquiry) partitionBar() {
	q.Outlook = Never
	switch {
	case q.Reason == "PartitionDown", q.Reason == "PartitionInactive":
		q.Outlook = NeedsPartition
	case q.Reason == "PartitionTimeLimit" && q.In.Settings != nil && q.FitsMaxTime(q.In):
		q.Outlook = AfterNextLook
	case q.Reason == "PartitionTimeLimit":
		q.suggestTime(ShortenToMaximum, q.In.MaxTime.Or(0))
	case q.Reason == "PartitionNodeLimit" && q.NearestNodeCount() == q.Nodes.Or(1):
		q.Outlook, q.NodesOut = IfNodesReturn, q.outOfService(q.In.Settings["Nodes"])
	case q.Reason == "PartitionConfig" && !q.admitsAccount(q.In, q.Account).Or(true):
		q.Cause = "AccountNotAllowed" // which Slurm no longer says, from 23.02 on
		q.needsPerson()
		return
	default:
		q.suggestCancel()
	}
	q.suggestPartition()
}
