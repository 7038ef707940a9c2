package money

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Held is the time for which each resource is allocated in one place.
type Held struct {
	Partition, QOS    string
	CPU, GPU, Billing units.Maybe[units.Seconds]
}

// Of returns the time of one resource.
func (h *Held) Of(resource limits.Resource) units.Maybe[units.Seconds] {
	switch resource {
	case limits.CPU:
		return h.CPU
	case limits.GPU:
		return h.GPU
	case limits.Billing:
		return h.Billing
	}
	return units.Maybe[units.Seconds]{}
}

// Price is the exact charge at the rates of a moment, from which every amount of money comes. It is unknown where no
// rate holds for anything that is held, or where one holds for a resource that was not counted.
func (t *Tariff) Price(held Held, at time.Time) (price *big.Rat, isKnown bool) {
	price = new(big.Rat)
	isEmpty := held.CPU.Or(0) == 0 && held.GPU.Or(0) == 0
	for _, resource := range Resources {
		rate := t.RateAt(resource, held.Partition, at)
		if rate == nil {
			continue
		}
		seconds, isCounted := held.Of(resource).Get()
		amount := new(big.Rat).SetFloat64(float64(seconds))
		if !isCounted || amount == nil {
			return nil, false
		}
		if factor := t.Factors[held.QOS]; factor != nil && resource == limits.Billing {
			amount.Mul(amount, factor)
		}
		price.Add(price, amount.Mul(amount, rate.PerHour))
		isKnown = isKnown || seconds != 0 || isEmpty
	}
	return price.Quo(price, big.NewRat(int64(time.Hour/time.Second), 1)), isKnown
}

// Order is work that has yet to run. Its partition and QOS are empty where they are unknown.
type Order struct {
	Partition, QOS string
	Size           job.Resources
	Time           units.Seconds
}

// Quote prices an order. It is unknown where the price depends on something that the order leaves open.
func (t *Tariff) Quote(order Order, at time.Time) (price *big.Rat, isKnown bool) {
	if t.DependsOnPartition() && (order.Partition == "" || strings.Contains(order.Partition, ",")) {
		return nil, false
	}
	times := func(count units.Maybe[int]) units.Maybe[units.Seconds] {
		return units.KnownIf(units.Seconds(count.Or(0))*order.Time, count.IsKnown())
	}
	held := Held{Partition: order.Partition, QOS: order.QOS, CPU: times(order.Size.CPUs), GPU: times(order.Size.GPUs)}
	if order.QOS != "" || !t.DependsOnQOS() {
		held.Billing = times(t.Weights[order.Partition].Billing(order.Size))
	}
	return t.Price(held, at)
}

// DependsOnPartition reports whether any partition has a rate of its own.
func (t *Tariff) DependsOnPartition() bool {
	return slices.ContainsFunc(t.Rates, func(r Rate) bool { return r.Partition != "" })
}

// DependsOnQOS reports whether any QOS is charged more or less than it holds.
func (t *Tariff) DependsOnQOS() bool {
	for _, factor := range t.Factors {
		if factor.Cmp(big.NewRat(1, 1)) != 0 {
			return true
		}
	}
	return false
}
