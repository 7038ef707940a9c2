package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

func waitDuration(name, short, header, help string, spare int, of func(*report.WaitRow) units.Maybe[time.Duration]) field.Field[*report.WaitRow] {
	return field.Field[*report.WaitRow]{Name: name, Short: short, Header: header, Help: help, Spare: spare, Value: func(r *report.WaitRow) field.Value {
		return field.Duration(of(r))
	}}
}

type maybeDuration = units.Maybe[time.Duration]

// WaitFigures are the figures of a group's waits.
var WaitFigures = field.Table[*report.WaitRow]{
	{Name: "job_count", Short: "jobs", Title: "Started", Help: "jobs that started", Value: func(r *report.WaitRow) field.Value { return field.Int(r.Count) }},
	waitDuration("median_wait_seconds", "median", "MEDIAN", "half waited less", 0, func(r *report.WaitRow) maybeDuration { return r.Median }),
	waitDuration("p90_wait_seconds", "p90", "P90", "nine in ten waited no longer", 0, func(r *report.WaitRow) maybeDuration { return r.P90 }),
	waitDuration("max_wait_seconds", "max", "MAX", "the longest wait", 0, func(r *report.WaitRow) maybeDuration { return r.Max }),
	waitDuration("mean_wait_seconds", "mean", "MEAN", "the mean wait", 0, func(r *report.WaitRow) maybeDuration { return r.Mean }),
	{Name: "waiting_count", Short: "waiting", Title: "Waiting", Help: "jobs that still wait", Value: func(r *report.WaitRow) field.Value {
		return field.Int(r.Waiting)
	}},
	waitDuration("longest_waiting_seconds", "longest", "LONGEST", "their longest wait so far", 1,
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

// WaitColumns returns the columns to show unless others are asked for.
func WaitColumns(w *report.Waits) field.Table[*report.WaitRow] {
	names := []string{"jobs", "median", "p90", "max"}
	if w.Total.Waiting > 0 && w.Period == "" {
		names = append(names, "waiting", "longest")
	}
	return append(KeyFields(w.Grouping, waitKey), WaitFigures.Only(names...)...)
}

// WaitBucket names one bucket of a histogram of waits.
func WaitBucket(bucket int) string {
	bounds := usage.WaitBounds
	switch bucket {
	case 0:
		return "under " + units.FormatDuration(bounds[0])
	case len(bounds):
		return units.FormatDuration(bounds[bucket-1]) + " or more"
	}
	return units.FormatDuration(bounds[bucket-1]) + " to " + units.FormatDuration(bounds[bucket])
}

// Waits prints the histogram of all waits, and each group's figures.
func Waits(s *screen.Screen, title string, w *report.Waits, columns field.Table[*report.WaitRow]) {
	printReportTitle(s, title)
	if len(w.Rows) == 0 {
		s.Line("No job started.")
		return
	}
	if w.Total.Count > 0 {
		printWaitHistogram(s, &w.Total.Waits)
		s.Line()
	}
	printWithSums(s, columns, w.Rows, []*report.WaitRow{w.Total}, "All")
}

func printWaitHistogram(s *screen.Screen, waits *usage.Waits) {
	const roomForFigures = 34
	last, highest := 0, slices.Max(waits.Histogram[:])
	for bucket, count := range waits.Histogram {
		if count > 0 {
			last = bucket
		}
	}
	var rows [][]screen.Text
	for bucket, count := range waits.Histogram[:last+1] {
		share := units.Ratio(count) / units.Ratio(waits.Count)
		bar := s.Bar(units.Divide(units.Known(count), units.Known(highest)), chartWidth(s, roomForFigures), doc.Command)
		rows = append(rows, []screen.Text{screen.Plain(WaitBucket(bucket)), screen.Plain(units.FormatCount(count)), screen.Plain(share.String()), bar})
	}
	s.Table([]screen.Column{{Header: "WAITED"}, {Header: "JOBS", Right: true}, {Header: "SHARE", Right: true}, {}}, rows)
}

// WaitRemarks says what the figures leave out.
func WaitRemarks(w *report.Waits) []string {
	remarks := []string{"A wait runs from when a job could start; time held or waiting on a dependency is not counted."}
	if w.Total.Waiting > 0 {
		remarks = append(remarks, fmt.Sprintf("Still waiting, and counted apart: %s.", units.Plural(w.Total.Waiting, "job")))
	}
	if w.Unknown > 0 {
		remarks = append(remarks, "Left out "+units.Plural(w.Unknown, "job")+" whose wait is unknown.")
	}
	return remarks
}

// WaitsJSON returns the rows with the given fields and the totals, each with its histogram.
func WaitsJSON(w *report.Waits, fields field.Table[*report.WaitRow]) []field.Member {
	histogram := field.Field[*report.WaitRow]{Name: "histogram", Value: func(r *report.WaitRow) field.Value {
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
	return []field.Member{
		field.Named("rows", append(slices.Clip(fields), histogram).List(w.Rows)),
		field.Named("totals", append(slices.Clip(WaitFigures), histogram).Object(w.Total)),
	}
}

func waiterField(name, short, header string, spare int, value func(*job.Job) field.Value) field.Field[report.Waiter] {
	return field.Field[report.Waiter]{Name: name, Short: short, Header: header, Spare: spare, Value: func(w report.Waiter) field.Value { return value(w.Job) }}
}

// WaiterFields are those of `sfit wait --jobs`.
var WaiterFields = field.Table[report.Waiter]{
	waiterField("id", "", "ID", 0, func(j *job.Job) field.Value {
		return field.Text(j.ID.String()).SortedAs(float64(j.ID.Number) + float64(j.ID.Index)/(job.MaxTasks+1))
	}),
	waiterField("name", "", "NAME", 0, func(j *job.Job) field.Value { return field.Text(j.Name) }),
	waiterField("user", "", "USER", 1, func(j *job.Job) field.Value { return field.Text(j.User) }),
	waiterField("account", "", "ACCOUNT", 0, func(j *job.Job) field.Value { return field.Text(j.Account) }),
	waiterField("partition", "", "PARTITION", 2, func(j *job.Job) field.Value { return field.Text(j.Partition) }),
	waiterField("qos", "", "QOS", 0, func(j *job.Job) field.Value { return field.Text(j.QOS) }),
	waiterField("state", "", "STATE", 0, func(j *job.Job) field.Value { return field.Text(j.State) }),
	waiterField("submit", "", "SUBMIT", 0, func(j *job.Job) field.Value { return field.Time(j.Submit) }),
	waiterField("eligible", "", "ELIGIBLE", 0, func(j *job.Job) field.Value { return field.Time(j.Eligible) }),
	waiterField("start", "", "START", 0, func(j *job.Job) field.Value { return field.Time(j.Start) }),
	waiterField("priority", "", "PRIORITY", 0, func(j *job.Job) field.Value { return field.Count(j.Priority) }),
	waiterField("cpus", "", "CPUS", 0, func(j *job.Job) field.Value { return field.Count(j.CPUs()) }),
	waiterField("held_seconds", "held", "HELD", 0, func(j *job.Job) field.Value { return field.Duration(j.Held()) }),
	waiterField("wait_seconds", "wait", "WAIT", 0, func(j *job.Job) field.Value { return field.Duration(j.Wait()) }),
	{Name: "waiting_seconds", Short: "so_far", Title: "So far", Value: func(w report.Waiter) field.Value { return field.Duration(w.SoFar) }},
}

// WaiterColumns returns the columns to show unless others are asked for.
func WaiterColumns() field.Table[report.Waiter] {
	columns := WaiterFields.Only("id", "user", "partition", "submit", "start", "priority", "cpus", "wait")
	columns[len(columns)-1].Value = func(w report.Waiter) field.Value {
		if soFar, isWaiting := w.SoFar.Get(); isWaiting {
			return field.Duration(w.SoFar).ShownAs("> " + units.FormatDuration(soFar)).Styled(doc.Warning)
		}
		return field.Duration(w.Wait())
	}
	return columns
}

// Waiters lists jobs with their waits.
func Waiters(s *screen.Screen, title string, waiters []report.Waiter, columns field.Table[report.Waiter]) {
	if printReportTitle(s, title); len(waiters) == 0 {
		s.Line("No job started.")
		return
	}
	columns.Print(s, waiters)
}
