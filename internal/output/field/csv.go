package field

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// WriteCSV writes the rows under their JSON names. An unknown value is an empty cell.
func (t Table[T]) WriteCSV(out io.Writer, rows []T) error {
	writer := csv.NewWriter(out)
	cells := make([]string, len(t))
	for i, f := range t {
		cells[i] = f.Name
	}
	if err := writer.Write(cells); err != nil {
		return err
	}
	for _, row := range rows {
		for i, f := range t {
			cells[i] = f.Value(row).CSV()
		}
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

// CSV returns the value as one cell. Text that a spreadsheet would run as a formula gets a leading apostrophe,
// and control characters are shown as escapes, so a cell is safe in a terminal and stays on one line.
func (v Value) CSV() string {
	if v.IsNumber() {
		return v.exported()
	}
	cell := string(screen.Plain(v.exported()))
	if start := strings.TrimSpace(cell); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + cell
	}
	return cell
}
