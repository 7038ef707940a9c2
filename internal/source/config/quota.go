package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Quota is the [quota] section.
type Quota struct {
	// Pace is how far back the recent pace of use looks.
	Pace    Duration `toml:"pace"`
	Budgets []Budget `toml:"budget"`
	// BudgetsFile is a CSV file of more budgets.
	BudgetsFile string `toml:"budgets_file"`
}

// Budget is one [[quota.budget]]: a project's allowance that is kept outside Slurm.
type Budget struct {
	Name       string   `toml:"name"`
	Accounts   []string `toml:"accounts"`
	Partitions []string `toml:"partitions"`
	QOS        []string `toml:"qos"`
	// Resource is cpu, the default, or gpu, node or billing.
	Resource string  `toml:"resource"`
	Hours    float64 `toml:"hours"`
	// End is the last day. Without one, the budget starts afresh each year.
	Start Day `toml:"start"`
	End   Day `toml:"end"`
	// Leaders get the mail of `sfit digest --quotas`.
	Leaders []string `toml:"leaders"`
}

// Day is a date in local time, with or without quotes.
type Day struct{ midnight time.Time }

// UnmarshalTOML reads the setting.
func (d *Day) UnmarshalTOML(value any) (err error) {
	text := fmt.Sprint(value)
	if date, isDate := value.(time.Time); isDate {
		text = date.Format(time.DateOnly)
	}
	if d.midnight, err = time.ParseInLocation(time.DateOnly, text, time.Local); err != nil {
		return fmt.Errorf("%q is not a day: write it like 2026-01-31", text)
	}
	return nil
}

// Allowances checks the budgets, and returns them for analysis.
func (q *Quota) Allowances() ([]limits.Allowance, error) {
	allowances := make([]limits.Allowance, len(q.Budgets))
	for i := range q.Budgets {
		var err error
		if allowances[i], err = q.Budgets[i].allowance(); err != nil {
			return nil, fmt.Errorf("[[quota.budget]] number %d in the settings: %w", i+1, err)
		}
	}
	if q.BudgetsFile == "" {
		return allowances, nil
	}
	text, err := readText(q.BudgetsFile)
	if err != nil {
		return nil, fmt.Errorf("quota.budgets_file: %w", err)
	}
	more, err := parseBudgets(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", q.BudgetsFile, err)
	}
	return append(allowances, more...), nil
}

func (b *Budget) allowance() (limits.Allowance, error) {
	const longestYears = 20
	a := limits.Allowance{
		Name: b.Name, Accounts: lowerCase(b.Accounts), Partitions: b.Partitions, QOSs: lowerCase(b.QOS),
		Resource: ResourceNamed(b.Resource), Limit: limits.Amount(b.Hours * 60),
		Period: units.Window{Since: b.Start.midnight}, Leaders: b.Leaders,
	}
	if a.Name == "" {
		a.Name = strings.Join(a.Accounts, "+")
	}
	if !b.End.midnight.IsZero() {
		a.Period.Until = b.End.midnight.AddDate(0, 0, 1)
	}
	switch {
	case len(a.Accounts) == 0 || slices.Contains(slices.Concat(a.Accounts, a.Partitions, a.QOSs), ""):
		return a, errors.New(`name who spends it, such as accounts = ["bio"], and leave no name empty`)
	case a.Resource == "":
		return a, fmt.Errorf("%q is not a resource: write cpu, gpu, node or billing", b.Resource)
	case b.Hours <= 0 || math.IsNaN(b.Hours) || math.IsInf(b.Hours, 0):
		return a, errors.New("give its size, such as hours = 500000")
	case b.Start.midnight.IsZero():
		return a, errors.New("give its first day, such as start = 2026-01-01")
	case !a.Period.Until.IsZero() && !a.Period.Until.After(a.Period.Since):
		return a, errors.New("its end is before its start")
	case a.Period.Until.After(a.Period.Since.AddDate(longestYears, 0, 0)):
		return a, fmt.Errorf("it lasts over %d years: give an earlier end, or none for a yearly budget", longestYears)
	}
	return a, nil
}

// ResourceNamed reads cpu, the default, or gpu, node or billing. Any other name gives "".
func ResourceNamed(name string) limits.Resource {
	return map[string]limits.Resource{
		"": limits.CPU, "cpu": limits.CPU, "gpu": limits.GPU, "node": limits.Node, "billing": limits.Billing,
	}[strings.ToLower(name)]
}

// lowerCase is how Slurm keeps the names of accounts and QOS.
func lowerCase(names []string) []string {
	var lower []string
	for _, name := range names {
		lower = append(lower, strings.ToLower(name))
	}
	return lower
}
