// Package sched is the model of what decides when jobs start: the queue, its reasons and priorities, reservations,
// licences and fairshare.
package sched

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

// IsHeld reports whether the job is on hold, which Slurm marks with a priority of zero, whatever reason it gives.
func (e *Entry) IsHeld() bool { return e.State.IsWaiting() && e.Priority == units.Known(0) }

// IsStuck reports whether the job waits, and will until somebody acts.
func (e *Entry) IsStuck() bool { return e.State.IsWaiting() && (e.IsHeld() || e.Reason.IsStuck()) }

// Estimate returns when Slurm expects a waiting job to start. Slurm keeps its last estimate for a job that can no
// longer start, so there is none unless the reason is one that passes.
func (e *Entry) Estimate() time.Time {
	family, key := e.Reason.Family(), e.Reason.Key()
	mayLast := family == BudgetSpent || family == Unknown || key == "Constraints" || key == SystemPartDown
	if !e.State.IsWaiting() || e.IsStuck() || mayLast {
		return time.Time{}
	}
	return e.Start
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
	known := !e.Submit.IsZero() && (e.State.IsWaiting() || !e.Eligible.IsZero())
	return units.KnownIf(max(until.Sub(e.Submit), 0), known)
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
	owner.NodeList = e.NodeList
	return now.MatchesOwner(&owner) && (len(now.States) == 0 || slices.Contains(now.States, e.State))
}

// Dependency is one item of a list such as "afterok:12(failed),after:13_*+30(unfulfilled)".
type Dependency struct {
	// Text is the item as sbatch takes it.
	Text, Kind string
	// On is unset for a singleton. Delay is the minutes after "+".
	On        job.Ref
	Delay     string
	HasFailed bool
}

// Dependencies returns those that are not met yet. With any, one of them is enough.
func (e *Entry) Dependencies() (dependencies []Dependency, anyOne bool) {
	for item := range strings.FieldsFuncSeq(e.Dependency, func(r rune) bool { return r == ',' || r == '?' }) {
		text, state, _ := strings.Cut(item, "(")
		d := Dependency{Text: strings.Replace(text, "_*", "", 1), HasFailed: state == "failed)"}
		var target string
		d.Kind, target, _ = strings.Cut(d.Text, ":")
		target, d.Delay, _ = strings.Cut(target, "+")
		if ref, err := job.ParseRef(target); err == nil {
			d.On = ref
		}
		dependencies = append(dependencies, d)
	}
	return dependencies, strings.Contains(e.Dependency, "?")
}
