package why

import (
	"cmp"
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
)

// ownLimit tells of the limit that the reason names.
func (t *telling) ownLimit() { t.limit(cmp.Or(t.FirstLimit, t.Limit)) }

func (t *telling) limit(l *queue.Limit) {
	switch {
	case l == nil:
		t.say("A limit holds it: %s. sfit cannot see that limit's figures.", t.words(t.Reason))
	case !l.Blocks:
		t.say("Slurm last held it at a limit of %s (%s), which has room for %s.",
			LimitOwner(l.Quota), LimitSetting(l.Quota), l.Format(l.Left().Or(l.Limit)))
	case l.Kind.IsSpent():
		t.overBudget(l)
	case l.Kind.IsPerJob():
		t.outOfBounds(l)
	default:
		t.inUse(l)
	}
}

// request writes how a need for time comes about: "8 CPUs for 1d".
func (t *telling) request(l *queue.Limit) string {
	text := cmp.Or(TimeLimit(t.Entry), "an unlimited time")
	if l.Resource != limits.Wall {
		text = limits.Key{Resource: l.Resource}.Format(l.Asked) + " for " + text
	}
	if l.Factor != 1 {
		text += fmt.Sprintf(", times the QOS's usage factor of %g", l.Factor)
	}
	return text
}

func (t *telling) overBudget(l *queue.Limit) {
	needed, left := l.Needed.Or(0), l.Left().Or(0)
	t.say("The quota of %s has %s left (%s, in minutes).",
		LimitOwner(l.Quota), PartOf(l.Quota, left), LimitSetting(l.Quota))
	if committed := l.Committed.Or(0); committed > 0 {
		t.say("Past jobs used %s, and running jobs may still use %s.", l.Format(l.Used.Or(0)), l.Format(committed))
	}
	if l.Policy.IsSafe && needed > left {
		t.say("The job must fit whole, and could use %s (%s): %s too much.",
			l.Format(needed), t.request(l), l.Format(needed-left))
	}
}

func (t *telling) outOfBounds(l *queue.Limit) {
	needed, bound := l.Format(l.Needed.Or(0)), l.Format(l.Limit)
	owner, setting := LimitOwner(l.Quota), LimitSetting(l.Quota)
	switch {
	case l.Kind == limits.MinTRESPJ:
		t.say("It asks for %s, but %s takes only jobs with at least %s (%s).", needed, owner, bound, setting)
		return
	case l.Kind == limits.MaxTRESMinsPJ:
		t.say("It could use %s (%s).", needed, t.request(l))
	case l.Kind == limits.MaxWallPJ && l.Factor != 1:
		t.say("Slurm counts %s for it (%s).", needed, t.request(l))
	case l.Kind == limits.MaxTRESPN:
		t.say("It asks for %s on each node.", needed)
	default:
		t.say("It asks for %s.", needed)
	}
	if l.Scope == quota.OfUser {
		owner = "account " + l.Account
	}
	t.say("That is %s over the %s that %s allows one job (%s).", l.Format(l.Needed.Or(0)-l.Limit), bound, owner, setting)
}

func (t *telling) inUse(l *queue.Limit) {
	owner, used, setting := LimitOwner(l.Quota), PartOf(l.Quota, l.Used.Or(0)), LimitSetting(l.Quota)
	needed, over := l.Format(l.Needed.Or(0)), l.Format(l.Used.Or(0)+l.Needed.Or(0)-l.Limit)
	switch {
	case l.Resource == limits.Jobs:
		t.say("Running jobs of %s: %s allowed (%s).", owner, used, setting)
	case l.Kind.IsTime():
		t.say("Running jobs of %s may still use %s allowed (%s, in minutes).", owner, used, setting)
		t.say("This job would add %s (%s): %s too much.", needed, t.request(l), over)
	default:
		t.say("Running jobs of %s hold %s allowed (%s).", owner, used, setting)
		t.say("This job needs %s: %s over the limit.", needed, over)
	}
}
