package live

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/growth"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// followGrowth adds this sample to the earlier ones.
func (u *Use) followGrowth(before *Use) {
	if share, known := u.FullestNode.Get(); known {
		kept := before.fullness[max(len(before.fullness)+1-trendLength, 0):]
		u.fullness = slices.Concat(kept, []growth.Reading{{At: u.At, Share: share}})
		u.untilFull = growth.Until(u.fullness)
	}
}

// MemoryFullIn is when memory, at its present growth, reaches the limit. It is known only if that is before the
// job's time is up. An array's is that of its first task to do so.
func (r *Row) MemoryFullIn() (soonest units.Maybe[time.Duration]) {
	for _, member := range r.Members() {
		soonest = sooner(soonest, beforeEnd(member.Entry, member.Use.untilFull))
	}
	return soonest
}

func sooner(a, b units.Maybe[time.Duration]) units.Maybe[time.Duration] {
	if a.IsKnown() && b.IsKnown() {
		return units.Known(min(a.Or(0), b.Or(0)))
	}
	return a.Else(b)
}

func beforeEnd(e *sched.Entry, until units.Maybe[time.Duration]) units.Maybe[time.Duration] {
	left, grows := until.Get()
	return units.KnownIf(left, grows && e.State.IsActive() && left <= e.TimeLeft().Or(left))
}

// fullness returns a look's two readings of each node, which are a second apart.
func (i *Inside) fullness(at time.Time) map[string][]growth.Reading {
	limit, readings := i.Job.Job().MemoryPerNode(), map[string][]growth.Reading{}
	for _, node := range i.Nodes() {
		share := func(held units.Bytes) units.Ratio { return units.Divide(units.Known(held), limit).Or(0) }
		readings[node.Node] = []growth.Reading{
			{At: at.Add(-time.Second), Share: share(node.RSS - node.Grown)}, {At: at, Share: share(node.RSS)},
		}
	}
	return readings
}

// firstGuess is when the limit is reached at the growth of one look's second.
func (i *Inside) firstGuess() (soonest units.Maybe[time.Duration]) {
	for _, pair := range i.fullness(time.Now()) {
		soonest = sooner(soonest, beforeEnd(i.Job, growth.AtRate(pair[0], pair[1], pair[1])))
	}
	return soonest
}

// LookForGrowth is Look, with a second look where memory seems to grow, since one second may be only a burst.
func (p *Prober) LookForGrowth(ctx context.Context, e *sched.Entry) (Inside, error) {
	const pause, furthest = 5 * time.Second, time.Hour
	first, err := p.Look(ctx, e)
	earlier, guess := first.fullness(time.Now()), first.firstGuess()
	if p.IsMadeUp { // its growth is steady
		first.MemoryFullIn = guess
	}
	if err != nil || p.IsMadeUp || guess.Or(units.Day) > furthest {
		return first, err
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	second, err := p.Look(ctx, e)
	if err != nil {
		return first, ctx.Err()
	}
	for node, later := range second.fullness(time.Now()) {
		second.MemoryFullIn = sooner(second.MemoryFullIn, beforeEnd(e, growth.Until(slices.Concat(earlier[node], later))))
	}
	return second, nil
}
