package cost

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Balance is what one period of a budget had left as a statement began, and what the statement took of it.
type Balance struct {
	*limits.Allowance
	// Family has its accounts and those under them. Term is the period.
	Family []string
	Term   units.Window
	// Opening is negative for a budget that was overspent.
	Opening, Used units.Maybe[units.Seconds]
}

// Closing is what was left at the end.
func (b *Balance) Closing() units.Maybe[units.Seconds] {
	return units.KnownIf(b.Opening.Or(0)-b.Used.Or(0), b.Opening.IsKnown())
}

// BalancesIn returns one unsettled balance for each period of a budget that overlaps a closed window.
func BalancesIn(window units.Window, a *limits.Allowance, family []string) (balances []*Balance) {
	for term := a.PeriodAt(window.Since); term.Since.Before(window.Until); term = a.PeriodAt(term.Until) {
		if term.Until.After(window.Since) {
			balances = append(balances, &Balance{Allowance: a, Family: family, Term: term})
		}
		if !a.Period.Until.IsZero() {
			break
		}
	}
	return balances
}

// Settle fills in the balances from summaries that are cut at the ends of their terms, and at the statement's start.
func Settle(balances []*Balance, parts []*usage.Summary, start time.Time) {
	byAccount := map[string][]*Balance{}
	for _, b := range balances {
		b.Opening, b.Used = units.Known(b.Limit.Seconds()), units.Known[units.Seconds](0)
		for _, account := range b.Family {
			byAccount[account] = append(byAccount[account], b)
		}
	}
	for _, part := range parts {
		for _, row := range part.Rows() {
			for _, b := range byAccount[row.Account] {
				if b.Term.Contains(part.Window.Since) && row.CPUAllocated().Or(0) > 0 {
					b.charge(row, part.Window.Since.Before(start))
				}
			}
		}
	}
}

func (b *Balance) charge(row *usage.Tally, isEarlier bool) {
	paysFor := job.Filter{Partitions: b.Partitions, QOSs: b.QOSs}
	held, isCounted := row.Held(b.Resource).Get()
	switch {
	case !b.Opening.IsKnown() || !paysFor.MatchesOwner(new(row.Owner())):
	case !isCounted:
		b.Opening, b.Used = units.Maybe[units.Seconds]{}, units.Maybe[units.Seconds]{}
	case isEarlier:
		b.Opening = units.Known(b.Opening.Or(0) - held)
	default:
		b.Used = units.Known(b.Used.Or(0) + held)
	}
}
