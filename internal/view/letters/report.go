package letters

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/view"
)

// End writes the mail for a job's or an array's end, with as much of its report as accounting had.
func (s Site) End(event notify.Event, records notify.Records, report review.Report) notify.Content {
	if !records.HaveEnds {
		return s.Event(event, records.Err)
	}
	// The first component speaks for a heterogeneous job, unless another failed.
	jobs := report.Jobs()
	telling := jobs[max(slices.IndexFunc(jobs, func(j *job.Job) bool { return toneOf(j) == doc.Bad }), 0)]
	outcome, tone := view.ShortEnding(telling), toneOf(telling)
	if report.Array != nil {
		outcome, tone = arrayOutcome(event, report.Array, records.IsFinal)
	}
	report.Causes = records.Causes
	l, body := newJobLetter(event, outcome, tone), view.Report(report, view.ReportOptions{})
	l.Byline = append(l.Byline, body.Byline...)
	if !records.IsFinal {
		l.notice("Slurm's accounting was not complete when this was written, so some figures may be missing. " +
			"Later, `sfit " + event.Ref.String() + "` has it all.")
	}
	l.Add(body.Sections...)
	if report.Array != nil {
		l.Add(doc.Section{Title: "The failed tasks", Blocks: []doc.Block{failedTasks(report.Array)}})
	}
	return s.content(l)
}

func toneOf(j *job.Job) doc.Tone {
	if j.RanOutOfMemory() {
		return doc.Bad
	}
	return view.StateStyle(j.State)
}

func arrayOutcome(event notify.Event, a *review.Array, isFinal bool) (string, doc.Tone) {
	tasks := units.Plural(a.Totals.Jobs, "task")
	switch {
	case !isFinal: // tasks may be missing, so no count is sure
		return outcomeOf(event)
	case len(a.Rerun) > 0:
		return fmt.Sprintf("ended, %s of %s failed", units.FormatCount(a.Rerun.Count()), tasks), doc.Bad
	case a.Totals.States[job.Completed] == a.Totals.Jobs:
		return "completed all " + tasks, doc.Good
	}
	return "ended with " + view.StateCounts(&a.Totals), doc.Warning
}

// failedTasks lists the first few, with how each ended.
func failedTasks(a *review.Array) *doc.Table {
	const mostListed = 10
	var rows []doc.Row
	for _, task := range a.Tasks {
		if task.ID.Kind == job.Task && a.Rerun.Contains(task.ID.Index) && len(rows) < mostListed {
			rows = append(rows, doc.RowOf(task.ID.String(), view.ShortEnding(task), task.NodeList))
		}
	}
	if more := a.Rerun.Count() - len(rows); more > 0 {
		rows = append(rows, doc.RowOf("and "+units.FormatCount(more)+" more", "", ""))
	}
	return doc.TableOf([]doc.Column{{Title: "Task"}, {Title: "Outcome", Shrinks: true}, {Title: "Nodes", Shrinks: true}},
		rows)
}
