package export

import (
	"bufio"
	"encoding/csv"
	"io"

	"github.com/sfit-hpc/sfit/internal/output/field"
)

type csvWriter struct {
	out   *csv.Writer
	cells []string
}

func newCSV(out io.Writer, headings []heading) rowWriter {
	w := &csvWriter{csv.NewWriter(out), make([]string, len(headings))}
	for i, h := range headings {
		w.cells[i] = h.name
	}
	_ = w.out.Write(w.cells) //nolint:errcheck // the writer keeps its error for close
	return w
}

func (w *csvWriter) write(row []field.Member) error {
	for i, cell := range row {
		w.cells[i] = cell.Value.CSV()
	}
	return w.out.Write(w.cells)
}

func (w *csvWriter) close() error {
	w.out.Flush()
	return w.out.Error()
}

type jsonlWriter struct{ out *bufio.Writer }

func newJSONL(out io.Writer, _ []heading) rowWriter {
	return jsonlWriter{bufio.NewWriterSize(out, 64<<10)}
}

func (w jsonlWriter) write(row []field.Member) error {
	_, err := w.out.Write(field.AppendJSONLine(w.out.AvailableBuffer(), row))
	return err
}

func (w jsonlWriter) close() error { return w.out.Flush() }
