package advice

import (
	"math/big"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Month is the period that savings are given for.
const Month = 30 * units.Day

// Amount is resources that are no longer held. A negative one is what a raised request costs.
type Amount struct {
	// CPU and GPU time is quota. Memory, in GiB-seconds, is quota only where the partition bills for it.
	CPU, GPU, Memory units.Seconds
}

// Saving is the price of advice.
type Saving struct {
	PerRun Amount
	// RunsPerMonth is the pace of the workload over the history, or over a month where the history is shorter.
	// It is unknown where a saved file has no dates.
	RunsPerMonth units.Maybe[float64]
	// TimeLimit is taken off each run's limit. That saves waiting, and no quota: a job is charged for the time it runs.
	TimeLimit      time.Duration
	MemoryIsBilled bool
	// MoneyPerRun and MoneyPerMonth are how much less would be charged, in the Currency. They may be negative.
	MoneyPerRun, MoneyPerMonth units.Maybe[money.Cents]
	Currency                   string
	// limitPerRun is the same in core-seconds.
	limitPerRun units.Seconds
	runs        int
}

// PerMonth is the saving at the workload's pace, and nothing where that is unknown.
func (s Saving) PerMonth() Amount {
	return s.over(s.RunsPerMonth.Or(0))
}

func (s Saving) over(count float64) Amount {
	runs := units.Seconds(count)
	return Amount{s.PerRun.CPU * runs, s.PerRun.GPU * runs, s.PerRun.Memory * runs}
}

// Worth puts a month's saving into core-seconds, for ranking only. A GPU counts as 10 cores, 4 GiB as one, and
// time limits, which hold nothing, count for a hundredth.
func (s Saving) Worth() units.Seconds {
	runs := s.RunsPerMonth.Or(float64(s.runs))
	month := s.over(runs)
	return month.CPU + 10*month.GPU + month.Memory/4 + s.limitPerRun*units.Seconds(runs)/100
}

// leastNotable is the least saving in a month that is worth telling someone who has not asked: an hour.
const leastNotable units.Seconds = 3600

// Matters reports whether the advice is worth telling unasked: it prevents kills, or is worth a core-hour a month.
func (a *Advice) Matters() bool {
	return len(a.Options) > 0 && (a.Verdict() == Raise || a.Saving.Worth() >= leastNotable)
}

// Notable leaves out the parts that are too small to name in a headline.
func (a Amount) Notable() Amount {
	for _, part := range []*units.Seconds{&a.CPU, &a.GPU, &a.Memory} {
		if *part < leastNotable {
			*part = 0
		}
	}
	return a
}

// Notable leaves out the parts that come to under an hour in a month, or over all runs where there are no dates.
func (s Saving) Notable() Saving {
	runs := units.Seconds(s.RunsPerMonth.Or(float64(s.runs)))
	for _, part := range []*units.Seconds{&s.PerRun.CPU, &s.PerRun.GPU, &s.PerRun.Memory} {
		if *part*max(runs, 1) < leastNotable {
			*part = 0
		}
	}
	return s
}

// price compares the request with the plan over the workload's runs, at the worst slowdown.
func (h *History) price(p *plan) Saving {
	r, runs := p.request, p.track.runs
	saving := Saving{MemoryIsBilled: p.limits.billsMemory, runs: len(runs)}
	var before, after float64
	for _, n := range runs {
		share, seconds := n.parallelShare(), n.need[wallTime]/float64(len(runs))
		slower := slowdown(share, n.cpus, p.cpus.total) / slowdown(share, n.cpus, r.cpus)
		before, after = before+seconds, after+float64(seconds*min(slower, max(p.slowdown, 1)))
	}
	// The conversions stop arm64 from fusing the operations, after which an unchanged request would save a trace.
	saved := func(asked, advised float64) units.Seconds {
		return units.Seconds(float64(asked*before) - float64(advised*after))
	}
	gibibytes := float64(r.nodes) / float64(units.GiB)
	saving.PerRun = Amount{
		CPU:    saved(float64(r.granted), float64(p.cpus.granted)),
		GPU:    saved(float64(r.gpus), float64(p.gpus)),
		Memory: saved(r.limit(memory)*gibibytes, p.answers[memory].limit*gibibytes),
	}
	if cut := r.limit(wallTime) - p.answers[wallTime].limit; cut > 0 {
		saving.TimeLimit, saving.limitPerRun = units.Seconds(cut).Duration(), units.Seconds(cut*float64(r.granted))
	}
	months := max(h.last.Sub(h.first), Month).Seconds() / Month.Seconds()
	saving.RunsPerMonth = units.KnownIf(float64(len(runs))/months, !h.first.IsZero())
	if h.options.Tariff != nil && len(runs) > 0 {
		h.addMoney(&saving, p, units.Seconds(before), units.Seconds(after))
	}
	return saving
}

// addMoney prices a run as it is and as it is advised, which take so long.
func (h *History) addMoney(saving *Saving, p *plan, before, after units.Seconds) {
	r, at, tariff := p.request, p.request.place.Value(), h.options.Tariff
	if named := partitionsNamed(h.options.Facts, at.partition); len(named) == 1 {
		at.partition = named[0].Name
	}
	last := p.track.runs[len(p.track.runs)-1]
	quote := func(cpus, gpus int, memoryPerNode float64, took units.Seconds) (*big.Rat, bool) {
		size := job.Resources{
			CPUs: units.NonZero(cpus), GPUs: units.KnownIf(gpus, last.countsGPUs), GPUType: last.gpuType,
			Nodes: units.Known(r.nodes), Memory: units.NonZero(units.Bytes(memoryPerNode) * units.Bytes(r.nodes)),
		}
		return tariff.Quote(money.Order{Partition: at.partition, QOS: at.qos, Size: size, Time: took}, h.options.Now)
	}
	asked, isAskedKnown := quote(r.granted, r.gpus, r.limit(memory), before)
	advised, isAdvisedKnown := quote(p.cpus.granted, p.gpus, p.answers[memory].limit, after)
	saving.Currency = tariff.Currency
	if !isAskedKnown || !isAdvisedKnown {
		return
	}
	saved := asked.Sub(asked, advised)
	saving.MoneyPerRun = units.Known(money.Round(saved))
	if runs, isKnown := saving.RunsPerMonth.Get(); isKnown {
		saving.MoneyPerMonth = units.Known(money.Round(saved.Mul(saved, new(big.Rat).SetFloat64(runs))))
	}
}
