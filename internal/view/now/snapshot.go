package now

import (
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// splitWaiting keeps the rows' order. Jobs that wait get their own table, since they have a reason and no figures.
func splitWaiting(rows []*live.Row) (started, waiting []*live.Row) {
	for _, r := range rows {
		if r.State.IsWaiting() {
			waiting = append(waiting, r)
		} else {
			started = append(started, r)
		}
	}
	return started, waiting
}

func leadingColumns(withUser bool) field.Table[row] {
	if withUser {
		return JobFields.Only("id", "name", "user", "state", "cpus")
	}
	return JobFields.Only("id", "name", "state", "cpus")
}

// useColumns has those for GPUs only where they tell something.
func useColumns(rows []*live.Row) field.Table[row] {
	columns := append(field.Table[row]{cpuField}, JobFields.Only("memory_bytes", "memory_peak_bytes", "memory_allocated_bytes")...)
	if slices.ContainsFunc(rows, func(r row) bool { return r.GPUs.Or(0) > 0 }) {
		columns = append(columns, JobFields.Only("gpus", "gpu_utilization")...)
	}
	return append(columns, JobFields.Only("time_left_seconds")...)
}

func submittedColumn(at time.Time) field.Field[row] {
	return field.Field[row]{Header: "SUBMITTED", Spare: 3, Value: func(r row) field.Value {
		return onlyIf(!r.Submit.IsZero(), field.Text(units.FormatDuration(max(at.Sub(r.Submit), 0))+" ago"))
	}}
}

// withNote adds the last column. Its text is cut only if dropping every spare column would not make room for it.
func withNote(s *screen.Screen, columns field.Table[row], rows []*live.Row, header string, note func(row) string) field.Table[row] {
	columns = append(columns, field.Field[row]{
		Header: header, Value: func(r row) field.Value { return field.Text(note(r)).Styled(NoteStyle(r)) },
	})
	if s.Width > 0 {
		lines := s.TableLines(columns.Cells(s.Look, rows))
		columns[len(columns)-1].Shrinks = slices.ContainsFunc(lines, func(line screen.Text) bool { return line.Width() > s.Width })
	}
	return columns
}

var shorterTally = strings.NewReplacer(" running", " run", " waiting", " wait")

// PrintJobs prints a plain snapshot. The scope says whose jobs they are.
func PrintJobs(s *screen.Screen, rows []*live.Row, scope string, withUser bool, at time.Time) {
	const roomy = 100
	s.Paragraph(screen.Textf("%s at %s: %s", s.Paint(doc.Strong, scope), units.FormatTime(at), Tally(live.Count(rows...), true)))
	started, waiting := splitWaiting(rows)
	if len(started) > 0 {
		note := Note
		if s.Width > 0 && s.Width < roomy {
			note = func(r row) string { return shorterTally.Replace(Note(r)) }
		}
		s.Line()
		withNote(s, append(leadingColumns(withUser), useColumns(started)...), started, "NOTE", note).Print(s, started)
	}
	if len(waiting) > 0 {
		s.Line()
		withNote(s, append(leadingColumns(withUser), submittedColumn(at)), waiting, "WHY", Note).Print(s, waiting)
	}
	var legend []screen.Text
	if slices.ContainsFunc(rows, func(r row) bool { return r.Use.MeanCPU.IsKnown() && !r.Use.CPU.IsKnown() }) {
		legend = append(legend, "CPU is 100% for each busy core; ~ marks the mean since the job started.")
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.IsArray() && !r.Use.At.IsZero() }) {
		legend = append(legend, "An array's figures are per task: the mean CPU and the highest memory.")
	}
	if len(legend) > 0 {
		s.Line()
		s.Paragraph(s.Tint(doc.Faint, screen.Join(" ", legend...)))
	}
}
