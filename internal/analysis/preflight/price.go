package preflight

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Price returns the most that the job is charged if each task runs for so long: in the dearest of its partitions, and
// at the highest rates between now and its expected end.
func (c *Case) Price(
	v *Verdict, tariff *money.Tariff, each units.Maybe[time.Duration], now time.Time,
) (most units.Maybe[money.Cents]) {
	if !each.IsKnown() || c.IsHeterogeneous {
		return most
	}
	start := now
	for _, place := range v.Places {
		if place.IsAsked && place.Start.After(start) {
			start = place.Start
		}
	}
	moments := []time.Time{now}
	for _, rate := range tariff.Rates {
		if rate.From.After(now) && rate.From.Before(start.Add(each.Or(0))) {
			moments = append(moments, rate.From)
		}
	}
	partitions := c.Asked()
	if len(partitions) == 0 {
		partitions = []string{""}
	}
	for _, name := range partitions {
		order := money.Order{Partition: name, QOS: c.QOS, Size: c.sizeIn(name, v), Time: units.Times(v.Tasks, each.Or(0))}
		for _, at := range moments {
			price, isKnown := tariff.Quote(order, at)
			if !isKnown {
				return units.Maybe[money.Cents]{}
			}
			most = units.Max(most, units.Known(money.Round(price)))
		}
	}
	return most
}

// sizeIn returns what each task would be allocated, as far as the request fixes it.
func (c *Case) sizeIn(partition string, v *Verdict) job.Resources {
	r, least, p := &c.Request, c.Request.Size(), c.Facts.Partition(partition)
	isSpreadKnown := r.Nodes.IsKnown() && !r.HasNodeRange || least.CPUs == least.CPUsPerNode
	size := job.Resources{CPUs: v.CPUs, Nodes: units.KnownIf(least.Nodes, isSpreadKnown), GPUType: r.GPUModel()}
	// A whole node comes with all its GPUs and memory, and what is asked for each node depends on their number.
	isWhole := r.Exclusive || p.Settings["OverSubscribe"] == "EXCLUSIVE"
	if isWhole && p.MayHaveGPUs() {
		return size
	}
	if least.GPUs == 0 || isSpreadKnown || r.GPUOption.Name == sbatch.GPUs {
		size.GPUs = v.GPUs
	}
	perCPU := units.KnownIf(r.Memory.Or(0), r.MemoryOption == sbatch.MemPerCPU)
	if r.MemoryOption == "" && least.GPUs == 0 && !p.Number("DefMemPerNode").IsKnown() {
		perCPU = p.DefMemPerCPU.Else(c.Facts.Size("DefMemPerCPU"))
	}
	switch {
	case isWhole:
	case perCPU.IsKnown():
		size.Memory = units.NonZero(perCPU.Or(0) * units.Bytes(v.CPUs.Or(0)))
	case isSpreadKnown:
		size.Memory = least.Memory
	}
	return size
}
