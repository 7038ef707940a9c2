package notify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

// QuotaAlert is one leader's mail about a quota that has passed a threshold.
type QuotaAlert struct {
	*quota.Quota
	// Threshold is the highest that it has passed. To is empty where nobody leads the project.
	Threshold units.Ratio
	To        string
	Status    Status
}

// rearmBelow is how far use must fall under a threshold to count as a new crossing. Use that decays would otherwise
// cross it every day.
const rearmBelow units.Ratio = 0.05

// QuotaAlerts finds the leaders who have not heard of a threshold yet, and mails them if it is asked to.
func (o Office) QuotaAlerts(ctx context.Context, send bool) ([]*QuotaAlert, error) {
	thresholds, err := thresholdsOf(&o.Settings.Digest)
	if err != nil {
		return nil, err
	}
	r, err := o.startRound(ctx, DigestRequest{Send: send})
	if err != nil {
		return nil, err
	}
	all, err := scheduler.Quotas(ctx, o.Session, scheduler.QuotaRequest{All: true})
	if err != nil {
		return nil, err
	}
	roles, err := o.Slurm.Roles(ctx)
	if err != nil {
		return nil, err
	}
	w := quotaWatch{r, o.Accounting.Name(ctx), thresholds, map[string][]string{}}
	for _, login := range slices.Sorted(maps.Keys(roles)) {
		for _, account := range roles[login].Coordinates {
			w.coordinators[account] = append(w.coordinators[account], login)
		}
	}
	alerts := []*QuotaAlert{}
	for _, q := range all.Quotas {
		if q.Kind.IsSpent() && q.Limit > 0 && q.Outlook != quota.Ended {
			alerts = append(alerts, w.check(q)...)
		}
	}
	if !send {
		o.Notes.Add("Nothing was sent: --send mails the leaders who are due.")
		return alerts, nil
	}
	return alerts, w.send(ctx, alerts)
}

func thresholdsOf(settings *config.Digest) (thresholds []units.Ratio, _ error) {
	for _, share := range settings.QuotaThresholds {
		if share <= 0 {
			return nil, app.Invalidf(`digest.quota_thresholds: give shares above 0, such as ["80%%", "100%%"]`)
		}
		thresholds = append(thresholds, units.Ratio(share))
	}
	if len(thresholds) == 0 {
		return []units.Ratio{0.8, 0.95, 1}, nil
	}
	slices.Sort(thresholds)
	return thresholds, nil
}

type quotaWatch struct {
	*round
	cluster      string
	thresholds   []units.Ratio
	coordinators map[string][]string
}

// leaders are those that the settings name, and else those who coordinate all of the quota's accounts.
func (w *quotaWatch) leaders(q *quota.Quota) (named []string) {
	accounts := q.Accounts()
	if q.Allowance != nil {
		named = slices.Clone(q.Allowance.Leaders)
	} else if q.Scope == quota.OfQOS {
		named = slices.Clone(w.Settings.Digest.Leaders[q.Name])
	}
	for _, account := range accounts {
		named = append(named, w.Settings.Digest.Leaders[account]...)
	}
	if len(named) > 0 || len(accounts) == 0 {
		return slices.Compact(slices.Sorted(slices.Values(named)))
	}
	return slices.DeleteFunc(slices.Clone(w.coordinators[accounts[0]]), func(login string) bool {
		isBeyond := func(account string) bool { return !slices.Contains(w.coordinators[account], login) }
		return slices.ContainsFunc(accounts, isBeyond)
	})
}

func (w *quotaWatch) entry(q *quota.Quota, threshold units.Ratio, to string) string {
	return fmt.Sprintf("%s/quota/%s/%s/%s/%s/%s/%g/%s",
		w.cluster, q.Scope, q.Name, q.Kind, q.Resource, q.Period.Since.Format(time.DateOnly), threshold, to)
}

// check goes by use alone. What running jobs have booked comes and goes.
func (w *quotaWatch) check(q *quota.Quota) (alerts []*QuotaAlert) {
	used, known := q.Used.Get()
	if !known {
		w.Notes.AddMissing("The use of a budget is unknown, so its leaders could not be told.")
		return nil
	}
	share, leaders := units.Ratio(used/q.Limit), w.leaders(q)
	var passed units.Ratio
	for _, threshold := range w.thresholds {
		if share >= threshold {
			passed = threshold
		}
		for _, to := range leaders {
			if share < threshold-rearmBelow && !q.IsLowerBound {
				delete(w.ledger.Sent, w.entry(q, threshold, to))
			}
		}
	}
	switch {
	case passed == 0:
		return nil
	case len(leaders) == 0:
		return []*QuotaAlert{{Quota: q, Threshold: passed, Status: NoLeader}}
	}
	for _, to := range leaders {
		alert := &QuotaAlert{q, passed, to, Due}
		if _, wasTold := w.ledger.Sent[w.entry(q, passed, to)]; wasTold {
			alert.Status = AlreadySent
		} else if slices.Contains(w.policy.OptOut, to) {
			alert.Status = OptedOut
		}
		alerts = append(alerts, alert)
	}
	return alerts
}

func (w *quotaWatch) send(ctx context.Context, alerts []*QuotaAlert) error {
	for _, alert := range alerts {
		if alert.Status != Due || ctx.Err() != nil {
			continue
		}
		alert.Status = w.deliver(ctx, alert.To, w.WriterFor(w.cluster).LowQuota(alert))
		if alert.Status == NotSent {
			continue
		}
		for _, threshold := range w.thresholds {
			if threshold <= alert.Threshold {
				w.ledger.Sent[w.entry(alert.Quota, threshold, alert.To)] = w.Now()
			}
		}
		if err := w.ledger.save(ledgerName, w.ledger); err != nil {
			return err
		}
	}
	return cmp.Or(w.ledger.save(ledgerName, w.ledger), ctx.Err(), w.courier.Tally.Err())
}
