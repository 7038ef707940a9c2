package cost

import (
	"math/big"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Bill is what a statement charges for some jobs. It is nil at a site with no rates.
type Bill struct {
	Currency string
	// Cost is unknown if any of the jobs has no price. Unused is how much less it would be, had the jobs not held what
	// they were measured to leave idle.
	Cost, Unused units.Maybe[money.Cents]
}

// Places is what summaries must be divided by, to make bills of them.
const Places = usage.Partition | usage.QOS

// Periods divides a window where the rates change.
func Periods(tariff *money.Tariff, window units.Window) []units.Window {
	var changes []time.Time
	for _, rate := range tariff.Rates {
		changes = append(changes, rate.From)
	}
	return Cut(window, changes)
}

// Tab gathers whole jobs for one bill. A nil one, which is that of no tariff, gathers nothing.
type Tab struct {
	tariff *money.Tariff
	parts  []*usage.Summary
	held   units.Seconds
}

// NewTab returns an empty tab.
func NewTab(tariff *money.Tariff) *Tab {
	if tariff == nil {
		return nil
	}
	tab := &Tab{tariff: tariff}
	for _, period := range Periods(tariff, units.Window{}) {
		tab.parts = append(tab.parts, usage.New(usage.Request{Window: period, By: Places}))
	}
	return tab
}

// Add counts a job, with all its attempts.
func (t *Tab) Add(j *job.Job) {
	if t == nil {
		return
	}
	for _, part := range t.parts {
		part.Add(j)
	}
	t.held += new(usage.TotalsOf([]*job.Job{j})).CPUAllocated().Or(0)
}

// Bill prices the jobs so far.
func (t *Tab) Bill() *Bill {
	if t == nil {
		return nil
	}
	return NewLedger(t.tariff, t.parts, 0).bill(usage.Key{}, t.held)
}

// BillOf prices whole jobs.
func BillOf(tariff *money.Tariff, jobs ...*job.Job) *Bill {
	tab := NewTab(tariff)
	for _, j := range jobs {
		tab.Add(j)
	}
	return tab.Bill()
}

// Ledger has the bills of a report's rows, and works each out only when it is asked for.
type Ledger struct {
	tariff *money.Tariff
	pieces map[usage.Key][]piece
}

// piece is a part of a row that has one price.
type piece struct {
	*usage.Tally
	at time.Time
}

// NewLedger sorts the summaries of a window's Periods into rows.
func NewLedger(tariff *money.Tariff, parts []*usage.Summary, by usage.Dimensions) *Ledger {
	l := &Ledger{tariff, map[usage.Key][]piece{}}
	for _, part := range parts {
		rows := slices.DeleteFunc(part.Rows(), func(row *usage.Tally) bool { return row.CPUAllocated().Or(0) == 0 })
		for _, row := range usage.Regroup(rows, by|Places) {
			key := row.Only(by)
			l.pieces[key] = append(l.pieces[key], piece{row, part.Window.Since})
		}
	}
	return l
}

// Of returns the bill of a row of the whole window.
func (l *Ledger) Of(row *usage.Tally) *Bill { return l.bill(row.Key, row.CPUAllocated().Or(0)) }

// bill is unknown unless the pieces make up all the CPU time held. A job that ran at no known time is in none.
func (l *Ledger) bill(key usage.Key, held units.Seconds) *Bill {
	bill, whole, unused := &Bill{Currency: l.tariff.Currency}, new(big.Rat), new(big.Rat)
	isMeasured, isUnusedPriced := false, true
	for _, p := range l.pieces[key] {
		price, isKnown := l.tariff.Price(heldBy(p.Tally), p.at)
		if !isKnown {
			return bill
		}
		whole.Add(whole, price)
		held -= p.CPUAllocated().Or(0)
		if !p.CPUUnused().IsKnown() && !p.GPUUnused().IsKnown() {
			continue
		}
		price, isKnown = l.tariff.Price(l.leftIdleBy(p.Tally), p.at)
		isMeasured, isUnusedPriced = true, isUnusedPriced && isKnown
		if isKnown {
			unused.Add(unused, price)
		}
	}
	if held == 0 && len(l.pieces[key]) > 0 {
		bill.Cost = units.Known(money.Round(whole))
		bill.Unused = units.KnownIf(money.Round(unused), isMeasured && isUnusedPriced)
	}
	return bill
}

func heldBy(row *usage.Tally) money.Held {
	return money.Held{
		Partition: row.Partition, QOS: row.QOS, CPU: row.CPUAllocated(), GPU: row.GPUAllocated(), Billing: row.Billing(),
	}
}

func (l *Ledger) leftIdleBy(row *usage.Tally) money.Held {
	cpu, gpu := row.CPUUnused().Or(0), row.GPUUnused().Or(0)
	idle := money.Held{Partition: row.Partition, QOS: row.QOS, CPU: units.Known(cpu), GPU: units.Known(gpu)}
	// The weights are today's, and the jobs may have been billed by lower ones.
	billing, isKnown := l.tariff.Weights[row.Partition].Share(cpu, gpu, row.MemoryUnused().Or(0)).Get()
	idle.Billing = units.KnownIf(billing, isKnown && billing <= row.Billing().Or(0))
	return idle
}
