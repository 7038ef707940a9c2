package preflight

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var wallTime = limits.Key{Kind: limits.MaxWallPJ, Resource: limits.Wall}

// about starts a problem at the first of some options that was given.
func (c *Case) about(code sbatch.Code, effect Effect, options ...string) Problem {
	p := Problem{Mistake: sbatch.Mistake{Code: code}, Effect: effect}
	for _, name := range options {
		if given, found := sbatch.Last(c.Options, name); found {
			p.Line, p.Written = given.Line, given.String()
			break
		}
	}
	return p
}

// beyond is a problem of size, at the option that asks for the resource.
func (c *Case) beyond(code sbatch.Code, effect Effect, key limits.Key, asked, bound limits.Amount) Problem {
	options := []string{c.Request.GPUOption.Name}
	switch {
	case key.Kind.IsTime():
		options = []string{sbatch.TimeMin, sbatch.Time}
	case key.Resource == limits.CPU:
		options = []string{sbatch.CPUsPerTask, sbatch.TasksPerNode, sbatch.Tasks}
	case key.Resource == limits.Memory:
		options = []string{c.Request.MemoryOption}
	case key.Resource == limits.Node:
		options = []string{sbatch.Nodes}
	case key.Resource == limits.Jobs:
		options = []string{sbatch.Array}
	}
	p := c.about(code, effect, options...)
	p.Key, p.Asked, p.Bound = key, asked, bound
	return p
}

// leastTime is unknown where the job names none: Slurm then chooses one that fits.
func (c *Case) leastTime() units.Maybe[time.Duration] {
	return c.Request.TimeMin.Else(c.Request.TimeLimit)
}

func (c *Case) defaultTime(p cluster.Partition) units.Maybe[time.Duration] {
	if usual, err := units.ParseTimeLimit(p.Settings["DefaultTime"]); err == nil && usual.IsKnown() {
		return usual
	}
	longest := p.MaxTime
	for _, limit := range c.limitsIn(p.Name, &sched.Trial{}) {
		if wall := limit.Limit.Seconds().Duration(); limit.Kind == limits.MaxWallPJ {
			longest = units.Known(min(wall, longest.Or(wall)))
		}
	}
	return longest
}

// overPartition finds the partition's own limits that hold the job. A QOS can lift each of them.
func (c *Case) overPartition(p cluster.Partition) (problems []Problem) {
	var qos *limits.QOS
	if c.Rules != nil {
		qos = c.Rules.FindQOS(c.QOS)
	}
	add := func(isOver bool, liftedBy string, problem Problem) {
		if problem.Partition = p.Name; isOver && !qos.Has(liftedBy) {
			problems = append(problems, problem)
		}
	}
	minutes := func(d units.Maybe[time.Duration]) limits.Amount { return limits.Amount(d.Or(0).Minutes()) }
	asked, longest := minutes(c.leastTime()), minutes(p.MaxTime)
	add(p.MaxTime.IsKnown() && asked > longest && sbatch.ValueOf(c.Options, "reservation") == "", "PartitionTimeLimit",
		c.beyond(OverMaxTime, NeverStarts, wallTime, asked, longest))
	nodes, key := c.Request.Size().Nodes, limits.Key{Resource: limits.Node}
	most, least := p.MostNodes().Or(nodes), p.Number("MinNodes").Or(0)
	add(nodes > most, "PartitionMaxNodes",
		c.beyond(OverMaxNodes, NeverStarts, key, limits.Amount(nodes), limits.Amount(most)))
	add(c.Request.Nodes.IsKnown() && !c.Request.HasNodeRange && nodes < least, "PartitionMinNodes",
		c.beyond(UnderMinNodes, NeverStarts, key, limits.Amount(nodes), limits.Amount(least)))
	add(p.Settings["State"] == "DOWN", "-", c.about(PartitionDown, Warning, sbatch.Partition))
	return problems
}

// overNodes finds what no node of the partition has.
func (c *Case) overNodes(p cluster.Partition) (problems []Problem) {
	add := func(code sbatch.Code, resource limits.Resource, asked int, most units.Maybe[int]) {
		if bound, known := most.Get(); known && asked > bound {
			problem := c.beyond(code, Refused, limits.Key{Resource: resource}, limits.Amount(asked), limits.Amount(bound))
			problem.Partition = p.Name
			problems = append(problems, problem)
		}
	}
	size, memory := c.Request.Size(), p.NodeMemory
	if allowed, isSet := p.MaxMemPerNode.Get(); isSet {
		memory = units.Known(min(allowed, memory.Or(allowed)))
	}
	var gpus units.Maybe[int]
	for _, node := range c.Nodes {
		if slices.Contains(node.Partitions, p.Name) && c.Facts.CountsGPUs() {
			gpus = units.Known(max(gpus.Or(0), node.GPUs.Or(0)))
		}
	}
	add(OverNode, limits.CPU, size.CPUsPerNode, p.NodeCPUs)
	add(OverNode, limits.Memory, int(size.MemoryPerNode.Or(0)/units.MiB), units.NonZero(int(memory.Or(0)/units.MiB)))
	add(OverNode, limits.GPU, size.GPUsPerNode, gpus)
	if len(problems) == 0 && size.Nodes <= p.MostNodes().Or(size.Nodes) {
		add(OverPartition, limits.CPU, size.CPUs, p.Number("TotalCPUs"))
	}
	return problems
}

// isOnlyAway reports whether the partition has enough nodes of the job's size, but too few of them in service.
func (c *Case) isOnlyAway(p cluster.Partition) bool {
	size, named := c.Request.Size(), sbatch.ValueOf(c.Options, "nodelist")
	var nodes, inService, cpusInService int
	for _, node := range c.Nodes {
		fits := node.CPUs.Or(0) >= size.CPUsPerNode && node.Memory.Or(0) >= size.MemoryPerNode.Or(0) &&
			node.GPUs.Or(0) >= size.GPUsPerNode
		if !fits || !slices.Contains(node.Partitions, p.Name) {
			continue
		}
		if node.IsOutOfService() && hostlist.Contains(named, node.Name) {
			return true
		}
		if nodes++; !node.IsOutOfService() {
			inService, cpusInService = inService+1, cpusInService+node.CPUs.Or(0)
		}
	}
	return nodes >= size.Nodes && inService < nodes && (inService < size.Nodes || cpusInService < size.CPUs)
}

func (c *Case) unknownPartitions() (problems []Problem) {
	var names []string
	for _, p := range c.Facts.Partitions {
		names = append(names, p.Name)
	}
	for _, name := range c.Asked() {
		if len(names) > 0 && !slices.Contains(names, name) {
			p := c.about(NoSuchPartition, Refused, sbatch.Partition)
			p.Partition, p.Choices = name, names
			problems = append(problems, p)
		}
	}
	return problems
}

func (c *Case) overArraySize() []Problem {
	size, err := strconv.Atoi(c.Facts.Setting("MaxArraySize"))
	highest := -1
	for index := range c.tasks().All() {
		highest = int(index)
	}
	if err != nil || highest < size {
		return nil
	}
	key := limits.Key{Resource: limits.Jobs}
	return []Problem{c.beyond(OverArraySize, Refused, key, limits.Amount(highest), limits.Amount(size-1))}
}

func (c *Case) limitsIn(partition string, trial *sched.Trial) []*queue.Limit {
	size := c.Request.Size()
	e := &sched.Entry{User: c.User, Account: c.Account, Partition: partition, QOS: c.QOS, TimeLimit: c.leastTime()}
	e.Resources = job.Resources{
		CPUs: units.Known(max(trial.CPUs.Or(0), size.CPUs)), Nodes: units.Known(size.Nodes), Memory: size.Memory,
		GPUs: units.KnownIf(size.GPUs, !c.Request.Tied),
	}
	if parts := strings.Split(c.Request.GPUOption.Value, ":"); len(parts) > 1 && parts[len(parts)-2] != "gpu" {
		e.GPUType = parts[len(parts)-2]
	}
	if partition == "" {
		return nil
	}
	return queue.LimitsOn(e, c.Rules)
}

func (c *Case) spent(partition string, trial *sched.Trial) (quotas []*quota.Quota) {
	for _, limit := range c.limitsIn(partition, trial) {
		if limit.Kind.IsSpent() && limit.Asked > 0 {
			quotas = append(quotas, limit.Quota)
		}
	}
	return quotas
}

// overLimits finds the limits of the association and the QOS that the job can never meet, and the quotas that it
// may exhaust. A limit that only running jobs fill is the usual wait, and no problem.
func (c *Case) overLimits(partition string, trial *sched.Trial) (problems []Problem) {
	tasks := limits.Amount(max(c.tasks().Count(), 1))
	for _, limit := range c.limitsIn(partition, trial) {
		needed, left := limit.Needed.Or(0), limit.Left().Or(limit.Limit)
		var p Problem
		switch {
		case strings.Contains(string(limit.Kind), "Submit") && trial.IsRefused() && tasks > left:
			p = c.beyond(OverLimit, Refused, limit.Key, tasks, left)
		case limit.Kind.IsSpent() && limit.Asked > 0 && limit.IsEnforced() && (needed*tasks > left || left == 0):
			p = c.beyond(OverQuota, quotaEffect(limit), limit.Key, needed*tasks, left)
		case !limit.Kind.IsSpent() && limit.Blocks && (limit.Kind.IsPerJob() || needed > limit.Limit):
			p = c.beyond(OverLimit, NeverStarts, limit.Key, needed, limit.Limit)
		default:
			continue
		}
		p.Quota = limit.Quota
		problems = append(problems, p)
	}
	return problems
}

func quotaEffect(limit *queue.Limit) Effect {
	needed := max(limit.Needed.Or(0), 1)
	if !limit.Policy.IsSafe {
		needed = 1
	}
	comesBack := limit.Policy.HalfLife > 0 || !limit.Policy.Reset.Next(time.Time{}).IsZero()
	if needed > limit.Limit || !comesBack && limit.Used.Or(0)+needed > limit.Limit {
		return NeverStarts
	}
	return Warning
}
