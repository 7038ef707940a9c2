package queue

import (
	"fmt"
	"maps"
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
	q.willStart("")
	switch q.Reason {
	case "Priority":
		q.behindOthers()
		q.sayNodesOut(q.candidates())
		if r := q.reservationInTheWay(q.candidates(), true); r != nil {
			q.sayReservation(r)
		}
		q.suggestLess()
	case "Resources":
		if q.Place.Or(Place{}).Position == 1 {
			q.say("It is first in line.")
		}
		q.say("The nodes have no room for it yet. It needs %s.", q.asked())
		q.sayRoom()
		q.Standing = q.compare()
		q.suggestLess()
	case "Licenses":
		q.licensed()
	case "Prolog":
		q.say("Its nodes are being prepared.")
	case "Cleaning":
		q.say("It was requeued, and its last run is still being cleaned up.")
	default:
		q.withoutReason()
	}
}

// withoutReason allows for a heterogeneous job, of which Slurm may give only one component a reason.
func (q *inquiry) withoutReason() {
	siblings := q.byNumber[q.ID.Number]
	at := slices.IndexFunc(siblings, func(e *sched.Entry) bool { return e.ID.Kind == job.Component && e.Reason.Words() != q.Reason.Words() })
	if q.ID.Kind != job.Component || at < 0 {
		q.say("The scheduler has not looked at it yet. That usually takes less than a minute, or longer in a very long queue.")
		return
	}
	other := q.inquire(siblings[at], q.visited)
	q.say("All the components of a heterogeneous job start together, and %s waits: %s.", other.ID, other.Why())
	q.WillStart, q.Outlook = other.WillStart, other.Outlook
	q.suggest("See what that component needs", q.command("sfit", "why", other.ID.String()))
}

func (q *inquiry) suggestLess() {
	q.suggest("Smaller and shorter jobs start sooner. See what this one needs", q.command("sfit", "advise", q.ID.Number.String()))
}

// candidates returns the host list from which the job's nodes must come.
func (q *inquiry) candidates() string {
	if names, err := hostlist.Expand(q.RequiredNodes); err == nil && len(names) >= max(q.Nodes.Or(1), 1) {
		return q.RequiredNodes
	}
	return q.partition().Settings["Nodes"]
}

// sayRoom tells what is free in the job's partition, what is out of service, and when more comes free.
func (q *inquiry) sayRoom() {
	p := q.partition()
	var room room
	for i := range q.NodeStates {
		if node := &q.NodeStates[i]; slices.Contains(node.Partitions, p.Name) {
			room.add(node)
		}
	}
	if room.nodes > 0 {
		q.say("Free now in %s: %s. Idle nodes: %s of %s.", p.Name, list(room.words(q.Entry)), units.FormatCount(room.idle), units.FormatCount(room.nodes))
	}
	q.sayNodesOut(q.candidates())
	if r := q.reservationInTheWay(q.candidates(), false); r != nil {
		q.sayReservation(r)
	}
	if first := firstToEnd(q.Queue, func(e *sched.Entry) bool { return e.Partition == p.Name }); first != nil && q.IsWhole {
		q.say("The next job there to reach its time limit is %s, at %s.", first.ID, q.moment(first.End))
	}
}

// room sums the nodes of a partition. Nothing is free on a node that is out of service.
type room struct {
	nodes, idle, cpus, freeCPUs, gpus, freeGPUs int
	memory, freeMemory                          units.Bytes
}

func (r *room) add(node *cluster.NodeStatus) {
	r.nodes++
	memory := max(node.Memory.Or(0)-node.SystemMemory, 0)
	r.cpus, r.gpus, r.memory = r.cpus+node.CPUs.Or(0), r.gpus+node.GPUs.Or(0), r.memory+memory
	if node.IsOutOfService() {
		return
	}
	r.freeCPUs += max(node.CPUs.Or(0)-node.AllocatedCPUs.Or(0), 0)
	r.freeGPUs += node.GPUs.Or(0) - node.AllocatedGPUs.Or(0)
	r.freeMemory += max(memory-node.AllocatedMemory.Or(0), 0)
	if !node.IsBusy() {
		r.idle++
	}
}

func (r *room) words(e *sched.Entry) []string {
	words := []string{units.FormatCount(r.freeCPUs) + " of " + units.Plural(r.cpus, "CPU")}
	if r.gpus > 0 && e.GPUs.Or(0) > 0 {
		words = append(words, units.FormatCount(r.freeGPUs)+" of "+units.Plural(r.gpus, "GPU"))
	}
	if r.memory > 0 {
		words = append(words, fmt.Sprintf("%s of %s", r.freeMemory, r.memory))
	}
	return words
}

// sayNodesOut names those of the nodes that are out of service, with the administrator's reasons.
func (q *inquiry) sayNodesOut(nodes string) (count int) {
	byReason := map[string][]string{}
	for i := range q.NodeStates {
		if node := &q.NodeStates[i]; node.IsOutOfService() && hostlist.Contains(nodes, node.Name) {
			reason := node.State()
			if node.Reason != "" {
				reason += ": " + node.Reason
			}
			byReason[reason], count = append(byReason[reason], node.Name), count+1
		}
	}
	var groups []string
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		groups = append(groups, hostlist.Compress(byReason[reason])+" ("+reason+")")
	}
	if count > 0 {
		q.say("Out of service: %s.", list(groups))
	}
	return count
}

func (q *inquiry) nodesAway() {
	nodes := q.candidates()
	if q.Reason.IsMaintenance() {
		if r := q.reservationInTheWay(nodes, true); r != nil {
			q.sayReservation(r)
		} else {
			q.say("Its nodes are reserved for maintenance, and it would not end before that begins.")
		}
		q.willStart(" after the maintenance")
		return
	}
	q.say("Nodes that it could use are down, drained, reserved, or kept for another partition. It needs %s.", q.asked())
	out := q.sayNodesOut(nodes)
	if _, named, _ := strings.Cut(string(q.Reason), "UnavailableNodes:"); out == 0 && named != "" {
		q.say("Slurm names these nodes: %s.", named)
	}
	if r := q.reservationInTheWay(nodes, false); r != nil {
		q.sayReservation(r)
	}
	all, err := hostlist.Expand(nodes)
	switch isRequired := q.RequiredNodes != "" && q.isAnyOut(q.RequiredNodes); {
	case isRequired:
		q.needsAdministrator("brings its nodes back, or the job is changed")
		q.suggest("Let it run on any nodes", q.update("ReqNodeList", ""))
	case out > 0 && err == nil && len(all)-out < q.Nodes.Or(1):
		q.needsAdministrator("brings nodes back, or the job is moved")
		q.suggestPartition()
	case len(q.NodeStates) == 0 || out > 0 && (q.Features != "" || q.GPUType != ""):
		q.Outlook = "It can start once suitable nodes are free and in service."
	default:
		q.willStart(", since enough other nodes are in service")
	}
}

func (q *inquiry) isAnyOut(nodes string) bool {
	return slices.ContainsFunc(q.NodeStates, func(node cluster.NodeStatus) bool {
		return node.IsOutOfService() && hostlist.Contains(nodes, node.Name)
	})
}

func (q *inquiry) licensed() {
	for item := range strings.FieldsFuncSeq(q.Licenses, func(r rune) bool { return r == ',' || r == ';' || r == '|' }) {
		name, countText, _ := strings.Cut(strings.Replace(item, "*", ":", 1), ":")
		count, err := strconv.Atoi(countText)
		if err != nil {
			count = 1
		}
		at := slices.IndexFunc(q.Licences, func(l sched.Licence) bool { return l.Name == name })
		if at < 0 {
			q.say("It needs %s.", units.Plural(count, name+" licence"))
			continue
		}
		licence := q.Licences[at]
		q.say("It needs %s. Free now: %d of %d.", units.Plural(count, name+" licence"), licence.Free, licence.Total)
		if count > licence.Total && !strings.Contains(q.Licenses, "|") {
			q.willNotStart()
			q.suggestCancel("Cancel it, and submit it again with fewer licences")
		}
	}
	if len(q.Causes) == 0 {
		q.say("The licences that it needs are in use.")
	}
}
