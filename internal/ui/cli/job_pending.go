package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// whyWaiting explains the jobs of a report that wait, one for each reason. The report stands without it.
func (a *program) whyWaiting(ctx context.Context, report review.Report) []queue.Explanation {
	waiting := report.Waiting()
	if a.choice.File != "" || len(waiting) == 0 {
		return nil
	}
	defer a.Working("Reading the queue")()
	reader := a.schedulerWithoutBudgets(ctx)
	if a.queue == nil {
		situation, err := reader.Queue(ctx)
		if err != nil {
			a.Notes.Add("Why the job waits is unknown: " + err.Error())
			return nil
		}
		a.queue = situation
	}
	var entries []*sched.Entry
	own := queue.Named(a.queue.Queue, job.Ref{ID: job.ID{Number: waiting[0].ID.Number}})
	for _, j := range waiting {
		entries = append(entries, queue.Named(own, job.Ref{ID: j.ID})...)
	}
	entries = queue.Distinct(slices.DeleteFunc(entries, func(e *sched.Entry) bool { return !e.State.IsWaiting() }))
	return reader.Why(ctx, a.queue, entries)
}

// warnIfStuck says before a wait that it may be endless. Somebody may still release the job, so the wait goes on.
func (a *program) warnIfStuck(ctx context.Context, refs []job.Ref) {
	var query slurm.QueueQuery
	for _, ref := range refs {
		query.Numbers = append(query.Numbers, ref.Number)
	}
	entries, err := a.Slurm.Queue(ctx, query)
	if at := slices.IndexFunc(entries, func(e *sched.Entry) bool { return e.State.IsWaiting() && e.Reason.IsStuck() }); err == nil && at >= 0 {
		stuck := entries[at]
		a.Tell(fmt.Sprintf("Job %s will not start until somebody acts (%s): see `sfit why %s`.", stuck.ID, why.Waits(stuck), stuck.ID.Number))
	}
}
