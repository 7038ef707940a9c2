package page

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Table is rows under headings.
type Table struct {
	// Label names the table for a screen reader.
	Label   string
	Columns []Column
	Rows    [][]Cell
	Total   []Cell
	// Place says which rows of a longer list these are. Previous and Next lead to the others.
	Place, Previous, Next string
}

// Column is a heading, with the link that sorts by it.
type Column struct {
	Name, Header, Help, SortURL string
	// Order is "ascending" or "descending" on the column that the rows are sorted by.
	Order string
	// IsText lets the cells wrap, and IsSpare lets a phone drop them.
	IsNumber, IsText, IsSpare, IsCode bool
}

// Class returns the column's classes.
func (c Column) Class() string {
	var classes []string
	if c.IsNumber {
		classes = append(classes, "number")
	}
	if c.IsText {
		classes = append(classes, "text")
	}
	if c.IsSpare {
		classes = append(classes, "spare")
	}
	return strings.Join(classes, " ")
}

// Cell is one value. A share has the width of its Bar.
type Cell struct {
	Text, URL, Bar string
	Style          doc.Tone
	// Depth indents a row of a tree.
	Depth int
}

// TableOf shows rows as the terminal would. The link function gives a cell's URL or "", and may be nil.
func TableOf[T any](label string, fields field.Table[T], rows []T, link func(row T, field string) string) *Table {
	table := &Table{Label: label, Columns: make([]Column, len(fields))}
	for i, f := range fields {
		table.Columns[i] = Column{Name: f.Name, Header: cmp.Or(f.Header, strings.ToUpper(f.Title)), Help: f.Help, IsText: f.Shrinks, IsSpare: f.Spare > 0}
	}
	for _, row := range rows {
		cells := make([]Cell, len(fields))
		for i, f := range fields {
			value := f.Value(row)
			table.Columns[i].IsNumber = table.Columns[i].IsNumber || value.IsNumber()
			if cells[i] = cellOf(value); link != nil && value.IsKnown() {
				cells[i].URL = link(row, f.Name)
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

// TotalOf makes a table's last row.
func TotalOf[T any](fields field.Table[T], total T) []Cell {
	cells := make([]Cell, len(fields))
	for i, f := range fields {
		if value := f.Value(total); value.IsKnown() {
			cells[i] = cellOf(value)
		}
	}
	return cells
}

func cellOf(value field.Value) Cell {
	cell := Cell{Text: value.String(), Style: value.Style()}
	if !value.IsKnown() {
		cell.Style = doc.Faint
	} else if value.IsRatio() {
		cell.Bar = filled(value.Float())
	}
	return cell
}

// placedCell is a Cell as the template needs it.
type placedCell struct {
	Text            screen.Text
	URL, Bar, Class string
	Code            bool
}

type placedTable struct {
	*Table
	Body [][]placedCell
	Foot []placedCell
}

func (t *Table) drawing() (string, any) {
	const deepest = 4
	classes := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		classes[i] = column.Class() + " "
	}
	place := func(row []Cell) []placedCell {
		cells := make([]placedCell, len(row))
		for i, cell := range row {
			cells[i] = placedCell{screen.Plain(cell.Text), cell.URL, cell.Bar, classes[i] + tone(cell.Style), t.Columns[i].IsCode && cell.Style != doc.Faint}
			if cell.Depth > 0 {
				cells[i].Class += " depth" + strconv.Itoa(min(cell.Depth, deepest))
			}
		}
		return cells
	}
	placed := placedTable{Table: t, Foot: place(t.Total)}
	for _, row := range t.Rows {
		placed.Body = append(placed.Body, place(row))
	}
	return "table", placed
}
