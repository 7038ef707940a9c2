package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Cost is a statement, with the balances of the budgets that it covers whole.
type Cost struct {
	*cost.Statement
	Tariff   money.Tariff
	Balances []*cost.Balance
	Untimed  int
	// ByUser shows each account's users too.
	ByUser bool
}

// CostOf makes a statement, of last month unless it is told otherwise.
func CostOf(ctx context.Context, s *app.Session, request Request) (none Answer[*Cost], _ error) {
	s.Notes.KeepTo(history.Hours)
	request.always = usage.Account
	if len(request.By) == 0 {
		request.always |= usage.User
	}
	if request.When == (app.When{}) && s.Can(app.SelectByDefault) {
		request.Period = app.LastMonth
	}
	grouping, err := request.grouping(0)
	if err != nil || grouping.Period != "" || !(usage.User | usage.Account).Has(grouping.By) {
		return none, app.BadOptionf("by", "a statement is by account, or by account,user")
	}
	tariff, err := s.Tariff()
	budgets, budgetsErr := s.Budgets()
	if err := cmp.Or(err, budgetsErr); err != nil {
		return none, app.AsInvalid(err)
	}
	if err := s.AddUsageFactors(ctx, &tariff); err != nil {
		s.Notes.AddMissing(app.WithoutFactors(err))
	}
	pricer := cost.Pricer{Tariff: &tariff}
	families := familiesOf(ctx, s, budgets)
	name := fmt.Sprint("cost", pricer.Factors, budgets)
	answer, err := run(ctx, s, request, 0, name, func(ctx context.Context, q question) (*Cost, error) {
		return costOf(ctx, q, pricer, balancesOf(&q.filter, budgets, families, s.Now()))
	})
	if err == nil {
		answer.Figures.noteGaps(ctx, s, answer.Scope.Filter)
	}
	return answer, err
}

// familiesOf returns the accounts that each budget pays for, or none where some of their jobs may be missing.
func familiesOf(ctx context.Context, s *app.Session, budgets []limits.Allowance) [][]string {
	families := make([][]string, len(budgets))
	if len(budgets) == 0 || !s.Can(app.AskSlurm) {
		return families
	}
	sight, tree := slurm.Sight{Everything: true}, limits.Records{}
	if s.Can(app.CheckNames) && s.HidesJobs(ctx) {
		caller, err := s.Caller()
		if err == nil {
			sight, err = s.Slurm.SightOf(ctx, caller)
		}
		if err != nil || caller == "" {
			return families
		}
	}
	tree.Index(s.AccountTree(ctx))
	for i := range budgets {
		if family := tree.Family(budgets[i].Accounts...); sight.Covers(family) {
			families[i] = family
		}
	}
	return families
}

// balancesOf keeps the budgets whose every job the filter selects. The filter is narrowed to what the viewer may
// see, so no other project's balance is shown.
func balancesOf(f *job.Filter, budgets []limits.Allowance, families [][]string, now time.Time) (all []*cost.Balance) {
	_, isByOwner := usage.NeededBy(f)
	if !isByOwner || len(f.Users)+len(f.Partitions)+len(f.QOSs) > 0 {
		return nil
	}
	selected := slurm.Sight{Everything: len(f.Accounts) == 0, Accounts: f.Accounts}
	window := units.Window{Since: f.Window.Since, Until: now}
	if !f.Window.Until.IsZero() && f.Window.Until.Before(now) {
		window.Until = f.Window.Until
	}
	for i, family := range families {
		if len(family) > 0 && selected.Covers(family) {
			all = append(all, cost.BalancesIn(window, &budgets[i], family)...)
		}
	}
	return all
}

// reach returns a window, taken back to the start of the earliest budget.
func reach(window units.Window, balances []*cost.Balance) units.Window {
	for _, b := range balances {
		if b.Term.Since.Before(window.Since) {
			window.Since = b.Term.Since
		}
	}
	return window
}

func costOf(ctx context.Context, q question, pricer cost.Pricer, balances []*cost.Balance) (*Cost, error) {
	start, by := q.filter.Window.Since, pricer.Needs()
	cuts := []time.Time{start}
	for _, rate := range pricer.Rates {
		cuts = append(cuts, rate.From)
	}
	for _, b := range balances {
		cuts = append(cuts, b.Term.Since, b.Term.Until)
		if len(b.Partitions)+len(b.QOSs) > 0 {
			by |= usage.Partition | usage.QOS
		}
	}
	q.filter.Window = reach(q.filter.Window, balances)
	parts, err := summarizeParts(ctx, q.source, q.filter, by, cost.Cut(q.filter.Window, cuts))
	if err != nil {
		return nil, err
	}
	cost.Settle(balances, parts, start)
	parts = slices.DeleteFunc(parts, func(part *usage.Summary) bool { return part.Window.Since.Before(start) })
	c := &Cost{Statement: pricer.Statement(parts), Tariff: *pricer.Tariff, Balances: balances}
	c.Untimed, c.ByUser = parts[0].Untimed, q.By.Has(usage.User)
	return c, nil
}

// summarizeParts sums each of some adjoining windows, in one reading.
func summarizeParts(
	ctx context.Context, source history.Source, filter job.Filter, by usage.Dimensions, windows []units.Window,
) ([]*usage.Summary, error) {
	requests := make([]usage.Request, len(windows))
	for i, window := range windows {
		requests[i] = usage.Request{Window: window, By: by}
	}
	return history.Summarize(ctx, source, history.Query{Filter: filter}, requests...)
}

func (c *Cost) noteMissingRates(ctx context.Context, s *app.Session) {
	const advice = " Add a [[cost.rate]], if only of 0."
	lacksJobs, lacksGPUs := c.Total.Unpriced > 0 && len(c.Tariff.Rates) > 0, c.FreeGPUs > 0
	if lacksJobs {
		s.Notes.AddMissing("The cost leaves out jobs of " + c.Total.Unpriced.Of("core") + ": no rate holds for their " +
			"day and partition, or accounting did not count a resource that has one." + advice)
	}
	if lacksGPUs && c.Tariff.Prices(limits.GPU) {
		s.Notes.AddMissing("The cost leaves out " + c.FreeGPUs.Of("GPU") + ": no rate for gpu holds for their day " +
			"and partition." + advice)
	} else if lacksGPUs { // a site may well charge for cores alone
		s.Notes.Add("Nothing is charged for " + c.FreeGPUs.Of("GPU") + ", since gpu has no rate." + advice)
	}
	if !lacksJobs && !lacksGPUs {
		return
	}
	listed := s.Facts(ctx).Partitions
	for _, rate := range c.Tariff.Rates {
		isNamed := func(p cluster.Partition) bool { return p.Name == rate.Partition }
		if rate.Partition != "" && len(listed) > 0 && !slices.ContainsFunc(listed, isNamed) {
			s.Notes.Add(fmt.Sprintf("A rate is for partition %q, which this cluster does not have.", rate.Partition))
		}
	}
}

func (c *Cost) noteGaps(ctx context.Context, s *app.Session, filter job.Filter) {
	c.noteMissingRates(ctx, s)
	earlier := units.Window{Since: reach(filter.Window, c.Balances).Since, Until: filter.Window.Since}
	filter.Window = earlier
	if earlier.Since.Equal(earlier.Until) {
		return
	}
	if s.Bookkeeping != nil {
		s.PurgedFrom(ctx, s.Jobs(), filter, s.Bookkeeping(ctx, earlier)).Tell(s.Notes)
	}
	if s.Caveats != nil {
		for _, caveat := range s.Caveats(earlier) {
			s.Notes.AddMissing(caveat)
		}
	}
}
