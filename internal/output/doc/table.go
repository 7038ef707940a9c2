package doc

import (
	"cmp"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Table is rows under headings. A row is made when it is drawn, since a page shows only a few of many.
type Table struct {
	Columns []Column
	Count   int
	Row     func(index int) Row
	// Sums stand under the rows.
	Sums []Row
	// IsMain marks the one table that a served page lets its reader sort and leaf through.
	IsMain bool
	// IsWhole marks a table from which no medium may leave rows out.
	IsWhole  bool
	IsDetail bool
}

// TableOf makes a table of rows that exist already.
func TableOf(columns []Column, rows []Row) *Table {
	return &Table{Columns: columns, Count: len(rows), Row: func(index int) Row { return rows[index] }}
}

// EndWith puts a line under the last row.
func (t *Table) EndWith(line Span) {
	rowAt := t.Row
	t.Row = func(index int) Row {
		row := rowAt(index)
		if index == t.Count-1 {
			row.Below = line
		}
		return row
	}
}

// Column describes one column.
type Column struct {
	// Name is what to sort by. Title is spelt out, and Header is its abbreviation, if it needs one.
	Name, Title, Header, Help string
	// Shrinks lets a narrow medium cut or wrap the cells. Numbers and ids must never be cut.
	Shrinks bool
	// ShrinksLast allows that only where dropping every spare column does not make room.
	ShrinksLast bool
	// Spare lets a narrow medium drop the column; the highest goes first.
	Spare int
	// IsMinor lets a phone drop the column too.
	IsMinor bool
}

// Abbreviated returns the heading for a medium with little room.
func (c Column) Abbreviated() string { return cmp.Or(c.Header, strings.ToUpper(c.Title)) }

// Row has a cell for each column.
type Row struct {
	Cells []Cell
	// Below is a line under the row. In the tone of a Command, it is one to paste.
	Below Span
}

// RowOf makes a row of plain cells.
func RowOf(texts ...string) Row {
	row := Row{Cells: make([]Cell, len(texts))}
	for i, text := range texts {
		row.Cells[i].Text = text
	}
	return row
}

// Cell is one value. A column with any number in it is aligned on the right.
type Cell struct {
	Span
	IsNumber bool
	// Share is the value of a percentage, which a page also draws.
	Share units.Maybe[units.Ratio]
	// Depth indents a row of a tree.
	Depth int
	To    Address
	// A cell with a Bar or a Spark is that drawing alone.
	Bar   *Bar
	Spark []float64
}

// Bar is Filled up to one share of its room, on a Track that reaches another.
type Bar struct{ Filled, Track units.Ratio }

// BarCell draws a share of a whole.
func BarCell(share units.Maybe[units.Ratio], tone Tone) Cell {
	return Cell{Span: Span{Tone: tone}, Bar: &Bar{share.Or(0), 1}}
}

// NumberCell is a figure that has been written already.
func NumberCell(text string) Cell { return Cell{Span: Span{Text: text}, IsNumber: true} }

// TextCell is text in a tone.
func TextCell(text string, tone Tone) Cell { return Cell{Span: Span{text, tone}} }

// Becomes stands between an old and a new value in a cell. A terminal without Unicode draws it in ASCII.
const Becomes = " → "
