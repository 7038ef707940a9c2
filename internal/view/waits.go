package view

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

func waitDuration(
	name, short, title, help string, spare int, of func(*report.WaitRow) units.Maybe[time.Duration],
) field.Field[*report.WaitRow] {
	return field.Field[*report.WaitRow]{Name: name, Short: short, Title: title, Help: help, Spare: spare,
		Value: func(r *report.WaitRow) field.Value {
			return field.Duration(of(r))
		}}
}

type maybeDuration = units.Maybe[time.Duration]

// WaitFigures are the figures of a group's waits.
var WaitFigures = field.Table[*report.WaitRow]{
	{Name: "job_count", Short: "jobs", Title: "Started", Help: "jobs that started",
		Value: func(r *report.WaitRow) field.Value { return field.Int(r.Count) }},
	waitDuration("median_wait_seconds", "median", "Median", "half waited less", 0, func(r *report.WaitRow) maybeDuration {
		return r.Median
	}),
	waitDuration("p90_wait_seconds", "p90", "P90", "nine in ten waited no longer", 0,
		func(r *report.WaitRow) maybeDuration { return r.P90 }),
	waitDuration("max_wait_seconds", "max", "Max", "the longest wait", 0, func(r *report.WaitRow) maybeDuration {
		return r.Max
	}),
	waitDuration("mean_wait_seconds", "mean", "Mean", "the mean wait", 0, func(r *report.WaitRow) maybeDuration {
		return r.Mean
	}),
	{Name: "waiting_count", Short: "waiting", Title: "Waiting", Help: "jobs that still wait",
		Value: func(r *report.WaitRow) field.Value { return field.Int(r.Waiting) }},
	waitDuration("longest_waiting_seconds", "longest", "Longest", "their longest wait so far", 1,
		func(r *report.WaitRow) maybeDuration { return r.LongestWaiting }),
}

func waitKey(r *report.WaitRow) *usage.Key { return &r.Key }

// WaitFields returns every field of the rows of a grouping.
func WaitFields(g report.Grouping) field.Table[*report.WaitRow] {
	if g.Period != "" {
		return append(KeyFields(g, waitKey), WaitFigures.Only("jobs", "median", "p90", "max", "mean")...)
	}
	return append(KeyFields(g, waitKey), WaitFigures...)
}

// waitColumns returns the columns to show unless others are asked for.
func waitColumns(w *report.Waits) field.Table[*report.WaitRow] {
	names := []string{"jobs", "median", "p90", "max"}
	if w.Total.Waiting > 0 && w.Period == "" {
		names = append(names, "waiting", "longest")
	}
	return append(KeyFields(w.Grouping, waitKey), minor(WaitFigures.Only(names...), "waiting")...)
}

// waitBucket names one bucket of a histogram of waits.
func waitBucket(bucket int) string {
	bounds := usage.WaitBounds
	switch bucket {
	case 0:
		return "under " + units.FormatDuration(bounds[0])
	case len(bounds):
		return units.FormatDuration(bounds[bucket-1]) + " or more"
	}
	return units.FormatDuration(bounds[bucket-1]) + " to " + units.FormatDuration(bounds[bucket])
}

// waitRemarks says what the figures leave out.
func waitRemarks(w *report.Waits) []string {
	remarks := []string{"Time on hold, or waiting for another job, does not count as a wait."}
	if w.Total.Waiting > 0 {
		remarks = append(remarks, "These times leave out "+units.Plural(w.Total.Waiting, "job")+" still waiting.")
	}
	if w.Unknown > 0 {
		remarks = append(remarks, "Left out "+units.Plural(w.Unknown, "job")+" whose wait is unknown.")
	}
	return remarks
}

var waitHistogramField = field.Field[*report.WaitRow]{Name: "histogram", Value: func(r *report.WaitRow) field.Value {
	var buckets []field.Value
	var from time.Duration
	for bucket, count := range r.Histogram {
		var below maybeDuration
		if bucket < len(usage.WaitBounds) {
			below = units.Known(usage.WaitBounds[bucket])
		}
		buckets = append(buckets, field.Object(field.Named("from_seconds", field.Duration(units.Known(from))),
			field.Named("below_seconds", field.Duration(below)), field.Named("job_count", field.Int(count))))
		from = below.Or(0)
	}
	return field.List(buckets, func(v field.Value) field.Value { return v })
}}

// waitsJSON returns the rows with the given fields and the totals, each with its histogram.
func waitsJSON(w *report.Waits, fields field.Table[*report.WaitRow]) []field.Member {
	return []field.Member{
		field.Named("rows", append(slices.Clip(fields), waitHistogramField).List(w.Rows)),
		field.Named("totals", append(slices.Clip(WaitFigures), waitHistogramField).Object(w.Total)),
	}
}

func waiterField(name, short, title string, spare int, value func(*job.Job) field.Value) field.Field[report.Waiter] {
	return field.Field[report.Waiter]{Name: name, Short: short, Title: title, Spare: spare,
		Value: func(w report.Waiter) field.Value { return value(w.Job) }}
}

// WaiterFields are those of `sfit wait --jobs`.
var WaiterFields = field.Table[report.Waiter]{
	waiterField("id", "", "ID", 0, func(j *job.Job) field.Value {
		return field.Text(j.ID.String()).SortedAs(float64(j.ID.Number) + float64(j.ID.Index)/(job.MaxTasks+1))
	}),
	waiterField("name", "", "Name", 0, func(j *job.Job) field.Value { return field.Text(j.Name) }),
	waiterField("user", "", "User", 1, func(j *job.Job) field.Value { return field.Text(j.User) }),
	waiterField("account", "", "Account", 0, func(j *job.Job) field.Value { return field.Text(j.Account) }),
	waiterField("partition", "", "Partition", 2, func(j *job.Job) field.Value { return field.Text(j.Partition) }),
	waiterField("qos", "", "QOS", 0, func(j *job.Job) field.Value { return field.Text(j.QOS) }),
	waiterField("state", "", "State", 0, func(j *job.Job) field.Value { return field.Text(j.State) }),
	waiterField("submit", "", "Submit", 0, func(j *job.Job) field.Value { return field.Time(j.Submit) }),
	waiterField("eligible", "", "Eligible", 0, func(j *job.Job) field.Value { return field.Time(j.Eligible) }),
	waiterField("start", "", "Start", 0, func(j *job.Job) field.Value { return field.Time(j.Start) }),
	waiterField("priority", "", "Priority", 0, func(j *job.Job) field.Value { return field.Count(j.Priority) }),
	waiterField("cpus", "", "CPUs", 0, func(j *job.Job) field.Value { return field.Count(j.CPUs()) }),
	waiterField("held_seconds", "held", "Held", 0, func(j *job.Job) field.Value { return field.Duration(j.Held()) }),
	waiterField("wait_seconds", "wait", "Wait", 0, func(j *job.Job) field.Value { return field.Duration(j.Wait()) }),
	{Name: "waiting_seconds", Short: "so_far", Title: "So far",
		Value: func(w report.Waiter) field.Value { return field.Duration(w.SoFar) }},
}

// waiterColumns returns the columns to show unless others are asked for.
func waiterColumns() field.Table[report.Waiter] {
	columns := WaiterFields.Only("id", "user", "partition", "submit", "start", "priority", "cpus", "wait")
	columns = minor(columns, "start", "priority")
	columns[len(columns)-1].Value = func(w report.Waiter) field.Value {
		if soFar, isWaiting := w.SoFar.Get(); isWaiting {
			return field.Duration(w.SoFar).ShownAs("> " + units.FormatDuration(soFar)).Styled(doc.Warning)
		}
		return field.Duration(w.Wait())
	}
	return columns
}

// Waits shows the histogram of all waits, and each group's figures.
func Waits(answer report.Answer[*report.Waits], layout Layout) (Forms, error) {
	w := *answer.Figures
	layout = layout.withKeys(fieldNames(KeyFields(w.Grouping, waitKey))...)
	columns, rows, err := Arrange(layout, WaitFields(w.Grouping), waitColumns(&w), w.Rows)
	w.Rows = rows
	return reported(answer, "Waits", Forms{
		CSV: CSVOf(columns, rows), JSON: func() []field.Member { return waitsJSON(&w, columns) }, Remarks: waitRemarks(&w),
	}, func() []doc.Section {
		if len(rows) == 0 {
			return saying("No job started.")
		}
		sections := waitSections(&w, columns)
		sections[1].Blocks[0].(*doc.Table).IsMain = true
		return append([]doc.Section{waitHeadline(w.Total)}, sections...)
	}), err
}

func waitHeadline(all *report.WaitRow) doc.Section {
	figures := doc.Figures{
		{Label: "Jobs started", Value: units.FormatCount(all.Count)},
		{Label: "Median wait", Value: field.Duration(all.Median).String()},
		{Label: "90% within", Value: field.Duration(all.P90).String()},
		{Label: "Longest wait", Value: field.Duration(all.Max).String()},
	}
	if all.Waiting > 0 {
		figures = append(figures, doc.Figure{Label: "Still waiting", Value: units.FormatCount(all.Waiting)})
	}
	return doc.Section{IsExtra: true, Blocks: blocks(figures)}
}

func waitSections(w *report.Waits, columns field.Table[*report.WaitRow]) []doc.Section {
	table := columns.Of(w.Rows)
	table.Sums = []doc.Row{columns.Sum("All", w.Total)}
	return []doc.Section{waitHistogram(&w.Total.Waits), {Topic: "Waits by group", IsHalf: true, Blocks: blocks(table)}}
}

func waitHistogram(waits *usage.Waits) doc.Section {
	if waits.Count == 0 {
		return doc.Section{}
	}
	chart, bounds := countChart("Jobs", "jobs", "wait before starting"), usage.WaitBounds
	var rows []doc.Row
	shown := 0
	for bucket, count := range waits.Histogram {
		label := units.FormatDuration(bounds[len(bounds)-1]) + "+"
		if bucket < len(bounds) {
			label = "<" + units.FormatDuration(bounds[bucket])
		}
		chart.Add(doc.Slot{Label: label, Title: "Waited " + waitBucket(bucket)}, units.Known(float64(count)))
		share := func(whole int) units.Maybe[units.Ratio] { return units.Divide(units.Known(count), units.Known(whole)) }
		rows = append(rows, doc.Row{Cells: []doc.Cell{
			doc.TextCell(waitBucket(bucket), doc.Normal), field.Int(count).Cell(), field.Ratio(share(waits.Count)).Cell(),
			doc.BarCell(share(slices.Max(waits.Histogram[:])), doc.Command),
		}})
		if count > 0 {
			shown = len(rows)
		}
	}
	chart.Table = doc.TableOf([]doc.Column{{Title: "Waited"}, {Title: "Jobs"}, {Title: "Share"}, {}}, rows[:shown])
	return doc.Section{Topic: "How long jobs waited", IsHalf: true, Blocks: blocks(chart)}
}

// Waiters lists jobs with their waits.
func Waiters(answer report.Answer[[]report.Waiter], layout Layout) (Forms, error) {
	columns, rows, err := Arrange(layout, WaiterFields, waiterColumns(), answer.Figures)
	return reported(answer, "Waits", Forms{
		CSV: CSVOf(columns, rows), JSON: func() []field.Member {
			return []field.Member{field.Named("rows", columns.List(rows))}
		},
	}, func() []doc.Section {
		if len(rows) == 0 {
			return saying("No job started.")
		}
		return []doc.Section{{Blocks: blocks(columns.Of(rows))}}
	}), err
}
