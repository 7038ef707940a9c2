package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// CauseInWords says why a job left its work undone.
func CauseInWords(cause job.Cause) string {
	return map[job.Cause]string{
		job.LackOfMemory: "out of memory", job.LackOfTime: "out of time", job.LostNode: "node lost",
		job.OwnError: "error", job.StoppedByPerson: "cancelled",
	}[cause]
}

// TasksInWords writes "task 4" or "tasks 1-3,7". A long list becomes its count, and none is nothing.
func TasksInWords(tasks job.Tasks) string {
	const longest = 40
	switch list := tasks.String(); {
	case tasks.Count() == 0:
		return ""
	case tasks.Count() == 1:
		return "task " + list
	case len(list) <= longest:
		return "tasks " + list
	}
	return units.Plural(tasks.Count(), "task")
}

// againSection ends what went wrong with what to do about it.
func againSection(report review.Report) doc.Section {
	if report.Work != nil {
		return doc.Section{} // the work's own section says it
	}
	section := doc.Section{Topic: "To run again", IsHalf: true}
	add := func(lead, line string) { section.Blocks = append(section.Blocks, doc.Paste(lead, line)) }
	if a := report.Array; a != nil {
		if len(a.Rerun) > 0 {
			add("To run "+TasksInWords(a.Rerun)+" again"+withMore(a.Tasks...)+":", "sfit retry "+a.Number.String())
		}
		if len(a.Cancelled) > 0 {
			add("To include what was cancelled ("+TasksInWords(a.Cancelled)+"):",
				"sfit retry "+a.Number.String()+" --cancelled")
		}
	} else if j := report.Job; j != nil && j.ID.Kind != job.Component && !j.IsHelper() && j.Cause().IsKill() &&
		slices.ContainsFunc(j.Steps, func(s job.Step) bool { return s.ID == job.BatchStep }) {
		add("To run it again"+withMore(j.Job)+":", "sfit retry "+j.ID.String())
	}
	return section
}

// withMore names what a retry would raise.
func withMore(jobs ...*job.Job) string {
	var raised []string
	for _, cause := range []job.Cause{job.LackOfMemory, job.LackOfTime} {
		if slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.Cause() == cause }) {
			raised = append(raised, string(cause))
		}
	}
	switch {
	case len(raised) == 0:
		return ""
	case len(jobs) > 1:
		return ", with more " + strings.Join(raised, " or ") + " where it ran out"
	}
	return " with more " + raised[0]
}

// leadWith puts a section before all others.
func leadWith(d *doc.Document, section doc.Section) {
	rest := d.Sections
	d.Sections = nil
	d.Add(section)
	d.Sections = append(d.Sections, rest...)
}

// leadWithWork starts a report with how things stand now, and says that the rest is of one submission.
func leadWithWork(d *doc.Document, w *review.Work, shown job.Number) {
	d.Sections[0].Title = "Before the retries"
	if shown != w.Number {
		d.Sections[0].Title = "This retry alone"
	}
	state, again := workState(w), doc.Code{}
	if slices.ContainsFunc(w.Tasks, func(s review.Standing) bool { return s.Cause() != job.NoCause }) {
		again = doc.Paste("To run what is not done:", "sfit retry "+w.Number.String())
	}
	leadWith(d, doc.Section{Title: "Including retries", Blocks: blocks(state, retriesTable(w), again)})
}

// laterRunsSection goes above the output of runs that have been repeated since.
func laterRunsSection(w *review.Work, shown job.Number) doc.Section {
	var newest *job.Job
	for _, task := range w.Tasks {
		isLaterFailure := task.In != nil && task.In.Number != shown && task.Cause() != job.NoCause
		if isLaterFailure && (newest == nil || task.Last.End.After(newest.End)) {
			newest = task.Last
		}
	}
	var see doc.Code
	if newest != nil {
		see = doc.Paste("To see the newest failure:", "sfit logs "+newest.ID.String())
	}
	below := doc.Text(fmt.Sprintf("The output below is from job %s, before it was run again.", shown))
	return doc.Section{Title: "Including retries", Blocks: blocks(workState(w), retriesTable(w), see, below)}
}

func workState(w *review.Work) doc.Facts {
	state := doc.Facts{{Label: "Done", Text: doneOf(w), Tone: doc.Good}}
	if w.Done().Count() < len(w.Tasks) {
		state[0].Tone = doc.Normal
	}
	naming := func(tasks job.Tasks) string {
		if len(tasks) > 0 && !w.IsArray {
			return "the job"
		}
		return TasksInWords(tasks)
	}
	state.Add("Not ended", naming(w.Where(review.Standing.IsUnfinished)))
	var undone []string
	for _, cause := range job.Causes {
		if tasks := w.Undone(cause); len(tasks) > 0 {
			undone = append(undone, fmt.Sprintf("%s (%s)", naming(tasks), CauseInWords(cause)))
		}
	}
	if len(undone) > 0 {
		state = append(state, doc.Fact{Label: "Not done", Text: doc.Words("; ", undone...), Tone: doc.Bad})
	}
	return state
}

// retriesTable leaves out the tasks that were not asked about.
func retriesTable(w *review.Work) *doc.Table {
	var rows []doc.Row
	for _, r := range w.Retries {
		tasks := w.Where(func(s review.Standing) bool { return !w.IsArray || r.Tasks.Contains(s.Index) })
		if len(tasks) == 0 {
			continue
		}
		jobs := slices.DeleteFunc(slices.Clone(r.Jobs), func(j *job.Job) bool {
			return j.ID.Kind == job.Task && !tasks.Contains(j.ID.Index)
		})
		id, asked, outcome := units.KnownIf(r.Number.String(), r.Number != 0).Or("-"), "-", "not in accounting yet"
		if len(jobs) > 0 {
			totals := usage.TotalsOf(jobs)
			asked, outcome = Asked(jobs[0]), StateCounts(&totals)
		}
		row := doc.RowOf(id, tasks.String(), CauseInWords(r.Cause), asked, outcome)
		if !w.IsArray {
			row.Cells = slices.Delete(row.Cells, 1, 2)
		}
		rows = append(rows, row)
	}
	columns := []doc.Column{
		{Title: "Retry"}, {Title: "Tasks", Shrinks: true}, {Title: "Cause"}, {Title: "Request", Spare: 1},
		{Title: "Outcome", Shrinks: true},
	}
	if !w.IsArray {
		columns = slices.Delete(columns, 1, 2)
	}
	return doc.TableOf(columns, rows)
}

func doneOf(w *review.Work) string {
	done := w.Done().Count()
	switch {
	case w.IsArray:
		return units.FormatCount(done) + " of " + units.Plural(len(w.Tasks), "task")
	case done > 0:
		return "yes"
	}
	return "no"
}

// workJSON lists the work of each report that has retries.
func workJSON(reports []review.Report) field.Value {
	var all []*review.Work
	for _, report := range reports {
		if report.Work != nil {
			all = append(all, report.Work)
		}
	}
	return field.List(all, func(w *review.Work) field.Value {
		list := func(tasks job.Tasks) field.Value { return field.Text(units.KnownIf(tasks.String(), w.IsArray).Or("")) }
		undone := w.Where(func(s review.Standing) bool { return s.Cause() != job.NoCause })
		unfinished := w.Where(review.Standing.IsUnfinished)
		return field.Object(
			field.Named("id", field.Text(w.Number.String())), field.Named("job_count", field.Int(len(w.Tasks))),
			field.Named("done_count", field.Int(w.Done().Count())), field.Named("undone_count", field.Int(undone.Count())),
			field.Named("undone", list(undone)), field.Named("unfinished", list(unfinished)),
			field.Named("retries", field.List(w.Retries, retryJSON)))
	})
}

func retryJSON(r *review.Retry) field.Value {
	totals := usage.TotalsOf(r.Jobs)
	return field.Object(append([]field.Member{
		field.Named("id", field.Text(units.KnownIf(r.Number.String(), r.Number != 0).Or(""))),
		field.Named("tasks", field.Text(r.Tasks.String())), field.Named("cause", field.Text(r.Cause)),
	}, sumMembers(&totals)...)...)
}
