package report

import (
	"context"
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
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
	return units.Window{Since: hourOf(w.Since), Until: hourOf(w.Until)}
}

// hourOf starts hours by the local clock, which in some zones is off by half of one.
func hourOf(t time.Time) time.Time {
	_, minute, second := t.Local().Clock()
	return time.Unix(t.Unix()-int64(60*minute+second), 0)
}

// UtilizationOf asks sreport about a window of whole hours, and adds what everyone's jobs used in it.
func UtilizationOf(ctx context.Context, client *slurm.Client, source history.Source, window units.Window, g Grouping) (*Utilization, error) {
	divided, err := client.Utilization(ctx, window)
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
		return nil, fmt.Errorf("sreport has no figures %s: it adds each hour only after its end, so on a new cluster try after the next full hour", window)
	}
	g.By |= usage.Cluster
	consumers, err := ConsumersOf(ctx, source, job.Filter{Window: window}, g, nil)
	if err != nil {
		return nil, err
	}
	for _, row := range u.Rows {
		row.addJobs(consumers.Rows)
	}
	if g.By != usage.Cluster || g.Period != "" {
		u.Consumers = consumers
	}
	return u, nil
}

func (r *ResourceTime) addJobs(consumers []*Consumer) {
	sums := usage.Empty(usage.Key{})
	for _, consumer := range consumers {
		if consumer.Cluster == r.Cluster {
			sums.Add(&consumer.Sums)
		}
	}
	if r.InJobs, r.Measured, r.Used = sums.CPUAllocated(), sums.CPUMeasured(), sums.CPUUsed(); r.Kind == GPU {
		r.InJobs, r.Measured, r.Used = sums.GPUAllocated(), sums.GPUMeasured(), sums.GPUUsed()
	}
	r.efficiency = units.Divide(r.Used, r.Measured)
	// Where sreport's sums lag behind the jobs, their use is no part of its allocated time.
	const tolerance = 1.01
	if r.Measured.Or(0) > tolerance*r.Allocated {
		r.Measured, r.Used = units.Maybe[units.Seconds]{}, units.Maybe[units.Seconds]{}
	}
}
