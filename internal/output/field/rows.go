package field

import (
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Of returns the rows as a document's table.
func (t Table[T]) Of(rows []T) *doc.Table {
	table := &doc.Table{Count: len(rows), Row: func(index int) doc.Row { return t.Row(rows[index]) }}
	for _, f := range t {
		table.Columns = append(table.Columns, f.column())
	}
	return table
}

func (f Field[T]) column() doc.Column {
	return doc.Column{
		Name: f.Name, Title: f.Title, Header: f.Header, Help: f.Help, Shrinks: f.Shrinks, IsMinor: f.IsMinor, Spare: f.Spare,
	}
}

// Row returns one row of that table.
func (t Table[T]) Row(row T) doc.Row {
	cells := make([]doc.Cell, len(t))
	for i, f := range t {
		if f.Value != nil {
			cells[i] = f.Value(row).Cell()
		}
		if f.Adorn != nil {
			f.Adorn(row, &cells[i])
		}
	}
	return doc.Row{Cells: cells}
}

// Sum returns a row of totals, which is blank where a figure is unknown. The first blank cell takes the label.
func (t Table[T]) Sum(label string, total T) doc.Row {
	cells := make([]doc.Cell, len(t))
	for i, f := range t {
		if f.Value == nil {
			continue
		}
		if value := f.Value(total); value.IsKnown() {
			cells[i] = value.Cell()
		} else {
			cells[i].Text, label = label, ""
		}
	}
	return doc.Row{Cells: cells}
}

// Cell returns the value for people.
func (v Value) Cell() doc.Cell {
	cell := doc.Cell{Span: doc.Span{Text: v.String(), Tone: v.style}, IsNumber: v.IsNumber()}
	if !v.IsKnown() {
		cell.Tone = doc.Faint
	}
	cell.Share = units.KnownIf(units.Ratio(v.number), v.kind == ratio)
	return cell
}

// Lift gives a kind of row the fields of a part of it.
func Lift[T, Part any](fields Table[Part], part func(T) Part) Table[T] {
	lifted := make(Table[T], len(fields))
	for i, f := range fields {
		lifted[i] = Field[T]{
			Name: f.Name, Short: f.Short, Title: f.Title, Header: f.Header, Help: f.Help,
			Shrinks: f.Shrinks, IsMinor: f.IsMinor, Spare: f.Spare, Value: func(row T) Value { return f.Value(part(row)) },
		}
		if f.Adorn != nil {
			lifted[i].Adorn = func(row T, cell *doc.Cell) { f.Adorn(part(row), cell) }
		}
	}
	return lifted
}
