package history

import (
	"context"
	"iter"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Groups sums the jobs that a query selects, each whole. A store answers from its days where it can. The running
// jobs are first shown to sample, all together, which may fill in their use so far.
func Groups(ctx context.Context, source Source, query Query, by review.Grouping, sample func([]*job.Job)) (
	*review.Groups, error,
) {
	g := grouper{Groups: review.NewGroups(by)}
	var answered bool
	var err error
	if _, byOwners := usage.NeededBy(&query.Filter); byOwners && by.IsInOutcomes {
		answered, err = WithStore(ctx, source, query, func(stored *Stored) error { return g.addStored(ctx, stored, query) })
	}
	if !answered && err == nil {
		g = grouper{Groups: review.NewGroups(by)}
		err = g.add(Jobs(ctx, source, query), func(*job.Job) bool { return false })
	}
	if err != nil {
		return nil, err
	}
	sample(g.running)
	for _, j := range g.running {
		g.Add(j)
	}
	return g.Groups, nil
}

// grouper holds back the running jobs, and keeps no other.
type grouper struct {
	*review.Groups
	running []*job.Job
}

func (g *grouper) add(jobs iter.Seq2[*job.Job, error], isSummed func(*job.Job) bool) error {
	for j, err := range jobs {
		switch {
		case err != nil:
			return err
		case j.State.IsActive():
			g.running = append(g.running, j)
		case isSummed(j):
			g.Of(j).AddEarlier(j)
		default:
			g.Add(j)
		}
	}
	return nil
}

func (g *grouper) addStored(ctx context.Context, stored *Stored, query Query) error {
	scopes, err := stored.checkedScopes(ctx, &query)
	if err != nil {
		return err
	}
	for _, scope := range scopes {
		outcomes, err := stored.Store.Outcomes(ctx, scope.Cluster, &query.Filter)
		if err != nil {
			return err
		}
		for _, tally := range outcomes.Sums.Rows() {
			g.Of(new(tally.Owner())).AddTally(tally)
		}
		if err := g.add(Jobs(ctx, Held{stored, outcomes.Rest}, query), outcomes.HasSummed); err != nil {
			return err
		}
	}
	return nil
}

// Held is a Source that answers again and again from one reading of another.
type Held struct {
	Source
	Read []*job.Job
}

// Records yields copies, since Jobs links a job's attempts together.
func (h Held) Records(context.Context, Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		for _, record := range h.Read {
			if !yield(new(*record), nil) {
				return
			}
		}
	}
}
