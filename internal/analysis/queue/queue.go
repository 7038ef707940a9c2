// Package queue puts waiting jobs in line, and works out why they wait.
// It is pure analysis: the time and every record are given to it.
package queue

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// Named returns the entries that a reference names. An array's waiting tasks are narrowed to those asked for.
func Named(entries []*sched.Entry, ref job.Ref) []*sched.Entry {
	var named []*sched.Entry
	wanted := ref.Tasks()
	for _, e := range entries {
		switch {
		case ref.Kind == job.Plain && (e.ID.Number == ref.Number || e.Raw == ref.Number), e.ID == ref.ID:
			named = append(named, e)
		case e.ID.Number != ref.Number:
		case e.ID.Kind == job.Task && wanted.Contains(e.ID.Index):
			named = append(named, e)
		case e.ID.Kind == job.Remainder:
			if tasks := e.ID.Tasks().Intersect(wanted); len(tasks) > 0 {
				part := *e
				part.ID.Range = tasks.String()
				if ref.Kind == job.Task {
					part.ID = ref.ID
				}
				named = append(named, &part)
			}
		}
	}
	slices.SortFunc(named, func(a, b *sched.Entry) int { return a.ID.Compare(b.ID) })
	return named
}

// ToExplain returns the waiting entries that a reference names, one for each reason, or else one that does not wait.
func ToExplain(entries []*sched.Entry, ref job.Ref) []*sched.Entry {
	named := Named(entries, ref)
	waiting := slices.DeleteFunc(slices.Clone(named), func(e *sched.Entry) bool { return !e.State.IsWaiting() })
	switch {
	case len(waiting) == 0:
		return named[:min(len(named), 1)]
	case waiting[0].ID.InArray():
		return Distinct(waiting)
	}
	return waiting
}

// Distinct keeps one entry of those that wait for the same reason in the same place: the one with the most tasks,
// or else the first.
func Distinct(entries []*sched.Entry) []*sched.Entry {
	type likeness struct {
		reason               sched.Reason
		user, partition, qos string
	}
	var kept []*sched.Entry
	at := map[likeness]int{}
	for _, e := range entries {
		key := likeness{e.Reason, e.User, e.Partition, e.QOS}
		if i, found := at[key]; !found {
			at[key], kept = len(kept), append(kept, e)
		} else if e.ID.Count() > kept[i].ID.Count() {
			kept[i] = e
		}
	}
	return kept
}
