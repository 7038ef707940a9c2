// Package doc is what a view says, before it takes a form. Packages term, html and mail each draw any Document.
//
// All text is plain and unescaped, since each of them escapes it for its own medium. The only markup is that
// backquotes surround a command within a sentence.
package doc

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Document is a heading, and sections under it.
type Document struct {
	Heading
	// Trail leads back to the pages above this one.
	Trail    []Link
	Sections []Section
	// Remarks tell how to read the figures, and what is missing from them.
	Remarks Notes
}

// Section is blocks that belong together. On a page it is a card.
type Section struct {
	// Title is shown everywhere. Topic names a section with no title where the layout needs a name, as a card does.
	Title, Topic string
	// IsExtra marks what only a page has room for. On a wide page, two sections that are Half stand side by side.
	IsExtra, IsHalf bool
	// IsDetail, here and on blocks, marks what Brief leaves out.
	IsDetail bool
	// Links lead to more about the same jobs.
	Links  []Link
	Blocks []Block
}

// Add appends the sections that have something in them, without their empty blocks.
func (d *Document) Add(sections ...Section) {
	for _, section := range sections {
		section.Blocks = slices.DeleteFunc(section.Blocks, Block.isEmpty)
		if len(section.Blocks)+len(section.Links) > 0 {
			d.Sections = append(d.Sections, section)
		}
	}
}

// Say appends one section with no name.
func (d *Document) Say(blocks ...Block) { d.Add(Section{Blocks: blocks}) }

// Of makes a document that is only some blocks.
func Of(blocks ...Block) *Document {
	d := &Document{}
	d.Say(blocks...)
	return d
}

// Include appends another document, under its own heading.
func (d *Document) Include(part *Document) {
	d.Say(part.Heading)
	d.Add(part.Sections...)
}

// Join makes one document of several. The kind names them together.
func Join(kind string, parts ...*Document) *Document {
	if len(parts) == 1 {
		return parts[0]
	}
	whole := &Document{Heading: Heading{Kind: kind}}
	for _, part := range parts {
		whole.Include(part)
	}
	return whole
}

// Tone is a meaning, which a medium may show as a colour.
type Tone uint8

// The tones.
const (
	Normal Tone = iota
	Strong
	Faint
	Good
	Warning
	Bad
	Command
)

// Span is text with a tone.
type Span struct {
	Text string
	Tone Tone
}

// Link leads to a page of the web view. A medium that has no pages leaves it out.
type Link struct {
	Text string
	To   Address
}

// Address is a path from the top of the web view, with its query. With no path, it changes the present page's query.
type Address string

// Block is one of this package's kinds.
type Block interface{ isEmpty() bool }

// Heading says what follows.
type Heading struct {
	// Kind goes before the title where the reader has not just asked for it: "Job".
	Kind string
	// Scope completes the Title: "Hours" "of all users, since 2026-03-01".
	Title, Scope string
	Badge        Span
	Byline       []string
}

// Paragraph is prose.
type Paragraph struct {
	Text     string
	Tone     Tone
	IsDetail bool
}

// Text makes a paragraph of sentences, some of which may be empty.
func Text(sentences ...string) Paragraph { return Paragraph{Text: Words(" ", sentences...)} }

// Aside is Text in a quieter tone.
func Aside(sentences ...string) Paragraph {
	return Paragraph{Text: Words(" ", sentences...), Tone: Faint}
}

// Words joins the parts that are not empty.
func Words(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Notes are things to know or to act on.
type Notes []Note

// Note is a statement, and perhaps what to do about it. Label names its tone in a word.
type Note struct {
	Tone                Tone
	Label, Text, Action string
	// Details stand under it, each on a line that is never wrapped.
	Details  []string
	IsDetail bool
}

// NoteOf takes an error's or a source's message, in which each indented line is a detail.
// Any other line break is a user's own text, and stays visible as \n.
func NoteOf(message string) Note {
	lines := strings.Split(message, "\n  ")
	return Note{Tone: Faint, Text: lines[0], Details: lines[1:]}
}

// Facts are labelled details.
type Facts []Fact

// Fact is one detail. One with no text is left out, and one that IsCode is never wrapped.
type Fact struct {
	Label, Text      string
	Tone             Tone
	IsCode, IsDetail bool
}

// Add appends a fact, unless there is nothing to say.
func (f *Facts) Add(label, text string) {
	if text != "" {
		*f = append(*f, Fact{Label: label, Text: text})
	}
}

// AddCode is Add for a path or a command.
func (f *Facts) AddCode(label, text string) {
	if text != "" {
		*f = append(*f, Fact{Label: label, Text: text, IsCode: true})
	}
}

// Meters are labelled bars.
type Meters []Meter

// Meter is a share, with the figures behind it in words.
type Meter struct {
	Label  string
	Share  units.Maybe[units.Ratio]
	Tone   Tone
	Detail string
}

// Figures are the few numbers that sum a document up.
type Figures []Figure

// Figure is one of them.
type Figure struct {
	Label, Value, Detail string
	Tone                 Tone
}

// Code is lines to paste, and what introduces them.
type Code struct {
	Lead  string
	Lines []string
	// Shorter stands in for lines that would fill a screen.
	Shorter string
	// IsOption marks one line that is only a part of a command, and so may follow its lead.
	IsOption bool
}

// Within returns the lines for a medium of some width, which is zero where there is no limit.
func (b Code) Within(width int) []string {
	if b.Shorter != "" && width > 0 && len(b.Lines[0]) > width*3/2 {
		return []string{b.Shorter}
	}
	return b.Lines
}

// Paste makes Code.
func Paste(lead string, lines ...string) Code { return Code{Lead: lead, Lines: lines} }

// Listing is lines as they stand in a file.
type Listing []Span

func (b Heading) isEmpty() bool   { return b.Title == "" }
func (b Paragraph) isEmpty() bool { return b.Text == "" }
func (b Notes) isEmpty() bool     { return len(b) == 0 }
func (f Facts) isEmpty() bool     { return len(f) == 0 }
func (b Meters) isEmpty() bool    { return len(b) == 0 }
func (b Figures) isEmpty() bool   { return len(b) == 0 }
func (b Code) isEmpty() bool      { return len(b.Lines) == 0 }
func (b Listing) isEmpty() bool   { return len(b) == 0 }
func (b *Table) isEmpty() bool    { return b == nil || b.Count == 0 }
func (b *Chart) isEmpty() bool    { return b == nil || len(b.Slots) == 0 }
