package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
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
	rules, err := r.rules(ctx, &facts, cmp.Or(query.User, r.caller))
	if err != nil {
		return nil, err
	}
	sight := r.sight(ctx, &facts, "usage")
	if !sight.Everything {
		r.notes.Add("This cluster hides other people's use (PrivateData), and with it the limits of accounts. More limits may bind than are shown.")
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
	}
	quotas, accounts, err := r.choose(rules, query, sight.Everything)
	if err != nil {
		return nil, err
	}
	if len(query.coordinated) > 0 && query.User == "" && len(query.QOSs) == 0 {
		quotas = append(quotas, rules.OfQOSUsedBy(query.Accounts)...)
	}
	rules.MarkBinding(quotas, query.coordinated)
	now := r.now()
	if !query.Quick {
		quotas = r.measure(ctx, rules, &facts, quotas, accounts, now)
	}
	for i := range quotas {
		if quotas[i].Kind.IsSpent() {
			quotas[i].Forecast(now)
		}
	}
	slices.SortStableFunc(quotas, func(a, b quota.Quota) int { return cmp.Compare(urgency(&b), urgency(&a)) })
	return quotas, ctx.Err()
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
func (r *reader) choose(rules *quota.Rules, query QuotaRequest, seesAll bool) (quotas []quota.Quota, accounts []string, err error) {
	for _, account := range query.Accounts {
		if rules.FindAccount(account) == nil && seesAll {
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
		return nil, nil, fmt.Errorf("%s is not in account %s: leave out --user to see the account's limits", query.User, strings.Join(query.Accounts, " or "))
	}
	return nil, nil, fmt.Errorf("%s is in no account of this cluster: check the name, or give --account or --qos", query.User)
}

func qosNames(rules *quota.Rules) string {
	names := make([]string, len(rules.QOS))
	for i, qos := range rules.QOS {
		names[i] = qos.Name
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// measure adds the accounts' budgets, and reads history for their use and for the pace of each quota that is spent.
func (r *reader) measure(
	ctx context.Context, rules *quota.Rules, facts *cluster.Facts, quotas []quota.Quota, accounts []string, now time.Time,
) []quota.Quota {
	paceOver := cmp.Or(r.paceOver, DefaultPaceOver)
	quotas = slices.Grow(quotas, len(r.budgets)) // the meters point into it
	var meters []*quota.Meter
	for i := range quotas {
		if quotas[i].Kind.IsSpent() && quotas[i].Limit > 0 {
			meters = append(meters, rules.Meter(&quotas[i], paceOver, now))
		}
	}
	for i := range r.budgets {
		budget := &r.budgets[i]
		for _, account := range budget.Accounts {
			if rules.FindAccount(account) == nil && rules.FindAccount("root") != nil && !facts.Hides("usage") {
				r.notes.Add(fmt.Sprintf("Budget %q names account %q, which this cluster does not have: check the settings.", budget.Name, account))
			}
		}
		if rules.Covers(budget, accounts) {
			quotas = append(quotas, quota.OfAllowance(budget, now))
			meters = append(meters, rules.BudgetMeter(&quotas[len(quotas)-1], budget, paceOver, now))
		}
	}
	if len(meters) == 0 {
		return quotas
	}
	sight, all := r.accountingSight(ctx, facts), len(meters)
	if meters = slices.DeleteFunc(meters, func(m *quota.Meter) bool { return !r.sees(sight, &m.Filter) }); len(meters) < all {
		r.notes.Add("This cluster hides other people's jobs (PrivateData), so the pace of a shared quota and the use of a budget are unknown.")
	}
	if err := r.feed(ctx, meters); err != nil && ctx.Err() == nil {
		r.notes.AddMissing("The pace of use and the budgets are unknown: " + err.Error())
	}
	return quotas
}

// sees reports whether accounting shows the caller every job that a filter selects.
func (r *reader) sees(sight slurm.Sight, filter *job.Filter) bool {
	isHidden := func(account string) bool { return !slices.Contains(sight.Accounts, account) }
	return sight.Everything || slices.Equal(filter.Users, []string{r.caller}) || len(filter.Accounts) > 0 && !slices.ContainsFunc(filter.Accounts, isHidden)
}

// feed reads history once for each distinct selection, since the limits of one owner share theirs.
func (r *reader) feed(ctx context.Context, meters []*quota.Meter) error {
	groups := map[string][]*quota.Meter{}
	for _, m := range meters {
		key := fmt.Sprint(m.Filter)
		groups[key] = append(groups[key], m)
	}
	for _, group := range groups {
		for j, err := range history.Jobs(ctx, r.history, history.Query{Filter: group[0].Filter, AllocationsOnly: true}) {
			if err != nil {
				return err
			}
			for _, attempt := range j.Attempts() {
				for _, m := range group {
					m.Add(attempt)
				}
			}
		}
		for _, m := range group {
			m.Finish()
		}
	}
	return nil
}
