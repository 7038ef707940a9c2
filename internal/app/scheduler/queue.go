package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Queue is the jobs that wait or run.
type Queue struct {
	Scope   app.Scope
	At      time.Time
	Entries []*queue.PlacedEntry

	situation *queue.Situation
}

// QueueOf lists them, with their places in line.
func QueueOf(ctx context.Context, s *app.Session, selection app.Selection) (*Queue, error) {
	scope, err := s.SelectQueued(ctx, selection, false)
	if err != nil {
		return nil, err
	}
	defer s.Working("Reading the queue")()
	now, err := readerOf(s).situation(ctx)
	if err != nil {
		return nil, err
	}
	return &Queue{scope, now.Now, queue.List(now.Queue, now.IsWhole, &scope.Filter, now.Now), now}, nil
}

// WhyRequest names jobs by their ids, or else by a selection.
type WhyRequest struct {
	app.Selection
	IDs []string
	// Briefly explains only one job for each reason, where many are selected.
	Briefly bool
}

// Why says why jobs wait, or that they do not.
func Why(ctx context.Context, s *app.Session, request WhyRequest) ([]queue.Explanation, error) {
	refs, err := s.Refs(ctx, request.IDs)
	switch {
	case err != nil:
		return nil, err
	case len(refs) == 0:
		return whySelected(ctx, s, request)
	case request.All || request.NamesOwners():
		return nil, app.Invalidf("ids and a selection are two ways to name jobs: give one")
	}
	defer s.Working("Reading the queue")()
	reader := readerOf(s)
	now, err := reader.situation(ctx)
	if err != nil {
		return nil, err
	}
	var entries []*sched.Entry
	var gone []job.Ref
	for i, ref := range refs {
		if named := queue.ToExplain(now.Queue, ref); len(named) == 0 {
			gone = append(gone, ref)
		} else if !slices.Contains(refs[:i], ref) {
			entries = append(entries, named...)
		}
	}
	ended, missing, err := leftTheQueue(ctx, s, gone)
	if err != nil && len(entries) == 0 {
		return nil, err
	} else if err != nil {
		s.Notes.AddMissing("The jobs that have left the queue could not be looked up: " + err.Error() + ".")
	}
	entries = append(entries, ended...)
	if err := s.ReportMissing(ctx, missing, len(entries) > 0); err != nil {
		return nil, err
	}
	return reader.explain(ctx, now, entries), ctx.Err()
}

func whySelected(ctx context.Context, s *app.Session, request WhyRequest) ([]queue.Explanation, error) {
	const mostShown, mostExplained = 10, 500
	selected, err := QueueOf(ctx, s, request.Selection)
	if err != nil {
		return nil, err
	}
	var waiting []*sched.Entry
	for _, placed := range selected.Entries {
		if placed.State.IsWaiting() {
			waiting = append(waiting, placed.Entry)
		}
	}
	if all := len(waiting); request.Briefly && all > mostShown {
		waiting = queue.Distinct(waiting)
		waiting = waiting[:min(len(waiting), mostShown)]
		s.Notes.Add(fmt.Sprintf("That is one job for each reason, %d of %s. `sfit queue` lists them all.",
			len(waiting), units.FormatCount(all)))
	}
	if len(waiting) > mostExplained {
		return nil, fmt.Errorf("%s are waiting, and sfit explains at most %d at once: select fewer, or use `sfit queue`",
			units.Plural(len(waiting), "job"), mostExplained)
	}
	defer s.Working("Reading the queue")()
	return readerOf(s).explain(ctx, selected.situation, waiting), ctx.Err()
}

// leftTheQueue finds in accounting the jobs that have ended.
func leftTheQueue(
	ctx context.Context, s *app.Session, refs []job.Ref,
) (ended []*sched.Entry, missing []string, _ error) {
	if len(refs) == 0 {
		return nil, nil, nil
	}
	found, err := s.FindEach(ctx, refs)
	if errors.Is(err, slurm.ErrAccountingOff) {
		s.Notes.AddFailure("Jobs that have ended could not be looked up", err)
	} else if err != nil {
		return nil, nil, err
	}
	for _, ref := range refs {
		at := slices.IndexFunc(found, func(f history.Found) bool { return f.Ref == ref && len(f.Jobs) > 0 })
		if at >= 0 && found[at].Jobs[0].State.HasEnded() {
			ended = append(ended, queue.FromRecord(found[at].Jobs[0]))
		} else {
			missing = append(missing, ref.String())
		}
	}
	return ended, missing, nil
}

// AddWhy explains the jobs of reports that wait, one for each reason. A report stands without that.
func AddWhy(ctx context.Context, s *app.Session, reports []review.Report) {
	if !s.Can(app.AskSlurm) || !slices.ContainsFunc(reports, func(r review.Report) bool { return len(r.Waiting()) > 0 }) {
		return
	}
	const queueRequests, whyRequests = 1, 5
	defer s.Working("Reading the queue")()
	reader := readerOf(s)
	now, err := app.AskSparingly(ctx, s.Memory, "queue", queueRequests, reader.situation)
	for i := 0; i < len(reports) && err == nil; i++ {
		entries := waitingIn(now, reports[i].Waiting())
		if len(entries) == 0 {
			continue
		}
		key := fmt.Sprint("why ", reader.isConfined, entries[0].ID, len(entries))
		reports[i].Why, err = app.AskSparingly(ctx, s.Memory, key, whyRequests,
			func(ctx context.Context) ([]queue.Explanation, error) {
				return reader.explain(ctx, new(*now), entries), nil
			})
	}
	if err != nil {
		s.Notes.AddFailure("Why the job waits is unknown", err)
	}
}

func waitingIn(now *queue.Situation, jobs []*job.Job) (entries []*sched.Entry) {
	if len(jobs) == 0 {
		return nil
	}
	own := queue.Named(now.Queue, job.Ref{ID: job.ID{Number: jobs[0].ID.Number}})
	for _, j := range jobs {
		entries = append(entries, queue.Named(own, job.Ref{ID: j.ID})...)
	}
	return queue.Distinct(slices.DeleteFunc(entries, func(e *sched.Entry) bool {
		return !e.State.IsWaiting() || e.User != jobs[0].User
	}))
}
