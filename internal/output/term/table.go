package term

import (
	"math"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// grid is a table as text, before it is fitted to the screen.
type grid struct {
	look    screen.Look
	columns []screen.Column
	cells   [][]screen.Text
	// below has the lines under some rows, and bars the cells that are drawn once the room for them is known.
	below map[int]doc.Span
	bars  map[[2]int]doc.Cell
}

func drawTable(s *screen.Screen, table *doc.Table) {
	g := gridOf(s.Look, table)
	g.drawBars(s)
	for i, line := range s.TableLines(g.columns, g.cells) {
		s.Line(line)
		below := g.below[i-1]
		if below.Tone == doc.Command {
			s.Line("  ", s.Paint(below.Tone, below.Text))
		} else if below.Text != "" {
			s.Item("  ", s.Paint(below.Tone, below.Text))
		}
	}
}

// TableLines lays a table out for a screen that places the lines itself: the header, then one line for each row.
func TableLines(look screen.Look, table *doc.Table) []screen.Text {
	g := gridOf(look, table)
	return look.TableLines(g.columns, g.cells)
}

func gridOf(look screen.Look, table *doc.Table) *grid {
	g := &grid{look: look, below: map[int]doc.Span{}, bars: map[[2]int]doc.Cell{}}
	for _, c := range table.Columns {
		column := screen.Column{Header: c.Abbreviated(), Shrinks: c.Shrinks, ShrinksLast: c.ShrinksLast, Spare: c.Spare}
		g.columns = append(g.columns, column)
	}
	for i := range table.Count {
		g.add(table.Row(i))
	}
	for _, sum := range table.Sums {
		sum.Cells = slices.Clone(sum.Cells)
		for i := range sum.Cells {
			sum.Cells[i].Tone = doc.Strong
		}
		g.add(sum)
	}
	return g
}

func (g *grid) add(row doc.Row) {
	line := make([]screen.Text, len(g.columns))
	for i, cell := range row.Cells {
		g.columns[i].Right = g.columns[i].Right || cell.IsNumber
		switch {
		case cell.Bar != nil:
			g.bars[[2]int{len(g.cells), i}] = cell
		case cell.Spark != nil:
			line[i] = g.look.Tint(doc.Command, g.look.Spark(cell.Spark, 0))
		default:
			if !g.look.Unicode {
				cell.Text = strings.Replace(cell.Text, doc.Becomes, " -> ", 1)
			}
			line[i] = screen.Spaces(2*cell.Depth) + g.look.Paint(cell.Tone, cell.Text)
		}
	}
	if row.Below.Text != "" {
		g.below[len(g.cells)] = row.Below
	}
	g.cells = append(g.cells, line)
}

func (g *grid) drawBars(s *screen.Screen) {
	const widest, narrowest, gap = 30, 5, 2
	if len(g.bars) == 0 {
		return
	}
	beside := 0
	for _, line := range (screen.Look{}).TableLines(g.columns, g.cells)[1:] {
		beside = max(beside, line.Width()+gap)
	}
	width := float64(room(s, beside, narrowest, widest))
	for at, cell := range g.bars {
		share := units.Divide(units.Known(cell.Bar.Filled), units.Known(cell.Bar.Track))
		g.cells[at[0]][at[1]] = s.Bar(share, int(math.Round(width*float64(cell.Bar.Track))), cell.Tone)
	}
}
