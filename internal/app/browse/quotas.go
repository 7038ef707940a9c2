package browse

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
)

// Limits are quotas, with what a reader should know of them.
type Limits struct {
	Quotas []*quota.Quota
	Notes  []string
}

// readQuotas reads the limits that many viewers share, so that no overview waits for Slurm.
func (s *Site) readQuotas(ctx context.Context) error {
	if s.Scheduler == nil {
		return nil
	}
	records, err := s.Scheduler.Client.Limits(ctx, nil)
	var limits Limits
	if err == nil {
		limits, err = s.askQuotas(ctx, s.sharedQuery(records))
	}
	s.locked(func() {
		// Old figures are dropped, since a page could not tell them from new ones.
		if s.shared = limits; err != nil {
			s.shared.Notes = []string{"The quotas are unknown, since Slurm did not answer."}
		}
	})
	if err != nil {
		return fmt.Errorf("the quotas are unknown: %w", err)
	}
	return nil
}

func (s *Site) sharedQuery(records *limits.Records) (query scheduler.QuotaQuery) {
	switch {
	case s.Owner == nil || s.Owner.IsOperator:
		for _, a := range records.Associations {
			if a.User == "" {
				query.Accounts = append(query.Accounts, a.Account)
			}
		}
		for _, qos := range records.QOS {
			query.QOSs = append(query.QOSs, qos.Name)
		}
	case len(s.Owner.Coordinates) > 0:
		query.Accounts = s.Owner.Coordinates
	default:
		query.User = s.Owner.Login
	}
	return query
}

func (s *Site) askQuotas(ctx context.Context, query scheduler.QuotaQuery) (limits Limits, err error) {
	reader := *s.Scheduler
	reader.Notes, reader.History = &history.Notes{}, s.Live
	// A personal store lacks the other people's jobs that set a shared quota's pace.
	if s.Owner == nil || s.Owner.IsOperator || s.Live == nil {
		reader.History = s.History.Source()
	}
	quotas, err := reader.Quotas(ctx, query)
	for i := range quotas {
		limits.Quotas = append(limits.Quotas, &quotas[i])
	}
	limits.Notes, _ = reader.Notes.Take()
	return limits, err
}

// HasQuotas reports whether there is a cluster to ask for them.
func (v *View) HasQuotas() bool { return v.site.Scheduler != nil }

// Quotas returns the shared limits as of the last update: those of some accounts, or all.
func (v *View) Quotas(accounts []string) (limits Limits) {
	v.site.locked(func() { limits = v.site.shared })
	return v.visible(limits, func(q *quota.Quota) bool {
		among := func(account string) bool { return slices.Contains(accounts, account) }
		return len(accounts) == 0 || among(q.Account) || slices.ContainsFunc(v.site.payersOf(q), among)
	})
}

// OwnQuotas returns the limits that bind the viewer. It asks Slurm once between two updates.
func (v *View) OwnQuotas(ctx context.Context) (Limits, error) {
	if !v.HasQuotas() {
		return Limits{}, nil
	}
	limits, err := ask(ctx, v, "quotas", job.Filter{Users: []string{v.Login}}, func(ctx context.Context, _ job.Filter) (Limits, error) {
		limits, err := v.site.askQuotas(ctx, scheduler.QuotaQuery{User: v.Login})
		if err != nil {
			limits.Notes = []string{"Slurm told of no limits of " + v.Login + ": `sfit quota` says why."}
		}
		return limits, nil
	})
	seen := v.visible(limits, func(*quota.Quota) bool { return true })
	if len(seen.Quotas) < len(limits.Quotas) {
		seen.Notes = append(seen.Notes, "Limits that you share with other people bind you too. They are shown to your account's coordinators.")
	}
	return seen, err
}

// visible keeps the wanted quotas that the viewer may see. A personal site's owner sees all that Slurm told them.
func (v *View) visible(limits Limits, wanted func(*quota.Quota) bool) (seen Limits) {
	seesAll := v.site.Owner != nil || v.IsOperator
	for _, q := range limits.Quotas {
		// A QOS's limit on one job has no use in it.
		if wanted(q) && (seesAll || v.SeesQuota(q, v.site.payersOf(q)) || q.Kind.IsPerJob() && q.User+q.Account == "") {
			seen.Quotas = append(seen.Quotas, q)
		}
	}
	// A note may name a budget or an account.
	if seesAll || len(limits.Quotas) == 0 {
		seen.Notes = slices.Clone(limits.Notes)
	}
	return seen
}

func (s *Site) payersOf(q *quota.Quota) []string {
	for _, budget := range s.Scheduler.Budgets {
		if q.Scope == quota.OfBudget && q.Name == budget.Name {
			return budget.Accounts
		}
	}
	return nil
}
