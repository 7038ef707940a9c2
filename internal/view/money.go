package view

import (
	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// moneyValue is text, so that no program reads it as a float by accident.
func moneyValue(amount units.Maybe[money.Cents]) field.Value {
	cents, known := amount.Get()
	if !known {
		return field.Value{}
	}
	return field.Text(cents.Decimal()).ShownAs(cents.String()).SortedAs(float64(cents))
}

func moneyWords(amount money.Cents, currency string) string {
	return doc.Words(" ", amount.String(), currency)
}

// BillFields are the last fields of any row that has a bill. They are unknown at a site with no rates.
func BillFields[T any](billOf func(T) *cost.Bill) field.Table[T] {
	of := func(value func(*cost.Bill) field.Value) func(T) field.Value {
		return func(row T) field.Value {
			if bill := billOf(row); bill != nil {
				return value(bill)
			}
			return field.Value{}
		}
	}
	alignRight := func(_ T, cell *doc.Cell) { cell.IsNumber = true }
	return field.Table[T]{
		{Name: "cost", Title: "Cost", Help: "the money charged, for every attempt", Adorn: alignRight,
			Value: of(func(b *cost.Bill) field.Value { return moneyValue(b.Cost) })},
		{Name: "unused_cost", Title: "Unused cost", Help: "the part of that for what went unused", Adorn: alignRight,
			Value: of(func(b *cost.Bill) field.Value { return moneyValue(b.Unused) })},
		{Name: "currency", Help: "the site's currency",
			Value: of(func(b *cost.Bill) field.Value { return field.Text(b.Currency) })},
	}
}

func billMembers(bill *cost.Bill) []field.Member {
	return BillFields(func(b *cost.Bill) *cost.Bill { return b }).Members(bill)
}

// BillWords says what some jobs cost. It is empty where no rates are set, or nothing was held.
func BillWords(bill *cost.Bill, totals *usage.Totals) string {
	switch {
	case bill == nil || totals.CPUAllocated().Or(0) == 0:
		return ""
	case !bill.Cost.IsKnown():
		return "Unknown: a rate is missing, or accounting did not count what is priced."
	}
	words := moneyWords(bill.Cost.Or(0), bill.Currency)
	for state := range totals.States {
		if !state.HasEnded() {
			words += " so far"
			break
		}
	}
	switch bill.Unused.Or(0) {
	case 0:
		return words + "."
	case bill.Cost.Or(0):
		return words + ", and almost all of it paid for what went unused."
	}
	unused := bill.Unused.Or(0).String()
	if totals.Unmeasured() > 0 || totals.GPUAllocated().Or(0) > 0 {
		unused = "at least " + unused
	}
	return words + ", of which " + unused + " paid for what went unused."
}

// savedMoney is empty unless the amount is known, and a cent or more is saved.
func savedMoney(amount units.Maybe[money.Cents], saving *advice.Saving) string {
	if amount.Or(0) <= 0 {
		return ""
	}
	return moneyWords(amount.Or(0), saving.Currency)
}

// moneyAside follows the hours that are saved: " (12.50 EUR)". It may be empty.
func moneyAside(amount units.Maybe[money.Cents], saving *advice.Saving) string {
	if saved := savedMoney(amount, saving); saved != "" {
		return " (" + saved + ")"
	}
	return ""
}

// MonthlyMoney follows the hours that advice saves in a month. It may be empty.
func MonthlyMoney(saving *advice.Saving) string { return moneyAside(saving.MoneyPerMonth, saving) }

// addedCost warns of advice that raises the charge, as fewer cores do where they hold a GPU for longer.
func addedCost(saving *advice.Saving) string {
	if saving.MoneyPerRun.Or(0) >= 0 {
		return ""
	}
	return "With this request, a run may cost " + moneyWords(-saving.MoneyPerRun.Or(0), saving.Currency) + " more."
}
