package cli

import (
	"context"
	"slices"

	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/queue"
	"github.com/sfit-hpc/sfit/internal/render"
	"github.com/sfit-hpc/sfit/internal/review"
	"github.com/sfit-hpc/sfit/internal/screen"
)

// explainPending follows the report of a job that waits with why it does. The report stands without it.
func (a *app) explainPending(ctx context.Context, report review.Report) {
	waiting := slices.DeleteFunc(slices.Clone(report.Jobs()), func(j *job.Job) bool { return !j.State.IsWaiting() })
	if a.from != "" || len(waiting) == 0 {
		return
	}
	done := a.working("Reading the queue")
	defer done()
	reader := a.schedulerWithoutBudgets(ctx)
	if a.queue == nil {
		situation, err := reader.Queue(ctx)
		if err != nil {
			a.notes.Add("Why the job waits is unknown: " + err.Error())
			return
		}
		a.queue = situation
	}
	var entries []*queue.Entry
	own := queue.Named(a.queue.Queue, job.Ref{ID: job.ID{Number: waiting[0].ID.Number}})
	for _, j := range waiting {
		entries = append(entries, queue.Named(own, job.Ref{ID: j.ID})...)
	}
	entries = queue.Distinct(slices.DeleteFunc(entries, func(e *queue.Entry) bool { return !e.State.IsWaiting() }))
	explanations := reader.Why(ctx, a.queue, entries)
	done()
	for _, explanation := range explanations {
		if report.Job == nil {
			a.out.Line()
			a.out.Line(a.out.Paint(screen.Strong, "Why "+explanation.Label()+" waits"))
		}
		render.WhyDetails(a.out, explanation, false)
	}
}
