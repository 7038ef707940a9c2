package screen

import (
	"math"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Bar draws a share of a width. More than the whole fills it; an unknown share leaves it blank.
func (l Look) Bar(share units.Maybe[units.Ratio], width int, style doc.Tone) Text {
	ratio, known := share.Get()
	if !known {
		return Spaces(width)
	}
	cells := float64(max(min(ratio, 1), 0)) * float64(width)
	var filled string
	if l.Unicode {
		eighths := int(math.Ceil(cells*8 - 0.01))
		filled = strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	} else {
		filled = strings.Repeat("#", int(math.Round(cells)))
	}
	rest := strings.Repeat(string(l.Glyph("░", ".")), width-Text(filled).Width())
	return l.Paint(style, filled) + l.Paint(doc.Faint, rest)
}

// Spark draws one cell for each value, scaled to top, or to the highest value where top is 0.
// Only zero is blank, so that a rare value still shows.
func (l Look) Spark(values []float64, top float64) Text {
	if top <= 0 && len(values) > 0 {
		top = slices.Max(values)
	}
	levels := []rune(string(l.Glyph(" ▁▂▃▄▅▆▇█", " ..::==##")))
	cells := make([]rune, len(values))
	for i, value := range values {
		cells[i] = levels[0]
		if value > 0 {
			cells[i] = levels[int(math.Ceil(min(value/top, 1)*float64(len(levels)-1)))]
		}
	}
	return Text(cells)
}
