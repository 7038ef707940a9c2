package page

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Chart draws series over a row of slots: days, bins or core counts.
type Chart struct {
	// Unit names the upright axis, and Across the other.
	Unit, Across string
	Slots        []Slot
	Series       []Series
	// Counts keeps the upright axis to whole numbers.
	Counts bool
}

// Slot is one place along a chart. Its Label is on the axis; its Title, if it has one, heads its values on hover.
type Slot struct{ Label, Title string }

// Shape is how a series is drawn. Bars stack, in the order of their series.
type Shape string

// The shapes.
const (
	Bars   Shape = "bars"
	Line   Shape = "line"
	Dashes Shape = "dashes"
	Dots   Shape = "dots"
	// OnHover is not drawn, and only adds to a slot's values.
	OnHover Shape = ""
)

// Color is a series' place in the palette.
type Color string

// The colours. They also differ in lightness, for print and for the colour-blind.
const (
	Main   Color = "main"
	Pale   Color = "pale"
	Grey   Color = "grey"
	Amber  Color = "amber"
	Red    Color = "red"
	Violet Color = "violet"
)

// Series has a value for each slot. An unknown one leaves a gap.
type Series struct {
	Name   string
	Shape  Shape
	Color  Color
	Values []units.Maybe[float64]
}

// plot is a chart laid out. Places are percentages, so that the marks stretch with the page while text keeps its size.
type plot struct {
	*Chart
	Rows, Columns []tick
	Paths         []path
	Hovers        []hover
}

type tick struct{ At, Text, Class string }

type path struct{ Name, Class, Data string }

type hover struct{ At, Width, Text string }

// canvas is the side of the square in which paths are drawn.
const canvas = 1000

func (c *Chart) drawing() (string, any) {
	p := plot{Chart: c, Columns: c.columnTicks()}
	step, steps := axis(c.highest(), c.Counts)
	for i := range steps + 1 {
		p.Rows = append(p.Rows, tick{At: percent(1 - float64(i)/float64(steps)), Text: short(step * float64(i))})
	}
	base := make([]float64, len(c.Slots))
	for _, series := range c.Series {
		if series.Shape != OnHover {
			p.Paths = append(p.Paths, path{series.Name, string(series.Shape) + " " + string(series.Color), series.path(base, step*float64(steps))})
		}
	}
	width := 1 / float64(max(len(c.Slots), 1))
	for i := range c.Slots {
		p.Hovers = append(p.Hovers, hover{percent(float64(i) * width), percent(width), c.describe(i)})
	}
	return "chart", p
}

func (c *Chart) highest() float64 {
	highest := 0.0
	for i := range c.Slots {
		stack := 0.0
		for _, series := range c.Series {
			value := series.Values[i].Or(0)
			if series.Shape == Bars {
				stack += value
			}
			highest = max(highest, stack, value)
		}
	}
	return highest
}

// axis finds at most five steps of 1, 2 or 5 times a power of ten that reach the highest value.
func axis(highest float64, whole bool) (step float64, steps int) {
	const mostSteps = 5
	if !(highest > 0) || math.IsInf(highest, 0) {
		return 1, 1
	}
	power := math.Pow(10, math.Floor(math.Log10(highest/mostSteps)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step = factor * power; step*mostSteps >= highest {
			break
		}
	}
	if whole {
		step = max(step, 1)
	}
	return step, max(int(math.Ceil(highest/step-1e-9)), 1)
}

// short writes a round number for an axis: 0.2, 500, 15k, 2M.
func short(value float64) string {
	suffix := ""
	for _, next := range []string{"k", "M", "G"} {
		if value >= 1000 {
			value, suffix = value/1000, next
		}
	}
	return strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64) + suffix
}

// columnTicks labels as many slots as fit a half-width card. A phone shows those of them that are not "minor".
func (c *Chart) columnTicks() []tick {
	const roomInCard, roomOnPhone = 66, 42 // in characters
	longest := 1
	for _, slot := range c.Slots {
		longest = max(longest, len(slot.Label))
	}
	needed := len(c.Slots) * (longest + 2)
	every := (needed-1)/roomInCard + 1
	var ticks []tick
	width := 0
	for i := 0; i < len(c.Slots); i += every {
		label := c.Slots[i].Label
		if width += len(label) + 2; i == 0 || label != c.Slots[i-every].Label {
			ticks = append(ticks, tick{At: percent((float64(i) + 0.5) / float64(len(c.Slots))), Text: label})
		}
	}
	for i := 1; i < len(ticks) && width > roomOnPhone; i += 2 {
		ticks[i].Class = "minor"
	}
	return ticks
}

// path draws the series. Bars stand on the base, and raise it.
func (s *Series) path(base []float64, top float64) string {
	const barShare, widestBar = 0.78, 90
	var data strings.Builder
	slot := canvas / float64(len(base))
	height := func(value float64) float64 { return canvas * (1 - max(value, 0)/top) }
	pen := "M"
	for i := range base {
		value, known := s.Values[i].Get()
		x := slot * (float64(i) + 0.5)
		switch {
		case !known || s.Shape == Bars && value <= 0:
			pen = "M"
		case s.Shape == Bars:
			width := min(slot*barShare, widestBar)
			fmt.Fprintf(&data, "M%.1f %.1fV%.1fh%.1fV%.1fz", x-width/2, height(base[i]), height(base[i]+value), width, height(base[i]))
			base[i] += value
		case s.Shape == Dots:
			fmt.Fprintf(&data, "M%.1f %.1fh0", x, height(value))
		default:
			fmt.Fprintf(&data, "%s%.1f %.1f", pen, x, height(value))
			pen = "L"
		}
	}
	return data.String()
}

// describe lists a slot's values, one on a line.
func (c *Chart) describe(slot int) string {
	title := c.Slots[slot].Title
	if title == "" {
		title = c.Slots[slot].Label
	}
	text := string(screen.Plain(title))
	for _, series := range c.Series {
		value, known := series.Values[slot].Get()
		if !known {
			continue
		}
		shown := units.FormatNumber(value)
		if c.Counts {
			shown = units.FormatCount(int64(value))
		}
		if text += "\n" + series.Name + ": " + shown; !strings.EqualFold(series.Name, c.Unit) {
			text += " " + c.Unit
		}
	}
	return text
}
