package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// pairing says how one kind of row is set beside its like in the period before.
type pairing[T any] struct {
	// fields are for programs. People see the keys, which tell rows apart, and some figures, the main one first.
	fields, keys, figures field.Table[T]
	// labels name the other fields that are no figure of a period.
	labels []string
	// none stands for a row in a period in which it had nothing.
	none T
	// sumsJobs says that every time is a sum over jobs, and so is zero for none.
	sumsJobs bool
	// identity, if it is set, tells rows apart in place of the keys. depth is set for rows that are a tree.
	identity field.Table[T]
	depth    func(T) int
	// top keeps only the rows that are among the first so many of either period. Zero keeps all.
	top                int
	isMain, hidesEmpty bool
}

// period is one of the two in a comparison.
type period int

const (
	thisPeriod period = iota
	periodBefore
)

// pair is one row in both periods.
type pair[T any] struct {
	sides [2]*T
	under []*pair[T]
	isTop bool
}

// pairs are the rows of both periods: those of this one in their order, and then those that only the one before has.
type pairs[T any] struct {
	pairing[T]
	rows      []*pair[T]
	total     *pair[T]
	isPartial [2]bool
}

// pairedData is pairs for programs.
type pairedData struct {
	csv     func(io.Writer) error
	json    func() []field.Member
	remarks []string
}

// pairUp takes from each period its rows, and its total if that is not nil.
func pairUp[F, T any](c report.Comparison[F], how pairing[T], rows func(F) []T, total func(F) T) *pairs[T] {
	p, root, byKey := &pairs[T]{pairing: how}, &pair[T]{}, map[string]*pair[T]{}
	if total != nil {
		p.total = &pair[T]{}
	}
	for at, side := range []report.Side[F]{thisPeriod: c.Now, periodBefore: c.Before} {
		p.isPartial[at] = side.IsPartial
		if side.IsMissing {
			continue
		}
		own, parents := rows(side.Figures), []*pair[T]{root}
		if total != nil && len(own) > 0 {
			p.total.sides[at] = new(total(side.Figures))
		}
		for rank, row := range own {
			key, depth := how.keyOf(row), 0
			if how.depth != nil {
				depth = how.depth(row)
			}
			if byKey[key] == nil {
				byKey[key] = &pair[T]{}
				parents[depth].under = append(parents[depth].under, byKey[key])
			}
			found := byKey[key]
			found.sides[at], found.isTop = &row, found.isTop || how.top == 0 || rank < how.top
			parents = append(parents[:depth+1], found)
		}
	}
	p.addUnder(root)
	return p
}

func (how *pairing[T]) keyOf(row T) (key string) {
	for _, f := range slices.Concat(how.keys, how.identity) {
		key += fmt.Sprintf("%q", f.Value(row).Exported())
	}
	return key
}

func (p *pairs[T]) addUnder(parent *pair[T]) {
	for _, row := range parent.under {
		p.rows = append(p.rows, row)
		p.addUnder(row)
	}
}

// kept returns the rows that top does not cut.
func (p *pairs[T]) kept() []*pair[T] {
	return slices.DeleteFunc(slices.Clone(p.rows), func(row *pair[T]) bool { return !row.isTop })
}

func (how *pairing[T]) isKey(f field.Field[T]) bool {
	return slices.Contains(fieldNames(slices.Concat(how.keys, how.identity)), f.Name)
}

func (how *pairing[T]) isLabel(f field.Field[T]) bool {
	return how.isKey(f) || slices.Contains(how.labels, f.Name)
}

// valueOf takes a row that a period lacks for nothing only where that period's history is whole.
func (p *pairs[T]) valueOf(f field.Field[T], row *pair[T], at period) field.Value {
	switch {
	case row.sides[at] != nil:
		return f.Value(*row.sides[at])
	case p.isPartial[at]:
		return field.Value{}
	case p.sumsJobs && strings.HasSuffix(f.Name, "_seconds"):
		return field.Hours(units.Known[units.Seconds](0))
	}
	return f.Value(p.none)
}

// bothOf returns a figure's two values, and whether both are known and neither may be too low.
func (p *pairs[T]) bothOf(f field.Field[T], row *pair[T]) (after, earlier field.Value, areWhole bool) {
	after, earlier = p.valueOf(f, row, thisPeriod), p.valueOf(f, row, periodBefore)
	return after, earlier, after.IsKnown() && earlier.IsKnown() && p.isPartial == [2]bool{}
}

func (how *pairing[T]) labelOf(f field.Field[T]) field.Field[*pair[T]] {
	return field.Lift(field.Table[T]{f}, func(row *pair[T]) T {
		return *cmp.Or(row.sides[thisPeriod], row.sides[periodBefore], &how.none)
	})[0]
}

func (p *pairs[T]) figureOf(f field.Field[T], at period) field.Field[*pair[T]] {
	figure := p.labelOf(f)
	figure.Value = func(row *pair[T]) field.Value { return p.valueOf(f, row, at) }
	figure.Adorn = func(_ *pair[T], cell *doc.Cell) { cell.IsNumber = true }
	return figure
}
