// Package cost prices sums of jobs, and sets them against budgets.
package cost

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Line is what one user's jobs in one account held and cost, or the sum of such lines.
type Line struct {
	usage.Tally
	// JobCount has a job once, though it ran at several rates.
	JobCount int
	// Cost is unknown where no rate applies to any of the jobs. Unpriced is the CPU time of those that it leaves out.
	Cost     units.Maybe[money.Cents]
	Unpriced units.Seconds
}

func (l *Line) add(other *Line) {
	l.Add(&other.Sums)
	l.JobCount += other.JobCount
	l.Cost, l.Unpriced = units.Sum(l.Cost, other.Cost), l.Unpriced+other.Unpriced
}

// Statement is a window's lines. Each user's is rounded once, and every other is a sum of those, so all add up.
type Statement struct {
	// Users are in order of account and name, and Accounts in order of name.
	Users, Accounts []*Line
	Total           *Line
	// Rates are those that were applied.
	Rates []*money.Rate
	// FreeGPUs is the GPU time of the jobs that have a price, but no rate that charges for it.
	FreeGPUs units.Seconds
}

// Pricer prices jobs.
type Pricer struct{ *money.Tariff }

// Needs returns what summaries must be divided by, for these prices.
func (p Pricer) Needs() usage.Dimensions {
	by := usage.User | usage.Account
	if p.DependsOnPartition() {
		by |= usage.Partition
	}
	if p.DependsOnQOS() {
		by |= usage.QOS
	}
	return by
}

// Statement prices the summaries of adjoining windows, within each of which no rate changes.
func (p Pricer) Statement(parts []*usage.Summary) *Statement {
	lines, exact, applied := map[usage.Key]*Line{}, map[usage.Key]*big.Rat{}, map[*money.Rate]bool{}
	var freeGPUs units.Seconds
	for i, part := range parts {
		for _, row := range part.Rows() {
			if row.Jobs() == 0 && row.CPUAllocated().Or(0) == 0 {
				continue
			}
			key := row.Only(usage.User | usage.Account)
			if lines[key] == nil {
				lines[key], exact[key] = &Line{Tally: usage.Tally{Key: key}}, new(big.Rat)
			}
			line := lines[key]
			line.Add(&row.Sums)
			line.JobCount += units.KnownIf(row.Jobs(), i == 0).Or(row.Started())
			if price, isKnown := p.Price(heldBy(row), part.Window.Since); isKnown {
				p.markApplied(applied, row, part.Window.Since)
				freeGPUs += p.freeGPUs(row, part.Window.Since)
				line.Cost = units.Known(money.Round(exact[key].Add(exact[key], price)))
			} else {
				line.Unpriced += row.CPUAllocated().Or(0)
			}
		}
	}
	s := sum(slices.SortedFunc(maps.Values(lines), func(a, b *Line) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.User, b.User))
	}))
	s.FreeGPUs = freeGPUs
	for i := range p.Rates {
		if applied[&p.Rates[i]] {
			s.Rates = append(s.Rates, &p.Rates[i])
		}
	}
	return s
}

func (p Pricer) freeGPUs(row *usage.Tally, at time.Time) units.Seconds {
	if p.RateAt(limits.GPU, row.Partition, at) != nil || p.RateAt(limits.Billing, row.Partition, at) != nil {
		return 0
	}
	return row.GPUAllocated().Or(0)
}

func (p Pricer) markApplied(applied map[*money.Rate]bool, row *usage.Tally, at time.Time) {
	for _, resource := range money.Resources {
		if rate := p.RateAt(resource, row.Partition, at); rate != nil && row.Held(resource).Or(0) > 0 {
			applied[rate] = true
		}
	}
}

func sum(users []*Line) *Statement {
	s := &Statement{Users: users, Total: &Line{}}
	for i, line := range users {
		if i == 0 || line.Account != users[i-1].Account {
			s.Accounts = append(s.Accounts, &Line{Tally: usage.Tally{Key: usage.Key{Account: line.Account}}})
		}
		s.Accounts[len(s.Accounts)-1].add(line)
		s.Total.add(line)
	}
	return s
}

// Cut divides a window at each of the moments that lies inside it.
func Cut(window units.Window, moments []time.Time) (parts []units.Window) {
	for _, moment := range slices.SortedFunc(slices.Values(moments), time.Time.Compare) {
		if moment.After(window.Since) && window.Contains(moment) {
			parts, window.Since = append(parts, units.Window{Since: window.Since, Until: moment}), moment
		}
	}
	return append(parts, window)
}
