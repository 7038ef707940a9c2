package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/jobs"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Jobs lists jobs. For people each array is one line, unless its tasks are asked for.
func Jobs(list *jobs.List, layout Layout) (Forms, error) {
	lines := review.FoldedLines(list.Jobs, list.Facts)
	arrays := slices.DeleteFunc(slices.Clone(lines), func(line *review.Line) bool { return line.Tasks == nil })
	if layout.ForPrograms || layout.WithTasks {
		lines = review.Lines(list.Jobs, list.Facts)
	}
	columns, lines, err := Arrange(layout, JobFields, jobColumns(lines), lines)
	return Forms{
		CSV: CSVOf(columns, lines),
		JSON: func() []field.Member {
			array := func(line *review.Line) field.Value {
				return field.Object(arrayMembers(review.OfArray(line.Tasks, line.Facts))...)
			}
			return []field.Member{
				field.Named("jobs", columns.List(lines)), field.Named("arrays", field.List(arrays, array)),
				totalsJSON(&list.Totals), ScopeJSON(list.Scope.Filter),
			}
		},
		Document: func() *doc.Document {
			d, section := Titled("Jobs", Scope(list.Scope)), linesSection(columns, lines, &list.Totals)
			if !list.Before.IsZero() {
				section.Title = "Jobs that ended before " + units.FormatTime(list.Before)
				section.Links = link("Newest", "?before=")
			}
			if !list.Older.IsZero() {
				section.Links = append(section.Links, link("Older jobs", doc.Address(fmt.Sprint("?before=", list.Older.Unix())))...)
				section.Blocks = append(section.Blocks, doc.Text(fmt.Sprintf(
					"The list, its order and its total stop at the jobs that ended at %s.", units.FormatTime(list.Older))))
			}
			if len(lines) == 0 && list.Older.IsZero() {
				d.Add(section, whyNothing(list.Scope))
				return d
			}
			d.Add(section, doc.Section{IsExtra: true,
				Blocks: blocks(doc.Aside("Here a job that overlaps the period counts whole.",
					"The overview and the reports count only its part within the period."))})
			return d
		},
	}, err
}

func jobColumns(lines []*review.Line) field.Table[*review.Line] {
	names := strings.Fields("id name state start elapsed time_eff cpus cpu_eff peak mem_eff hours findings")
	if slices.ContainsFunc(lines, func(line *review.Line) bool { return line.Job.User != lines[0].Job.User }) {
		names = slices.Insert(names, 2, "user")
	}
	return minor(JobFields.Only(names...), "user", "elapsed", "cpus", "peak", "mem_eff", "hours")
}

// GroupFields returns every field of jobs that are summed by a key.
func GroupFields(by string) field.Table[*review.Line] {
	label := func(line *review.Line) field.Value { return field.Text(line.Label) }
	fields := slices.Insert(sumFields(), 0, jobField{Name: by, Title: keyTitle(by), Shrinks: true, Value: label})
	if grouping, err := review.ParseGrouping(by); err == nil && grouping.IsWork {
		fields = append(fields, SpanFields...)
	}
	return fields
}

// Groups shows jobs summed by a key.
func Groups(groups *jobs.Groups, layout Layout) (Forms, error) {
	all := GroupFields(groups.By)
	usual := all.Only(groups.By, "jobs", "failed", "hours", "unused", "cpu_eff", "mem_eff", "time_eff", "gpu_hours",
		"wait")
	if wall, err := all.Find("wall"); err == nil {
		usual = append(usual, wall)
	}
	columns, lines, err := Arrange(layout.withKeys(groups.By), all, minor(usual, "failed", "unused", "mem_eff"),
		groups.Lines)
	return Forms{
		CSV: CSVOf(columns, lines),
		JSON: func() []field.Member {
			return []field.Member{
				field.Named("groups", columns.List(lines)), totalsJSON(&groups.Totals), ScopeJSON(groups.Scope.Filter),
			}
		},
		Document: func() *doc.Document {
			d := Titled("Jobs", Scope(groups.Scope)+", by "+groups.By)
			d.Add(linesSection(columns, lines, &groups.Totals))
			return d
		},
	}, err
}

func linesSection(columns field.Table[*review.Line], lines []*review.Line, totals *usage.Totals) doc.Section {
	if len(lines) == 0 {
		return doc.Section{Blocks: blocks(doc.Text("No jobs."))}
	}
	table := columns.Of(lines)
	total := review.SumLine("Total", totals)
	for _, line := range lines {
		total.Span.Merge(line.Span)
	}
	table.IsMain, table.Sums = true, []doc.Row{columns.Sum("", total)}
	counts := fmt.Sprintf("%s: %s.", units.Plural(totals.Jobs, "job"), StateCounts(totals))
	var unknown, queued string
	if count := totals.Unmeasured(); count > 0 {
		unknown = "The percentages leave out " + units.Plural(count, "job") + " whose use is unknown."
	}
	if totals.States[job.Pending]+totals.States[job.Running] > 0 {
		queued = "`sfit queue` also lists the jobs that are held, or wait for another job."
	}
	summary := doc.Text(counts, coreCharge(totals, ""), unknown)
	return doc.Section{Blocks: blocks(table, summary, doc.Detail(otherCharges(totals), queued))}
}

func totalsJSON(totals *usage.Totals) field.Member {
	return field.Named("totals", field.Object(sumMembers(totals)...))
}
