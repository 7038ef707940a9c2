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

func (c *Case) leastTime() units.Maybe[time.Duration] {
	return c.Request.TimeMin.Else(c.Request.TimeLimit)
}

func (c *Case) defaultTime(p cluster.Partition) units.Maybe[time.Duration] {
	if usual, err := units.ParseTimeLimit(p.Settings["DefaultTime"]); err == nil && usual.IsKnown() {
		return usual
	}
	longest := p.MaxTime
	for _, limit := range c.limitsFor(p.Name, &sched.Trial{}, p.MaxTime) {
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
	cpus, all := c.Request.Size().CPUs, p.Number("TotalCPUs")
	add(nodes <= most && cpus > all.Or(cpus) && c.Request.Size().CPUsPerNode <= p.NodeCPUs.Or(0), "-",
		c.beyond(OverPartition, NeverStarts, limits.Key{Resource: limits.CPU}, limits.Amount(cpus), limits.Amount(all.Or(0))))
	add(p.Settings["State"] == "DOWN", "-", c.about(PartitionDown, Warning, sbatch.Partition))
	return problems
}

// overNodes finds what no node of the partition has.
func (c *Case) overNodes(p cluster.Partition) (problems []Problem) {
	add := func(resource limits.Resource, asked int, most units.Maybe[int]) {
		if bound, known := most.Get(); known && asked > bound {
			problem := c.beyond(OverNode, Refused, limits.Key{Resource: resource}, limits.Amount(asked), limits.Amount(bound))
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
		count := 0
		for _, stock := range node.Stock() {
			count += stock.Total
		}
		gpus = units.Max(gpus, units.KnownIf(count, slices.Contains(node.Partitions, p.Name)))
	}
	add(limits.CPU, size.CPUsPerNode, p.NodeCPUs)
	add(limits.Memory, int(size.MemoryPerNode.Or(0)/units.MiB), units.NonZero(int(memory.Or(0)/units.MiB)))
	add(limits.GPU, size.GPUsPerNode, gpus)
	return problems
}

// isOnlyAway reports whether the partition has enough nodes that suit the job, but some are out of service or reserved.
func (c *Case) isOnlyAway(p cluster.Partition) bool {
	size, named := c.Request.Size(), sbatch.ValueOf(c.Options, "nodelist")
	var suiting, present, presentCPUs int
	for i := range c.Nodes {
		node := &c.Nodes[i]
		isAway := !node.TakesJobs() || slices.ContainsFunc(c.Reservations, func(r sched.Reservation) bool {
			return r.Name != sbatch.ValueOf(c.Options, "reservation") && hostlist.Contains(r.Nodes, node.Name)
		})
		switch {
		case !slices.Contains(node.Partitions, p.Name) || !c.suits(node, size):
		case isAway && hostlist.Contains(named, node.Name):
			return true
		case isAway:
			suiting++
		default:
			suiting, present, presentCPUs = suiting+1, present+1, presentCPUs+node.CPUs.Or(0)
		}
	}
	return suiting >= size.Nodes && present < suiting && (present < size.Nodes || presentCPUs < size.CPUs)
}

// suits takes a constraint with brackets for met by any of its features.
func (c *Case) suits(node *cluster.NodeStatus, size sbatch.Size) bool {
	constraint, gpus := sbatch.ValueOf(c.Options, "constraint"), 0
	features := strings.FieldsFunc(constraint, func(r rune) bool { return strings.ContainsRune("&,|[]()*", r) })
	lacking := slices.DeleteFunc(slices.Clone(features), func(name string) bool {
		return slices.Contains(node.Features, name)
	})
	for _, stock := range node.Stock() {
		if model := c.Request.GPUModel(); model == "" || model == stock.Model {
			gpus += stock.Total
		}
	}
	return node.CPUs.Or(0) >= size.CPUsPerNode && node.Memory.Or(0) >= size.MemoryPerNode.Or(0) &&
		gpus >= size.GPUsPerNode &&
		(len(lacking) == 0 || strings.ContainsAny(constraint, "|[") && len(lacking) < len(features))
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

// limitsIn counts a job that names no time with its default one, which Slurm shortens to fit only under DenyOnLimit.
func (c *Case) limitsIn(partition string, trial *sched.Trial) []*queue.Limit {
	length := c.leastTime()
	if c.Rules != nil && !c.Rules.FindQOS(c.QOS).Has("DenyOnLimit") {
		length = length.Else(c.defaultTime(c.Facts.Partition(partition)))
	}
	return c.limitsFor(partition, trial, length)
}

func (c *Case) limitsFor(partition string, trial *sched.Trial, length units.Maybe[time.Duration]) []*queue.Limit {
	size := c.Request.Size()
	e := &sched.Entry{User: c.User, Account: c.Account, Partition: partition, QOS: c.QOS, TimeLimit: length}
	e.Resources = job.Resources{
		CPUs: units.Known(max(trial.CPUs.Or(0), size.CPUs)), Nodes: units.Known(size.Nodes), Memory: size.Memory,
		GPUs: units.KnownIf(size.GPUs, !c.Request.Tied), GPUType: c.Request.GPUModel(),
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
