// Package export streams rows as a flat, typed table, for DuckDB, pandas or Spark.
package export

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
	JSONL   Format = "jsonl"
)

// rowWriter writes one format. It must not keep a row.
type rowWriter interface {
	write(row []field.Member) error
	close() error
}

var writers = map[Format]func(io.Writer, []heading) rowWriter{Parquet: newParquet, CSV: newCSV, JSONL: newJSONL}

// ChooseFormat returns the format that was asked for, else the one that the file's name ends in, else CSV.
func ChooseFormat(asked, path string) (Format, error) {
	const others = "xlsx xls ods tsv json html db sqlite feather arrow gz zst bz2 xz zip"
	format, ending := Format(strings.ToLower(asked)), strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	switch named := Format(ending); {
	case format != "" && writers[format] == nil:
		return "", fmt.Errorf("--format: %q is not a format: write parquet, csv or jsonl", asked)
	case slices.Contains(strings.Fields(others), ending):
		return "", fmt.Errorf("%s names a format that sfit does not write: "+
			"name the file *.parquet, *.csv or *.jsonl, and pipe to compress", path)
	case writers[named] == nil:
		return cmp.Or(format, CSV), nil
	case format != "" && format != named:
		return "", fmt.Errorf("%s would not hold %s: leave out --format, or name the file *.%s", path, named, format)
	}
	return Format(ending), nil
}

// Kind is a column's type. It is declared, since a column may hold nothing but unknowns.
type Kind uint8

// A Name is text that a person chose. It may tell who they are, so it is what a Disguise replaces.
// A Word is text that a program chose: an id, a state, a code.
const (
	Name Kind = iota
	Word
	Integer
	Float
	Boolean
	Moment
)

type heading struct {
	name string
	kind Kind
}

// Column is one typed column.
type Column[T any] struct {
	heading
	value func(T) field.Value
}

// Typed makes columns of one kind from fields.
func Typed[T any](kind Kind, fields field.Table[T]) (columns []Column[T]) {
	for _, f := range fields {
		columns = append(columns, Column[T]{heading{f.Name, kind}, f.Value})
	}
	return columns
}

// Of makes a single column, to join with those.
func Of[T any](name string, kind Kind, value func(T) field.Value) []Column[T] {
	return []Column[T]{{heading{name, kind}, value}}
}

// Options says how to write.
type Options struct {
	Format Format
	// Disguise, if set, replaces every Name with a pseudonym.
	Disguise *Disguise
}

// Write streams batches of rows, and returns the number of rows.
func Write[T any](out io.Writer, columns []Column[T], batches iter.Seq2[[]T, error], options Options) (int, error) {
	headings := make([]heading, len(columns))
	for i := range columns {
		headings[i] = columns[i].heading
	}
	writer, count, cells := writers[options.Format](out, headings), 0, make([]field.Member, len(columns))
	for rows, err := range batches {
		if err != nil {
			return count, err
		}
		for _, row := range rows {
			for i, c := range columns {
				value := c.value(row)
				if c.kind == Name && options.Disguise != nil && value.IsKnown() {
					value = field.Text(options.Disguise.of(c.name, value.Exported()))
				}
				cells[i] = field.Named(c.name, value)
			}
			if err := writer.write(cells); err != nil {
				return count, err
			}
			count++
		}
	}
	return count, writer.close()
}
