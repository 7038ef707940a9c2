package now

import (
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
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

// useColumns has those for GPUs only where they tell something.
func useColumns(rows []*live.Row) field.Table[row] {
	columns := append(field.Table[row]{cpuField}, jobFields.Only("memory", "peak", "limit")...)
	if slices.ContainsFunc(rows, func(r row) bool { return r.GPUs.Or(0) > 0 }) {
		columns = append(columns, jobFields.Only("gpus", "gpu_utilization")...)
	}
	return append(columns, jobFields.Only("time_left_seconds")...)
}

func submittedColumn(at time.Time) field.Field[row] {
	return field.Field[row]{Header: "SUBMITTED", Spare: 3, Value: func(r row) field.Value {
		return onlyIf(!r.Submit.IsZero(), field.Text(units.FormatDuration(max(at.Sub(r.Submit), 0))+" ago"))
	}}
}

// withNote ends the columns with one that is cut only if dropping every spare column would not make room for it.
func withNote(columns field.Table[row], rows []*live.Row, title string, note func(row) string) *doc.Table {
	noteOf := func(r row) field.Value { return field.Text(note(r)).Styled(NoteStyle(r)) }
	table := append(slices.Clip(columns), field.Field[row]{Title: title, Value: noteOf}).Of(rows)
	table.Columns[len(columns)].ShrinksLast = true
	return table
}

func fullNote(r row) string { return Note(r, InFull) }

// Subject says whose jobs are followed.
func Subject(top *live.Top) string {
	ids := make([]string, len(top.Refs))
	for i, ref := range top.Refs {
		ids[i] = ref.String()
	}
	switch len(ids) {
	case 0:
		return "Jobs " + view.Scope(top.Scope)
	case 1:
		return "Job " + ids[0]
	}
	return "Jobs " + strings.Join(ids, ", ")
}

// ScreenTitle is the Subject on the full screen, which has no room for notes.
func ScreenTitle(top *live.Top) string {
	if top.Scope.Origin.Label != "" {
		return Subject(top) + " (made-up demo)"
	}
	return Subject(top)
}

func tallied(subject string, at time.Time, tally string) *doc.Document {
	return view.Titled(subject, "at "+units.FormatTime(at)+": "+tally)
}

// Snapshot is `sfit top` without the full screen. The brevity is that of the started jobs' notes.
func Snapshot(top *live.Top, snapshot *live.Snapshot, brevity Brevity) view.Forms {
	jobs := live.Unfold(snapshot.Rows)
	return view.Forms{
		Document: func() *doc.Document { return snapshotDocument(top, snapshot, brevity) },
		JSON: func() []field.Member {
			return []field.Member{field.Named("time", field.Time(snapshot.At)), field.Named("jobs", jobFields.List(jobs))}
		},
		CSV: view.CSVOf(jobFields, jobs),
	}
}

func snapshotDocument(top *live.Top, snapshot *live.Snapshot, brevity Brevity) *doc.Document {
	rows, leading := snapshot.Rows, jobFields.Only("id", "name", "state", "cpus")
	if len(top.Refs) == 0 && !slices.Equal(top.Filter.Users, []string{top.User}) || HasOthers(rows, top.User) {
		leading = jobFields.Only("id", "name", "user", "state", "cpus")
	}
	var ofCPU, ofArrays string
	if slices.ContainsFunc(rows, func(r row) bool { return r.Use.MeanCPU.IsKnown() && !r.Use.CPU.IsKnown() }) {
		ofCPU = "CPU is 100% for each busy core; ~ marks the mean since the job started."
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.IsArray() && !r.Use.At.IsZero() }) {
		ofArrays = "An array's figures are per task: the mean CPU and the highest memory."
	}
	started, waiting := splitWaiting(rows)
	note := func(r row) string { return Note(r, brevity) }
	d := tallied(Subject(top), snapshot.At, Tally(snapshot.Counts, true))
	d.Say(
		withNote(slices.Concat(leading, useColumns(started)), started, "Note", note),
		withNote(append(leading, submittedColumn(snapshot.At)), waiting, "Why", fullNote),
		doc.Aside(ofCPU, ofArrays),
	)
	return d
}
