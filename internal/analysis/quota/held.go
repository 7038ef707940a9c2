package quota

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// CountHeld counts in each quota the waiting jobs that Slurm holds at it. A reason names only a kind of limit, so of
// several that bind a job, the one with least left is taken.
func (r *Rules) CountHeld(quotas []Quota, queue []*sched.Entry) {
	type owner struct {
		limits.Key
		scope                    Scope
		name, account, partition string
	}
	ownerOf := func(q *Quota) owner { return owner{q.Key, q.Scope, q.Name, q.Account, q.Partition} }
	waiting, held := map[waiter]int{}, map[owner]int{}
	for _, e := range queue {
		if e.State.IsWaiting() && e.Reason.Family() == sched.BudgetSpent {
			waiting[waiter{e.User, e.Account, e.Partitions()[0], e.QOS, e.Reason}] += e.ID.Count()
		}
	}
	for w, count := range waiting {
		if q := r.holding(w); q != nil {
			held[ownerOf(q)] += count
		}
	}
	for i := range quotas {
		quotas[i].Held = held[ownerOf(&quotas[i])]
	}
}

type waiter struct {
	user, account, partition, qos string
	reason                        sched.Reason
}

func (r *Rules) holding(w waiter) (tightest *Quota) {
	named, _ := w.reason.Limit()
	for _, q := range r.ForJob(w.user, w.account, w.partition, w.qos) {
		if q.IsNamedBy(named) && (tightest == nil || q.Left().Or(0) < tightest.Left().Or(0)) {
			tightest = &q
		}
	}
	return tightest
}

// IsNamedBy reports whether a waiting reason may mean this limit.
func (q *Quota) IsNamedBy(l sched.NamedLimit) bool {
	isFamily := strings.HasSuffix(string(l.Resource), "/") || l.Resource == ""
	isResource := q.Resource == l.Resource || isFamily && strings.HasPrefix(string(q.Resource), string(l.Resource))
	return q.Kind == l.Kind && (q.Scope == OfQOS) == l.OfQOS && isResource
}
