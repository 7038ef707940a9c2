package jobs

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/logs"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/app/work"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// ReportRequest asks what some jobs or arrays used.
type ReportRequest struct {
	IDs []string
	// Wait answers only once they have ended. FiguresOnly gives no advice, and no reason to wait.
	Wait, FiguresOnly bool
}

// Report looks the jobs up, samples those that run, and reviews what each id names.
func Report(ctx context.Context, s *app.Session, request ReportRequest) ([]review.Report, error) {
	refs, err := s.Refs(ctx, request.IDs)
	if err == nil && len(refs) == 0 {
		err = app.Invalidf("no job id was given: write `sfit job 123`; `sfit jobs` lists yours")
	}
	if err == nil && request.Wait {
		err = wait(ctx, s, refs)
	}
	if err != nil {
		return nil, err
	}
	next := advise.NextFor(s, advise.ReportPatience)
	defer next.Close()
	if !request.FiguresOnly {
		next.ReadAhead(ctx)
	}
	found, err := s.Find(ctx, refs)
	if err != nil {
		return nil, err
	}
	var all []*job.Job
	for _, f := range found {
		if request.Wait && s.Can(app.Act) {
			if err := work.Await(ctx, s, f.Jobs); err != nil {
				return nil, err
			}
		}
		all = append(all, f.Jobs...)
	}
	if s.Bounds.AreSet() && !s.Bounds.MayCut && len(all) > s.Bounds.Jobs {
		return nil, app.Invalidf("the array has over %s tasks: ask for a range, such as 123_[1-5000]",
			units.FormatCount(s.Bounds.Jobs))
	}
	s.Sample(ctx, s.Notes, all)
	if s.Can(app.AskSlurm) && slices.ContainsFunc(all,
		func(j *job.Job) bool { return j.State.HasEnded() && !j.IsSettled() }) {
		s.Notes.Add("Accounting does not have all of the job's record. If the job has just ended, try again with --wait.")
	}
	s.AddRecordings(ctx, all)
	reports, facts, tariff := make([]review.Report, len(found)), s.Facts(ctx), s.Prices(ctx)
	for i, f := range found {
		reports[i], all = review.Of(all[:len(f.Jobs):len(f.Jobs)], facts), all[len(f.Jobs):]
		reports[i].Price(tariff)
		reports[i].Work = work.Of(ctx, s, reports[i].Jobs())
	}
	if !request.FiguresOnly {
		scheduler.AddWhy(ctx, s, reports)
		logs.AddCauses(ctx, s, reports)
		next.AddTo(ctx, reports...)
	}
	return reports, nil
}

func wait(ctx context.Context, s *app.Session, refs []job.Ref) error {
	switch {
	case !s.Can(app.AskSlurm):
		return app.Invalidf("a saved file never changes: leave out --wait")
	case len(refs) == 0:
		return nil
	case !s.Can(app.Act):
		s.Notes.Add("The demo's jobs run for hours, so --wait does not wait for them.")
		return nil
	}
	warnIfStuck(ctx, s, refs)
	defer s.Working("Waiting for the job to end")()
	return history.Waiter{Source: s.Jobs()}.Wait(ctx, refs)
}

// warnIfStuck says before a wait that it may be endless. Somebody may still release the job, so the wait goes on.
func warnIfStuck(ctx context.Context, s *app.Session, refs []job.Ref) {
	var query slurm.QueueQuery
	for _, ref := range refs {
		query.Numbers = append(query.Numbers, ref.Number)
	}
	entries, err := s.Slurm.Queue(ctx, query)
	at := slices.IndexFunc(entries, func(e *sched.Entry) bool { return e.IsStuck() })
	if err == nil && at >= 0 {
		stuck := entries[at]
		s.Tell(fmt.Sprintf("Job %s will not start until somebody acts (%s): see `sfit why %s`.",
			stuck.ID, stuck.Reason, stuck.ID.Number))
	}
}

// FailedTasks returns those of one array, to run them again.
func FailedTasks(ctx context.Context, s *app.Session, request ReportRequest) (job.Tasks, error) {
	if refs, err := app.ParseRefs(request.IDs); err == nil && len(refs) > 1 {
		return nil, app.Invalidf("--rerun takes one array: give one id")
	}
	request.FiguresOnly = true
	reports, err := Report(ctx, s, request)
	if err != nil {
		return nil, err
	}
	tasks := reports[0].Jobs()
	if !tasks[0].ID.InArray() {
		return nil, app.Invalidf("job %s is not an array: leave out --rerun", tasks[0].ID.Number)
	}
	failed := review.FailedTasks(tasks)
	if len(failed) == 0 {
		s.Notes.Add("No task has failed, so there is nothing to rerun.")
	}
	return failed, nil
}
