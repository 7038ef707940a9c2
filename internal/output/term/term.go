// Package term draws any document on a terminal, in a pipe, or as the plain text of a mail.
package term

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// labelWidth aligns the values after "Memory", "Output" and the like.
const labelWidth = 8

// Draw prints a document, with a blank line between its parts.
func Draw(s *screen.Screen, d *doc.Document) {
	isFirst := d.Title == ""
	if !isFirst {
		drawHeading(s, d.Heading)
	}
	for _, section := range d.Sections {
		if section.IsExtra || len(section.Blocks) == 0 {
			continue
		}
		if !isFirst {
			s.Line()
		}
		isFirst = false
		if section.Title != "" {
			s.Paragraph(s.Paint(doc.Strong, section.Title))
		}
		for i, block := range section.Blocks {
			if i > 0 && !continues(section.Blocks[i-1], block) {
				s.Line()
			}
			drawBlock(s, block)
		}
	}
	if len(d.Remarks) > 0 {
		s.Line()
	}
	for _, remark := range d.Remarks {
		s.Paragraph(s.Paint(doc.Faint, remark.Text))
	}
}

// continues reports whether a block reads as a part of the one before it.
func continues(before, block doc.Block) bool {
	_, followsCode := before.(doc.Code)
	_, followsProse := before.(doc.Paragraph)
	switch b := block.(type) {
	case doc.Paragraph:
		return followsProse && b.Tone == doc.Faint
	case doc.Facts, doc.Meters:
		return !followsProse
	case doc.Code, doc.Notes:
		return followsCode
	}
	return false
}

func drawBlock(s *screen.Screen, block doc.Block) {
	switch b := block.(type) {
	case doc.Heading:
		drawHeading(s, b)
	case doc.Paragraph:
		s.Paragraph(s.Paint(b.Tone, b.Text))
	case doc.Notes:
		for _, note := range b {
			Note(s, mark(s, note.Tone), note)
		}
	case doc.Facts:
		drawFacts(s, b)
	case doc.Figures:
		var facts doc.Facts
		for _, figure := range b {
			facts.Add(figure.Label, doc.Words(", ", figure.Value, figure.Detail))
		}
		drawFacts(s, facts)
	case doc.Meters:
		drawMeters(s, b)
	case doc.Code:
		drawCode(s, b)
	case doc.Listing:
		drawListing(s, b)
	case *doc.Table:
		drawTable(s, b)
	case *doc.Chart:
		drawChart(s, b)
	}
}

func drawHeading(s *screen.Screen, h doc.Heading) {
	title := screen.Plain(doc.Words(" ", h.Title, h.Scope))
	badge, byline := s.Paint(h.Badge.Tone, h.Badge.Text), screen.Plain(doc.Words("  ", h.Byline...))
	if h.Kind == "" {
		s.Paragraph(screen.Join("  ", s.Tint(doc.Strong, title), badge))
		if byline != "" {
			s.Paragraph(byline)
		}
		return
	}
	if s.Width > 0 { // the title is a name, which may be of any length
		title = s.Cut(title, s.Width)
	}
	s.Paragraph(screen.Join("  ", s.Tint(doc.Strong, title), badge, byline))
}

func mark(s *screen.Screen, tone doc.Tone) screen.Text {
	switch tone {
	case doc.Bad:
		return s.Tint(tone, s.Glyph("✗ ", "x "))
	case doc.Warning:
		return s.Tint(tone, "! ")
	}
	return s.Tint(doc.Faint, "- ")
}

// Note prints a note after a label.
func Note(s *screen.Screen, label screen.Text, note doc.Note) {
	s.Item(label, screen.Plain(doc.Words(" ", note.Text, note.Action)))
	for _, detail := range note.Details {
		s.Line("  ", screen.Plain(detail))
	}
}

func drawFacts(s *screen.Screen, facts doc.Facts) {
	width := labelWidth
	for _, fact := range facts {
		width = max(width, screen.Plain(fact.Label).Width()+1)
	}
	for _, fact := range facts {
		label, text := s.Paint(doc.Faint, fact.Label).Left(width), s.Paint(fact.Tone, fact.Text)
		if fact.IsCode {
			s.Line(label, text)
		} else {
			s.Item(label, text)
		}
	}
}

func drawMeters(s *screen.Screen, meters doc.Meters) {
	const widest, narrowest, roomForText, percentWidth = 20, 5, 50, 6
	width := room(s, roomForText, narrowest, widest)
	for _, meter := range meters {
		label := screen.Plain(meter.Label + " ").Left(labelWidth)
		if share, known := meter.Share.Get(); known {
			percent := s.Paint(doc.Strong, share.String()).Right(percentWidth)
			label += s.Bar(meter.Share, width, meter.Tone) + percent + "   "
		}
		s.Item(label, screen.Plain(meter.Detail))
	}
}

// room returns the width of a drawing that stands beside so many columns of text.
func room(s *screen.Screen, beside, narrowest, widest int) int {
	if s.Width == 0 {
		return widest
	}
	return min(max(s.Width-beside, narrowest), widest)
}

func drawCode(s *screen.Screen, code doc.Code) {
	if code.IsOption {
		s.Line(screen.Plain(code.Lead), " ", s.Paint(doc.Command, code.Within(s.Width)[0]))
		return
	}
	if code.Lead != "" {
		s.Paragraph(screen.Plain(code.Lead))
	}
	for _, line := range code.Within(s.Width) {
		s.Line("  ", s.Paint(doc.Command, line))
	}
}

func drawListing(s *screen.Screen, listing doc.Listing) {
	for _, line := range listing {
		var parts []screen.Text
		for part := range strings.SplitSeq(line.Text, "\t") {
			parts = append(parts, s.Paint(line.Tone, part), "\t")
		}
		s.Line(parts[:len(parts)-1]...)
	}
}
