package queue

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func (q *inquiry) queueing() {
	q.Outlook = InTurn
	switch {
	case q.Reason == "Priority":
		q.behindOthers()
		q.lookAtNodes(true)
		q.suggest(SeeAdvice, "sfit", "advise", q.ID.Number.String())
	case q.Reason == "Resources":
		q.Room, q.Standing = q.room(), q.compare()
		q.lookAtNodes(false)
		q.suggest(SeeAdvice, "sfit", "advise", q.ID.Number.String())
	case q.Reason.Key() == sched.Topology:
		q.Outlook = IfNodesSuit
		q.lookAtNodes(false)
	case q.Reason == "Licenses":
		q.licensed()
	case q.Reason.Key() == "None" && q.ID.Kind == job.Component:
		q.withSibling()
	}
}

// withSibling allows for a heterogeneous job, of which Slurm may give only one component a reason.
func (q *inquiry) withSibling() {
	for _, e := range q.byNumber[q.ID.Number] {
		if e.ID.Kind == job.Component && e.Reason.Key() != "None" {
			other := q.inquire(e, q.visited)
			q.Sibling, q.Outlook = other, other.Outlook
			q.suggest(SeeSibling, "sfit", "why", e.ID.String())
			return
		}
	}
}

// candidates returns the host list from which the job's nodes must come.
func (q *inquiry) candidates() string {
	names, err := hostlist.Expand(q.RequiredNodes)
	if err == nil && len(names) >= max(q.Nodes.Or(1), 1) {
		return q.RequiredNodes
	}
	return q.In.Settings["Nodes"]
}

// Room sums the nodes of a partition. Nothing is free on a node that is out of service.
type Room struct {
	Nodes, Idle, CPUs, FreeCPUs, GPUs, FreeGPUs int
	Memory, FreeMemory                          units.Bytes
	// NextToEnd is the first job there to reach its time limit.
	NextToEnd *sched.Entry
}

func (q *inquiry) room() *Room {
	var r Room
	for i := range q.NodeStates {
		if slices.Contains(q.NodeStates[i].Partitions, q.In.Name) {
			r.add(&q.NodeStates[i])
		}
	}
	if q.IsWhole {
		r.NextToEnd = firstToEnd(q.Queue, func(e *sched.Entry) bool { return e.Partition == q.In.Name })
	}
	return &r
}

func (r *Room) add(node *cluster.NodeStatus) {
	r.Nodes++
	memory := max(node.Memory.Or(0)-node.SystemMemory, 0)
	r.CPUs, r.GPUs, r.Memory = r.CPUs+node.CPUs.Or(0), r.GPUs+node.GPUs.Or(0), r.Memory+memory
	if node.IsOutOfService() {
		return
	}
	r.FreeCPUs += max(node.CPUs.Or(0)-node.AllocatedCPUs.Or(0), 0)
	r.FreeGPUs += node.GPUs.Or(0) - node.AllocatedGPUs.Or(0)
	r.FreeMemory += max(memory-node.AllocatedMemory.Or(0), 0)
	if !node.IsBusy() {
		r.Idle++
	}
}

func (q *inquiry) outOfService(nodes string) []cluster.NodeStatus {
	var out []cluster.NodeStatus
	for i := range q.NodeStates {
		if node := &q.NodeStates[i]; node.IsOutOfService() && hostlist.Contains(nodes, node.Name) {
			out = append(out, *node)
		}
	}
	return out
}

// lookAtNodes finds those of the job's nodes that are out of service or reserved.
func (q *inquiry) lookAtNodes(onlyMaintenance bool) {
	q.NodesOut = q.outOfService(q.candidates())
	q.findReservationInTheWay(onlyMaintenance)
}

func (q *inquiry) nodesAway() {
	if q.Reason.Key() == sched.Maintenance {
		q.findReservationInTheWay(true)
		q.Outlook = AfterMaintenance
		return
	}
	q.lookAtNodes(false)
	all, err := hostlist.Expand(q.candidates())
	out := len(q.NodesOut)
	switch {
	case len(q.outOfService(q.RequiredNodes)) > 0:
		q.Outlook = NeedsOwnNodes
		q.suggestUpdate(UseAnyNodes, "ReqNodeList", "")
	case out > 0 && err == nil && len(all)-out < q.Nodes.Or(1):
		q.Outlook = NeedsNodes
		q.suggestPartition()
	case q.Reason == "Constraints", q.Reason.Key() == sched.SystemPartDown:
		q.Outlook = IfNodesSuit
	case len(q.NodeStates) == 0 || out > 0 && (q.Features != "" || q.GPUType != ""):
		q.Outlook = IfNodesSuit
	default:
		q.Outlook = OnOtherNodes
	}
}

// LicenceNeed is how many of a licence a job asks for. Stock is nil where Slurm does not list that licence.
type LicenceNeed struct {
	Name  string
	Count int
	Stock *sched.Licence
}

func (q *inquiry) licensed() {
	for item := range strings.FieldsFuncSeq(q.Licenses, func(r rune) bool { return strings.ContainsRune(",;|", r) }) {
		name, countText, _ := strings.Cut(strings.Replace(item, "*", ":", 1), ":")
		need := LicenceNeed{Name: name, Count: 1}
		if count, err := strconv.Atoi(countText); err == nil {
			need.Count = count
		}
		if at := slices.IndexFunc(q.Licences, func(l sched.Licence) bool { return l.Name == name }); at >= 0 {
			need.Stock = &q.Licences[at]
		}
		q.LicenceNeeds = append(q.LicenceNeeds, need)
		if need.Stock != nil && need.Count > need.Stock.Total && !strings.Contains(q.Licenses, "|") {
			q.Outlook = Never
		}
	}
	if q.Outlook == Never {
		q.suggestCancel()
	}
}
