package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
)

const rowsPerPage = 50

// listing is a page's one long table, which the parameters sort and page turn.
type listing[T any] struct {
	label  string
	fields field.Table[T]
	rows   []T
	link   func(row T, field string) string
	// order is the sort that applies unless the viewer chooses one.
	order string
	// finish, if it is set, adjusts the table of the rows that are shown.
	finish func(*page.Table, []T)
}

func (l listing[T]) table(r *request) (*page.Table, error) {
	order := cmp.Or(r.query.Get("sort"), l.order)
	rows, err := sorted(l.fields, l.rows, order)
	if err != nil {
		return nil, err
	}
	number, err := r.count("page", 1)
	if err != nil {
		return nil, err
	}
	pages := max((len(rows)+rowsPerPage-1)/rowsPerPage, 1)
	number = min(number, pages)
	first, end := (number-1)*rowsPerPage, min(number*rowsPerPage, len(rows))
	table := webview.Table(l.label, l.fields, rows[first:end], l.link)
	if l.finish != nil {
		l.finish(table, rows[first:end])
	}
	for i := range table.Columns {
		column := &table.Columns[i]
		column.Order = map[string]string{column.Name: "ascending", "-" + column.Name: "descending"}[order]
		next := column.Name
		if column.Order == "ascending" || column.Order == "" && column.IsNumber {
			next = "-" + next
		}
		column.SortURL = r.changed(r.here(), "sort", next)
	}
	if pages > 1 {
		table.Place = fmt.Sprintf("%s to %s of %s", units.FormatCount(first+1), units.FormatCount(end), units.FormatCount(len(rows)))
	}
	if number > 1 {
		table.Previous = r.changed(r.here(), "page", strconv.Itoa(number-1))
	}
	if number < pages {
		table.Next = r.changed(r.here(), "page", strconv.Itoa(number+1))
	}
	return table, nil
}

// sorted leaves the given rows as they are, since other requests may share them.
func sorted[T any](fields field.Table[T], rows []T, order string) ([]T, error) {
	const mostKeys = 4
	if order == "" {
		return rows, nil
	}
	rows = slices.Clone(rows)
	if err := fields.Sort(rows, strings.SplitN(order, ",", mostKeys)); err != nil {
		return nil, badRequest("sort: %v.", err)
	}
	return rows, nil
}

// downloads links to the same rows, all of them, under /api.
func (r *request) downloads(path string) []page.Link {
	return []page.Link{
		{Text: "CSV", URL: r.changed("api/"+path, "before", "", "format", "csv")},
		{Text: "JSON", URL: r.changed("api/"+path, "before", "")},
	}
}
