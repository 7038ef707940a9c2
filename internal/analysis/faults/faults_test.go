package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

type Tally struct{ jobs []*job.Job }

func (t *Tally) run(user, node string, fails bool) {
	state := map[bool]job.State{true: job.Failed, false: job.Completed}[fails]
	t.jobs = append(t.jobs, &job.Job{User: user, NodeList: node, State: state, End: time.Unix(1, 0)})
}

func (t *Tally) suspects() (names []string) {
	summary := usage.New(usage.Request{By: usage.Placed})
	for _, j := range t.jobs {
		summary.Add(j)
	}
	for _, node := range Judge(&summary.Placements) {
		if node.IsSuspect {
			names = append(names, node.Name)
		}
	}
	return names
}

// madeUpSite has 30 users of their own rates of failure on 40 nodes, and two whose buggy arrays both land on n7.
func madeUpSite(seed uint64, badNodeFails float64) *Tally {
	random, tally := rand.New(rand.NewPCG(seed, 1)), &Tally{}
	for user := range 30 {
		rate := 0.3 * random.Float64() * random.Float64()
		for range random.IntN(300) {
			node := random.IntN(40)
			fails := random.Float64() < rate || node == 3 && random.Float64() < badNodeFails
			tally.run(fmt.Sprint("u", user), fmt.Sprint("n", node), fails)
		}
	}
	for i := range 500 {
		tally.run(fmt.Sprint("u", i%2), "n7", true)
	}
	return tally
}

func TestOnlyABadNodeIsBlamed(t *testing.T) {
	for seed := range uint64(50) {
		if got := madeUpSite(seed, 0).suspects(); len(got) > 0 {
			t.Errorf("seed %d: a healthy site has the suspects %v", seed, got)
		}
		if got := madeUpSite(seed, 0.6).suspects(); !slices.Equal(got, []string{"n3"}) {
			t.Errorf("seed %d: the suspects are %v, not n3", seed, got)
		}
	}
}

func TestJobsWithNothingToCompareBlameNoNode(t *testing.T) {
	var tally Tally
	for i := range 100 {
		tally.run(fmt.Sprint("u", i%10), "only", true)
	}
	if got := tally.suspects(); len(got) > 0 {
		t.Error(got)
	}
}
