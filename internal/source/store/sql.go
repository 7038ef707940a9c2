package store

import (
	"context"
	"slices"
	"strings"
)

// listLength is how many values one statement is given.
const listLength = 500

// selection is a WHERE clause with its arguments.
type selection struct {
	text string
	args []any
}

func (s *selection) and(condition string, args ...any) {
	s.text, s.args = s.text+" AND "+condition, append(slices.Clip(s.args), args...)
}

// among selects the rows whose column has one of the values, or all if there are none.
func among[T any](s *selection, column string, values []T) {
	if len(values) == 0 {
		return
	}
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	s.and(column+" IN "+placeholders(len(values)), args...)
}

// amongSorted gives the range as well. Without it, PostgreSQL reads the whole of a table that has no statistics yet.
func (s *selection) amongSorted(column string, values []int64) {
	among(s, column, values)
	s.and(column+" BETWEEN ? AND ?", values[0], values[len(values)-1])
}

func placeholders(count int) string { return "(?" + strings.Repeat(", ?", count-1) + ")" }

func (s *Scope) selection() selection {
	columns := func(names []string) []string {
		names = slices.Clone(names)
		for i, name := range names {
			names[i] = column(name)
		}
		return names
	}
	where := selection{"cluster = ?", []any{column(s.Cluster)}}
	among(&where, "login", columns(s.Users))
	among(&where, "account", columns(s.Accounts))
	return where
}

// insert writes many rows to each statement, which spares a server's round trips.
func insert[T any](ctx context.Context, s session, into, conflict string, rows []T, values func(T) []any) error {
	const rowsPerStatement = 40
	for some := range slices.Chunk(rows, rowsPerStatement) {
		var args []any
		for _, row := range some {
			args = append(args, values(row)...)
		}
		one := placeholders(len(args) / len(some))
		statement := "INSERT INTO " + into + " VALUES " + one + strings.Repeat(", "+one, len(some)-1) + conflict
		if err := s.exec(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}
