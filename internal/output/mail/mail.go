// Package mail draws any document as the two parts of a message, so that they cannot say different things.
package mail

import (
	_ "embed"
	"html/template"
	"math"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/output/term"
)

const textWidth = 76

// Draw returns plain text and HTML. The document's remarks are the footer.
func Draw(subject string, d *doc.Document) (safeSubject, text, html string) {
	var page strings.Builder
	message := struct {
		Subject string
		*doc.Document
	}{subject, d}
	if letter().Execute(&page, message) != nil {
		page.Reset() // the plain text is still worth sending
	}
	return string(screen.Plain(subject)), plainText(*d), page.String()
}

func plainText(d doc.Document) string {
	var text strings.Builder
	s, footer := screen.New(&text, screen.Look{Width: textWidth, Unicode: true}), d.Remarks
	d.Remarks = nil
	term.Draw(s, &d)
	s.Write([]byte("\n-- \n")) //nolint:errcheck // a strings.Builder cannot fail
	for _, line := range footer {
		s.Paragraph(screen.Plain(line.Text))
	}
	s.Flush() //nolint:errcheck // a strings.Builder cannot fail
	return text.String()
}

//go:embed letter.html
var markup string

// letter is parsed only when mail is written, so other commands start no slower.
var letter = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("letter").Funcs(template.FuncMap{
		"plain": screen.Plain, "color": colorOf, "part": partOf, "rows": rowsOf, "cell": cellText, "bar": barOf,
		"title":  func(h doc.Heading) string { return doc.Words(" ", h.Title, h.Scope, h.Badge.Text) },
		"byline": func(h doc.Heading) string { return doc.Words(" · ", h.Byline...) },
	}).Parse(markup))
})

// part is a block as the template needs it. One of its fields is set.
type part struct {
	Heading   *doc.Heading
	Paragraph *doc.Paragraph
	Notes     doc.Notes
	Facts     doc.Facts
	Meters    doc.Meters
	Table     *doc.Table
	Code      *doc.Code
}

// partOf gives what mail programs cannot draw as the text that a terminal would show.
func partOf(block doc.Block) part {
	switch b := block.(type) {
	case doc.Heading:
		return part{Heading: &b}
	case doc.Paragraph:
		return part{Paragraph: &b}
	case doc.Notes:
		return part{Notes: b}
	case doc.Facts:
		return part{Facts: b}
	case doc.Meters:
		return part{Meters: b}
	case *doc.Table:
		return part{Table: b}
	case doc.Code:
		b.Lines = b.Within(textWidth)
		return part{Code: &b}
	}
	var text strings.Builder
	s := screen.New(&text, screen.Look{Unicode: true})
	term.Draw(s, &doc.Document{Sections: []doc.Section{{Blocks: []doc.Block{block}}}})
	s.Flush() //nolint:errcheck // a strings.Builder cannot fail
	return part{Code: &doc.Code{Lines: strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")}}
}

func rowsOf(table *doc.Table) (rows []doc.Row) {
	for i := range table.Count {
		rows = append(rows, table.Row(i))
	}
	return append(rows, table.Sums...)
}

func cellText(cell doc.Cell) screen.Text {
	const barWidth = 10
	look := screen.Look{Unicode: true}
	switch {
	case cell.Spark != nil:
		return look.Spark(cell.Spark, 0)
	case cell.Bar != nil:
		return look.Bar(units.Known(cell.Bar.Filled), barWidth, cell.Tone)
	}
	return screen.Plain(cell.Text)
}

func colorOf(tone doc.Tone) string {
	colors := map[doc.Tone]string{doc.Good: "#1a7f37", doc.Warning: "#bf8700", doc.Bad: "#cf222e", doc.Command: "#0969da"}
	if color, hasOne := colors[tone]; hasOne {
		return color
	}
	return "#8c959f"
}

// bar is a share as two table cells, which is all that some mail programs can draw.
type bar struct{ Filled, Rest int }

func barOf(share units.Maybe[units.Ratio]) bar {
	filled := int(math.Ceil(float64(min(max(share.Or(0), 0), 1))*100 - 0.01))
	return bar{filled, 100 - filled}
}
