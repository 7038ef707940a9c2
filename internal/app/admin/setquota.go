package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// SetQuota is the plan to change an account's GrpTRESMins of one resource.
type SetQuota struct {
	Change
	limits.Key
	Account string
	// Old and New are unknown where there is no limit. Used is the controller's figure.
	Old, New, Used units.Maybe[limits.Amount]
	Policy         limits.Policy
}

// parseHours returns Slurm's minutes, or unknown for no limit.
func parseHours(text string) (minutes units.Maybe[limits.Amount], _ error) {
	if word := strings.ToLower(text); word == "unlimited" || word == "none" {
		return minutes, nil
	}
	hours, isNumber := money.ParseDecimal(strings.TrimSuffix(text, "h"))
	if !isNumber || !hours.Mul(hours, big.NewRat(60, 1)).IsInt() {
		return minutes, app.Invalidf("%q is not a number of hours in whole minutes: write it like 50000, 0.5 or none", text)
	}
	return units.Known(limits.Amount(hours.Num().Int64())), nil
}

// PlanSetQuota plans to give an account so many hours of a resource.
func PlanSetQuota(ctx context.Context, s *app.Session, account, hours, resource string) (*SetQuota, error) {
	plan := &SetQuota{Account: strings.ToLower(account)}
	plan.Key = limits.Key{Kind: limits.GrpTRESMins, Resource: config.ResourceNamed(resource)}
	if plan.Resource == "" {
		return nil, app.BadOptionf("resource", "there is no %q: write cpu, gpu, node or billing", resource)
	}
	var err error
	plan.New, err = parseHours(hours)
	if err := cmp.Or(checkNames(account), err); err != nil {
		return nil, err
	}
	if plan.site, err = open(ctx, s); err != nil {
		return nil, err
	}
	if err := plan.read(ctx); err != nil || plan.Old == plan.New {
		return plan, err
	}
	plan.step(plan.command(plan.New), plan.command(plan.Old))
	plan.readBack = func(ctx context.Context) (string, bool, error) {
		now, err := s.Slurm.QuotaOf(ctx, plan.site.facts.Name(), plan.Account, plan.Resource)
		state := fmt.Sprintf("account %s has no GrpTRESMins of %s", plan.Account, plan.Resource)
		if minutes, isSet := now.Get(); isSet {
			state = fmt.Sprintf("account %s has GrpTRESMins=%s=%.0f", plan.Account, plan.Resource, minutes)
		}
		return state, now == plan.New, err
	}
	return plan, nil
}

func (p *SetQuota) read(ctx context.Context) (err error) {
	a := p.site
	if p.Resource == limits.GPU && !a.facts.CountsGPUs() {
		return errors.New("this cluster does not count GPUs: add gres/gpu to AccountingStorageTRES first")
	}
	if err := a.checkAccount(ctx, p.Account); err != nil {
		return err
	}
	if p.Old, err = a.Slurm.QuotaOf(ctx, a.facts.Name(), p.Account, p.Resource); err != nil {
		return err
	}
	records, err := a.Slurm.Limits(ctx, nil)
	if err != nil {
		return err
	}
	if association := records.FindAccount(p.Account); association != nil {
		p.Used = association.Figures[p.Key].Used
	}
	p.Policy = limits.PolicyOf(&a.facts)
	return nil
}

// command removes the limit with Slurm's -1.
func (p *SetQuota) command(minutes units.Maybe[limits.Amount]) slurm.Command {
	return slurm.Manage("modify", "account", "where", "name="+p.Account, "cluster="+p.site.facts.Name(), "set",
		fmt.Sprintf("GrpTRESMins=%s=%.0f", p.Resource, minutes.Or(-1)))
}
