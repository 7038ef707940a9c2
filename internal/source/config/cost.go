package config

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Cost is the [cost] section.
type Cost struct {
	Currency string `toml:"currency"`
	// CO2 is the grams that a kilowatt-hour stands for.
	CO2   float64 `toml:"co2_grams_per_kwh"`
	Rates []Rate  `toml:"rate"`
}

// Rate is one [[cost.rate]].
type Rate struct {
	// Resource is cpu, the default, or gpu or billing.
	Resource  string `toml:"resource"`
	Partition string `toml:"partition"`
	PerHour   Price  `toml:"per_hour"`
	From      Day    `toml:"from"`
}

// Price is an exact decimal, with or without quotes.
type Price struct{ exact *big.Rat }

// UnmarshalTOML reads the setting.
func (p *Price) UnmarshalTOML(value any) error {
	text := fmt.Sprint(value)
	if number, isFloat := value.(float64); isFloat {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	var isPrice bool
	if p.exact, isPrice = money.ParseDecimal(text); !isPrice {
		return fmt.Errorf("%q is not a price: write it like 0.025", text)
	}
	return nil
}

// Tariff checks the rates, and returns them for analysis.
func (c *Cost) Tariff() (money.Tariff, error) {
	tariff := money.Tariff{Currency: c.Currency, GramsCO2PerKWh: units.NonZero(c.CO2)}
	if c.CO2 < 0 || math.IsNaN(c.CO2) || math.IsInf(c.CO2, 0) {
		return tariff, errors.New("cost.co2_grams_per_kwh: write a number above 0, such as 350")
	}
	for i := range c.Rates {
		rate, err := c.Rates[i].rate(tariff.Rates)
		if err != nil {
			return tariff, fmt.Errorf("[[cost.rate]] number %d in the settings: %w", i+1, err)
		}
		tariff.Rates = append(tariff.Rates, rate)
	}
	slices.SortStableFunc(tariff.Rates, func(a, b money.Rate) int { return a.From.Compare(b.From) })
	return tariff, nil
}

func (r *Rate) rate(earlier []money.Rate) (money.Rate, error) {
	rate := money.Rate{
		Resource: ResourceNamed(r.Resource), Partition: r.Partition, From: r.From.midnight, PerHour: r.PerHour.exact,
	}
	isSame := func(other money.Rate) bool {
		return other.Resource == rate.Resource && other.Partition == rate.Partition && other.From.Equal(rate.From)
	}
	switch {
	case !slices.Contains(money.Resources, rate.Resource):
		return rate, fmt.Errorf("%q cannot have a rate: write cpu, gpu or billing", r.Resource)
	case rate.PerHour == nil:
		return rate, errors.New("give its price, such as per_hour = 0.025")
	case rate.From.IsZero():
		return rate, errors.New("give its first day, such as from = 2026-01-01")
	case slices.ContainsFunc(earlier, isSame):
		return rate, errors.New("an earlier one has the same resource, partition and day: remove one")
	}
	return rate, nil
}
