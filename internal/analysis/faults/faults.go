// Package faults finds the nodes on which jobs fail more often than chance explains.
//
// Failures are mostly the user's own, and come in bursts. So each user is compared only with their own like jobs on
// other nodes, no user counts for more than a few failures, and the two who weigh most against a node are left out.
package faults

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

const (
	mostPerUser  = 5
	usersLeftOut = 2
	// falseAlarm is the chance that is accepted of blaming any node of a healthy site.
	falseAlarm = 0.01
)

// Node is what became of the jobs on one node.
type Node struct {
	Name string
	// Jobs counts the runs that completed or failed. FailingUsers is how many users the failures are of.
	Jobs, Failures, FailingUsers int
	// Expected is how many would have failed at the rates that the same users had elsewhere.
	Expected  float64
	IsSuspect bool
}

// Tally counts outcomes. Its zero value is ready.
type Tally struct {
	all    map[kind]count
	byNode map[string]map[kind]count
}

// kind is jobs that are alike in their risk. One on several nodes has more ways to fail.
type kind struct {
	user, partition string
	isWide          bool
}

type count struct{ jobs, failures int }

// Add counts one attempt. A timeout, a kill for memory and a cancellation say nothing of the node.
func (t *Tally) Add(j *job.Job) {
	failures := 0
	switch {
	case j.State == job.Completed:
	case j.State == job.NodeFail || j.State == job.BootFail || j.State == job.Failed && !j.RanOutOfMemory():
		failures = 1
	default:
		return
	}
	nodes, err := hostlist.Expand(j.NodeList)
	if err != nil || len(nodes) == 0 {
		return
	}
	if t.all == nil {
		t.all, t.byNode = map[kind]count{}, map[string]map[kind]count{}
	}
	k := kind{j.User, j.Partition, len(nodes) > 1}
	add := func(counts map[kind]count) { counts[k] = count{counts[k].jobs + 1, counts[k].failures + failures} }
	add(t.all)
	for _, node := range nodes {
		if t.byNode[node] == nil {
			t.byNode[node] = map[kind]count{}
		}
		add(t.byNode[node])
	}
}

// Nodes judges each node that ran a job.
func (t *Tally) Nodes() map[string]Node {
	nodes := map[string]Node{}
	for name := range t.byNode {
		nodes[name] = t.judge(name)
	}
	return nodes
}

// evidence is failures, beside the number that was to be expected.
type evidence struct{ seen, expected float64 }

func (t *Tally) judge(name string) Node {
	node, users := Node{Name: name}, map[string]evidence{}
	for k, here := range t.byNode[name] {
		// Half a failure keeps a few good runs elsewhere from proving that none ever fails.
		rate := (float64(t.all[k].failures-here.failures) + 0.5) / float64(t.all[k].jobs-here.jobs+1)
		if t.all[k].jobs == here.jobs {
			rate = float64(here.failures) / float64(here.jobs) // there is nothing to compare with
		}
		user := users[k.user]
		users[k.user] = evidence{user.seen + float64(here.failures), user.expected + rate*float64(here.jobs)}
		node.Jobs, node.Failures = node.Jobs+here.jobs, node.Failures+here.failures
	}
	var capped []evidence
	for _, user := range slices.Sorted(maps.Keys(users)) {
		e := users[user]
		node.Expected += e.expected
		if e.seen > 0 {
			node.FailingUsers++
		}
		weight := mostPerUser / max(e.seen, e.expected, mostPerUser)
		capped = append(capped, evidence{e.seen * weight, e.expected * weight})
	}
	slices.SortStableFunc(capped, func(a, b evidence) int { return cmp.Compare(b.seen-b.expected, a.seen-a.expected) })
	var rest evidence
	for _, e := range capped[min(usersLeftOut, len(capped)):] {
		rest = evidence{rest.seen + e.seen, rest.expected + e.expected}
	}
	node.IsSuspect = rest.chance()*float64(len(t.byNode)) < falseAlarm
	return node
}

// chance is Poisson's, of seeing at least so many. It is 1 where no more were seen than expected.
func (e evidence) chance() float64 {
	least := math.Round(e.seen)
	if least <= e.expected || e.expected == 0 {
		return 1
	}
	logFactorial, _ := math.Lgamma(least + 1)
	term, sum := math.Exp(least*math.Log(e.expected)-e.expected-logFactorial), 0.0
	for k := least + 1; term > sum*1e-9; k++ {
		sum, term = sum+term, term*e.expected/k
	}
	return sum
}
