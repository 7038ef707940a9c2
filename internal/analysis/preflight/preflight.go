// Package preflight judges a job before it is submitted. Slurm's own trial decides whether the job is accepted. That
// trial ignores time limits and quotas, so whether an accepted job can ever start is worked out here.
package preflight

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Effect is what a problem does to the job. It appears in JSON.
type Effect string

// The effects.
const (
	Refused     Effect = "refused"
	NeverStarts Effect = "never_starts"
	Warning     Effect = "warning"
)

// The problems that only a cluster shows.
const (
	SlurmRefuses    sbatch.Code = "slurm_refuses"
	NoSuchPartition sbatch.Code = "unknown_partition"
	PartitionDown   sbatch.Code = "partition_down"
	NodesAway       sbatch.Code = "nodes_unavailable"
	OverMaxTime     sbatch.Code = "over_partition_time"
	OverMaxNodes    sbatch.Code = "over_partition_nodes"
	UnderMinNodes   sbatch.Code = "under_partition_nodes"
	OverPartition   sbatch.Code = "larger_than_partition"
	OverNode        sbatch.Code = "larger_than_node"
	OverArraySize   sbatch.Code = "array_too_large"
	OverLimit       sbatch.Code = "over_limit"
	OverQuota       sbatch.Code = "over_quota"
)

// Problem is a mistake, or a request above what is allowed.
type Problem struct {
	sbatch.Mistake
	Effect Effect
	// Asked is beyond Bound in the Partition, or in the Quota if there is one. Key says what they count.
	Partition    string
	Key          limits.Key
	Asked, Bound limits.Amount
	Quota        *quota.Quota
	// Choices are the names that exist, and Said is Slurm's own lines.
	Choices, Said []string
}

// Case is all that is known of a job and its cluster. With no cluster, only the first three are set.
type Case struct {
	Request  sbatch.Request
	Options  []sbatch.Given
	Mistakes []sbatch.Mistake
	// IsHeterogeneous says that the request is only the first component's.
	IsHeterogeneous bool

	// Trial is Slurm's answer to the job as it is written, and Elsewhere that for each other partition.
	Trial        *sched.Trial
	Elsewhere    map[string]sched.Trial
	Facts        cluster.Facts
	Nodes        []cluster.NodeStatus
	Reservations []sched.Reservation
	// Rules is nil where the limits are unknown.
	Rules              *quota.Rules
	User, Account, QOS string
}

// Verdict is what would become of the job.
type Verdict struct {
	Problems []Problem
	// Accepted is whether sbatch would take it. With no cluster, it is known only for a script that is refused.
	Accepted units.Maybe[bool]
	// IsMisread says that sbatch cannot read the request, so that nothing is known of its size.
	IsMisread bool
	// Places has the job's own partitions first.
	Places []Place
	// Tasks is the size of an array, or 1. CPUs, GPUs and TimeLimit are each task's, with Slurm's defaults.
	Tasks      int
	CPUs, GPUs units.Maybe[int]
	TimeLimit  units.Maybe[time.Duration]
	// Quotas are those that the job would spend.
	Quotas []*quota.Quota
}

// Place is how the job would fare in one partition.
type Place struct {
	Partition string
	IsAsked   bool
	// Start is zero where it is unknown. Obstacle is why the job would not start there, or nil.
	Start    time.Time
	Obstacle *Problem
}

// IsStopped reports whether the job would be refused, or never start.
func (v *Verdict) IsStopped() bool { return firstStop(v.Problems) != nil }

// Held returns what all the tasks are charged for a resource, if each runs for so long.
func (v *Verdict) Held(count units.Maybe[int], each units.Maybe[time.Duration]) units.Maybe[units.Seconds] {
	return units.KnownIf(units.Times(count.Or(0)*v.Tasks, each.Or(0)), count.IsKnown() && each.IsKnown())
}

func firstStop(problems []Problem) *Problem {
	if at := slices.IndexFunc(problems, func(p Problem) bool { return p.Effect != Warning }); at >= 0 {
		return &problems[at]
	}
	return nil
}

// Judge gives the verdict.
func (c *Case) Judge() Verdict {
	v := Verdict{Tasks: max(c.tasks().Count(), 1), Problems: c.mistakes()}
	v.IsMisread = slices.ContainsFunc(v.Problems, func(p Problem) bool { return p.Effect == Refused })
	if !v.IsMisread {
		c.measure(&v)
	}
	switch {
	case v.IsMisread:
		v.Accepted = units.Known(false)
	case c.Trial != nil:
		c.place(&v)
	}
	// Those with no line go last.
	slices.SortStableFunc(v.Problems, func(a, b Problem) int { return cmp.Compare(uint(a.Line-1), uint(b.Line-1)) })
	return v
}

func (c *Case) tasks() job.Tasks {
	tasks, _ := job.ParseTasks(sbatch.ValueOf(c.Options, sbatch.Array)) //nolint:errcheck // Slurm refuses a wrong one
	return tasks
}

// mistakes lets Slurm overrule sfit, since a site's plugins and later releases add options and forms of value.
func (c *Case) mistakes() (problems []Problem) {
	const createsFolders = 2302
	isRead := c.Trial != nil && (!c.Trial.IsRefused() || c.Trial.HasNoNodes)
	for _, mistake := range c.Mistakes {
		p := Problem{Mistake: mistake, Effect: Warning}
		switch code := mistake.Code; {
		case isRead && (code == sbatch.SingleDash || code == sbatch.SpacedEquals): // it is read, but as something else
		case isRead && (code.IsRefused() || code == sbatch.UnknownOption):
			continue
		case code == sbatch.NoOutputFolder && c.Facts.Version() >= createsFolders:
			continue
		case code.IsRefused():
			p.Effect = Refused
		case code == sbatch.OutputIsAFolder, code == sbatch.OutputUnwritable,
			code == sbatch.NoOutputFolder && c.Facts.Version() != 0:
			p.Effect = NeverStarts
		}
		problems = append(problems, p)
	}
	return problems
}

func (c *Case) measure(v *Verdict) {
	if c.IsHeterogeneous {
		return
	}
	r, size := &c.Request, c.Request.Size()
	v.CPUs, v.GPUs = units.KnownIf(size.CPUs, !r.Tied && !r.Exclusive), units.KnownIf(size.GPUs, !r.Tied)
	if c.Trial != nil {
		v.CPUs = units.Max(c.Trial.CPUs, v.CPUs)
	}
	v.TimeLimit = r.TimeLimit
	if asked := c.Asked(); len(asked) > 0 && !v.TimeLimit.IsKnown() {
		v.TimeLimit = c.defaultTime(c.Facts.Partition(asked[0]))
	}
}
