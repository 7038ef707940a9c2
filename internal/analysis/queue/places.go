package queue

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Place is where a job stands in a partition's line. Each waiting task of an array counts.
type Place struct {
	Partition string
	// Position is 1 for the job that the scheduler tries first.
	Position, Of int
}

// Lines has each partition's jobs in the order in which the scheduler tries them.
type Lines map[string][]*sched.Entry

// isInLine reports whether the job competes for nodes: it is not held, deferred, dependent, stuck or over a quota.
func isInLine(e *sched.Entry, now time.Time) bool {
	if e.State != job.Pending || e.Priority.Or(0) == 0 || e.Eligible.IsZero() {
		return false
	}
	family := e.Reason.Family()
	isDue := e.Eligible.Before(now.Add(time.Minute)) // the controller's clock may be a little ahead of this host's
	return isDue && !e.Reason.IsStuck() && family != sched.BudgetSpent && family != sched.OwnCondition
}

// LinesOf orders the whole queue as Slurm does: jobs with a reservation, then by priority, then by age.
func LinesOf(entries []*sched.Entry, now time.Time) Lines {
	lines := Lines{}
	for _, e := range entries {
		if isInLine(e, now) {
			for partition := range strings.SplitSeq(e.Partition, ",") {
				lines[partition] = append(lines[partition], e)
			}
		}
	}
	for _, line := range lines {
		slices.SortFunc(line, func(a, b *sched.Entry) int {
			return cmp.Or(min(len(b.Reservation), 1)-min(len(a.Reservation), 1), b.Priority.Or(0)-a.Priority.Or(0),
				a.Submit.Compare(b.Submit), a.ID.Compare(b.ID))
		})
	}
	return lines
}

// Places returns each job's best place, by its raw id.
func (l Lines) Places() map[job.Number]Place {
	places := map[job.Number]Place{}
	for partition, line := range l {
		total, ahead := CountJobs(line), 0
		for _, e := range line {
			place := Place{partition, ahead + 1, total}
			best, found := places[e.Raw]
			if !found || cmp.Or(place.Position-best.Position, cmp.Compare(partition, best.Partition)) < 0 {
				places[e.Raw] = place
			}
			ahead += e.ID.Count()
		}
	}
	return places
}

// CountJobs counts each waiting task of an array.
func CountJobs(entries []*sched.Entry) int {
	count := 0
	for _, e := range entries {
		count += e.ID.Count()
	}
	return count
}

// PlacedEntry is an entry with what follows from the time and the rest of the queue.
type PlacedEntry struct {
	*sched.Entry
	Place        units.Maybe[Place]
	Waited, Kept units.Maybe[time.Duration]
}

func placed(e *sched.Entry, places map[job.Number]Place, now time.Time) *PlacedEntry {
	return &PlacedEntry{e, units.NonZero(places[e.Raw]), e.Wait(now), e.Held(now)}
}

// List returns the entries that a filter selects: those in line by partition and place, the other waiting ones,
// and then those that run. Places are given only if the entries are the whole queue.
func List(entries []*sched.Entry, isWhole bool, filter *job.Filter, now time.Time) []*PlacedEntry {
	var places map[job.Number]Place
	if isWhole {
		places = LinesOf(entries, now).Places()
	}
	var rows []*PlacedEntry
	for _, e := range entries {
		if e.Matches(filter) {
			rows = append(rows, placed(e, places, now))
		}
	}
	slices.SortFunc(rows, func(a, b *PlacedEntry) int {
		first, second := a.Place.Or(Place{}), b.Place.Or(Place{})
		return cmp.Or(a.group()-b.group(), cmp.Compare(first.Partition, second.Partition),
			first.Position-second.Position, a.ID.Compare(b.ID))
	})
	return rows
}

func (r *PlacedEntry) group() int {
	switch {
	case r.Place.IsKnown():
		return 0
	case r.State.IsWaiting():
		return 1
	}
	return 2
}

// Counts sums rows, each waiting task apart. Jobs that are stuck or over a quota are among those that wait.
type Counts struct{ Running, Waiting, Stuck, OverQuota int }

// Count sums rows.
func Count(rows []*PlacedEntry) Counts {
	var counts Counts
	for _, r := range rows {
		if !r.State.IsWaiting() {
			counts.Running++
			continue
		}
		counts.Waiting += r.ID.Count()
		if r.IsStuck() {
			counts.Stuck += r.ID.Count()
		} else if r.Reason.Family() == sched.BudgetSpent {
			counts.OverQuota += r.ID.Count()
		}
	}
	return counts
}
