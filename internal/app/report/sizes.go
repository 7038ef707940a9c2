package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// DefaultSizes are the classes of size unless others are asked for: 1, 2-8, 9-32, 33-128, and 129 or more CPUs.
var DefaultSizes = []int{2, 9, 33, 129}

// Class is a range of CPU counts. The last class has no Most.
type Class struct {
	Least int
	Most  units.Maybe[int]
}

// ClassOf returns the class that starts at a count.
func (g *Grouping) ClassOf(least int) Class {
	for _, next := range g.Sizes {
		if next > least {
			return Class{least, units.Known(next - 1)}
		}
	}
	return Class{Least: least}
}

func (c Class) String() string {
	switch most, bounded := c.Most.Get(); {
	case !bounded:
		return fmt.Sprintf("%d+", c.Least)
	case most == max(c.Least, 1):
		return fmt.Sprint(most)
	default:
		return fmt.Sprintf("%d-%d", c.Least, most)
	}
}

// Sizes divides each group's CPU time and jobs by the size of the jobs.
type Sizes struct {
	Grouping
	// Rows are in order of period, and ranked by CPU time allocated.
	Rows  []*SizeRow
	Total *SizeRow
	// Unsized and Untimed count the jobs that are left out for lack of a CPU count, or of times.
	Unsized, Untimed int
}

// SizeRow is one group, with a cell for every class.
type SizeRow struct {
	*usage.Tally
	Cells []SizeCell
}

// SizeCell is a group's jobs of one class. Its shares are of that group.
type SizeCell struct {
	*usage.Tally
	Class              Class
	CPUShare, JobShare units.Maybe[units.Ratio]
}

// SizesOf divides the time and the jobs by their size. It needs no steps.
func SizesOf(ctx context.Context, s *app.Session, request Request) (Answer[*Sizes], error) {
	s.Notes.KeepTo(history.Hours)
	return run(ctx, s, request, usage.Account, "sizes", sizesOf)
}

func sizesOf(ctx context.Context, q question) (*Sizes, error) {
	g := q.Grouping
	g.By &^= usage.Size
	request := g.request(g.Period)
	request.By |= usage.Size
	summaries, err := history.Summarize(ctx, q.source, history.Query{Filter: q.filter, AllocationsOnly: true},
		request, usage.Request{By: usage.Size, Sizes: g.Sizes})
	if err != nil {
		return nil, err
	}
	s := &Sizes{Grouping: g, Untimed: summaries[0].Untimed}
	all := thatRan(summaries[1])
	s.Unsized = usage.Total(all).Jobs() - usage.Total(sized(all)).Jobs()
	s.Rows = s.rowsOf(sized(thatRan(summaries[0])), g.By)
	if totals := s.rowsOf(sized(all), 0); len(totals) > 0 {
		s.Total = totals[0]
	}
	slices.SortStableFunc(s.Rows, func(a, b *SizeRow) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.CPUAllocated().Or(0), a.CPUAllocated().Or(0)))
	})
	return s, nil
}

func sized(rows []*usage.Tally) []*usage.Tally {
	return slices.DeleteFunc(slices.Clone(rows), func(row *usage.Tally) bool { return !row.CPUs.IsKnown() })
}

func (s *Sizes) rowsOf(cells []*usage.Tally, by usage.Dimensions) []*SizeRow {
	byKey := map[usage.Key]*usage.Tally{}
	for _, cell := range cells {
		byKey[cell.Key] = cell
	}
	var rows []*SizeRow
	for _, group := range usage.Regroup(cells, by) {
		row := &SizeRow{Tally: group}
		for _, least := range slices.Concat([]int{0}, s.Sizes) {
			key := group.Key
			key.CPUs = units.Known(least)
			cell := byKey[key]
			if cell == nil {
				cell = usage.Empty(key)
			}
			row.Cells = append(row.Cells, SizeCell{
				Tally: cell, Class: s.ClassOf(least), CPUShare: units.Divide(cell.CPUAllocated(), group.CPUAllocated()),
				JobShare: units.Divide(units.Known(cell.Jobs()), units.Known(group.Jobs())),
			})
		}
		rows = append(rows, row)
	}
	return rows
}

// Cells returns the cells of all rows.
func (s *Sizes) Cells() []SizeCell {
	var cells []SizeCell
	for _, row := range s.Rows {
		cells = append(cells, row.Cells...)
	}
	return cells
}
