package queue

import (
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// LimitsOn holds a job that has not been submitted against each limit that Slurm would check.
func LimitsOn(e *sched.Entry, rules *quota.Rules) []*Limit {
	q := &inquiry{Situation: &Situation{Limits: rules}, Explanation: &Explanation{PlacedEntry: PlacedEntry{Entry: e}}}
	var all []*Limit
	for _, limit := range q.ownLimits() {
		all = append(all, q.against(&limit))
	}
	return all
}
