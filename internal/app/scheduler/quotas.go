package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// DefaultPaceOver is two whole weeks, so that weekends weigh as they should.
const DefaultPaceOver = 14 * units.Day

func (r *reader) quotas(ctx context.Context, query QuotaRequest) ([]quota.Quota, error) {
	facts, err := r.facts(ctx)
	if err != nil {
		return nil, err
	}
	var rules *quota.Rules
	var parents cluster.AccountTree
	var parentsErr error
	var sight slurm.Sight
	jobSight := sync.OnceValue(func() slurm.Sight { return r.accountingSight(ctx, &facts) })
	together(
		func() { rules, err = r.rules(ctx, &facts, cmp.Or(query.User, r.caller)) },
		func() { parents, parentsErr = r.parentsFor(ctx, query) },
		func() { sight = r.sight(ctx, &facts, "usage") },
		func() {
			if query.All && !query.Quick { // there will surely be a quota to measure
				jobSight()
			}
		})
	if err != nil {
		return nil, err
	}
	rules.Index(parents)
	if !sight.Everything {
		r.notes.Add("This cluster hides other people's use (PrivateData), and with it the limits of accounts. " +
			"More limits may bind than are shown.")
	}
	if query.All {
		for _, association := range rules.Associations {
			if association.User == "" {
				query.Accounts = append(query.Accounts, association.Account)
			}
		}
		for _, qos := range rules.QOS {
			query.QOSs = append(query.QOSs, qos.Name)
		}
		for _, budget := range r.budgets { // also those whose accounts are gone, or misspelt
			query.Accounts = append(query.Accounts, budget.Accounts...)
		}
	}
	quotas, accounts, err := r.choose(rules, query, parents, sight.Everything)
	if err != nil {
		return nil, err
	}
	if len(query.coordinated) > 0 && query.User == "" && len(query.QOSs) == 0 {
		quotas = append(quotas, rules.OfQOSUsedBy(query.Accounts)...)
	}
	rules.MarkBinding(quotas, query.coordinated)
	now := r.now()
	if !query.Quick {
		quotas = r.addBudgets(rules, &facts, parents, quotas, accounts, now)
		r.measure(ctx, rules, jobSight, quotas, now)
	}
	if parentsErr != nil && slices.ContainsFunc(quotas, func(q quota.Quota) bool { return q.Kind == limits.Budget }) {
		r.notes.AddFailure("The budgets lack the jobs of any deleted accounts", parentsErr)
	}
	if !query.Quick && !query.SparesQueue {
		r.countHeld(ctx, rules, quotas)
	}
	for i := range quotas {
		if quotas[i].Kind.IsSpent() {
			quotas[i].Forecast(now)
		}
	}
	slices.SortStableFunc(quotas, func(a, b quota.Quota) int { return cmp.Compare(urgency(&b), urgency(&a)) })
	return quotas, ctx.Err()
}

func (r *reader) parentsFor(ctx context.Context, query QuotaRequest) (cluster.AccountTree, error) {
	if query.Quick {
		return nil, nil
	}
	return r.source.Parents(ctx)
}

// countHeld asks the queue only if a quota can hold a job before it has run out.
func (r *reader) countHeld(ctx context.Context, rules *quota.Rules, quotas []quota.Quota) {
	mayHold := func(q quota.Quota) bool { return q.Kind.IsSpent() && q.Limit > 0 && q.IsEnforced() }
	if !rules.Policy.IsSafe || !slices.ContainsFunc(quotas, mayHold) {
		return
	}
	queue, err := r.client.Queue(ctx, slurm.QueueQuery{Filter: job.Filter{States: []job.State{job.Pending}}, Local: true})
	if err != nil {
		r.notes.AddFailure("It is unknown whether a quota holds jobs", err)
	}
	rules.CountHeld(quotas, queue)
}

func urgency(q *quota.Quota) float64 {
	switch {
	case q.Kind.IsSpent() && q.Limit > 0:
		return 3 + float64(q.Share().Or(0))
	case q.Kind.IsSpent():
		return 2
	case !q.Kind.IsPerJob():
		return 1
	}
	return 0
}

// choose returns the limits that the query names, and the accounts whose budgets belong with them.
func (r *reader) choose(
	rules *quota.Rules, query QuotaRequest, parents cluster.AccountTree, seesAll bool,
) (quotas []quota.Quota, accounts []string, err error) {
	for _, account := range query.Accounts {
		if rules.FindAccount(account) == nil && parents[account] == "" && seesAll && !query.All {
			return nil, nil, fmt.Errorf("there is no account %q: `sfit share --tree` lists the accounts", account)
		}
	}
	for _, name := range query.QOSs {
		qos := rules.FindQOS(name)
		if qos == nil {
			return nil, nil, fmt.Errorf("there is no QOS %q: choose from %s", name, cmp.Or(qosNames(rules), "none"))
		}
		quotas = append(quotas, rules.ForQOS(qos, cmp.Or(query.User, r.caller))...)
	}
	if query.User == "" || len(query.QOSs) > 0 {
		return append(quotas, rules.ForAccounts(query.Accounts)...), query.Accounts, nil
	}
	for _, a := range rules.OfUser(query.User) {
		if len(query.Accounts) == 0 || slices.Contains(query.Accounts, a.Account) {
			accounts = append(accounts, a.Account)
		}
	}
	switch {
	case len(accounts) > 0 || len(rules.Associations)+len(rules.QOS) == 0:
		return rules.ForUser(query.User, query.Accounts), accounts, nil
	case !seesAll:
		return nil, nil, fmt.Errorf("you cannot see the limits of %s there: ask that user, or an administrator", query.User)
	case len(query.Accounts) > 0:
		return nil, nil, fmt.Errorf("%s is not in account %s: leave out --user to see the account's limits", query.User,
			strings.Join(query.Accounts, " or "))
	}
	return nil, nil, fmt.Errorf("%s is in no account of this cluster: check the name, or give --account or --qos",
		query.User)
}

func qosNames(rules *quota.Rules) string {
	names := make([]string, len(rules.QOS))
	for i, qos := range rules.QOS {
		names[i] = qos.Name
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
