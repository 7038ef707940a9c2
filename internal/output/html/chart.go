package html

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// plot is a chart laid out. Places are percentages, so that the marks stretch with the page while text keeps its size.
type plot struct {
	*doc.Chart
	Rows, Columns []tick
	Paths         []path
	Hovers        []hover
}

type tick struct{ At, Text, Class string }

type path struct{ Name, Class, Data string }

type hover struct{ At, Width, Text string }

// canvas is the side of the square in which paths are drawn.
const canvas = 1000

func plotOf(c *doc.Chart) plot {
	p := plot{Chart: c, Columns: columnTicks(c)}
	step, steps := axis(c.Highest(), c.Counts)
	for i := range steps + 1 {
		p.Rows = append(p.Rows, tick{At: percent(1 - float64(i)/float64(steps)), Text: short(step * float64(i))})
	}
	base := make([]float64, len(c.Slots))
	for _, series := range c.Series {
		if series.Shape != doc.OnHover && slices.ContainsFunc(series.Values, units.Maybe[float64].IsKnown) {
			class := string(series.Shape) + " " + string(series.Color)
			p.Paths = append(p.Paths, path{series.Name, class, pathOf(series, base, step*float64(steps))})
		}
	}
	width := 1 / float64(max(len(c.Slots), 1))
	for i := range c.Slots {
		p.Hovers = append(p.Hovers, hover{percent(float64(i) * width), percent(width), describe(c, i)})
	}
	return p
}

// axis finds at most five steps of 1, 2 or 5 times a power of ten that reach the highest value.
func axis(highest float64, whole bool) (step float64, steps int) {
	const mostSteps = 5
	if !(highest > 0) || math.IsInf(highest, 0) {
		return 1, 1
	}
	power := math.Pow(10, math.Floor(math.Log10(highest/mostSteps)))
	for _, factor := range []float64{1, 2, 5, 10} {
		step = factor * power
		if step*mostSteps >= highest {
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
func columnTicks(c *doc.Chart) []tick {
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
		width += len(label) + 2
		if i == 0 || label != c.Slots[i-every].Label {
			ticks = append(ticks, tick{At: percent((float64(i) + 0.5) / float64(len(c.Slots))), Text: label})
		}
	}
	for i := 1; i < len(ticks) && width > roomOnPhone; i += 2 {
		ticks[i].Class = "minor"
	}
	return ticks
}

// pathOf draws the series. Bars stand on the base, and raise it.
func pathOf(s doc.Series, base []float64, top float64) string {
	const barShare, widestBar = 0.78, 90
	var data strings.Builder
	slot := canvas / float64(len(base))
	height := func(value float64) float64 { return canvas * (1 - max(value, 0)/top) }
	pen := "M"
	for i := range base {
		value, known := s.Values[i].Get()
		x := slot * (float64(i) + 0.5)
		switch {
		case !known || s.Shape == doc.Bars && value <= 0:
			pen = "M"
		case s.Shape == doc.Bars:
			width := min(slot*barShare, widestBar)
			fmt.Fprintf(&data, "M%.1f %.1fV%.1fh%.1fV%.1fz", x-width/2, height(base[i]), height(base[i]+value), width,
				height(base[i]))
			base[i] += value
		case s.Shape == doc.Dots:
			fmt.Fprintf(&data, "M%.1f %.1fh0", x, height(value))
		default:
			fmt.Fprintf(&data, "%s%.1f %.1f", pen, x, height(value))
			pen = "L"
		}
	}
	return data.String()
}

// describe lists a slot's values, one on a line.
func describe(c *doc.Chart, slot int) string {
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
		text += "\n" + series.Name + ": " + shown
		if !strings.EqualFold(series.Name, c.Unit) {
			text += " " + c.Unit
		}
	}
	return text
}
