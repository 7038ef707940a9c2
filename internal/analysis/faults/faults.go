// Package faults finds the nodes on which jobs fail more often than chance explains.
//
// Failures are mostly the user's own, and come in bursts. So each user is compared only with their own like jobs on
// other nodes, no user counts for more than a few failures, and the two who weigh most against a node are left out.
package faults

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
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

// kind is jobs that are alike in their risk. One on several nodes has more ways to fail.
type kind struct {
	user      uint32
	partition string
	isWide    bool
}

type count struct{ jobs, failures int }

func (c *count) add(hasFailed bool) {
	c.jobs++
	if hasFailed {
		c.failures++
	}
}

// run is a placement with its kind, by number.
type run struct {
	kind      uint32
	hasFailed bool
}

// site has the runs in order of their nodes. Users and kinds go by number, since a year has a million runs.
type site struct {
	users usage.Numbered[string]
	kinds usage.Numbered[kind]
	// all counts each kind's runs on every node.
	all []count
	// byList has the runs on each list of nodes, and listsOf the lists that each node is in.
	byList  [][]run
	listsOf map[string][]uint32
}

// Judge judges each node that ran a job.
func Judge(placements *usage.Placements) (nodes []Node) {
	s := siteOf(placements)
	here, users := make([]count, len(s.all)), make([]evidence, len(s.users.All))
	for name, lists := range s.listsOf {
		clear(here)
		clear(users)
		for _, list := range lists {
			for _, r := range s.byList[list] {
				here[r.kind].add(r.hasFailed)
			}
		}
		nodes = append(nodes, s.judge(name, here, users))
	}
	return nodes
}

func siteOf(p *usage.Placements) *site {
	s := &site{byList: make([][]run, len(p.NodeLists.All)), listsOf: map[string][]uint32{}}
	narrow, wide := make([]uint32, len(p.Owners.All)), make([]uint32, len(p.Owners.All))
	for i, owner := range p.Owners.All {
		user := s.users.Number(owner.User)
		narrow[i] = s.kinds.Number(kind{user, owner.Partition, false})
		wide[i] = s.kinds.Number(kind{user, owner.Partition, true})
	}
	s.all = make([]count, len(s.kinds.All))
	widths := make([]int, len(s.byList))
	for _, placed := range p.Runs {
		list := placed.NodeList
		if widths[list] == 0 {
			widths[list] = s.addList(list, p.NodeLists.All[list])
		}
		r := run{narrow[placed.Owner], placed.HasFailed}
		if widths[list] > 1 {
			r.kind = wide[placed.Owner]
		}
		if widths[list] > 0 {
			s.byList[list] = append(s.byList[list], r)
			s.all[r.kind].add(r.hasFailed)
		}
	}
	return s
}

// addList returns how many nodes a list has, which is none if it cannot be read.
func (s *site) addList(number uint32, list string) int {
	nodes, err := hostlist.Expand(list)
	if err != nil {
		return 0
	}
	for _, node := range nodes {
		s.listsOf[node] = append(s.listsOf[node], number)
	}
	return len(nodes)
}

// evidence is failures, beside the number that was to be expected.
type evidence struct{ seen, expected float64 }

func (e evidence) excess() float64 { return e.seen - e.expected }

// judge takes the node's runs by kind, and room for each user's evidence.
func (s *site) judge(name string, runs []count, users []evidence) Node {
	node := Node{Name: name}
	for k, here := range runs {
		if here.jobs == 0 {
			continue
		}
		// Half a failure keeps a few good runs elsewhere from proving that none ever fails.
		rate := (float64(s.all[k].failures-here.failures) + 0.5) / float64(s.all[k].jobs-here.jobs+1)
		if s.all[k].jobs == here.jobs {
			rate = float64(here.failures) / float64(here.jobs) // there is nothing to compare with
		}
		user := &users[s.kinds.All[k].user]
		*user = evidence{user.seen + float64(here.failures), user.expected + rate*float64(here.jobs)}
		node.Jobs, node.Failures = node.Jobs+here.jobs, node.Failures+here.failures
	}
	var capped []evidence
	for _, e := range users {
		node.Expected += e.expected
		if e.seen > 0 {
			node.FailingUsers++
		}
		if weight := mostPerUser / max(e.seen, e.expected, mostPerUser); e != (evidence{}) {
			capped = append(capped, evidence{e.seen * weight, e.expected * weight})
		}
	}
	// The order of adding depends on how the runs were read, and must not show in the last digits.
	node.Expected = math.Round(node.Expected*1e6) / 1e6
	slices.SortFunc(capped, func(a, b evidence) int {
		return cmp.Or(cmp.Compare(b.excess(), a.excess()), cmp.Compare(b.seen, a.seen))
	})
	var rest evidence
	for _, e := range capped[min(usersLeftOut, len(capped)):] {
		rest = evidence{rest.seen + e.seen, rest.expected + e.expected}
	}
	node.IsSuspect = rest.chance()*float64(len(s.listsOf)) < falseAlarm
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
