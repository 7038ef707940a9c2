package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Run is one person's jobs within a range of ids, as one piece of work.
type Run struct {
	First, Last job.Number
	Jobs        []*job.Job
	Facts       *cluster.Facts
	// Workloads has a line for each step of the pipeline, in the order in which they started.
	Workloads []*review.Line
	Totals    usage.Totals
	Span      review.Span
	// Tariff and Bill are nil at a site with no rates.
	Tariff *money.Tariff
	Bill   *cost.Bill
}

// NamesRun reports whether ids are meant as a range, such as 4100..4180.
func NamesRun(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		first, _, isRange := strings.Cut(id, "..")
		return isRange && first != "" && strings.Trim(first, "0123456789") == ""
	})
}

// RunOf reports on a range of ids.
func RunOf(ctx context.Context, s *app.Session, request ReportRequest) (*Run, error) {
	run, err := parseRun(request.IDs, s.Bounds)
	if err == nil {
		err = run.read(ctx, s)
	}
	if err == nil && request.Wait {
		if err = wait(ctx, s, run.unfinished()); err == nil {
			err = run.read(ctx, s)
		}
	}
	if err != nil {
		return nil, err
	}
	s.Sample(ctx, s.Notes, run.Jobs)
	groups := review.NewGroups(review.ByWorkload)
	for _, j := range run.Jobs {
		groups.Add(j)
		run.Span.Add(j)
	}
	run.Workloads, run.Totals = groups.Lines()
	slices.SortStableFunc(run.Workloads, func(a, b *review.Line) int { return a.Span.Compare(b.Span) })
	run.Facts, run.Tariff = s.Facts(ctx), s.Prices(ctx)
	run.Bill = cost.BillOf(run.Tariff, run.Jobs...)
	return run, nil
}

func parseRun(ids []string, bounds app.Bounds) (*Run, error) {
	most := job.Number(20_000)
	if bounds.AreSet() {
		most = 1000
	}
	from, to, _ := strings.Cut(ids[0], "..")
	first, firstErr := job.ParseID(from)
	last, lastErr := job.ParseID(to)
	switch {
	case len(ids) > 1:
		return nil, app.Invalidf("a range stands alone: write one, such as `sfit 4100..4180`")
	case cmp.Or(firstErr, lastErr) != nil || first.Kind != job.Plain || last.Kind != job.Plain,
		first.Number > last.Number:
		return nil, app.Invalidf("%q is not a range of ids: write the first and the last, as in 4100..4180", ids[0])
	case last.Number-first.Number >= most:
		return nil, app.Invalidf("a range has at most %s ids: for more, use `sfit jobs --group-by workdir`",
			units.FormatCount(int(most)))
	}
	return &Run{First: first.Number, Last: last.Number}, nil
}

// read keeps one person's jobs, since other people's ids lie between them: the owner's of the first id, if that
// exists, or else the asker's.
func (r *Run) read(ctx context.Context, s *app.Session) error {
	defer s.Working("Reading the jobs' records")()
	refs := make([]job.Ref, r.Last-r.First+1)
	for i := range refs {
		refs[i].Number = r.First + job.Number(i)
	}
	found, err := s.FindEach(ctx, refs)
	if err != nil {
		return err
	}
	var all []*job.Job
	for _, f := range found {
		// A task is also found by its raw id.
		all = append(all, slices.DeleteFunc(f.Jobs, func(j *job.Job) bool { return j.ID.Number != f.Ref.Number })...)
	}
	if len(all) == 0 {
		return s.ReportMissing(ctx, []string{fmt.Sprintf("%s..%s", r.First, r.Last)}, false)
	}
	owner := all[0].User
	me, _ := s.Me() //nolint:errcheck // one with no name owns no job
	if all[0].ID.Number != r.First && slices.ContainsFunc(all, func(j *job.Job) bool { return j.User == me }) {
		owner = me
	}
	r.Jobs = slices.DeleteFunc(slices.Clone(all), func(j *job.Job) bool { return j.User != owner })
	if len(r.Jobs) < len(all) {
		s.Notes.Add("Only the jobs of " + owner + " are counted. Other people's lie between them.")
	}
	if s.Bounds.AreSet() && len(r.Jobs) > s.Bounds.Jobs {
		return app.Invalidf("the range has over %s jobs: ask for a shorter one", units.FormatCount(s.Bounds.Jobs))
	}
	return nil
}

func (r *Run) unfinished() (refs []job.Ref) {
	for _, j := range r.Jobs {
		if !j.IsSettled() || j.State.MayRunAgain() {
			refs = append(refs, job.Ref{ID: job.ID{Number: j.ID.Number}})
		}
	}
	return slices.Compact(refs)
}
