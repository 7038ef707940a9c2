package report

import (
	"cmp"
	"context"
	"time"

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
	// Consumers divides the jobs' part, where a grouping was asked for.
	Consumers *Consumers
}

// ResourceTime is the time of a cluster's CPUs or GPUs.
type ResourceTime struct {
	cluster.Utilization
	Kind Resource
	// InJobs is the time that job records account for, Measured the part of that whose use is known, and Used
	// the part of that which was used. For GPUs, Used is an upper bound.
	InJobs, Measured, Used units.Maybe[units.Seconds]

	efficiency units.Maybe[units.Ratio]
}

// Share returns an amount as a share of the reported time.
func (r *ResourceTime) Share(amount units.Maybe[units.Seconds]) units.Maybe[units.Ratio] {
	return units.Divide(amount, units.Known(r.Reported))
}

// Efficiency is the share of their measured time that the jobs used.
func (r *ResourceTime) Efficiency() units.Maybe[units.Ratio] { return r.efficiency }

// Unused is the rest of Measured.
func (r *ResourceTime) Unused() units.Maybe[units.Seconds] {
	return units.KnownIf(max(r.Measured.Or(0)-r.Used.Or(0), 0), r.Used.IsKnown())
}

// Unmeasured is the allocated time of which nothing tells how it was used.
func (r *ResourceTime) Unmeasured() units.Seconds { return max(r.Allocated-r.Measured.Or(0), 0) }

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
	return answer, err
}

// ErrNoClusterSize refuses a source that has only jobs.
var ErrNoClusterSize = app.Invalidf(
	"a file of jobs does not tell how large the cluster was, or when it was down: try `sfit report users --from`")

func utilizationOf(ctx context.Context, s *app.Session, q question) (*Utilization, error) {
	window := WholeHours(q.filter.Window, s.Now())
	if err := s.Memory.Spend(1); err != nil {
		return nil, err
	}
	divided, err := s.Slurm.Utilization(ctx, window)
	if err != nil {
		return nil, err
	}
	u := &Utilization{Window: window}
	for _, d := range divided {
		if kind, isShown := map[string]Resource{"cpu": CPU, "gres/gpu": GPU}[d.Resource]; isShown && d.Reported > 0 {
			u.Rows = append(u.Rows, &ResourceTime{Utilization: d, Kind: kind})
		}
	}
	if len(u.Rows) == 0 {
		return nil, app.NotFoundf("sreport has no figures %s: it adds each hour only after its end, "+
			"so on a new cluster try after the next full hour", window)
	}
	everyone := question{q.source, job.Filter{Window: window}, q.Grouping}.by(q.By|usage.Cluster, q.Period)
	consumers, err := consumersOf(ctx, everyone, nil)
	if err != nil {
		return nil, err
	}
	for _, row := range u.Rows {
		row.addJobs(consumers.Rows)
	}
	q.filter.Window = window
	if app.Key(q.filter, "") != app.Key(everyone.filter, "") {
		u.Consumers, err = consumersOf(ctx, q.by(cmp.Or(q.By, usage.Account)|usage.Cluster, q.Period), nil)
	} else if q.By&^usage.Cluster != 0 || q.Period != "" {
		u.Consumers = consumers
	}
	return u, err
}

func (r *ResourceTime) addJobs(consumers []*Consumer) {
	sums := usage.Empty(usage.Key{})
	for _, consumer := range consumers {
		if consumer.Cluster == r.Cluster {
			sums.Add(&consumer.Sums)
		}
	}
	r.InJobs, r.Measured, r.Used = sums.CPUAllocated(), sums.CPUMeasured(), sums.CPUUsed()
	if r.Kind == GPU {
		r.InJobs, r.Measured, r.Used = sums.GPUAllocated(), sums.GPUMeasured(), sums.GPUUsed()
	}
	r.efficiency = units.Divide(r.Used, r.Measured)
	// Where sreport's sums lag behind the jobs, their use is no part of its allocated time.
	const tolerance = 1.01
	if r.Measured.Or(0) > tolerance*r.Allocated {
		r.Measured, r.Used = units.Maybe[units.Seconds]{}, units.Maybe[units.Seconds]{}
	}
}
