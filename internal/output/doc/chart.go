package doc

import "github.com/sfit-hpc/sfit/internal/model/units"

// Chart draws series over a row of slots: days, bins or core counts.
type Chart struct {
	// Unit names the upright axis, and Across the other.
	Unit, Across string
	Slots        []Slot
	Series       []Series
	// Counts keeps the upright axis to whole numbers.
	Counts bool
	// Table, if it is set, has the same figures for a medium with no graphics, which otherwise draws an outline.
	Table *Table
}

// Slot is one place along a chart. Its Label is on the axis; its Title, if it has one, heads its values on hover.
type Slot struct{ Label, Title string }

// Series has a value for each slot. An unknown one leaves a gap.
type Series struct {
	Name   string
	Shape  Shape
	Color  Color
	Values []units.Maybe[float64]
}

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
	Main  Color = "main"
	Pale  Color = "pale"
	Grey  Color = "grey"
	Amber Color = "amber"
)

// Add appends a slot, with a value for each series.
func (c *Chart) Add(slot Slot, values ...units.Maybe[float64]) {
	c.Slots = append(c.Slots, slot)
	for i, value := range values {
		c.Series[i].Values = append(c.Series[i].Values, value)
	}
}

// Highest returns the top of the highest stack or point.
func (c *Chart) Highest() float64 {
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
