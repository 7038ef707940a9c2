package demo

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

func init() {
	programs["sshare"] = func(_ *Cluster, _ call, out *strings.Builder) error {
		fairTree().print(out, 0)
		return nil
	}
	programs["sprio"] = (*Cluster).sprio
}

const halfLife = 7 * units.Day

// sharesOf has the shares of those that do not have just one.
var sharesOf = map[string]int{"life": 20, "matter": 80, "bio": 30, "neuro": 70, "physics": 55, "astro": 45, "goran": 3}

// holder is an account or a user in the tree of fairshare.
type holder struct {
	account, user string
	parent        *holder
	children      []*holder
	// usage is decayed billing-seconds, and factor a user's fairshare.
	usage, factor float64
}

// decayed returns the seconds that a job has run, each weighed by its age.
func (r *run) decayed(now time.Time) float64 {
	if r.reason != "" || now.Before(r.start()) {
		return 0
	}
	weight := func(t time.Time) float64 { return math.Exp2(-float64(max(now.Sub(t), 0)) / float64(halfLife)) }
	return (weight(r.end()) - weight(r.start())) * halfLife.Seconds() / math.Ln2
}

// fairTree follows from the made-up jobs as Slurm's Fair Tree would, at the demo's start.
var fairTree = sync.OnceValue(func() *holder {
	holders := map[string]*holder{"root": {account: "root"}}
	for account := range parentOf {
		holders[account] = &holder{account: account}
	}
	for user, account := range accountOf {
		holders[user] = &holder{account: account, user: user}
	}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		if h, parent := holders[name], holders[cmp.Or(parentOf[name], accountOf[name])]; parent != nil {
			h.parent, parent.children = parent, append(parent.children, h)
		}
	}
	runs := allRuns()
	for i := range runs {
		usage := runs[i].decayed(Start) * float64(runs[i].cpus+runs[i].gpus*gpuWeight)
		for h := holders[runs[i].user]; h != nil; h = h.parent {
			h.usage += usage
		}
	}
	users := holders["root"].usersInOrder()
	for i, user := range users {
		user.factor = float64(len(users)-i) / float64(len(users))
	}
	return holders["root"]
})

func (h *holder) shares() int { return cmp.Or(sharesOf[cmp.Or(h.user, h.account)], 1) }

func (h *holder) entitled() float64 {
	total := 0
	for _, sibling := range h.parent.children {
		total += sibling.shares()
	}
	return float64(h.shares()) / float64(total)
}

func (h *holder) level() float64 { return h.entitled() / (h.usage / h.parent.usage) }

func (h *holder) usersInOrder() []*holder {
	if h.user != "" {
		return []*holder{h}
	}
	var users []*holder
	bestFirst := func(a, b *holder) int { return cmp.Compare(b.level(), a.level()) }
	for _, child := range slices.SortedFunc(slices.Values(h.children), bestFirst) {
		users = append(users, child.usersInOrder()...)
	}
	return users
}

func (h *holder) print(out *strings.Builder, depth int) {
	if h.parent == nil {
		fmt.Fprintf(out, "root||||0.000000|%.0f||1.000000||\n", h.usage)
	} else {
		factor := ""
		if h.user != "" {
			factor = fmt.Sprintf("%f", h.factor)
		}
		fmt.Fprintf(out, "%*s%s|%s||%d|%f|%.0f|%f|%f|%s|%f\n", depth, "",
			h.account, h.user, h.shares(), h.entitled(), h.usage,
			h.usage/fairTree().usage, h.usage/h.parent.usage, factor, h.level())
	}
	for _, child := range h.children {
		child.print(out, depth+1)
	}
}

// points returns what fairshare, age and size add to a job's priority, by the weights in the configuration.
func (q *queued) points(now time.Time) (fairshare, age, size int) {
	users := fairTree().usersInOrder()
	if at := slices.IndexFunc(users, func(h *holder) bool { return h.user == q.User }); at >= 0 {
		fairshare = int(users[at].factor * 10000)
	}
	if !q.Eligible.IsZero() {
		age = int(1000 * max(now.Sub(q.Eligible), 0).Hours() / (7 * 24))
	}
	p := partitionNamed(q.Partition)
	return fairshare, age, 1000 * q.CPUs().Or(0) / (p.nodes * p.cpus)
}

func (c *Cluster) sprio(call call, out *strings.Builder) error {
	for _, q := range c.queued(0) {
		if q.State.IsWaiting() && !q.Eligible.IsZero() && q.Eligible.Before(c.Now()) &&
			slices.Contains(call.list("partition"), q.Partition) {
			fairshare, age, size := q.points(c.Now())
			fmt.Fprintf(out, "%s|%s|%d|%d|%d|0|0|0||0|0\n", q.Raw, q.Partition, fairshare, age, size)
		}
	}
	return nil
}
