package letters

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view"
)

// End writes the mail for a job's or an array's end, with as much of its report as accounting had.
func (s Site) End(event notify.Event, records notify.Records, facts *cluster.Facts) notify.Content {
	if !records.HaveEnds {
		return s.Event(event, records.Err)
	}
	report := review.Of(records.Jobs, facts)
	var l *letter
	switch {
	case report.Job != nil:
		l = jobLetter(event, report.Job)
	case report.Array != nil:
		l = arrayLetter(event, report.Array, records.IsFinal)
	default:
		l = heterogeneousLetter(event, report.Heterogeneous)
	}
	if !records.IsFinal {
		l.Notice = fmt.Sprintf("Slurm's accounting was not complete when this was written, so some figures may be missing. Later, `sfit %s` has it all.", event.Ref)
	}
	l.print = func(s *screen.Screen) {
		view.Report(s, report, view.ReportOptions{})
		if a := report.Array; a != nil && len(a.Rerun) > 0 {
			(&section{Paragraphs: []string{"The failed tasks:"}, Table: failedTasks(a)}).printTo(s)
		}
	}
	return s.content(l)
}

func toneOf(j *job.Job) doc.Tone {
	if j.RanOutOfMemory() {
		return doc.Bad
	}
	return view.StateStyle(j.State)
}

func jobLetter(event notify.Event, r *review.Job) *letter {
	l := newJobLetter(event, view.ShortEnding(r.Job), toneOf(r.Job))
	l.Byline += " · " + view.Owner(r.Job)
	if wait, known := r.Wait().Get(); known {
		l.Byline += " · waited " + units.FormatDuration(wait)
	}
	l.addJob("", r)
	return l
}

func (l *letter) addJob(heading string, r *review.Job) {
	use := section{Heading: heading, Findings: r.Findings}
	if r.HasStarted() {
		use.Meters = view.Meters(r)
	} else {
		use.Paragraphs = []string{view.NotStarted(r.Job)}
	}
	l.add(use)
	l.addNext(r.ID, r.Next)
	l.add(section{Facts: view.Facts(r)})
}

func heterogeneousLetter(event notify.Event, whole *review.Heterogeneous) *letter {
	// The first component speaks for the job, unless another failed.
	telling := whole.Components[max(slices.IndexFunc(whole.Components, func(r *review.Job) bool { return toneOf(r.Job) == doc.Bad }), 0)]
	l := newJobLetter(event, view.ShortEnding(telling.Job), toneOf(telling.Job))
	l.Byline += " · " + view.Owner(telling.Job)
	for _, component := range whole.Components {
		l.addJob("Component "+component.ID.String(), component)
	}
	l.add(sums("All components", &whole.Totals, telling.Account))
	return l
}

func sums(heading string, totals *usage.Totals, account string) section {
	sum := section{Heading: heading, Meters: []view.Meter{groupCPU(totals)}}
	if charge := view.Charge(totals, account); charge != "" {
		sum.Facts = []view.Fact{{Label: "Hours", Text: charge}}
	}
	return sum
}

func groupCPU(totals *usage.Totals) view.Meter {
	meter := view.Meter{Label: "CPU", Share: totals.CPUEfficiency(), Style: view.ShareStyle(totals.CPUEfficiency()), Detail: "use not recorded"}
	if meter.Share.IsKnown() {
		meter.Detail = fmt.Sprintf("%s of CPU time used, of %s allocated", totals.CPUBusy().Or(0), totals.CPUMeasured().Or(0))
	}
	return meter
}

func arrayLetter(event notify.Event, a *review.Array, isFinal bool) *letter {
	first, tasks := a.Tasks[0], units.Plural(a.Totals.Jobs, "task")
	outcome, tone := "ended with "+view.StateCounts(&a.Totals), doc.Warning
	switch {
	case !isFinal: // tasks may be missing, so no count is sure
		outcome, tone = outcomeOf(event)
	case len(a.Rerun) > 0:
		outcome, tone = fmt.Sprintf("ended, %s of %s failed", units.FormatCount(a.Rerun.Count()), tasks), doc.Bad
	case a.Totals.States[job.Completed] == a.Totals.Jobs:
		outcome, tone = "completed all "+tasks, doc.Good
	}
	l := newJobLetter(event, outcome, tone)
	l.Byline += " · " + view.Owner(first) + " · " + view.StateCounts(&a.Totals)
	l.add(sums("", &a.Totals, first.Account))
	l.add(spreads(a))
	l.add(section{Findings: a.Findings})
	l.addRerun(a, "failed", a.Rerun, failedTasks(a))
	l.addRerun(a, "cancelled", a.Cancelled, nil)
	l.addNext(job.ID{Number: a.Number}, a.Next)
	return l
}

func spreads(a *review.Array) section {
	var part section
	if coverage := view.Coverage(a); coverage != "" {
		part.Paragraphs = []string{coverage}
	}
	t := &table{Columns: []screen.Column{
		{Header: "PER TASK"}, {Header: "MIN", Right: true}, {Header: "MEDIAN", Right: true}, {Header: "P95", Right: true}, {Header: "MAX", Right: true},
	}}
	for _, line := range view.Spreads(a) {
		t.Rows, part.Table = append(t.Rows, []string{line.Label, line.Min, line.Median, line.P95, line.Max}), t
		if line.Outliers != "" {
			part.Facts = append(part.Facts, view.Fact{Label: "Outliers", Text: line.Label + " of " + line.Outliers})
		}
	}
	return part
}

// failedTasks lists the first few, with how each ended.
func failedTasks(a *review.Array) *table {
	const mostListed = 10
	t := &table{Columns: []screen.Column{{Header: "TASK"}, {Header: "OUTCOME", Shrinks: true}, {Header: "NODES", Shrinks: true}}}
	for _, task := range a.Tasks {
		if task.ID.Kind == job.Task && a.Rerun.Contains(task.ID.Index) && len(t.Rows) < mostListed {
			t.Rows = append(t.Rows, []string{task.ID.String(), view.ShortEnding(task), task.NodeList})
		}
	}
	if more := a.Rerun.Count() - len(t.Rows); more > 0 {
		t.Rows = append(t.Rows, []string{"and " + units.FormatCount(more) + " more", "", ""})
	}
	return t
}

func (l *letter) addRerun(a *review.Array, how string, tasks job.Tasks, list *table) {
	const longestList = 2000
	if len(tasks) == 0 {
		return
	}
	option := tasks.String()
	if len(option) > longestList && how == "failed" {
		option = fmt.Sprintf("$(sfit %s --rerun)", a.Number)
	} else if len(option) > longestList {
		return
	}
	l.add(section{Heading: capitalized(how) + " tasks", Table: list})
	l.add(section{Paragraphs: sentence("To run them again, submit the same script with:"), Paste: []string{"--array=" + option}})
}
