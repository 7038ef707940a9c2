// Package screen prints for a terminal or a pipe: safe text, colours, wrapping, bars and tables.
// Everything reads as well without colour or Unicode, and nothing is cut or wrapped in a pipe.
package screen

import (
	"bufio"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Look is what the output can show.
type Look struct {
	// Width is the terminal's, and 0 in a pipe.
	Width          int
	Color, Unicode bool
}

// The tones that only a full screen needs.
const (
	Header = doc.Command + 1 + iota
	SortedHeader
	Selected
)

// colors are of the terminal's own palette, so they suit light and dark themes.
var colors = [...]Text{
	doc.Strong: "1", doc.Faint: "2", doc.Bad: "31", doc.Good: "32", doc.Warning: "33", doc.Command: "36",
	Header: "30;42", SortedHeader: "30;46", Selected: "7",
}

// Paint makes text safe, and colours it where the output can.
func (l Look) Paint(style doc.Tone, text string) Text { return l.Tint(style, Plain(text)) }

// Tint colours text that is safe already.
func (l Look) Tint(style doc.Tone, text Text) Text {
	if !l.Color || style == doc.Normal || text == "" {
		return text
	}
	return "\x1b[" + colors[style] + "m" + text + "\x1b[m"
}

// Glyph chooses between a Unicode symbol and its ASCII stand-in.
func (l Look) Glyph(unicode, ascii Text) Text {
	if l.Unicode {
		return unicode
	}
	return ascii
}

// Cut shortens text to a width, and marks the cut.
func (l Look) Cut(text Text, width int) Text {
	if text.Width() <= width {
		return text
	}
	return Text(ansi.Truncate(string(text), width, string(l.Glyph("…", "~"))))
}

// Screen prints lines. A failed write is remembered, and returned by Flush.
type Screen struct {
	Look
	out *bufio.Writer
}

// New returns a screen that writes to out. If out is a larger bufio.Writer, that is its buffer.
func New(out io.Writer, look Look) *Screen { return &Screen{look, bufio.NewWriterSize(out, 16<<10)} }

// Write passes data for programs, such as JSON, through unchanged.
func (s *Screen) Write(data []byte) (int, error) { return s.out.Write(data) }

// Flush writes what has been printed.
func (s *Screen) Flush() error { return s.out.Flush() }

// Line prints the parts as one line, never cut or wrapped: right for something to paste.
func (s *Screen) Line(parts ...Text) {
	s.out.WriteString(strings.TrimRight(string(Join("", parts...)), " ") + "\n") //nolint:errcheck // Flush returns it
}

// RawLine prints a line of a file, made safe. It copies nothing that is safe already.
func (s *Screen) RawLine(style doc.Tone, line []byte) {
	if s.Color && style != doc.Normal || !isPrintableASCII(line) {
		line = []byte(s.Paint(style, string(line)))
	}
	s.out.Write(line)     //nolint:errcheck // Flush returns it
	s.out.WriteByte('\n') //nolint:errcheck // Flush returns it
}

// Linef prints one line made by Textf.
func (s *Screen) Linef(format string, args ...any) { s.Line(Textf(format, args...)) }

// Paragraph prints prose, wrapped at spaces to the terminal.
func (s *Screen) Paragraph(text Text) { s.Item("", text) }

// Item prints prose after a label, with its further lines indented under its first.
func (s *Screen) Item(label, text Text) {
	const longestProse, narrowest = 100, 20
	room := max(min(s.Width, longestProse)-label.Width(), narrowest)
	if s.Width == 0 || text.Width() <= room {
		s.Line(label, text)
		return
	}
	var line Text
	for word := range strings.SplitSeq(string(text), " ") {
		if line != "" && line.Width()+Text(word).Width() > room {
			s.Line(label, line)
			label, line = Spaces(label.Width()), ""
		}
		if line != "" || word != "" {
			line += Text(word) + " "
		}
	}
	s.Line(label, line)
}
