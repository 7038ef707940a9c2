package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

type costField = field.Field[*cost.Line]

func costFields(c *report.Cost, by usage.Dimensions) field.Table[*cost.Line] {
	keys := KeyFields(report.Grouping{By: by}, func(l *cost.Line) *usage.Key { return &l.Key })
	slices.Reverse(keys)
	held := UsageFields.Only("hours", "gpu_hours", "billing", "energy")
	keys = append(keys, costField{Name: "job_count", Short: "jobs", Title: "Jobs", Spare: 1,
		Value: func(l *cost.Line) field.Value { return field.Int(l.JobCount) }})
	co2 := costField{Name: "co2_grams", Title: "kg of CO2", Header: "CO2 kg", Spare: 2, IsMinor: true}
	co2.Value = func(l *cost.Line) field.Value {
		grams := c.Tariff.GramsCO2(l.Energy())
		if !grams.IsKnown() {
			return field.Value{}
		}
		return field.Number(grams).ShownAs(units.FormatNumber(grams.Or(0) / 1000))
	}
	price := costField{
		Name: "cost", Title: doc.Words(" in ", "Cost", c.Tariff.Currency),
		Value: func(l *cost.Line) field.Value { return moneyValue(l.Cost) },
		Adorn: func(_ *cost.Line, cell *doc.Cell) { cell.IsNumber = true },
	}
	return slices.Concat(keys, field.Lift(held, func(l *cost.Line) *usage.Tally { return &l.Tally }),
		field.Table[*cost.Line]{
			co2, price, {Name: "currency", Value: func(*cost.Line) field.Value { return field.Text(c.Tariff.Currency) }},
			{Name: "unpriced_cpu_seconds", Value: func(l *cost.Line) field.Value {
				return field.Hours(units.Known(l.Unpriced))
			}},
		})
}

func exactHours(held units.Maybe[units.Seconds]) field.Value {
	if !held.IsKnown() {
		return field.Value{}
	}
	hundredths := int64(math.Round(float64(held.Or(0)) * 100 / time.Hour.Seconds()))
	shown := fmt.Sprintf("%s.%02d", units.FormatCount(hundredths/100), hundredths%100)
	return field.Number(units.Known(float64(hundredths) / 100)).ShownAs(shown)
}

// invoiceFields let a CSV stand alone in a finance office, which reads hours and needs the period in each row.
func invoiceFields(period units.Window) field.Table[*cost.Line] {
	hours := func(name string, resource limits.Resource) costField {
		return costField{Name: name, Value: func(l *cost.Line) field.Value { return exactHours(l.Held(resource)) }}
	}
	day := func(name string, at time.Time, isKnown bool) costField {
		text := units.KnownIf(units.FormatDay(at), isKnown).Or("")
		return costField{Name: name, Value: func(*cost.Line) field.Value { return field.Text(text) }}
	}
	return field.Table[*cost.Line]{
		hours("cpu_allocated_hours", limits.CPU), hours("gpu_allocated_hours", limits.GPU),
		day("first_day", period.Since, !period.Since.IsZero()), day("last_day", period.Until.Add(-1), !period.Until.IsZero()),
	}
}

type balance = *cost.Balance

var balanceFields = field.Table[balance]{
	{Name: "budget", Title: "Budget", Shrinks: true, Value: func(b balance) field.Value { return field.Text(b.Name) }},
	{Name: "resource", Title: "Hours of", Value: func(b balance) field.Value {
		return field.Text(b.Resource).ShownAs(b.Resource.Noun())
	}},
	{Name: "period_start", Title: "Since", IsMinor: true, Value: func(b balance) field.Value {
		return field.Time(b.Term.Since).ShownAs(units.FormatDay(b.Term.Since))
	}},
	{Name: "opening_seconds", Title: "Opening", Value: func(b balance) field.Value { return field.Hours(b.Opening) }},
	{Name: "used_seconds", Title: "Used", Value: func(b balance) field.Value { return field.Hours(b.Used) }},
	{Name: "closing_seconds", Title: "Closing", Value: func(b balance) field.Value { return field.Hours(b.Closing()) }},
}

var rateFields = field.Table[*money.Rate]{
	{Name: "resource", Title: "An hour of", Value: func(r *money.Rate) field.Value {
		return field.Text(r.Resource).ShownAs(r.Resource.Noun())
	}},
	{Name: "partition", Title: "Partition", Value: func(r *money.Rate) field.Value {
		return field.Text(r.Partition).ShownAs(cmp.Or(r.Partition, "any"))
	}},
	{Name: "from", Title: "From", Value: func(r *money.Rate) field.Value {
		return field.Time(r.From).ShownAs(units.FormatDay(r.From))
	}},
	{Name: "per_hour", Title: "Costs", Value: func(r *money.Rate) field.Value {
		decimals, _ := r.PerHour.FloatPrec()
		return field.Text(r.PerHour.FloatString(max(decimals, 2)))
	}},
}

// Cost is a statement: each account with its users, the budgets' balances, and the rates that were applied.
func Cost(answer report.Answer[*report.Cost]) Forms {
	c := answer.Figures
	accounts := costFields(c, usage.Account)
	fields, rows := accounts, c.Accounts
	if c.ByUser {
		fields, rows = costFields(c, usage.Account|usage.User), c.Users
	}
	return reported(answer, "Cost", Forms{
		CSV: CSVOf(slices.Concat(fields, invoiceFields(answer.Scope.Window)), rows), Remarks: costRemarks(c),
		JSON: func() []field.Member {
			return []field.Member{
				field.Named("rows", fields.List(rows)), field.Named("accounts", accounts.List(c.Accounts)),
				field.Named("totals", costFields(c, 0).Object(c.Total)),
				field.Named("balances", balanceFields.List(c.Balances)), field.Named("rates", rateFields.List(c.Rates)),
			}
		},
	}, func() []doc.Section {
		statement := doc.Section{Topic: "Statement", Blocks: blocks(statementTable(c))}
		if len(rows) == 0 {
			statement = saying("No job ran.")[0]
		}
		balances, rates := balanceFields.Of(c.Balances), rateFields.Of(c.Rates)
		balances.IsWhole = true
		rates.Columns[len(rates.Columns)-1].Title = doc.Words(" in ", "Price", c.Tariff.Currency)
		var rounding doc.Paragraph
		if len(c.Rates) > 0 {
			rounding = doc.Text("Each user's cost in an account is rounded once, and the totals add those up.")
		}
		return []doc.Section{
			statement, {Topic: "Budgets", Blocks: blocks(balances)}, {Topic: "Rates", Blocks: blocks(rates, rounding)},
		}
	})
}

// statementTable puts each account's users under it.
func statementTable(c *report.Cost) *doc.Table {
	names := []string{"account", "jobs", "hours"}
	show := func(name string, isWanted bool) {
		if isWanted {
			names = append(names, name)
		}
	}
	show("gpu_hours", c.Total.GPUAllocated().Or(0) > 0)
	show("billing", c.Tariff.Prices(limits.Billing))
	show("energy", c.Total.Energy().IsKnown())
	show("co2_grams", c.Tariff.GramsCO2(c.Total.Energy()).IsKnown())
	show("cost", len(c.Tariff.Rates) > 0)
	columns := minor(costFields(c, usage.Account).Only(names...), "jobs", "gpu_hours", "billing", "energy")
	for i, resource := range map[int]limits.Resource{
		slices.Index(names, "hours"): limits.CPU, slices.Index(names, "gpu_hours"): limits.GPU,
	} {
		if i >= 0 { // with two decimals, so that a reader can multiply them by the rate
			columns[i].Value = func(l *cost.Line) field.Value { return exactHours(l.Held(resource)) }
		}
	}
	lines := c.Accounts
	if c.ByUser {
		lines = slices.Concat(c.Accounts, c.Users)
		slices.SortStableFunc(lines, func(a, b *cost.Line) int { return cmp.Compare(a.Account, b.Account) })
	}
	table := columns.Of(lines)
	table.IsWhole = true
	table.Row = func(index int) doc.Row {
		row := columns.Row(lines[index])
		if user := lines[index].User; user != "" {
			row.Cells[0] = doc.Cell{Span: doc.Span{Text: user}, Depth: 1, To: pageOf("users", user)}
		} else if c.ByUser {
			for i := range row.Cells {
				row.Cells[i].Tone = doc.Strong // it adds up the rows below it
			}
		}
		return row
	}
	table.Sums = []doc.Row{columns.Row(c.Total)}
	table.Sums[0].Cells[0] = doc.TextCell("Total", doc.Normal)
	return table
}

func costRemarks(c *report.Cost) []string {
	remarks := untimedRemarks(c.Untimed)
	if len(c.Tariff.Rates) == 0 {
		remarks = append(remarks, "No rates are set, so this has only hours. `sfit help report cost` shows how to set them.")
	}
	if c.Tariff.Prices(limits.Billing) {
		remarks = append(remarks, "A billing unit costs its rate times the usage factor that the job's QOS has today.")
	}
	if c.Total.Energy().IsKnown() {
		remarks = append(remarks, "Energy is only what Slurm measured. A job that shares a node counts the whole node's.")
	}
	return remarks
}
