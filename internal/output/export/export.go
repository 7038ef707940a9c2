// Package export streams jobs or their steps as flat, typed tables, for DuckDB, pandas or Spark.
// The figures are those of `sfit jobs`, under the same names.
package export

import (
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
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

// ParseFormat reads a format's name.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(name)); format {
	case Parquet, CSV, JSONL:
		return format, nil
	}
	return "", fmt.Errorf("%q is not a format: write parquet, csv or jsonl", name)
}

// FormatOf returns the format that a file's name ends in, or "".
func FormatOf(path string) Format {
	format, err := ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return ""
	}
	return format
}

// Options says what to write.
type Options struct {
	Format Format
	// Steps writes a row for each step, in place of one for each attempt of a job.
	Steps bool
	// Disguise, if set, replaces every name with a pseudonym.
	Disguise *Disguise
	Facts    *cluster.Facts
}

// rowWriter writes one format. It must not keep a row.
type rowWriter interface {
	write(row []field.Member) error
	close() error
}

// Write streams the jobs, and returns the number of rows.
func Write(out io.Writer, jobs iter.Seq2[*job.Job, error], options Options) (int, error) {
	if options.Steps {
		return write(out, jobs, options, stepColumns(), stepsOf)
	}
	return write(out, jobs, options, jobColumns(), func(j *job.Job) []attempt { return attemptsOf(j, options.Facts) })
}

func write[T any](out io.Writer, jobs iter.Seq2[*job.Job, error], options Options, columns []column[T], rowsOf func(*job.Job) []T) (int, error) {
	headings := make([]heading, len(columns))
	for i := range columns {
		headings[i] = columns[i].heading
	}
	writer := map[Format]func(io.Writer, []heading) rowWriter{Parquet: newParquet, CSV: newCSV, JSONL: newJSONL}[options.Format](out, headings)
	count, cells := 0, make([]field.Member, len(columns))
	for j, err := range jobs {
		if err != nil {
			return count, err
		}
		for _, row := range rowsOf(j) {
			for i, c := range columns {
				value := c.value(row)
				if c.kind == name && options.Disguise != nil && value.IsKnown() {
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
