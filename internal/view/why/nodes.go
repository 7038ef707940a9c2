package why

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var gaps = map[sched.Factor]string{
	sched.Fairshare:         "their users or accounts have run less of their share lately",
	sched.Age:               "they have waited longer",
	sched.JobSize:           "this cluster favours jobs of their size",
	sched.PartitionFactor:   "their partition counts for more",
	sched.QOSFactor:         "their QOS counts for more",
	sched.AssociationFactor: "their account has been given more priority",
	sched.TRESFactor:        "this cluster favours the resources that they ask for",
	sched.SiteFactor:        "a rule of this site favours them",
	sched.NiceFactor:        "this job was made nicer than they were",
}

func (t *telling) behindOthers() {
	switch {
	case !t.Place.IsKnown():
		t.say("Jobs with a higher priority are ahead of it in %s.", t.where())
	case t.Ahead == 0:
		t.say("No job is ahead of it in partition %s now. "+
			"Those that were have just started, or wait for the same nodes in another partition.", t.In.Name)
	case t.Ahead == 1:
		t.say("1 job is ahead of it in partition %s.", t.In.Name)
	default:
		t.say("%s jobs are ahead of it in partition %s.", units.FormatCount(t.Ahead), t.In.Name)
	}
	if t.HeldAhead > 0 {
		t.say("A limit is holding back %s of them, so this one may pass.", units.FormatCount(t.HeldAhead))
	}
	if gap, leads := t.Standing.Gap(); leads {
		t.say("Its priority trails theirs most in %s, by %s: %s.",
			gap.Factor, units.Plural(gap.Ahead.Or(0)-gap.Own, "point"), gaps[gap.Factor])
	}
}

func (t *telling) noRoom() {
	if t.Place.Or(queue.Place{}).Position == 1 {
		t.say("It is first in line.")
	}
	t.say("The nodes have no room for it yet. It needs %s.", t.asked())
	r := t.Room
	free := []string{units.FormatCount(r.FreeCPUs) + " of " + units.Plural(r.CPUs, "CPU")}
	if r.GPUs > 0 && t.GPUs.Or(0) > 0 {
		free = append(free, units.FormatCount(r.FreeGPUs)+" of "+units.Plural(r.GPUs, "GPU"))
	}
	if r.Memory > 0 {
		free = append(free, fmt.Sprintf("%s of %s", r.FreeMemory, r.Memory))
	}
	if r.Nodes > 0 {
		t.say("Free now in %s: %s. Idle nodes: %s of %s.",
			t.In.Name, list(free), units.FormatCount(r.Idle), units.FormatCount(r.Nodes))
	}
}

func (t *telling) namedNodes() {
	if _, named, _ := strings.Cut(string(t.Reason), "UnavailableNodes:"); named != "" && len(t.NodesOut) == 0 {
		t.say("Slurm names these nodes: %s.", named)
	}
}

func (t *telling) maintenance() {
	if t.InTheWay == nil {
		t.say("Its nodes are reserved for maintenance, and it would not end before that begins.")
	}
}

// nodes tells what is out of service, with the administrator's reasons, what is reserved, and when more comes free.
func (t *telling) nodes() {
	byReason := map[string][]string{}
	for _, node := range t.NodesOut {
		reason := node.State()
		if node.Reason != "" {
			reason += ": " + node.Reason
		}
		byReason[reason] = append(byReason[reason], node.Name)
	}
	var groups []string
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		groups = append(groups, hostlist.Compress(byReason[reason])+" ("+reason+")")
	}
	if len(groups) > 0 {
		t.say("Out of service: %s.", list(groups))
	}
	if t.InTheWay != nil {
		t.inTheWay(t.InTheWay)
	}
	if t.Room != nil && t.Room.NextToEnd != nil {
		next := t.Room.NextToEnd
		t.say("The next job there to reach its time limit is %s, at %s.", next.ID, t.moment(next.End))
	}
}

func (t *telling) inTheWay(r *sched.Reservation) {
	purpose := "reserved"
	if r.IsMaintenance {
		purpose = "reserved for maintenance"
	}
	if !r.Start.After(t.Now) {
		t.say("Nodes %s are %s (%s) until %s.", r.Nodes, purpose, r.Name, t.moment(r.End))
		return
	}
	t.say("Nodes %s are %s (%s) from %s until %s.", r.Nodes, purpose, r.Name, t.moment(r.Start), units.FormatTime(r.End))
	if limit := TimeLimit(t.Entry); limit != "" {
		t.say("With its time limit of %s, the job would not end before that begins.", limit)
	} else {
		t.say("With no time limit, the job would not end before that begins.")
	}
}

func (t *telling) tooLong() {
	limit, most, name := t.TimeLimit.Or(0), t.In.MaxTime.Or(0), t.In.Name
	switch {
	case t.FitsMaxTime(t.In) && t.In.Settings != nil:
		t.say("Its time limit was too long for partition %s, but fits now.", name)
	case !t.In.MaxTime.IsKnown():
		t.say("Its time limit is longer than partition %s allows.", name)
	case t.IsLimitOverAYear:
		t.say("Its time limit is more than a year, but partition %s allows at most %s.", name, units.FormatDuration(most))
	case !t.TimeLimit.IsKnown():
		t.say("It has no time limit, but partition %s allows at most %s.", name, units.FormatDuration(most))
	default:
		t.say("Its time limit of %s is %s over the %s that partition %s allows.",
			units.FormatDuration(limit), units.FormatDuration(limit-most), units.FormatDuration(most), name)
	}
}

func (t *telling) nodeCount() {
	asked, nearest := units.Plural(t.Nodes.Or(1), "node"), t.NearestNodeCount()
	switch {
	case nearest > t.Nodes.Or(1):
		t.say("It asks for %s, but partition %s takes only jobs with at least %d.", asked, t.In.Name, nearest)
	case nearest < t.Nodes.Or(1):
		t.say("It asks for %s, but a job in partition %s can have at most %d.", asked, t.In.Name, nearest)
	default:
		t.say("Partition %s cannot give it %s now. Slurm also says this when too many nodes are down or drained.",
			t.In.Name, asked)
	}
}

func (t *telling) largestNode() {
	if total, known := t.In.Number("TotalNodes").Get(); known && t.In.NodeCPUs.IsKnown() {
		t.say("Partition %s has %s, with up to %s and %s each.",
			t.In.Name, units.Plural(total, "node"), units.Plural(t.In.NodeCPUs.Or(0), "CPU"), t.In.NodeMemory.Or(0))
	}
}

func (t *telling) partitionSizes() {
	t.largestNode()
	if groups := t.In.Settings["AllowGroups"]; groups != "" && groups != "ALL" {
		t.say("It also takes only users of the groups %s.", list(strings.Split(groups, ",")))
	}
	if most, known := t.In.MaxMemPerCPU.Get(); known {
		t.say("A job may have at most %s for each CPU.", most)
	} else if most, known := t.In.MaxMemPerNode.Get(); known {
		t.say("A job may have at most %s on each node.", most)
	}
}
