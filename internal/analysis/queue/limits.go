package queue

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ownLimits returns those that Slurm checks for the job.
func (q *inquiry) ownLimits() []quota.Quota { return q.limitsIn(q.Partitions()[0], q.QOS) }

func (q *inquiry) limitsIn(partition, qos string) []quota.Quota {
	if q.Limits == nil || !q.Limits.Policy.IsEnforced {
		return nil
	}
	return q.Limits.ForJob(q.User, q.Account, partition, qos)
}

// holds returns how much of a resource the job asks for.
func (q *inquiry) holds(resource limits.Resource) units.Maybe[limits.Amount] {
	if listed := resource.In(q.TRES); listed.Or(0) > 0 {
		return listed
	}
	return resource.Of(q.Resources).Else(resource.In(q.TRES))
}

// needs returns what the job would add to a limit.
func (q *inquiry) needs(limit *quota.Quota) units.Maybe[limits.Amount] {
	held, known := q.holds(limit.Resource).Get()
	switch {
	case limit.Kind == limits.MaxTRESPN:
		held = limits.Amount(math.Ceil(float64(held) / float64(max(q.Nodes.Or(1), 1))))
	case limit.Kind.IsTime():
		held *= limits.Amount(q.TimeLimit.Or(0).Minutes() * limit.Factor)
		known = known && q.TimeLimit.IsKnown()
	}
	return units.KnownIf(held, known)
}

// blocks repeats Slurm's test of one limit.
func (q *inquiry) blocks(limit *quota.Quota) bool {
	needed, known := q.needs(limit).Get()
	switch {
	case strings.Contains(string(limit.Kind), "Submit"):
		return false // it refuses a submission, and holds nothing
	case limit.Kind == limits.MinTRESPJ:
		return known && needed < limit.Limit
	case limit.Kind.IsSpent() && limit.Used.Or(0) >= limit.Limit:
		return true
	case limit.Kind.IsSpent() && !limit.Policy.IsSafe:
		return false
	}
	return known && needed > limit.Left().Or(limit.Limit)
}

// longestFit returns the longest time limit that one limit allows now. It is unknown where any would do.
func (q *inquiry) longestFit(limit *quota.Quota) units.Maybe[time.Duration] {
	perMinute := float64(q.holds(limit.Resource).Or(0)) * limit.Factor
	switch {
	case limit.Kind.IsSpent() && limit.Used.Or(0) >= limit.Limit:
		return units.Known[time.Duration](0)
	case !limit.Kind.IsTime() || perMinute == 0 || limit.Kind.IsSpent() && !limit.Policy.IsSafe:
		return units.Maybe[time.Duration]{}
	}
	return units.Known(units.Seconds(math.Floor(float64(limit.Left().Or(limit.Limit))/perMinute) * 60).Duration())
}

// findLimit returns the limit that the reason names, in any of the job's partitions.
func (q *inquiry) findLimit() (limit *quota.Quota, stillBlocks bool) {
	named, _ := q.Reason.Limit()
	for _, partition := range q.Partitions() {
		for _, candidate := range q.limitsIn(partition, q.QOS) {
			switch {
			case q.Reason.Key() == sched.SomeLimit && q.blocks(&candidate):
				return &candidate, true
			case !candidate.IsNamedBy(named):
			case q.blocks(&candidate):
				return &candidate, true
			case limit == nil:
				limit = &candidate
			}
		}
	}
	return limit, false
}

func (q *inquiry) isBlockedIn(partition, qos string) bool {
	return slices.ContainsFunc(q.limitsIn(partition, qos), func(limit quota.Quota) bool { return q.blocks(&limit) })
}
