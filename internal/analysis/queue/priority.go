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
	lead := func(f FactorPoints) int { return f.Ahead.Or(f.Own) - f.Own }
	widest := slices.MaxFunc(s.Factors, func(a, b FactorPoints) int { return cmp.Compare(lead(a), lead(b)) })
	return widest, lead(widest) > 0
}

func (q *inquiry) ahead() []*sched.Entry {
	line := q.lines[q.partition().Name]
	return line[:max(slices.IndexFunc(line, func(e *sched.Entry) bool { return e.Raw == q.Raw }), 0)]
}

func (q *inquiry) compare() *Standing {
	partition := q.partition().Name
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
			standing.Factors = append(standing.Factors, FactorPoints{factor, own[factor], units.KnownIf(first[factor], count > 0), units.KnownIf(mean, count > 0)})
		}
	}
	if len(standing.Factors) == 0 {
		return nil
	}
	return &standing
}

var gapWords = map[sched.Factor]string{
	sched.Fairshare:         "their users or accounts have run less of their share lately",
	sched.Age:               "they have waited longer",
	sched.JobSize:           "this cluster favours jobs of their size",
	sched.PartitionFactor:   "their partition counts for more",
	sched.QOSFactor:         "their QOS counts for more",
	sched.AssociationFactor: "their account has been given more priority",
	sched.TRESFactor:        "this cluster favours the resources that they ask for",
	sched.SiteFactor:        "a rule of this site favours them",
	sched.NiceFactor:        "this job was made nicer than they were",
}

func (q *inquiry) behindOthers() {
	ahead := q.ahead()
	switch count := CountJobs(ahead); {
	case !q.Place.IsKnown():
		q.say("Jobs with a higher priority are ahead of it in %s.", q.where())
	case count == 0:
		q.say("No job is ahead of it in partition %s now. Those that were have just started, or wait for the same nodes in another partition.",
			q.partition().Name)
	default:
		verb := map[bool]string{true: "is", false: "are"}[count == 1]
		q.say("%s %s ahead of it in partition %s.", units.Plural(count, "job"), verb, q.partition().Name)
		aside := CountJobs(slices.DeleteFunc(slices.Clone(ahead), func(e *sched.Entry) bool { return e.Reason.Family() != sched.LimitInUse }))
		if aside > 0 {
			q.say("A limit is holding back %s of them, so this one may pass.", units.FormatCount(aside))
		}
	}
	if q.Standing = q.compare(); q.Standing == nil {
		return
	}
	gap, leads := q.Standing.Gap()
	if !leads {
		return
	}
	q.say("Its priority trails theirs most in %s, by %s: %s.", gap.Factor, units.Plural(gap.Ahead.Or(0)-gap.Own, "point"), gapWords[gap.Factor])
	switch {
	case gap.Factor == sched.Fairshare:
		q.suggest("See why the fairshare is low, and when it recovers", q.command("sfit", "share", q.User))
	case gap.Factor == sched.NiceFactor && q.Nice > 0:
		q.suggest("Undo its --nice", q.update("Nice", "0"))
	}
}
