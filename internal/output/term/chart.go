package term

import (
	"cmp"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// drawChart draws the main series as an area, and a dashed one as dots where that has no value.
func drawChart(s *screen.Screen, c *doc.Chart) {
	const height, widest, narrowest = 6, 60, 24
	if c.Table != nil {
		drawTable(s, c.Table)
		return
	}
	width, top := room(s, labelWidth+1, narrowest, widest), cmp.Or(c.Highest(), 1)
	area, dots := make([]units.Maybe[float64], width), make([]units.Maybe[float64], width)
	for _, series := range c.Series {
		if series.Shape == doc.Dashes {
			dots = resample(series.Values, width)
		} else if series.Color == doc.Main {
			area = resample(series.Values, width)
		}
	}
	s.Line(screen.Spaces(labelWidth-1), s.Paint(doc.Faint, units.FormatNumber(top)+" "+c.Unit))
	for row := height - 1; row >= 0; row-- {
		var line screen.Text
		for i := range width {
			filled, dot := area[i].Or(0)/top*height-float64(row), dots[i].Or(0)/top*height-float64(row)
			if filled <= 0 && dot > 0 && dot <= 1 {
				line += s.Glyph("·", ".")
			} else {
				line += s.Spark([]float64{filled}, 1)
			}
		}
		axis := map[int]screen.Text{0: "0"}[row].Right(labelWidth-2) + " " + s.Glyph("│", "|")
		s.Line(s.Tint(doc.Faint, axis), s.Tint(doc.Command, line))
	}
	first, last := slotName(c.Slots[0]), slotName(c.Slots[len(c.Slots)-1])
	s.Line(screen.Spaces(labelWidth), s.Tint(doc.Faint, first.Left(width-last.Width())+last))
}

func slotName(slot doc.Slot) screen.Text { return screen.Plain(cmp.Or(slot.Title, slot.Label)) }

// resample stretches or squeezes values to a width, and keeps each peak.
func resample(values []units.Maybe[float64], width int) []units.Maybe[float64] {
	cells := make([]units.Maybe[float64], width)
	for i := range cells {
		from := i * len(values) / width
		for _, value := range values[from:max((i+1)*len(values)/width, from+1)] {
			cells[i] = units.Max(cells[i], value)
		}
	}
	return cells
}
