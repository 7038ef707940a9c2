package field

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Field is one fact about a row.
type Field[T any] struct {
	// Name is the JSON and CSV name, in snake_case and ending in its unit. Short is an easier one to type.
	Name, Short string
	// Title, Header, Help, Shrinks, IsMinor and Spare describe its column; see doc.Column.
	Title, Header, Help string
	Shrinks, IsMinor    bool
	Spare               int
	Value               func(T) Value
	// Adorn, if it is set, adds to a cell what only people see: a link, an indent, a drawing.
	// A drawing needs no Value.
	Adorn func(T, *doc.Cell)
}

// Table is the fields of one kind of row.
type Table[T any] []Field[T]

// Find returns the field with a name, a short name or a header. Its error lists those that exist.
func (t Table[T]) Find(name string) (Field[T], error) {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, key := range []func(Field[T]) string{
		func(f Field[T]) string { return f.Name },
		func(f Field[T]) string { return f.Short },
		func(f Field[T]) string { return strings.ToLower(f.column().Abbreviated()) },
	} {
		if at := slices.IndexFunc(t, func(f Field[T]) bool { return key(f) == name }); at >= 0 && name != "" {
			return t[at], nil
		}
	}
	var names []string
	for _, f := range t {
		if easiest := cmp.Or(f.Short, f.Name); !slices.Contains(names, easiest) {
			names = append(names, easiest)
		}
	}
	return Field[T]{}, fmt.Errorf("there is no column %q: choose from %s", name, strings.Join(names, ", "))
}

// Pick returns the fields that a user named, in that order. None of them is dropped from a narrow terminal.
func (t Table[T]) Pick(names []string) (Table[T], error) {
	var picked Table[T]
	for _, name := range names {
		f, err := t.Find(name)
		if err != nil {
			return nil, err
		}
		if f.Spare = 0; !slices.ContainsFunc(picked, func(other Field[T]) bool { return other.Name == f.Name }) {
			picked = append(picked, f)
		}
	}
	return picked, nil
}

// Only returns the named fields, for a command's own choice of columns. A wrong name is a bug, and panics.
func (t Table[T]) Only(names ...string) Table[T] {
	fields := make(Table[T], len(names))
	for i, name := range names {
		var err error
		if fields[i], err = t.Find(name); err != nil {
			panic(err)
		}
	}
	return fields
}

// Sort orders rows by the named fields; a name that starts with "-" puts the highest first. Unknowns always come last.
func (t Table[T]) Sort(rows []T, names []string) error {
	type keyed struct {
		row T
		key Value
	}
	for _, name := range slices.Backward(names) {
		name, descending := strings.CutPrefix(strings.TrimSpace(name), "-")
		f, err := t.Find(name)
		if err != nil {
			return err
		}
		sorted := make([]*keyed, len(rows))
		for i, row := range rows {
			sorted[i] = &keyed{row, f.Value(row)}
		}
		slices.SortStableFunc(sorted, func(a, b *keyed) int {
			switch {
			case a.key.IsKnown() != b.key.IsKnown() && a.key.IsKnown():
				return -1
			case a.key.IsKnown() != b.key.IsKnown():
				return 1
			case descending:
				return b.key.compare(a.key)
			}
			return a.key.compare(b.key)
		})
		for i := range rows {
			rows[i] = sorted[i].row
		}
	}
	return nil
}

// Help lists the fields, for a command's help.
func (t Table[T]) Help() string {
	var help strings.Builder
	page := screen.New(&help, screen.Look{Width: 80})
	for _, f := range t {
		names := f.Name
		if f.Short != "" {
			names = f.Short + ", " + f.Name
		}
		const namesWidth = 34
		label := screen.Plain(names)
		if label.Width() > namesWidth {
			page.Line("  ", label)
			label = ""
		}
		page.Item("  "+label.Left(namesWidth+1), screen.Plain(f.Help))
	}
	_ = page.Flush() //nolint:errcheck // a strings.Builder takes everything
	return strings.TrimSuffix(help.String(), "\n")
}

// Members returns one row's values by name.
func (t Table[T]) Members(row T) []Member {
	members := make([]Member, len(t))
	for i, f := range t {
		members[i] = Member{f.Name, f.Value(row)}
	}
	return members
}

// Object returns one row for JSON.
func (t Table[T]) Object(row T) Value { return Object(t.Members(row)...) }

// List returns the rows for JSON.
func (t Table[T]) List(rows []T) Value { return List(rows, t.Object) }
