// Package view turns each answer into a document, and into JSON and CSV. It holds sfit's sentences and field tables,
// with a file for each answer. It computes no figure, and knows nothing of terminals or HTML.
package view

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Forms is one answer in each of its forms. Only the one that is wanted is made.
type Forms struct {
	Document func() *doc.Document
	JSON     func() []field.Member
	// CSV is nil where the answer is no table.
	CSV func(io.Writer) error
	// Remarks tell how to read the figures, in every form.
	Remarks []string
	// Details are remarks that most readers of a terminal would skip.
	Details []string
	// Note is told beside the answer, since the answer itself is for a shell.
	Note    string
	Outcome Outcome
	// IsStreamed is for JSON that is read as it is written. It has no notes, which are not known until its end.
	IsStreamed bool
	// Live, if it is set, takes the place of every form, and shows each part of the answer as it comes.
	Live func(ctx context.Context, show func(*doc.Document) error) error
	// Instead, if it is set, is the page that answers.
	Instead doc.Address
}

// Outcome is what an answer means to a script.
type Outcome uint8

// The outcomes.
const (
	Done Outcome = iota
	// Failed is an answer that shows a failure, and ConditionHolds one that shows what the asker watches for.
	Failed
	ConditionHolds
)

// Beside is what is told beside an answer.
type Beside struct {
	Origin    app.Origin
	Notes     []string
	IsPartial bool
}

// Doc returns the document, with the remarks and any further notes under it.
func (f Forms) Doc(notes ...string) *doc.Document {
	d := f.Document()
	for _, note := range slices.Concat(f.Remarks, f.Details, notes) {
		d.Remarks = append(d.Remarks, doc.NoteOf(note))
	}
	return d
}

// Brief returns the document without its details.
func (f Forms) Brief() *doc.Document {
	f.Details = nil
	return f.Doc().Brief()
}

// WriteJSON writes the answer's one object. The demo's is marked, so that it is never taken for real.
func (f Forms) WriteJSON(out io.Writer, beside Beside) error {
	var members []field.Member
	if beside.Origin.Label != "" {
		members = append(members, field.Named("demo", field.Bool(true)))
	}
	if f.IsStreamed {
		return field.WriteJSON(out, append(members, f.JSON()...)...)
	}
	return field.WriteJSON(out, slices.Concat(members, f.JSON(), []field.Member{
		field.Named("notes", field.List(slices.Concat(f.Remarks, f.Details, beside.Notes), field.Text)),
		field.Named("partial", field.Bool(beside.IsPartial)),
	})...)
}

// Layout is how the asker wants an answer's main table.
type Layout struct {
	Columns, Sort []string
	// ForPrograms gives every field, unless Columns are named. OnTerminal is for people at a screen of little room.
	ForPrograms, AsCSV, OnTerminal bool
	// WithTasks lists each task of an array, as programs always get them.
	WithTasks bool
}

// top is how many rows of a ranking to show unless a number is asked for. Zero is all.
func (l Layout) top() int {
	const onATerminal = 20
	return units.KnownIf(onATerminal, l.OnTerminal).Or(0)
}

// withKeys keeps the columns that tell rows apart, where people have named only others.
func (l Layout) withKeys(keys ...string) Layout {
	isKey := func(name string) bool { return slices.Contains(keys, strings.ToLower(name)) }
	if len(l.Columns) > 0 && !l.ForPrograms && !slices.ContainsFunc(l.Columns, isKey) {
		l.Columns = slices.Concat(keys, l.Columns)
	}
	return l
}

// Arrange returns the columns to show, and a sorted copy of the rows. People get the usual columns.
func Arrange[T any](l Layout, all, usual field.Table[T], rows []T) (field.Table[T], []T, error) {
	rows = slices.Clone(rows)
	if err := all.Sort(rows, l.Sort); err != nil {
		return nil, nil, app.BadOptionf("sort", "%w", err)
	}
	switch {
	case len(l.Columns) > 0:
		picked, err := all.Pick(l.Columns)
		if err != nil {
			return nil, nil, app.BadOptionf("columns", "%w", err)
		}
		return picked, rows, nil
	case l.ForPrograms:
		return all, rows, nil
	}
	return usual, rows, nil
}

// CSVOf writes rows as an answer's CSV.
func CSVOf[T any](fields field.Table[T], rows []T) func(io.Writer) error {
	return func(out io.Writer) error { return fields.WriteCSV(out, rows) }
}

// JSONOf gives rows under a name, as an answer's JSON.
func JSONOf[T any](name string, fields field.Table[T], rows []T) func() []field.Member {
	return func() []field.Member { return []field.Member{field.Named(name, fields.List(rows))} }
}

// Titled starts a document.
func Titled(title, scope string) *doc.Document {
	return &doc.Document{Heading: doc.Heading{Title: title, Scope: scope}}
}

// Verbatim is an answer that is lines for a file or a shell, and nothing else.
func Verbatim(lines ...string) func() *doc.Document {
	listing := make(doc.Listing, len(lines))
	for i, line := range lines {
		listing[i].Text = line
	}
	return func() *doc.Document { return &doc.Document{Sections: []doc.Section{{Blocks: []doc.Block{listing}}}} }
}

func blocks(all ...doc.Block) []doc.Block { return all }
