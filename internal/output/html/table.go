package html

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// A main table on a served page has leaves of so many rows. Any other table is cut, unless its rows must add up.
const rowsPerLeaf, mostRows = 50, 200

// grid is a table as the template needs it.
type grid struct {
	Columns    []heading
	Body, Foot []line
	// Place says which rows of a longer list these are. Previous and Next lead to the others.
	Place, Previous, Next string
}

type heading struct {
	doc.Column
	// Order is "ascending" or "descending" on the column that the rows are sorted by.
	Class, Order, SortURL string
}

type line struct {
	Cells []cell
	Below doc.Span
}

type cell struct {
	Text            screen.Text
	URL, Bar, Class string
	// MayBeCut shows the whole text under the pointer.
	MayBeCut bool
}

func (p *Page) layOut(table *doc.Table) *grid {
	g := &grid{}
	first, end := g.chooseRows(p, table)
	var rows []doc.Row
	isNumber := make([]bool, len(table.Columns))
	for i := first; i < end; i++ {
		rows = append(rows, table.Row(i))
		for column, c := range rows[i-first].Cells {
			isNumber[column] = isNumber[column] || c.IsNumber
		}
	}
	for i, column := range table.Columns {
		g.Columns = append(g.Columns, p.headingOf(column, isNumber[i], table.IsMain))
	}
	for _, row := range rows {
		g.Body = append(g.Body, g.lineOf(p, row))
	}
	for _, row := range table.Sums {
		g.Foot = append(g.Foot, g.lineOf(p, row))
	}
	return g
}

func (g *grid) chooseRows(p *Page, table *doc.Table) (first, end int) {
	all := units.FormatCount(table.Count)
	if table.IsWhole || p.Site == nil && len(table.Sums) > 0 {
		return 0, table.Count
	}
	if p.Site == nil || !table.IsMain {
		if table.Count > mostRows {
			g.Place = fmt.Sprintf("The first %d of %s; the CSV has all.", mostRows, all)
		}
		return 0, min(table.Count, mostRows)
	}
	leaves := (table.Count + rowsPerLeaf - 1) / rowsPerLeaf
	leaf := max(min(p.Site.Leaf, leaves), 1)
	first, end = (leaf-1)*rowsPerLeaf, min(leaf*rowsPerLeaf, table.Count)
	if leaves > 1 {
		g.Place = fmt.Sprintf("%s to %s of %s", units.FormatCount(first+1), units.FormatCount(end), all)
	}
	if leaf > 1 {
		g.Previous = p.url(doc.Address(fmt.Sprint("?page=", leaf-1)), true)
	}
	if leaf < leaves {
		g.Next = p.url(doc.Address(fmt.Sprint("?page=", leaf+1)), true)
	}
	return first, end
}

func (p *Page) headingOf(column doc.Column, isNumber, sorts bool) heading {
	class := func(name string, holds bool) string { return units.KnownIf(name, holds).Or("") }
	h := heading{Column: column, Class: doc.Words(" ",
		class("number", isNumber), class("text", column.Shrinks), class("spare", column.Spare > 0 || column.IsMinor))}
	if p.Site == nil || !sorts || column.Name == "" {
		return h
	}
	h.Order = map[string]string{column.Name: "ascending", "-" + column.Name: "descending"}[p.Site.Order]
	next := column.Name
	if h.Order == "ascending" || h.Order == "" && isNumber {
		next = "-" + next
	}
	h.SortURL = p.url(doc.Address("?sort="+url.QueryEscape(next)), true)
	return h
}

func (g *grid) lineOf(p *Page, row doc.Row) line {
	const deepest, surelyShown = 4, 12
	cells := make([]cell, len(row.Cells))
	for i, c := range row.Cells {
		cells[i] = cell{
			Text: screen.Plain(c.Text), URL: p.url(c.To, false), Class: g.Columns[i].Class + " " + tone(c.Tone),
			MayBeCut: g.Columns[i].Shrinks && len(c.Text) > surelyShown,
		}
		switch {
		case c.Spark != nil:
			spark := screen.Look{Unicode: true}.Spark(c.Spark, 0)
			cells[i].Text, cells[i].Class = screen.Text(strings.ReplaceAll(string(spark), " ",
				"\u00a0")), cells[i].Class+" spark"
		case c.Bar != nil:
			cells[i].Bar, cells[i].Class = filled(c.Bar.Filled), cells[i].Class+" wide"
		case c.Share.IsKnown():
			cells[i].Bar = filled(c.Share.Or(0))
		case c.Depth > 0:
			cells[i].Class += fmt.Sprint(" depth", min(c.Depth, deepest))
		}
	}
	return line{cells, row.Below}
}
