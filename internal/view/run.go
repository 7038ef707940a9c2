package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/jobs"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// SpanFields are those of a group that is one piece of work.
var SpanFields = field.Table[*review.Line]{
	{Name: "first_start", Short: "first", Header: "FIRST", Help: "when its first job started",
		Value: func(l *review.Line) field.Value { return field.Time(l.Span.First) }},
	{Name: "last_end", Short: "last", Header: "LAST", Help: "when its last job ended",
		Value: func(l *review.Line) field.Value { return field.Time(l.Span.Last) }},
	{Name: "wall_seconds", Short: "wall", Header: "WALL", Help: "from the first start to the last end",
		Value: func(l *review.Line) field.Value { return field.Duration(l.Span.Wall()) }},
}

// Run shows a range of jobs as one piece of work.
func Run(run *jobs.Run, options ReportOptions) (Forms, error) {
	lines := review.PricedLines(run.Jobs, run.Facts, run.Tariff)
	_, lines, err := Arrange(Layout{Sort: options.Sort}, JobFields, nil, lines)
	fields, whole := GroupFields(review.ByWorkload.Name), &review.Line{Label: "Total", Totals: &run.Totals, Span: run.Span}
	forms := Forms{CSV: CSVOf(reportFields, lines), Outcome: options.outcome(!review.AllCompleted(run.Jobs))}
	if options.Steps {
		forms.CSV = CSVOf(StepFields, StepRows(run.Jobs...))
	}
	forms.JSON = func() []field.Member {
		return slices.Concat([]field.Member{
			field.Named("jobs", reportFields.List(lines)), field.Named("groups", fields.List(run.Workloads)),
			totalsJSON(&run.Totals),
		}, SpanFields.Members(whole), billMembers(run.Bill))
	}
	forms.Document = func() *doc.Document {
		d := &doc.Document{Heading: doc.Heading{
			Kind: "Jobs", Title: fmt.Sprintf("%s..%s", run.First, run.Last),
			Byline: []string{Owner(run.Jobs[0]), units.Plural(run.Totals.Jobs, "job")},
		}}
		columns := fields.Only(strings.Fields("workload jobs failed hours cpu_eff peak mem_eff wait wall")...)
		table := minor(columns, "peak", "mem_eff", "wait").Of(run.Workloads)
		table.Sums = []doc.Row{columns.Sum("", whole)}
		d.Add(doc.Section{Topic: "What they used", Blocks: blocks(runFacts(run))},
			doc.Section{Topic: "By workload", Blocks: blocks(table)}, failedInRun(run))
		all := jobColumns(lines).Of(lines)
		all.IsMain = true
		d.Add(doc.Section{Topic: "Jobs", IsExtra: !options.Tasks, Blocks: blocks(all)})
		if options.Steps {
			d.Add(stepsSection(run.Jobs))
		}
		return d
	}
	return forms, err
}

func runFacts(run *jobs.Run) (facts doc.Facts) {
	facts.Add("Jobs", StateCounts(&run.Totals))
	wall, hasStarted := run.Span.Wall().Get()
	switch from := units.FormatTime(run.Span.First); {
	case hasStarted && slices.ContainsFunc(run.Jobs, func(j *job.Job) bool { return !j.State.HasEnded() }):
		facts.Add("Took", fmt.Sprintf("%s so far, from %s", units.FormatDuration(wall), from))
	case hasStarted:
		facts.Add("Took", fmt.Sprintf("%s, from %s to %s", units.FormatDuration(wall), from, units.FormatTime(run.Span.Last)))
	}
	facts.Add("Hours", Charge(&run.Totals, ""))
	facts.Add("Cost", BillWords(run.Bill, &run.Totals))
	return facts
}

func failedInRun(run *jobs.Run) doc.Section {
	const mostListed = 10
	failed := slices.DeleteFunc(slices.Clone(run.Jobs), func(j *job.Job) bool { return !cause.HasFailed(j) })
	if len(failed) == 0 {
		return doc.Section{}
	}
	var rows []doc.Row
	for _, j := range failed[:min(len(failed), mostListed)] {
		row := doc.RowOf(j.ID.String(), j.Name, ShortEnding(j))
		row.Cells[0].To = jobPage(j.ID)
		rows = append(rows, row)
	}
	if more := len(failed) - mostListed; more > 0 {
		rows = append(rows, doc.RowOf("and "+units.FormatCount(more)+" more", "", ""))
	}
	columns := []doc.Column{{Title: "Failed"}, {Title: "Name", Shrinks: true}, {Title: "Outcome", Shrinks: true}}
	return doc.Section{Topic: "What failed", Blocks: blocks(doc.TableOf(columns, rows),
		doc.Paste("To see why:", "sfit logs "+failed[0].ID.String()))}
}
