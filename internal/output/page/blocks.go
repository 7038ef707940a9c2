package page

import (
	"strconv"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Block is one thing on a card.
type Block interface {
	// drawing names the block's template, and gives it its data.
	drawing() (template string, data any)
}

// Text is a paragraph.
type Text string

// Aside is a quieter paragraph.
type Aside string

// Stats are a page's headline figures.
type Stats []Stat

// Stat is one large figure.
type Stat struct {
	Label, Value, Detail string
	Style                doc.Tone
}

// Meters are labelled bars.
type Meters []Meter

// Meter is a share, with the figures behind it.
type Meter struct {
	Label  string
	Share  units.Maybe[units.Ratio]
	Style  doc.Tone
	Detail string
}

// Percent writes the share, which may pass 100%.
func (m Meter) Percent() string {
	if share, known := m.Share.Get(); known {
		return share.String()
	}
	return "-"
}

// Width is how much of the bar is filled.
func (m Meter) Width() string { return filled(float64(m.Share.Or(0))) }

func filled(share float64) string { return percent(min(max(share, 0), 1)) }

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }

// Remarks are things to act on.
type Remarks []Remark

// Remark is evidence, and what to do about it.
type Remark struct {
	Label            string
	Style            doc.Tone
	Evidence, Action string
}

// Facts are labelled details.
type Facts []Fact

// Fact is one detail. Code marks a path or a command.
type Fact struct {
	Label, Text, URL string
	Code             bool
}

// Choices are links of which one is current.
type Choices []Link

// Paste is text to copy.
type Paste struct{ Label, Text string }

// Form changes a page's address. Kept has the parameters that stay as they are.
type Form struct {
	Action, Button string
	Inputs, Kept   []Input
}

// Input is a parameter. With Choices it is a menu, whose first entry stands for none.
type Input struct {
	Name, Value, Label, Type, Hint string
	Choices                        []string
}

func (b Text) drawing() (string, any)    { return "text", string(b) }
func (b Aside) drawing() (string, any)   { return "aside", string(b) }
func (b Stats) drawing() (string, any)   { return "stats", b }
func (b Meters) drawing() (string, any)  { return "meters", b }
func (b Remarks) drawing() (string, any) { return "remarks", b }
func (b Facts) drawing() (string, any)   { return "facts", b }
func (b Choices) drawing() (string, any) { return "choices", b }
func (b Paste) drawing() (string, any)   { return "paste", b }
func (b Form) drawing() (string, any)    { return "form", b }
