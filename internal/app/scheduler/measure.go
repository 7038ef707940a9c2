package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// addBudgets adds those that pay for any of the accounts.
func (r *reader) addBudgets(
	rules *quota.Rules, facts *cluster.Facts, parents cluster.AccountTree, quotas []quota.Quota, accounts []string,
	now time.Time,
) []quota.Quota {
	listsAll := rules.FindAccount(cluster.RootAccount) != nil && !facts.Hides("usage")
	for i := range r.budgets {
		budget := &r.budgets[i]
		for _, account := range budget.Accounts {
			if listsAll && rules.FindAccount(account) == nil && parents[account] == "" {
				const note = "Budget %q names account %q, which this cluster does not have: check the settings."
				r.notes.Add(fmt.Sprintf(note, budget.Name, account))
			}
		}
		if rules.Covers(budget, accounts) {
			quotas = append(quotas, quota.OfAllowance(budget, now))
		}
	}
	return quotas
}

// measure reads history for the use of each budget, and for the pace of each quota that is spent.
func (r *reader) measure(
	ctx context.Context, rules *quota.Rules, facts *cluster.Facts, quotas []quota.Quota, now time.Time,
) {
	paceOver := cmp.Or(r.paceOver, DefaultPaceOver)
	var paces, budgets []*quota.Meter
	for i := range quotas {
		if q := &quotas[i]; q.Allowance != nil {
			budgets = append(budgets, rules.BudgetMeter(q, q.Allowance, paceOver, now))
		} else if q.Kind.IsSpent() && q.Limit > 0 {
			paces = append(paces, rules.Meter(q, paceOver, now))
		}
	}
	all := len(paces) + len(budgets)
	if all == 0 {
		return
	}
	sight := r.accountingSight(ctx, facts)
	isHidden := func(m *quota.Meter) bool { return !r.sees(sight, &m.Filter) }
	paces, budgets = slices.DeleteFunc(paces, isHidden), slices.DeleteFunc(budgets, isHidden)
	if len(paces)+len(budgets) < all {
		r.notes.Add("This cluster hides other people's jobs (PrivateData), " +
			"so the pace of a shared quota and the use of a budget are unknown.")
	}
	for _, meters := range append(readings(paces), budgets) {
		if err := r.feed(ctx, meters); err != nil {
			r.notes.AddMissing("The pace of use and the budgets are unknown: " + err.Error())
			return
		}
	}
	r.markLowerBounds(ctx, budgets)
}

// sees reports whether accounting shows the caller every job that a filter selects.
func (r *reader) sees(sight slurm.Sight, filter *job.Filter) bool {
	return slices.Equal(filter.Users, []string{r.caller}) || sight.Covers(filter.Accounts)
}

// readings keeps a few selections apart, since each is small. Many are read as one, so that the calls do not grow.
func readings(meters []*quota.Meter) [][]*quota.Meter {
	const mostApart = 4
	groups := map[string][]*quota.Meter{}
	for _, m := range meters {
		key := app.Key(m.Filter, "")
		groups[key] = append(groups[key], m)
		if len(groups) > mostApart {
			return [][]*quota.Meter{meters}
		}
	}
	return slices.Collect(maps.Values(groups))
}

func (r *reader) feed(ctx context.Context, meters []*quota.Meter) error {
	if len(meters) == 0 {
		return nil
	}
	together := quota.Together(meters)
	for j, err := range history.Jobs(ctx, r.history, history.Query{Filter: together.Filter, AllocationsOnly: true}) {
		if err != nil {
			return err
		}
		together.Add(j)
	}
	together.Finish()
	return nil
}

// markLowerBounds finds the budgets whose period has lost jobs to a purge. It checks the one that began first, and a
// later one anew only while jobs are missing.
func (r *reader) markLowerBounds(ctx context.Context, budgets []*quota.Meter) {
	const mostChecks = 4
	if len(budgets) == 0 || r.source.Bookkeeping == nil {
		return
	}
	filter := quota.Together(budgets).Filter
	books := r.source.Bookkeeping(ctx, units.Window{Since: filter.Window.Since, Until: r.now()})
	slices.SortFunc(budgets, func(a, b *quota.Meter) int { return a.Quota().Period.Since.Compare(b.Quota().Period.Since) })
	var purged app.Purged
	checks, isTold := 0, false
	for _, m := range budgets {
		q := m.Quota()
		isStale := purged.Touches(m.Filter.Accounts...) && q.Period.Since.After(filter.Window.Since)
		if checks == 0 || isStale && (checks < mostChecks || q.Period.Since.After(purged.Before)) {
			filter.Window.Since = q.Period.Since
			purged, checks = r.source.PurgedFrom(ctx, r.history, filter, books), checks+1
		}
		q.IsLowerBound = purged.Touches(m.Filter.Accounts...)
		if q.IsLowerBound && !isTold {
			purged.Tell(r.notes)
			isTold = true
		}
	}
}
