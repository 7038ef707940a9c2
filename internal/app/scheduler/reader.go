// Package scheduler asks Slurm what decides when jobs start (the queue, limits and fairshare), and joins the answers
// with history for packages queue, quota and share to analyse.
package scheduler

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Reader reads one cluster. It keeps no state, so it may be shared.
type Reader struct {
	Client  *slurm.Client
	History history.Source
	Notes   *history.Notes
	Now     func() time.Time
	// Caller is the login that Slurm sees, which decides what PrivateData hides.
	Caller string
	// Budgets are the allowances from the settings, and PaceOver replaces DefaultPaceOver.
	Budgets  []limits.Allowance
	PaceOver time.Duration
}

// facts insists on the cluster's settings, which History gives up on after a moment.
func (r *Reader) facts(ctx context.Context) (cluster.Facts, error) {
	if facts := r.History.Facts(ctx); facts.IsKnown() {
		return facts, nil
	}
	text, err := r.Client.Describe(ctx)
	return text.Facts(), err
}

// sight returns what the caller sees of records of a kind, such as "jobs".
func (r *Reader) sight(ctx context.Context, facts *cluster.Facts, kind string) slurm.Sight {
	if !facts.Hides(kind) || r.Caller == "root" {
		return slurm.Sight{Everything: true}
	}
	if r.Caller != "" {
		if sight, err := r.Client.SightOf(ctx, r.Caller); err == nil {
			return sight
		}
	}
	return slurm.Sight{}
}

// accountingSight is sight for the accounting database, which has a PrivateData of its own.
func (r *Reader) accountingSight(ctx context.Context, controller *cluster.Facts) slurm.Sight {
	if facts, err := r.Client.AccountingFacts(ctx); err == nil {
		return r.sight(ctx, &facts, "jobs")
	}
	return r.sight(ctx, controller, "jobs")
}

// rules returns the limits of accounts, QOS and the named users.
// If only the accounting database fails, the error comes with what the controller told.
func (r *Reader) rules(ctx context.Context, facts *cluster.Facts, users ...string) (*quota.Rules, error) {
	users = slices.DeleteFunc(users, func(user string) bool { return user == "" })
	records, err := r.Client.Limits(ctx, users)
	if err != nil {
		return nil, err
	}
	rules := &quota.Rules{Records: records, Policy: limits.PolicyOf(facts), PartitionQOS: map[string]string{}}
	for _, partition := range facts.Partitions {
		if partition.QOS != "" {
			rules.PartitionQOS[partition.Name] = partition.QOS
		}
	}
	if len(records.Associations) == 0 && len(records.QOS) == 0 {
		return rules, nil // without accounting there are no limits, and nobody to ask for more
	}
	return rules, r.Client.CompleteLimits(ctx, records, facts.Name(), users)
}

// together runs the tasks at once, and waits for them all.
func together(tasks ...func()) {
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(task)
	}
	group.Wait()
}
