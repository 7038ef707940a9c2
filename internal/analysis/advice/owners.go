package advice

import (
	"maps"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Owners sorts a stream of jobs into the histories that advice works from: one for each user on each cluster.
// It does not keep the jobs.
type Owners struct {
	options Options
	runs    map[[2]string][]*run
}

// NewOwners returns one with no jobs.
func NewOwners(options Options) *Owners {
	return &Owners{options.withDefaults(), map[[2]string][]*run{}}
}

// Add takes a job, in any order.
func (o *Owners) Add(j *job.Job) {
	owner := [2]string{j.User, j.Cluster}
	o.runs[owner] = append(o.runs[owner], newRun(j, o.options.Facts))
}

// Users names the owners.
func (o *Owners) Users() (users []string) {
	for owner := range o.runs {
		users = append(users, owner[0])
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// Learn yields each owner's history, and lets go of it.
func (o *Owners) Learn(yield func(*History) bool) {
	inOrder := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, owner := range slices.SortedFunc(maps.Keys(o.runs), inOrder) {
		h := newHistory(o.options)
		h.user, h.cluster = owner[0], owner[1]
		h.replay(o.runs[owner], nil)
		delete(o.runs, owner)
		if !yield(h) {
			return
		}
	}
}
