// Package money is the model of a site's prices. Its arithmetic is exact, and a sum is rounded only once.
package money

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Cents is an amount in hundredths of the site's currency.
type Cents int64

// Round returns the nearest amount. Half a cent goes away from zero.
func Round(exact *big.Rat) Cents {
	cents := new(big.Rat).Mul(exact, big.NewRat(100, 1))
	cents.Add(cents, big.NewRat(int64(exact.Sign()), 2))
	return Cents(new(big.Int).Quo(cents.Num(), cents.Denom()).Int64())
}

// Decimal writes the amount for programs: 1234.50.
func (c Cents) Decimal() string { return strings.ReplaceAll(c.String(), ",", "") }

// String writes it for people: 1,234.50.
func (c Cents) String() string {
	if c < 0 {
		return "-" + (-max(c, -math.MaxInt64)).String()
	}
	return fmt.Sprintf("%s.%02d", units.FormatCount(c/100), c%100)
}

// ParseDecimal reads digits with an optional point, such as 0.0125, up to a billion.
func ParseDecimal(text string) (*big.Rat, bool) {
	const longestWhole, longestFraction = 9, 18
	whole, fraction, _ := strings.Cut(text, ".")
	if strings.Trim(whole+fraction, "0123456789") != "" || len(whole) > longestWhole || len(fraction) > longestFraction {
		return nil, false
	}
	digits, isNumber := new(big.Int).SetString(whole+fraction, 10)
	if !isNumber {
		return nil, false
	}
	return new(big.Rat).SetFrac(digits, big.NewInt(int64(math.Pow10(len(fraction))))), true
}

// Rate is the price of an hour of a resource, from one day until a later rate takes its place.
type Rate struct {
	Resource limits.Resource
	// Partition is empty for every partition that has no rate of its own.
	Partition string
	From      time.Time
	PerHour   *big.Rat
}

// Resources are those that can have a rate.
var Resources = []limits.Resource{limits.CPU, limits.GPU, limits.Billing}

// Tariff is all that a site charges.
type Tariff struct {
	Currency string
	// Rates are in order of their first day.
	Rates          []Rate
	GramsCO2PerKWh units.Maybe[float64]

	// Slurm has the rest, which only a rate for billing units needs. Factors multiply the units of each QOS, and one
	// that is not listed has 1. Weights are each partition's.
	Factors map[string]*big.Rat
	Weights map[string]*Weights
}

// RateAt returns the rate that holds at a moment, or nil.
func (t *Tariff) RateAt(resource limits.Resource, partition string, at time.Time) (holds *Rate) {
	for i := range t.Rates {
		rate := &t.Rates[i]
		isReplaced := rate.Partition == "" && holds != nil && holds.Partition != ""
		fits := rate.Resource == resource && (rate.Partition == "" || rate.Partition == partition)
		if fits && !isReplaced && !rate.From.After(at) {
			holds = rate
		}
	}
	return holds
}

// Prices reports whether a resource has any rate.
func (t *Tariff) Prices(resource limits.Resource) bool {
	return slices.ContainsFunc(t.Rates, func(r Rate) bool { return r.Resource == resource })
}

// GramsCO2 is unknown unless both the energy and the site's factor are known.
func (t *Tariff) GramsCO2(energy units.Maybe[units.Joules]) units.Maybe[float64] {
	const joulesPerKWh = 3.6e6
	factor, isSet := t.GramsCO2PerKWh.Get()
	return units.KnownIf(float64(energy.Or(0))/joulesPerKWh*factor, isSet && energy.IsKnown())
}
