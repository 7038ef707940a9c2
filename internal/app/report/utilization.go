package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Utilization is sreport's division of a cluster's time, and what the jobs made of their part.
type Utilization struct {
	// Window is in whole hours, as sreport has them.
	Window units.Window
	Rows   []*ResourceTime
	// Months and Partitions divide the Rows, where that was asked for. With both, each partition is by month too.
	Months     []*ResourceTime
	Partitions *PartitionTimes
	// EarlierMonths counts those that are left out, to spare Slurm.
	EarlierMonths int
	// Consumers divides the jobs' part, where a grouping was asked for.
	Consumers *Consumers

	// jobs are everyone's, whatever is selected.
	jobs *Consumers
}

// ResourceTime is the time of the CPUs or GPUs of a cluster, or of one of its partitions.
type ResourceTime struct {
	usage.Key
	Kind Resource
	// Reported is all the time there was, and the sum of the others.
	Allocated, Down, PlannedDown, Idle, Planned, Reported units.Maybe[units.Seconds]
	// InJobs is the time that job records account for, Measured the part of that whose use is known, and Used
	// the part of that which was used. For GPUs, Used is an upper bound.
	InJobs, Measured, Used units.Maybe[units.Seconds]

	efficiency units.Maybe[units.Ratio]
}

// Share returns an amount as a share of the reported time.
func (r *ResourceTime) Share(amount units.Maybe[units.Seconds]) units.Maybe[units.Ratio] {
	return units.Divide(amount, r.Reported)
}

// Efficiency is the share of their measured time that the jobs used.
func (r *ResourceTime) Efficiency() units.Maybe[units.Ratio] { return r.efficiency }

// Unused is the rest of Measured.
func (r *ResourceTime) Unused() units.Maybe[units.Seconds] {
	return units.KnownIf(max(r.Measured.Or(0)-r.Used.Or(0), 0), r.Used.IsKnown())
}

// Unmeasured is the allocated time of which nothing tells how it was used.
func (r *ResourceTime) Unmeasured() units.Maybe[units.Seconds] {
	return units.KnownIf(max(r.Allocated.Or(0)-r.Measured.Or(0), 0), r.Allocated.IsKnown())
}

// WholeHours widens a window's start to a whole hour, and ends it at the last one that is over.
func WholeHours(w units.Window, now time.Time) units.Window {
	if w.Until.IsZero() || w.Until.After(now) {
		w.Until = now
	}
	return units.Window{Since: app.HourOf(w.Since), Until: app.HourOf(w.Until)}
}

// UtilizationOf asks sreport about the whole hours of a window, and adds what everyone's jobs used in them.
// A selection of jobs cannot divide the cluster's time, so it chooses only the Consumers.
func UtilizationOf(ctx context.Context, s *app.Session, request Request) (answer Answer[*Utilization], err error) {
	window, err := s.Window(request.When, Usual)
	switch {
	case err != nil:
		return answer, err
	case !s.Viewer.IsOperator:
		return answer, access.ErrDenied
	case !s.Can(app.AskSlurm):
		return answer, ErrNoClusterSize
	case !isWholeHours(WholeHours(window, s.Now())):
		return answer, app.Invalidf("sreport counts only whole hours that are over: give an earlier --since")
	}
	answer, err = run(ctx, s, request, 0, "utilization", func(ctx context.Context, q question) (*Utilization, error) {
		return utilizationOf(ctx, s, q)
	})
	answer.Scope.Window = WholeHours(window, s.Now())
	answer.asked.Since, answer.countedUntil = answer.Scope.Window.Since, answer.Scope.Window.Until
	if err == nil && answer.Figures.Consumers != nil && answer.Figures.Consumers.By.Has(usage.Partition) {
		u := *answer.Figures // viewers share that one, but not what Slurm says of its nodes now
		u.Partitions, answer.Figures = partitionTimesOf(ctx, s, &u, answer.Scope.Partitions), &u
	}
	return answer, err
}

// ErrNoClusterSize refuses a source that has only jobs.
var ErrNoClusterSize = app.Invalidf(
	"a file of jobs does not tell how large the cluster was, or when it was down: try `sfit report users --from`")

func utilizationOf(ctx context.Context, s *app.Session, q question) (_ *Utilization, err error) {
	window := WholeHours(q.filter.Window, s.Now())
	u := &Utilization{Window: window}
	everyone := question{q.source, job.Filter{Window: window}, q.Grouping}.by(q.By|usage.Cluster, q.Period)
	both, asking := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		if u.Rows, err = askSreport(asking, s, window); err == nil && len(u.Rows) == 0 {
			return app.NotFoundf("sreport has no figures %s: it adds each hour only after its end, "+
				"so on a new cluster try after the next full hour", window)
		}
		return err
	})
	both.Go(func() (err error) {
		u.jobs, err = consumersOf(asking, everyone, nil)
		return err
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}
	if q.Period == usage.Month {
		if err := u.addMonths(ctx, s); err != nil {
			return nil, err
		}
	}
	held := u.held(usage.Cluster)
	for _, row := range slices.Concat(u.Rows, u.Months) {
		row.addJobs(held[row.Key])
	}
	q.filter.Window = window
	if app.Key(q.filter, "") != app.Key(everyone.filter, "") {
		u.Consumers, err = consumersOf(ctx, q.by(cmp.Or(q.By, usage.Account)|usage.Cluster, q.Period), nil)
	} else if q.By&^usage.Cluster != 0 || q.Period != "" {
		u.Consumers = u.jobs
	}
	return u, err
}

// askSreport returns rows that are the caller's own to fill in.
func askSreport(ctx context.Context, s *app.Session, window units.Window) (rows []*ResourceTime, _ error) {
	key := app.Key(job.Filter{Window: window}, "sreport")
	divided, err := app.Remember(ctx, s.Memory, key, func(ctx context.Context) ([]cluster.Utilization, error) {
		if err := s.Memory.Spend(1); err != nil {
			return nil, err
		}
		return s.Slurm.Utilization(ctx, window)
	})
	for _, d := range divided {
		if kind, isShown := map[string]Resource{"cpu": CPU, "gres/gpu": GPU}[d.Resource]; isShown && d.Reported > 0 {
			rows = append(rows, &ResourceTime{
				Key: usage.Key{Cluster: d.Cluster}, Kind: kind, Allocated: units.Known(d.Allocated), Down: units.Known(d.Down),
				PlannedDown: units.Known(d.PlannedDown), Idle: units.Known(d.Idle), Planned: units.Known(d.Planned),
				Reported: units.Known(d.Reported),
			})
		}
	}
	return rows, err
}

// MostMonths bounds the calls of sreport, which gives one window at a time.
const MostMonths = 24

// addMonths gives each month all the rows of the whole window, with unknown figures where sreport has none.
func (u *Utilization) addMonths(ctx context.Context, s *app.Session) error {
	var starts []int64
	for at := u.Window.Since; at.Before(u.Window.Until); at = usage.Month.Around(at).Until {
		starts = append(starts, usage.Month.Around(at).Since.Unix())
	}
	u.EarlierMonths = max(len(starts)-MostMonths, 0)
	for _, start := range starts[u.EarlierMonths:] {
		found, err := askSreport(ctx, s, u.windowOf(start))
		if err != nil {
			return err
		}
		for _, whole := range u.Rows {
			row := &ResourceTime{Key: whole.Key, Kind: whole.Kind}
			isSame := func(other *ResourceTime) bool { return other.Key == row.Key && other.Kind == row.Kind }
			if at := slices.IndexFunc(found, isSame); at >= 0 {
				*row = *found[at]
			}
			row.Start = start
			u.Months = append(u.Months, row)
		}
	}
	return nil
}

// windowOf returns the part of the window that lies in the month with a key's start, or all of it for none.
func (u *Utilization) windowOf(start int64) units.Window {
	if start == 0 {
		return u.Window
	}
	month := usage.Month.Around(time.Unix(start, 0))
	return units.Window{
		Since: time.Unix(max(start, u.Window.Since.Unix()), 0),
		Until: time.Unix(min(month.Until.Unix(), u.Window.Until.Unix()), 0),
	}
}

// held sums everyone's jobs by some dimensions: over the whole window, and in each period.
func (u *Utilization) held(by usage.Dimensions) map[usage.Key]*usage.Tally {
	var rows []*usage.Tally
	for _, consumer := range u.jobs.Rows {
		rows = append(rows, consumer.Tally)
		for _, period := range consumer.Series {
			rows = append(rows, period.Tally)
		}
	}
	held := map[usage.Key]*usage.Tally{}
	for _, row := range usage.Regroup(rows, by) {
		held[row.Key] = row
	}
	return held
}

// addJobs takes nil where no job ran.
func (r *ResourceTime) addJobs(sums *usage.Tally) {
	sums = cmp.Or(sums, usage.Empty(r.Key))
	r.InJobs, r.Measured, r.Used = sums.CPUAllocated(), sums.CPUMeasured(), sums.CPUUsed()
	if r.Kind == GPU {
		r.InJobs, r.Measured, r.Used = sums.GPUAllocated(), sums.GPUMeasured(), sums.GPUUsed()
	}
	if r.Partition != "" {
		r.Allocated = r.InJobs
	}
	r.efficiency = units.Divide(r.Used, r.Measured)
	// Where sreport's sums lag behind the jobs, their use is no part of its allocated time.
	const tolerance = 1.01
	if r.Measured.Or(0) > tolerance*r.Allocated.Or(0) {
		r.Measured, r.Used = units.Maybe[units.Seconds]{}, units.Maybe[units.Seconds]{}
	}
}
