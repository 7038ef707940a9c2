package advice

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	slurm "github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Holder is what sets a limit.
type Holder struct {
	// Kind is "partition", "qos" or "association".
	Kind, Name string
}

// ceiling is the most that may be asked of a resource. Zero is no limit.
type ceiling struct {
	amount float64
	Holder
}

func (c *ceiling) lower(amount float64, holder Holder) {
	if amount > 0 && (c.amount == 0 || amount < c.amount) {
		*c = ceiling{amount, holder}
	}
}

// place is where a job is sent, which decides its limits.
type place struct{ partition, account, qos string }

// limits are those that a request must keep to. Zero is no limit.
type limits struct {
	partition      [resources]ceiling
	quotas         []quota.Quota
	memoryPerCPU   units.Bytes
	threadsPerCore int
	billsMemory    bool
}

func (h *History) limitsAt(at place) *limits {
	if known := h.limits[at]; known != nil {
		return known
	}
	l, rules := &limits{}, h.options.Rules
	for _, p := range partitionsNamed(h.options.Facts, at.partition) {
		l.addPartition(h.options.Facts, &p)
		if rules != nil && rules.Policy.IsEnforced {
			l.quotas = append(l.quotas, rules.ForJob(h.user, at.account, p.Name, at.qos)...)
		}
	}
	if rules != nil && cmp.Or(rules.FindQOS(at.qos), &slurm.QOS{}).Has("PartitionTimeLimit") {
		l.partition[wallTime] = ceiling{}
	}
	h.limits[at] = l
	return l
}

// partitionsNamed returns those of a comma list, or the default one.
func partitionsNamed(facts *cluster.Facts, names string) []cluster.Partition {
	return where(facts.Partitions, func(p cluster.Partition) bool {
		return names == "" && p.IsDefault || slices.Contains(strings.Split(names, ","), p.Name)
	})
}

func (l *limits) addPartition(facts *cluster.Facts, p *cluster.Partition) {
	perNode, perCPU := p.MaxMemPerNode, p.MaxMemPerCPU
	if !perNode.IsKnown() && !perCPU.IsKnown() {
		perNode, perCPU = facts.Size("MaxMemPerNode"), facts.Size("MaxMemPerCPU")
	}
	holder := Holder{"partition", p.Name}
	l.partition[wallTime].lower(p.MaxTime.Or(0).Seconds(), holder)
	l.partition[memory].lower(float64(tighter(perNode.Or(0), p.NodeMemory.Or(0))), holder)
	l.memoryPerCPU = tighter(l.memoryPerCPU, perCPU.Or(0))
	l.threadsPerCore = max(l.threadsPerCore, p.ThreadsPerCore.Or(0))
	l.billsMemory = l.billsMemory || strings.Contains(strings.ToLower(p.Settings["TRESBillingWeights"]), "mem=")
}

// ceilingFor returns the tightest limit on a job of a size. One on all of a user's or an account's jobs together binds
// a single job too.
func (l *limits) ceilingFor(r resource, s shape) ceiling {
	c := l.partition[r]
	held := map[slurm.Resource]float64(nil)
	if len(l.quotas) > 0 {
		held = map[slurm.Resource]float64{
			slurm.Wall: 1, slurm.CPU: float64(s.cpus), slurm.Node: float64(s.nodes), slurm.GPU: float64(s.gpus),
			slurm.Memory: float64(s.memoryPerNode/units.MiB) * float64(s.nodes),
		}
	}
	for i := range l.quotas {
		q := &l.quotas[i]
		holder := Holder{"association", cmp.Or(q.Account, q.Name)}
		if q.Scope == quota.OfQOS {
			holder = Holder{"qos", q.Name}
		}
		switch {
		case q.Kind.IsSpent() || q.Kind == slurm.MinTRESPJ:
		case r == wallTime && q.Kind.IsTime() && held[q.Resource] > 0:
			c.lower(float64(q.Limit.Seconds())/held[q.Resource], holder)
		case r == memory && q.Resource == slurm.Memory && q.Kind == slurm.MaxTRESPN:
			c.lower(float64(q.Limit.Bytes()), holder)
		case r == memory && q.Resource == slurm.Memory && !q.Kind.IsTime():
			c.lower(float64(q.Limit.Bytes())/float64(s.nodes), holder)
		}
	}
	return c
}

// roomierPartition names the partition with the lowest limit that holds an amount, and the request otherwise.
func (h *History) roomierPartition(p *plan, r resource, amount float64) string {
	var best ceiling
	at := p.request.place.Value()
	for _, other := range h.options.Facts.Partitions {
		l, holds := h.limitsAt(place{other.Name, at.account, at.qos}), true
		for each := range resources {
			most, wanted := l.ceilingFor(each, p.request.shape).amount, p.answers[each].limit
			if each == r {
				wanted = amount
			}
			holds = holds && (most == 0 || most >= wanted)
		}
		hasGPUs := strings.Contains(other.Settings["TRES"], "gres/gpu")
		fitsCPUs := other.NodeCPUs.Or(p.request.cpus)*p.request.nodes >= p.request.cpus
		if holds && fitsCPUs && hasGPUs == (p.request.gpus > 0) {
			best.lower(cmp.Or(l.partition[r].amount, math.MaxFloat64), Holder{Name: other.Name})
		}
	}
	return best.Name
}

func tighter[T units.Number](a, b T) T { return cmp.Or(min(a, b), max(a, b)) }
