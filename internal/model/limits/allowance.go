package limits

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Allowance is a project's budget that is kept outside Slurm. Unlike Slurm's quotas it is a ledger: nothing decays.
type Allowance struct {
	Name string
	// Accounts pay for all the accounts below them too. Empty Partitions or QOSs mean any.
	Accounts, Partitions, QOSs []string
	Resource                   Resource
	Limit                      Amount
	// Period with no end starts afresh each year.
	Period units.Window
}

// PeriodAt returns the period that holds now, or else the nearest.
func (a *Allowance) PeriodAt(now time.Time) units.Window {
	if !a.Period.Until.IsZero() {
		return a.Period
	}
	years := max(now.Year()-a.Period.Since.Year(), 0)
	if years > 0 && a.Period.Since.AddDate(years, 0, 0).After(now) {
		years--
	}
	return units.Window{Since: a.Period.Since.AddDate(years, 0, 0), Until: a.Period.Since.AddDate(years+1, 0, 0)}
}
