// Package capacity sums what is free in each partition at this moment.
package capacity

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Room is an amount of each resource.
type Room struct {
	CPUs, GPUs int
	Memory     units.Bytes
}

func (r *Room) add(more Room) {
	r.CPUs, r.GPUs, r.Memory = r.CPUs+more.CPUs, r.GPUs+more.GPUs, r.Memory+more.Memory
}

// Partition is what is free in one. A node that is in several counts in each.
type Partition struct {
	cluster.Partition
	// Idle nodes are wholly free. Those that are Away are out of service, and Reserved ones are set aside.
	Nodes, Idle, Away, Reserved int
	Total, Free                 Room
	GPUs                        []cluster.GPUStock
	// Largest is what one job can have at once on one node: the most GPUs, and of those nodes the most CPUs.
	// LargestCPUs is the most CPUs on any node.
	Largest     Room
	LargestCPUs int
	// ReservedFrom is when a reservation next takes any of its nodes, if a job could last until then.
	ReservedFrom time.Time
}

// IsUp reports whether the partition starts new jobs.
func (p *Partition) IsUp() bool { return p.Settings["State"] == "UP" }

// Of sums the nodes of each partition.
func Of(
	partitions []cluster.Partition, nodes []cluster.NodeStatus, booked []sched.Reservation, now time.Time,
) []*Partition {
	reserved, next := reservedCPUs(nodes, booked, now)
	all, byName := make([]*Partition, len(partitions)), map[string]*Partition{}
	for i, p := range partitions {
		all[i] = &Partition{Partition: p}
		byName[p.Name] = all[i]
	}
	for i := range nodes {
		node := &nodes[i]
		for _, name := range node.Partitions {
			p := byName[name]
			if p == nil {
				continue
			}
			p.add(node, reserved[node.Name])
			from := next[node.Name]
			if !from.IsZero() && from.Sub(now) < p.MaxTime.Or(units.Day*365) {
				p.ReservedFrom = earlier(p.ReservedFrom, from)
			}
		}
	}
	return all
}

func earlier(known, other time.Time) time.Time {
	if known.IsZero() || other.Before(known) {
		return other
	}
	return known
}

// reservedCPUs returns how many of each node's CPUs are reserved now, and when its next reservation begins.
// Slurm does not list where a reservation of single cores has them, so they are spread evenly.
func reservedCPUs(
	nodes []cluster.NodeStatus, booked []sched.Reservation, now time.Time,
) (map[string]int, map[string]time.Time) {
	cpus, reserved, next := map[string]int{}, map[string]int{}, map[string]time.Time{}
	for i := range nodes {
		cpus[nodes[i].Name] = nodes[i].CPUs.Or(0)
	}
	for _, r := range booked {
		names, err := hostlist.Expand(r.Nodes)
		if err != nil || !r.End.After(now) {
			continue
		}
		whole := 0
		for _, name := range names {
			whole += cpus[name]
		}
		for _, name := range names {
			switch taken := r.CPUs.Or(whole); {
			case r.Start.After(now):
				next[name] = earlier(next[name], r.Start)
			case taken >= whole:
				reserved[name] += cpus[name]
			default:
				reserved[name] += (taken + len(names) - 1) / len(names)
			}
		}
	}
	return reserved, next
}

func (p *Partition) add(node *cluster.NodeStatus, reservedCPUs int) {
	total := Room{CPUs: node.CPUs.Or(0), Memory: max(node.Memory.Or(0)-node.SystemMemory, 0)}
	free := Room{
		CPUs:   max(total.CPUs-node.AllocatedCPUs.Or(0)-reservedCPUs, 0),
		Memory: max(total.Memory-node.AllocatedMemory.Or(0), 0),
	}
	isOpen := false
	switch {
	case !node.TakesJobs():
		p.Away++
	case node.Has("RESERVED") || node.Has("MAINTENANCE") || reservedCPUs > 0 && reservedCPUs >= total.CPUs:
		p.Reserved++
	default:
		isOpen = p.IsUp()
	}
	for _, stock := range node.Stock() {
		total.GPUs, free.GPUs = total.GPUs+stock.Total, free.GPUs+stock.Free
		if !isOpen {
			stock.Free = 0
		}
		p.addGPUs(stock)
	}
	p.Nodes++
	p.Total.add(total)
	if !isOpen {
		return
	}
	p.Free.add(free)
	if free == total && !node.IsBusy() {
		p.Idle++
	}
	p.offer(free, total)
}

func (p *Partition) addGPUs(stock cluster.GPUStock) {
	at, found := slices.BinarySearchFunc(p.GPUs, stock, func(a, b cluster.GPUStock) int {
		return cmp.Compare(a.Model, b.Model)
	})
	if !found {
		p.GPUs = slices.Insert(p.GPUs, at, cluster.GPUStock{Model: stock.Model})
	}
	p.GPUs[at].Total, p.GPUs[at].Free = p.GPUs[at].Total+stock.Total, p.GPUs[at].Free+stock.Free
}

// offer considers a node for the largest job, which needs a CPU and some memory whatever else it needs.
func (p *Partition) offer(free, total Room) {
	free.CPUs = min(free.CPUs, p.Number("MaxCPUsPerNode").Or(free.CPUs))
	free.Memory = min(free.Memory, p.MaxMemPerNode.Or(free.Memory))
	if free.CPUs == 0 || free.Memory == 0 && total.Memory > 0 {
		return
	}
	p.LargestCPUs = max(p.LargestCPUs, free.CPUs)
	if cmp.Or(free.GPUs-p.Largest.GPUs, free.CPUs-p.Largest.CPUs, cmp.Compare(free.Memory, p.Largest.Memory)) > 0 {
		p.Largest = free
	}
}
