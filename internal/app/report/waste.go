package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Resource is something that can go unused.
type Resource string

// The resources that waste is ranked by.
const (
	CPU    Resource = "cpu"
	Memory Resource = "memory"
	GPU    Resource = "gpu"
)

// Unused returns a row's waste of the resource.
func (r Resource) Unused(row *usage.Tally) units.Maybe[units.Seconds] {
	switch r {
	case Memory:
		return row.MemoryUnused()
	case GPU:
		return row.GPUUnused()
	}
	return row.CPUUnused()
}

// WasteOptions says what to rank, and how.
type WasteOptions struct {
	// By tells the owners apart; workloads are always one user's.
	By   usage.Dimensions
	Rank Resource
	// Top is how many owners and workloads to keep. Zero keeps all.
	Top    int
	Advice advice.Options
}

// Waste ranks owners and workloads by what they held and did not use.
type Waste struct {
	WasteOptions
	Owners    []*usage.Tally
	Workloads []*Wasteful
	// OwnerCount and WorkloadCount are the numbers before the cut to Top.
	OwnerCount, WorkloadCount int
	Total                     *usage.Tally
	Untimed                   int
}

// Wasteful is one workload. Its Advice is nil where none of its runs has ended.
type Wasteful struct {
	*usage.Tally
	Advice *advice.Advice
}

// AdviceRuns is how many of a workload's latest runs its advice is learnt from.
const AdviceRuns = 100

// WasteRequest says which resource to rank by, and how many rows of each ranking to keep. Zero is all.
type WasteRequest struct {
	Request
	Rank Resource
	Top  int
}

// WasteOf ranks owners and workloads, and advises on the workloads that are kept.
func WasteOf(ctx context.Context, s *app.Session, request WasteRequest) (none Answer[*Waste], _ error) {
	grouping, err := request.grouping(usage.User)
	options, optionsErr := advise.Options(ctx, s, 0)
	err = cmp.Or(err, checkTop(request.Top), optionsErr)
	switch {
	case err != nil:
		return none, err
	case !slices.Contains([]Resource{CPU, Memory, GPU}, request.Rank):
		return none, app.BadOptionf("rank", "there is no %q: choose from cpu, memory, gpu", request.Rank)
	case grouping.Period != "" || grouping.By.Has(usage.Size):
		return none, app.BadOptionf("by",
			"waste is not ranked by period or size: try `sfit report users --columns user,unused` with the same --by")
	case s.Bounds.AreSet() && (request.Top == 0 || request.Top > s.Bounds.Advised):
		return none, app.BadOptionf("top", "give at most %d, or use `sfit report waste`", s.Bounds.Advised)
	}
	name := fmt.Sprint("waste ", request.Rank, request.Top)
	return run(ctx, s, request.Request, usage.User, name, func(ctx context.Context, q question) (*Waste, error) {
		return wasteOf(ctx, q, WasteOptions{q.By, request.Rank, request.Top, options})
	})
}

func wasteOf(ctx context.Context, q question, options WasteOptions) (*Waste, error) {
	source, filter := q.source, q.filter
	w, query := &Waste{WasteOptions: options}, history.Query{Filter: filter}
	request := usage.Request{Window: filter.Window, By: options.By | usage.User | usage.Workload}
	answered, err := history.WithStore(ctx, source, query, func(stored *history.Stored) error {
		summary := usage.New(request)
		if err := stored.Summarize(ctx, query, summary); err != nil {
			return err
		}
		w.rank(summary)
		return w.adviseFrom(ctx, stored, &filter)
	})
	if !answered && err == nil {
		summary, latest := usage.New(request), latestRuns{&filter, map[workload][]*job.Job{}}
		err = history.Fold(ctx, source, query, func(j *job.Job) { latest.add(j, workloadOf(j)) }, summary)
		w.rank(summary)
		latest.advise(w.Workloads, options.Advice)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// adviseFrom reads a few users' jobs at once.
func (w *Waste) adviseFrom(ctx context.Context, stored *history.Stored, filter *job.Filter) error {
	const mostAtOnce = 4
	byUser := map[string][]*Wasteful{}
	for _, row := range w.Workloads {
		byUser[row.User] = append(byUser[row.User], row)
	}
	var users errgroup.Group
	users.SetLimit(mostAtOnce)
	for _, rows := range byUser {
		users.Go(func() error {
			latest := latestRuns{filter, map[workload][]*job.Job{}}
			err := latest.read(ctx, stored, rows)
			latest.advise(rows, w.Advice)
			return err
		})
	}
	return users.Wait()
}

func (w *Waste) rank(summary *usage.Summary) {
	ranked := func(rows []*usage.Tally) (kept []*usage.Tally, count int) {
		rows = slices.DeleteFunc(rows, func(row *usage.Tally) bool { return w.Rank.Unused(row).Or(0) == 0 })
		slices.SortStableFunc(rows, func(a, b *usage.Tally) int { return cmp.Compare(w.Rank.Unused(b).Or(0), w.Rank.Unused(a).Or(0)) })
		return rows[:min(cmp.Or(w.Top, len(rows)), len(rows))], len(rows)
	}
	rows := summary.Rows()
	w.Total, w.Untimed, w.Workloads = usage.Total(rows), summary.Untimed, nil
	w.Owners, w.OwnerCount = ranked(usage.Regroup(rows, w.By))
	rows, w.WorkloadCount = ranked(rows)
	for _, row := range rows {
		w.Workloads = append(w.Workloads, &Wasteful{Tally: row})
	}
}

type workload struct{ user, name string }

func workloadOf(j *job.Job) workload { return workload{j.User, usage.WorkloadOf(j)} }

// latestRuns keeps the last attempts of each workload that ended last.
type latestRuns struct {
	filter *job.Filter
	runs   map[workload][]*job.Job
}

func (l *latestRuns) add(j *job.Job, of workload) {
	last := *j
	last.Earlier = nil
	if !j.State.HasEnded() || j.State.MayRunAgain() || !j.HasStarted() || !l.filter.Matches(&last) {
		return
	}
	l.runs[of] = append(l.runs[of], &last)
	if len(l.runs[of]) >= AdviceRuns+AdviceRuns/2 {
		l.trim(of)
	}
}

func (l *latestRuns) trim(of workload) []*job.Job {
	runs := l.runs[of]
	slices.SortFunc(runs, func(a, b *job.Job) int { return cmp.Or(b.End.Compare(a.End), b.ID.Compare(a.ID)) })
	l.runs[of] = slices.Delete(runs, min(len(runs), AdviceRuns), len(runs))
	return l.runs[of]
}

// read goes back through one user's jobs until it has enough runs of each of their workloads.
func (l *latestRuns) read(ctx context.Context, stored *history.Stored, rows []*Wasteful) error {
	wanted := map[string]bool{}
	for _, row := range rows {
		wanted[row.Workload] = true
	}
	query := history.Query{Filter: *l.filter}
	query.Users = []string{rows[0].User}
	for j, err := range stored.Newest(ctx, query) {
		if err != nil {
			return err
		}
		of := workloadOf(j)
		runs := l.runs[of]
		if j.State == job.Resizing {
			joinToItsRun(j, runs)
		}
		if hasEnough(runs, j.End) {
			delete(wanted, of.name)
		}
		if wanted[of.name] {
			l.add(j, of)
		} else if len(wanted) == 0 {
			break
		}
	}
	return nil
}

// hasEnough reports whether no record that ended by some time can add to the runs. A run that started as it was
// submitted may be the rest of one that was resized at that moment.
func hasEnough(runs []*job.Job, end time.Time) bool {
	return len(runs) >= AdviceRuns && !end.IsZero() && end.Before(runs[len(runs)-1].End) &&
		!slices.ContainsFunc(runs, func(run *job.Job) bool { return run.Start.Equal(run.Submit) && !end.Before(run.Start) })
}

func joinToItsRun(part *job.Job, runs []*job.Job) {
	for _, run := range runs {
		if run.Continues(part) && run.Submit.Equal(part.End) {
			run.Follow(part)
		}
	}
}

func (l *latestRuns) advise(rows []*Wasteful, options advice.Options) {
	for _, row := range rows {
		if runs := l.trim(workload{row.User, row.Workload}); len(runs) > 0 {
			here := slices.DeleteFunc(slices.Clone(runs), func(j *job.Job) bool { return j.Cluster != runs[0].Cluster })
			row.Advice = new(advice.Learn(here, options).ForJob(runs[0]))
		}
	}
}
