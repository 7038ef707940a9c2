package screen

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Column describes one column of a table.
type Column struct {
	Header string
	Right  bool
	// Shrinks lets a narrow terminal cut the column's cells. Numbers and ids must never be cut.
	// One that ShrinksLast is cut only where dropping every spare column does not make room.
	Shrinks, ShrinksLast bool
	// Spare lets a narrow terminal drop the column; the highest goes first.
	Spare int
}

const columnGap = 2

// Table prints aligned rows under their headers, fitted to the terminal.
func (s *Screen) Table(columns []Column, rows [][]Text) {
	for _, line := range s.TableLines(columns, rows) {
		s.Line(line)
	}
}

// TableLines lays a table out: its header, then one line for each row.
func (l Look) TableLines(columns []Column, rows [][]Text) []Text {
	header, widths := make([]Text, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		header[i] = l.Paint(doc.Faint, column.Header)
		widths[i] = header[i].Width()
		for _, row := range rows {
			widths[i] = max(widths[i], row[i].Width())
		}
	}
	if l.Width > 0 {
		widths = fitLast(columns, widths, l.Width)
	}
	lines := make([]Text, 0, len(rows)+1)
	cells := make([]Text, len(columns))
	for _, row := range slices.Insert(slices.Clip(rows), 0, header) {
		for i, cell := range row {
			switch {
			case widths[i] == 0:
				cells[i] = ""
			case columns[i].Right:
				cells[i] = cell.Right(widths[i])
			default:
				cells[i] = l.Cut(cell, widths[i]).Left(widths[i])
			}
		}
		lines = append(lines, Join(Spaces(columnGap), cells...))
	}
	return lines
}

func fitLast(columns []Column, natural []int, room int) []int {
	widths, fits := fit(columns, natural, room)
	if at := slices.IndexFunc(columns, func(c Column) bool { return c.ShrinksLast }); at >= 0 && !fits {
		columns = slices.Clone(columns)
		columns[at].Shrinks = true
		widths, _ = fit(columns, natural, room)
	}
	return widths
}

// fit cuts text to a comfortable width, drops spare columns, and only then cuts harder. A dropped column has width 0.
func fit(columns []Column, natural []int, room int) (widths []int, fits bool) {
	const comfortable, tightest = 14, 6
	natural = slices.Clone(natural)
	for {
		widths, fits := shrink(columns, natural, room, comfortable)
		if fits {
			return widths, true
		}
		spare := -1
		for i, column := range columns {
			if natural[i] > 0 && column.Spare > 0 && (spare < 0 || column.Spare >= columns[spare].Spare) {
				spare = i
			}
		}
		if spare < 0 {
			return shrink(columns, natural, room, tightest)
		}
		natural[spare] = 0
	}
}

// shrink lowers a common cap on the text columns until the table fits, or the cap reaches the floor.
func shrink(columns []Column, natural []int, room, floor int) (widths []int, fits bool) {
	widths = slices.Clone(natural)
	for limit := max(room, floor); limit >= floor; limit-- {
		total := -columnGap
		for i, column := range columns {
			if column.Shrinks {
				widths[i] = min(natural[i], max(limit, len(column.Header)))
			}
			if widths[i] > 0 {
				total += widths[i] + columnGap
			}
		}
		if total <= room {
			return widths, true
		}
	}
	return widths, false
}
