package queue

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Standing compares a job's priority with that of the jobs ahead of it.
type Standing struct {
	// Factors leaves out those that give nobody any points.
	Factors []FactorPoints
}

// FactorPoints is what a factor gives the job, the first in line, and those ahead on average.
type FactorPoints struct {
	Factor       sched.Factor
	Own          int
	First, Ahead units.Maybe[int]
}

// Gap returns the factor in which the jobs ahead lead by most.
func (s *Standing) Gap() (FactorPoints, bool) {
	if s == nil {
		return FactorPoints{}, false
	}
	lead := func(f FactorPoints) int { return f.Ahead.Or(f.Own) - f.Own }
	widest := slices.MaxFunc(s.Factors, func(a, b FactorPoints) int { return cmp.Compare(lead(a), lead(b)) })
	return widest, lead(widest) > 0
}

func (q *inquiry) ahead() []*sched.Entry {
	line := q.lines[q.In.Name]
	return line[:max(slices.IndexFunc(line, func(e *sched.Entry) bool { return e.Raw == q.Raw }), 0)]
}

func (q *inquiry) compare() *Standing {
	partition := q.In.Name
	own, found := q.Priorities[sched.PriorityKey{Raw: q.Raw, Partition: partition}]
	if !found {
		return nil
	}
	var first, sum sched.Priority
	count := 0
	for _, e := range q.ahead() {
		points, found := q.Priorities[sched.PriorityKey{Raw: e.Raw, Partition: partition}]
		if !found {
			continue
		}
		if count == 0 {
			first = points
		}
		tasks := e.ID.Count()
		for factor := range sched.FactorCount {
			sum[factor] += points[factor] * tasks
		}
		count += tasks
	}
	var standing Standing
	for factor := range sched.FactorCount {
		if own[factor] != 0 || sum[factor] != 0 {
			mean := int(math.Round(float64(sum[factor]) / float64(max(count, 1))))
			standing.Factors = append(standing.Factors, FactorPoints{
				factor, own[factor], units.KnownIf(first[factor], count > 0), units.KnownIf(mean, count > 0),
			})
		}
	}
	if len(standing.Factors) == 0 {
		return nil
	}
	return &standing
}

func (q *inquiry) behindOthers() {
	for _, e := range q.ahead() {
		q.Ahead += e.ID.Count()
		if e.Reason.Family() == sched.LimitInUse {
			q.HeldAhead += e.ID.Count()
		}
	}
	q.Standing = q.compare()
	gap, leads := q.Standing.Gap()
	switch {
	case leads && gap.Factor == sched.Fairshare:
		q.suggest(SeeShare, "sfit", "share", q.User)
	case leads && gap.Factor == sched.NiceFactor && q.Nice > 0:
		q.suggestUpdate(UndoNice, "Nice", "0")
	}
}
