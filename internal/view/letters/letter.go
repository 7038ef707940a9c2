// Package letters writes what sfit's messages say, as plain text and as HTML. It shows the same values, in the same
// words, as the terminal. Package notify sends them.
package letters

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"math"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Site is what a site puts around every message.
type Site struct {
	Cluster string
	// Footer is the site's own last line, such as where to ask for help.
	Footer string
	// Label marks a made-up message.
	Label string
}

// letter is a message before it takes either form.
type letter struct {
	Subject string
	// Title heads the HTML, with Byline under it and a stripe of the Tone's colour.
	Title, Byline string
	Tone          doc.Tone
	// Notice says what is missing.
	Notice   string
	Sections []section
	// print writes the plain text in place of the title and sections.
	print  func(*screen.Screen)
	Footer []string
}

// section shows whichever of its parts are set, in this order.
type section struct {
	Heading    string
	Paragraphs []string
	Meters     []view.Meter
	Table      *table
	Findings   []findings.Finding
	Facts      []view.Fact
	// Paste has lines for a script or a shell.
	Paste   []string
	Remarks []string
}

type table struct {
	Columns []screen.Column
	Rows    [][]string
}

func (l *letter) add(s section) { l.Sections = append(l.Sections, s) }

func (s Site) content(l *letter) notify.Content {
	if s.Cluster != "" {
		l.Subject = "[" + s.Cluster + "] " + l.Subject
	}
	for _, line := range []string{s.Footer, s.Label} {
		if line != "" {
			l.Footer = append(l.Footer, line)
		}
	}
	content := notify.Content{Subject: string(screen.Plain(l.Subject)), Text: l.text()}
	// Should the page ever fail, the plain text is still worth sending.
	var html strings.Builder
	if page().Execute(&html, l) == nil {
		content.HTML = html.String()
	}
	return content
}

func (l *letter) text() string {
	const width = 76
	var text strings.Builder
	s := screen.New(&text, screen.Look{Width: width, Unicode: true})
	if l.Notice != "" {
		s.Item("Note: ", screen.Plain(l.Notice))
		s.Line()
	}
	if l.print != nil {
		l.print(s)
	} else {
		s.Paragraph(screen.Plain(l.Title))
		s.Paragraph(screen.Plain(l.Byline))
		for _, section := range l.Sections {
			section.printTo(s)
		}
	}
	s.Line()
	s.Write([]byte("-- \n")) //nolint:errcheck // a strings.Builder cannot fail
	for _, line := range l.Footer {
		s.Paragraph(screen.Plain(line))
	}
	s.Flush() //nolint:errcheck // a strings.Builder cannot fail
	return text.String()
}

func (part *section) printTo(s *screen.Screen) {
	const labelWidth = 10
	if s.Line(); part.Heading != "" {
		s.Paragraph(screen.Plain("== " + part.Heading))
	}
	for _, paragraph := range part.Paragraphs {
		s.Paragraph(screen.Plain(paragraph))
	}
	for _, meter := range part.Meters {
		detail := meter.Detail
		if share, known := meter.Share.Get(); known {
			detail = share.String() + "  " + detail
		}
		s.Item(screen.Plain(meter.Label+" ").Left(labelWidth), screen.Plain(detail))
	}
	if part.Table != nil {
		rows := make([][]screen.Text, len(part.Table.Rows))
		for i, row := range part.Table.Rows {
			for _, cell := range row {
				rows[i] = append(rows[i], screen.Plain(cell))
			}
		}
		s.Table(part.Table.Columns, rows)
	}
	for _, fact := range part.Facts {
		s.Item(screen.Plain(fact.Label+" ").Left(labelWidth), screen.Plain(fact.Text))
	}
	for _, line := range part.Paste {
		s.Line("  ", screen.Plain(line))
	}
	for _, remark := range part.Remarks {
		s.Item("- ", screen.Plain(remark))
	}
}

//go:embed letter.html
var pageText string

// page is parsed only when mail is written, so other commands start no slower.
var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("letter").Funcs(template.FuncMap{
		"plain": func(text string) string { return string(screen.Plain(text)) },
		"color": colorOf, "severity": severityStyle, "bar": barOf, "evidence": view.Evidence, "action": view.Action,
	}).Parse(pageText))
})

func colorOf(style doc.Tone) string {
	switch style {
	case doc.Good:
		return "#1a7f37"
	case doc.Warning:
		return "#bf8700"
	case doc.Bad:
		return "#cf222e"
	case doc.Command:
		return "#0969da"
	}
	return "#8c959f"
}

func severityStyle(severity findings.Severity) doc.Tone {
	switch severity {
	case findings.Failure:
		return doc.Bad
	case findings.Remark:
		return doc.Normal
	}
	return doc.Warning
}

// bar is a share as two table cells, which is all that some mail programs can draw.
type bar struct{ Filled, Rest int }

func barOf(share units.Maybe[units.Ratio]) bar {
	filled := int(math.Ceil(float64(min(max(share.Or(0), 0), 1))*100 - 0.01))
	return bar{filled, 100 - filled}
}

// shortName keeps a job's name from filling a subject.
func shortName(name string) string {
	const longest = 60
	return string(screen.Look{Unicode: true}.Cut(screen.Plain(name), longest))
}

func sentence(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
