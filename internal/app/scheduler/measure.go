package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/meter"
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
	ctx context.Context, rules *quota.Rules, jobSight func() slurm.Sight, quotas []quota.Quota, now time.Time,
) {
	paceOver := cmp.Or(r.paceOver, DefaultPaceOver)
	var paces, budgets []*meter.Meter
	for i := range quotas {
		if q := &quotas[i]; q.Allowance != nil {
			budgets = append(budgets, meter.OfBudget(rules, q, paceOver, now))
		} else if q.Kind.IsSpent() && q.Limit > 0 {
			paces = append(paces, meter.OfLimit(rules, q, paceOver, now))
		}
	}
	all := len(paces) + len(budgets)
	if all == 0 {
		return
	}
	sight := jobSight()
	isHidden := func(m *meter.Meter) bool { return !r.sees(sight, &m.Filter) }
	paces, budgets = slices.DeleteFunc(paces, isHidden), slices.DeleteFunc(budgets, isHidden)
	if len(paces)+len(budgets) < all {
		r.notes.Add("This cluster hides other people's jobs (PrivateData), " +
			"so the pace of a shared quota and the use of a budget are unknown.")
	}
	var books app.Bookkeeping
	var err error
	together(func() { books = r.bookkeeping(ctx, budgets) }, func() {
		for _, meters := range readings(paces, budgets) {
			if err = r.feed(ctx, meters); err != nil {
				return
			}
		}
	})
	if err != nil {
		r.notes.AddMissing("The pace of use and the budgets are unknown: " + err.Error())
		return
	}
	r.markLowerBounds(ctx, budgets, books)
}

// sees reports whether accounting shows the caller every job that a filter selects.
func (r *reader) sees(sight slurm.Sight, filter *job.Filter) bool {
	return slices.Equal(filter.Users, []string{r.caller}) || sight.Covers(filter.Accounts)
}

// readings keeps a few selections apart, since each is small. Many are read as one, so that the calls do not grow.
// Budgets reach much further back, so the paces join them only where every account is read anyway.
func readings(paces, budgets []*meter.Meter) [][]*meter.Meter {
	const mostApart = 4
	if len(budgets) > 0 && len(meter.Together(budgets).Filter.Accounts) == 0 {
		return [][]*meter.Meter{slices.Concat(paces, budgets)}
	}
	groups := map[string][]*meter.Meter{}
	for _, m := range paces {
		key := app.Key(m.Filter, "")
		groups[key] = append(groups[key], m)
		if len(groups) > mostApart {
			return [][]*meter.Meter{paces, budgets}
		}
	}
	return append(slices.Collect(maps.Values(groups)), budgets)
}

func (r *reader) feed(ctx context.Context, meters []*meter.Meter) error {
	if len(meters) == 0 {
		return nil
	}
	group := meter.Together(meters)
	query := history.Query{Filter: group.Filter, AllocationsOnly: true}
	sums, running, err := history.SummarizeWithRunning(ctx, r.history, query, group.Requests()...)
	if err != nil {
		return err
	}
	for _, j := range running {
		group.AddRunning(j)
	}
	group.Finish(sums)
	return nil
}

// bookkeeping asks how accounting treats the time of some budgets. With none, or no accounting, it tells nothing.
func (r *reader) bookkeeping(ctx context.Context, budgets []*meter.Meter) app.Bookkeeping {
	if len(budgets) == 0 || r.source.Bookkeeping == nil {
		return app.Bookkeeping{}
	}
	return r.source.Bookkeeping(ctx, units.Window{Since: meter.Together(budgets).Filter.Window.Since, Until: r.now()})
}

// markLowerBounds finds the budgets whose period has lost jobs to a purge. It checks the one that began first, and a
// later one anew only while jobs are missing.
func (r *reader) markLowerBounds(ctx context.Context, budgets []*meter.Meter, books app.Bookkeeping) {
	const mostChecks = 4
	if len(budgets) == 0 {
		return
	}
	filter := meter.Together(budgets).Filter
	slices.SortFunc(budgets, func(a, b *meter.Meter) int { return a.Quota().Period.Since.Compare(b.Quota().Period.Since) })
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
