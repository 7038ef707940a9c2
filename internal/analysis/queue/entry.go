// Package queue models the jobs that Slurm's controller holds, and explains why they wait.
// It is pure analysis: the time and every record are given to it.
package queue

import (
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Entry is one row of the queue: a job, a task, a component, or all the waiting tasks of an array.
type Entry struct {
	ID job.ID
	// Raw is the number that sstat and srun take.
	Raw job.Number

	// Name is the user's own text, and may hold anything.
	Name, User, Account, QOS, Reservation string
	// Partition is a comma list while the job may still run in several.
	Partition string

	State    job.State
	Reason   Reason
	Priority units.Maybe[int]
	Nice     int

	// While the job waits, Start and End are Slurm's estimates, if it has any. While it runs, End is when its
	// time limit is reached. Eligible is unknown while it is held or depends on another job.
	Submit, Eligible, Start, End time.Time
	// TimeLimit is unknown where there is none, and where it is over a year, which squeue does not print.
	Elapsed, TimeLimit units.Maybe[time.Duration]
	IsLimitOverAYear   bool

	// Resources are those allocated, or else those requested; of one task, for an array.
	job.Resources
	// TRES lists the same as Slurm does, with licences and other kinds that Resources leaves out.
	TRES string
	// IsExclusive says that the job shares its nodes with no other.
	IsExclusive bool

	NodeList, BatchHost string
	// These conditions are in Slurm's own spelling.
	Dependency, Licenses, Features, RequiredNodes string
}

// Label writes the id for people. A long list of tasks becomes their count.
func (e *Entry) Label() string {
	const longestRange = 10
	if len(e.ID.Range) > longestRange {
		return e.ID.Number.String() + "_[" + units.Plural(e.ID.Count(), "task") + "]"
	}
	return e.ID.String()
}

// Partitions returns each partition that the job may run in.
func (e *Entry) Partitions() []string { return strings.Split(e.Partition, ",") }

// Why gives the reason in a few words, or nothing for a job that does not wait.
func (e *Entry) Why() string {
	if !e.State.IsWaiting() {
		return ""
	}
	return e.Reason.Words()
}

// LimitWords writes the time limit for people, or nothing for a job that has none.
func (e *Entry) LimitWords() string {
	switch limit, known := e.TimeLimit.Get(); {
	case known:
		return units.FormatDuration(limit)
	case e.IsLimitOverAYear:
		return "more than a year"
	}
	return ""
}

// TimeLeft returns how long a running job may still run.
func (e *Entry) TimeLeft() units.Maybe[time.Duration] {
	known := e.State.IsActive() && e.TimeLimit.IsKnown() && e.Elapsed.IsKnown()
	return units.KnownIf(max(e.TimeLimit.Or(0)-e.Elapsed.Or(0), 0), known)
}

// Wait returns how long the job waited, or has waited so far, since it could have started.
// It is unknown for a job that cannot start yet.
func (e *Entry) Wait(now time.Time) units.Maybe[time.Duration] {
	until := e.Start
	if e.State.IsWaiting() {
		until = now
	}
	return units.KnownIf(until.Sub(e.Eligible), !e.Eligible.IsZero() && !until.Before(e.Eligible))
}

// Held returns the time after submission in which the job could not start: held, deferred or dependent.
func (e *Entry) Held(now time.Time) units.Maybe[time.Duration] {
	until := e.Eligible
	if until.IsZero() || until.After(now) {
		until = now
	}
	return units.KnownIf(max(until.Sub(e.Submit), 0), !e.Submit.IsZero() && (e.State.IsWaiting() || !e.Eligible.IsZero()))
}

// Job returns the entry as accounting would record it, with no steps.
func (e *Entry) Job() *job.Job {
	j := &job.Job{
		ID: e.ID, Raw: e.Raw, Name: e.Name, User: e.User, Account: e.Account, Partition: e.Partition, QOS: e.QOS,
		Reservation: e.Reservation, NodeList: e.NodeList, State: e.State, Priority: e.Priority, Submit: e.Submit,
		Eligible: e.Eligible, Elapsed: e.Elapsed, TimeLimit: e.TimeLimit, Requested: e.Resources,
	}
	if !e.State.IsWaiting() {
		j.Allocated, j.Start = e.Resources, e.Start
	}
	if e.State.HasEnded() {
		j.End = e.End
	}
	return j
}

// Matches applies all of a filter but its window and clusters.
func (e *Entry) Matches(filter *job.Filter) bool {
	now := *filter
	now.Window, now.Clusters = units.Window{}, nil
	owner := job.Job{Name: e.Name, User: e.User, Account: e.Account, Partition: e.Partition, QOS: e.QOS}
	return now.MatchesOwner(&owner) && (len(now.States) == 0 || slices.Contains(now.States, e.State))
}

// Named returns the entries that a reference names. An array's waiting tasks are narrowed to those asked for.
func Named(entries []*Entry, ref job.Ref) []*Entry {
	var named []*Entry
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
				if part.ID.Range = tasks.String(); ref.Kind == job.Task {
					part.ID = ref.ID
				}
				named = append(named, &part)
			}
		}
	}
	slices.SortFunc(named, func(a, b *Entry) int { return a.ID.Compare(b.ID) })
	return named
}

// ToExplain returns the waiting entries that a reference names, one for each reason, or else one that does not wait.
func ToExplain(entries []*Entry, ref job.Ref) []*Entry {
	named := Named(entries, ref)
	waiting := slices.DeleteFunc(slices.Clone(named), func(e *Entry) bool { return !e.State.IsWaiting() })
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
func Distinct(entries []*Entry) []*Entry {
	type likeness struct {
		reason               Reason
		user, partition, qos string
	}
	var kept []*Entry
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
