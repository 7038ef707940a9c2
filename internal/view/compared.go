package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

const previousPrefix = "previous_"

// WithPrevious adds the names that a comparison gives to some fields.
func WithPrevious[T any](fields field.Table[T]) field.Table[T] {
	all := slices.Clone(fields)
	for _, f := range fields {
		all = append(all, field.Field[T]{Name: previousPrefix + f.Name})
	}
	return append(all, field.Field[T]{Name: "change"})
}

// compared turns a report's own forms into those of a comparison. The data take the place of its rows for programs,
// and the sections that of its tables.
func compared[F any](c report.Comparison[F], own Forms, data pairedData, sections ...func() doc.Section) Forms {
	forms := own
	forms.CSV = data.csv
	forms.JSON = func() []field.Member {
		members := own.JSON()
		for _, paired := range data.json() {
			if at := slices.IndexFunc(members, func(m field.Member) bool { return m.Name == paired.Name }); at >= 0 {
				members[at] = paired
			}
		}
		return append(members, field.Named("previous", field.Object(
			field.Named("since", field.Time(c.Before.Window.Since)), field.Named("until", field.Time(c.Before.Window.Until)),
			field.Named("partial", field.Bool(c.Before.IsPartial)),
		)))
	}
	forms.Remarks = slices.Concat(data.remarks, comparisonRemarks(c), own.Remarks)
	forms.Document = func() *doc.Document {
		d := own.Document()
		d.Sections = nil
		d.Scope += ", against the period " + window(c.Before.Window)
		for _, section := range sections {
			d.Add(section())
		}
		if len(d.Sections) == 0 {
			d.Say(doc.Text("Neither period has anything to compare."))
			d.Add(whyNothing(c.Now.Scope))
		}
		return d
	}
	return forms
}

func comparisonRemarks[F any](c report.Comparison[F]) (remarks []string) {
	now, before := c.Now.Window.Until.Sub(c.Now.Window.Since), c.Before.Window.Until.Sub(c.Before.Window.Since)
	days := func(length units.Seconds) string { return units.FormatNumber(length.Hours() / 24) }
	if (now - before).Abs() > units.Day/2 {
		remarks = append(remarks, fmt.Sprintf("This period has %s days, and the one before has %s.",
			days(units.Seconds(now.Seconds())), days(units.Seconds(before.Seconds()))))
	} else if c.IsRunning {
		remarks = append(remarks, "This period is not over, so it is set against an equally long start of the one before.")
	}
	if c.Now.IsPartial && !c.Before.IsPartial {
		remarks = append(remarks, "This period's figures are incomplete, so no change is given.")
	}
	if c.Before.Caveats.StepsPurgedBefore.After(c.Now.Caveats.StepsPurgedBefore) {
		remarks = append(remarks, purgedUse(c.Before.Caveats)...)
	}
	return remarks
}

// pairedFields has a report's own fields, then each figure of the period before, and the change of the first.
func (p *pairs[T]) pairedFields(fields field.Table[T]) field.Table[*pair[T]] {
	var own, previous field.Table[*pair[T]]
	for _, f := range fields {
		if p.isLabel(f) {
			own = append(own, p.labelOf(f))
			continue
		}
		earlier := p.figureOf(f, periodBefore)
		earlier.Name, earlier.Short = previousPrefix+f.Name, ""
		own, previous = append(own, p.figureOf(f, thisPeriod)), append(previous, earlier)
	}
	return slices.Concat(own, previous, field.Table[*pair[T]]{{Name: "change", Value: func(row *pair[T]) field.Value {
		after, earlier, areWhole := p.bothOf(p.figures[0], row)
		growth := units.Divide(units.Known(after.Float()-earlier.Float()), units.Known(earlier.Float()))
		return field.Ratio(units.KnownIf(growth.Or(0), areWhole && growth.IsKnown()))
	}}})
}

// columns puts each figure beside its earlier value and its change. A narrow screen drops the last figures first.
func (p *pairs[T]) columns() (columns field.Table[*pair[T]]) {
	for _, key := range p.keys {
		columns = append(columns, p.labelOf(key))
	}
	for i, f := range p.figures {
		own, earlier := p.figureOf(f, thisPeriod), p.figureOf(f, periodBefore)
		earlier.Name, earlier.Title, earlier.Header, earlier.Help = previousPrefix+f.Name, "Before", "", ""
		change := field.Field[*pair[T]]{Name: units.KnownIf("change", i == 0).Or(""), Title: "Change"}
		change.Adorn = func(row *pair[T], cell *doc.Cell) { *cell = changeCell(p.bothOf(f, row)) }
		own.Spare, earlier.Spare, change.Spare = 3*i, 3*i+2*min(i, 1), 3*i+min(i, 1)
		own.IsMinor, earlier.IsMinor = false, false
		columns = append(columns, own, earlier, change)
	}
	return columns
}

// changeCell gives a share's change in percentage points, and any other figure's in percent.
func changeCell(after, earlier field.Value, areWhole bool) doc.Cell {
	text, difference := "", after.Float()-earlier.Float()
	signed := func(percent float64, unit string) string {
		if math.Round(percent) == 0 {
			return "0" + unit
		}
		return units.KnownIf("+", percent > 0).Or("-") + units.FormatCount(int64(math.Round(math.Abs(percent)))) + unit
	}
	switch {
	case !areWhole:
		return doc.Cell{Span: doc.Span{Text: "-", Tone: doc.Faint}, IsNumber: true}
	case after.Cell().Share.IsKnown():
		text = signed(100*difference, " pts")
	case earlier.Float() == 0 && difference != 0:
		text = "new"
	default:
		text = signed(100*difference/cmp.Or(earlier.Float(), 1), "%")
	}
	return doc.NumberCell(text)
}

// arrange lets the asker choose the figures and the order.
func (p *pairs[T]) arrange(layout Layout) error {
	if err := p.pairedFields(p.fields).Sort(p.rows, layout.Sort); err != nil {
		return app.BadOptionf("sort", "%w", err)
	}
	for i := 0; i < len(p.rows) && len(layout.Sort) > 0; i++ {
		p.rows[i].isTop = p.top == 0 || i < p.top
	}
	named := slices.DeleteFunc(slices.Clone(layout.Columns), func(name string) bool { return name == "change" })
	if len(named) == 0 {
		return nil
	}
	picked, err := p.fields.Pick(named)
	if err != nil {
		return app.BadOptionf("columns", "%w", err)
	}
	p.fields = picked
	if figures := slices.DeleteFunc(slices.Clone(picked), p.isLabel); len(figures) > 0 {
		p.figures = figures
	}
	return nil
}

// section shows the rows that have something in either period.
func (p *pairs[T]) section(title string) func() doc.Section {
	return func() doc.Section {
		columns := p.columns()
		table := columns.Of(slices.DeleteFunc(p.kept(), func(row *pair[T]) bool {
			return p.hidesEmpty && !slices.ContainsFunc(p.figures, func(f field.Field[T]) bool {
				return p.valueOf(f, row, thisPeriod).Float() != 0 || p.valueOf(f, row, periodBefore).Float() != 0
			})
		}))
		table.IsMain = p.isMain
		if p.total != nil {
			sum := columns.Row(p.total)
			for i := range p.keys {
				sum.Cells[i] = doc.TextCell(units.KnownIf("Total", i == 0).Or(""), doc.Normal)
			}
			table.Sums = []doc.Row{sum}
		}
		return doc.Section{Title: title, Topic: "Compared with the period before", Blocks: blocks(table)}
	}
}

// data gives the rows under their name in JSON, and the totals if there are any.
func (p *pairs[T]) data(name string) pairedData {
	fields, rows := p.pairedFields(p.fields), p.kept()
	data := pairedData{csv: CSVOf(fields, rows), json: func() []field.Member {
		members := []field.Member{field.Named(name, fields.List(rows))}
		if p.total != nil {
			figures := slices.DeleteFunc(slices.Clone(p.fields), p.isKey)
			members = append(members, field.Named("totals", p.pairedFields(figures).Object(p.total)))
		}
		return members
	}}
	if cut := len(p.rows) - len(rows); cut > 0 {
		data.remarks = []string{"This leaves out " + units.Plural(cut, "row") + "; --top 0 lists all."}
	}
	return data
}
