package report

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// PartitionTimes divides a cluster's time by partition, which sreport cannot. Allocated time is the jobs'. Slurm
// keeps no history of which nodes a partition had, so Reported and Down are those of the nodes that it has today.
type PartitionTimes struct {
	// Rows are in order of month, if they are by month, and then of name.
	Rows []*ResourceTime
	// Today has the partitions that exist. It is empty where the nodes are unknown.
	Today map[string]*Members
	// Resized are the cluster's rows that today's nodes do not explain, and that so give no partition a size.
	Resized []Resize
}

// Members are the nodes that a partition has today.
type Members struct {
	Nodes []*cluster.NodeStatus
	// SharesWith names the other partitions that have some of them.
	SharesWith []string
}

// Resize is a time in which the cluster was not as large as today, or for which sreport lacks hours.
type Resize struct {
	*ResourceTime
	ByTodaysNodes units.Seconds
}

// partitionTimesOf keeps the named partitions, or else all.
func partitionTimesOf(ctx context.Context, s *app.Session, u *Utilization, named []string) *PartitionTimes {
	nodes, err := nodesToday(ctx, s)
	if err != nil {
		s.Notes.AddFailure("The partitions' sizes are unknown", err)
	}
	var outages []cluster.Outage
	hasOutages := false
	if len(nodes) > 0 {
		outages, hasOutages = outagesIn(ctx, s, u.Window)
	}
	p, held := &PartitionTimes{Today: membersOf(nodes)}, u.held(usage.Cluster|usage.Partition)
	wholes := u.Rows
	if u.Months != nil {
		wholes = u.Months
	}
	for _, whole := range wholes {
		window := u.windowOf(whole.Start)
		isSized := len(nodes) > 0 && p.checkSize(whole, capacity(nodes, whole.Kind, window))
		for _, name := range p.names(held, whole.Cluster, named) {
			row, members := &ResourceTime{Key: whole.Key, Kind: whole.Kind}, cmp.Or(p.Today[name], &Members{})
			row.Partition = name
			row.addJobs(held[row.Key])
			size := capacity(members.Nodes, row.Kind, window)
			if isSized && size > 0 {
				row.Reported = units.Known(size)
				row.Down = units.KnownIf(downTime(members.Nodes, row.Kind, window, outages), hasOutages)
			}
			if row.Kind == CPU || size > 0 || row.Allocated.Or(0) > 0 {
				p.Rows = append(p.Rows, row)
			}
		}
	}
	return p
}

func nodesToday(ctx context.Context, s *app.Session) ([]*cluster.NodeStatus, error) {
	const requests = 2 // scontrol asks for the partitions too
	return app.AskSparingly(ctx, s.Memory, "nodes today", requests,
		func(ctx context.Context) (nodes []*cluster.NodeStatus, _ error) {
			if s.Slurm.Cluster != "" && s.Accounting.Name(ctx) == "" {
				return nil, errors.New("nodes are read from one cluster at a time, so give one --cluster")
			}
			found, err := s.Slurm.NodeStatuses(ctx)
			if err != nil || len(found) == 0 {
				return nil, cmp.Or(err, errors.New("this cluster shows you no nodes (PrivateData)"))
			}
			for i := range found {
				nodes = append(nodes, &found[i])
			}
			return nodes, nil
		})
}

func membersOf(nodes []*cluster.NodeStatus) map[string]*Members {
	all := map[string]*Members{}
	for _, node := range nodes {
		for _, name := range node.Partitions {
			members := cmp.Or(all[name], &Members{})
			members.Nodes, all[name] = append(members.Nodes, node), members
			for _, other := range node.Partitions {
				if at, isListed := slices.BinarySearch(members.SharesWith, other); !isListed && other != name {
					members.SharesWith = slices.Insert(members.SharesWith, at, other)
				}
			}
		}
	}
	return all
}

// names lists the partitions that exist, and those in which a cluster's jobs ran.
func (p *PartitionTimes) names(held map[usage.Key]*usage.Tally, clusterName string, named []string) []string {
	names := slices.Collect(maps.Keys(p.Today))
	for key := range held {
		if key.Cluster == clusterName && key.Partition != "" {
			names = append(names, key.Partition)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return len(named) > 0 && !slices.Contains(named, name)
	})
}

// SizeTolerance is how far sreport's time may be from that of today's nodes, for these to stand for the past.
const SizeTolerance units.Ratio = 0.05

// checkSize reports whether today's nodes can stand for a time, and records it where they cannot.
func (p *PartitionTimes) checkSize(whole *ResourceTime, byTodaysNodes units.Seconds) bool {
	share, isKnown := whole.Share(units.Known(byTodaysNodes)).Get()
	fits := math.Abs(float64(share-1)) <= float64(SizeTolerance)
	if isKnown && !fits {
		p.Resized = append(p.Resized, Resize{whole, byTodaysNodes})
	}
	return fits
}

func (r Resource) countOn(node *cluster.NodeStatus) int {
	if r == GPU {
		return node.GPUs.Or(0)
	}
	return node.CPUs.Or(0)
}

func capacity(nodes []*cluster.NodeStatus, kind Resource, window units.Window) (all units.Seconds) {
	for _, node := range nodes {
		all += units.Times(kind.countOn(node), window.Until.Sub(window.Since))
	}
	return all
}

func downTime(
	nodes []*cluster.NodeStatus, kind Resource, window units.Window, outages []cluster.Outage,
) (all units.Seconds) {
	counts := map[string]int{}
	for _, node := range nodes {
		counts[node.Name] = kind.countOn(node)
	}
	for i := range outages {
		all += units.Times(counts[outages[i].Node], outages[i].Within(window))
	}
	return all
}
