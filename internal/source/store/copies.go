package store

import (
	"bytes"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// isSameAttempt reports whether two rows of one job are copies of one of Slurm's records.
func (r *row) isSameAttempt(other *row) bool {
	a, b := r.job, other.job
	lacksStart := a.Start.IsZero() || b.Start.IsZero()
	return r.key == other.key || r.isShifted(other) || r.rewrites(other) || other.rewrites(r) ||
		r.submit == other.submit && lacksStart && a.State == b.State && a.End.Equal(b.End)
}

// isShifted reports whether two records are one attempt, with times that a dump gave in another time zone.
func (r *row) isShifted(other *row) bool {
	const zoneStep, widest = 15 * 60, 26 * 3600
	shift := r.submit - other.submit
	return (r.origin == Imported || other.origin == Imported) && shift%zoneStep == 0 && max(shift, -shift) <= widest &&
		r.job.State == other.job.State && r.job.User == other.job.User && r.job.End.Unix()-other.job.End.Unix() == shift
}

// rewrites knows the record that Slurm makes of one that had ended, when the job is requeued after all: it becomes
// REQUEUED, and ends at that moment. A next attempt can have the same submit time only if that is the moment too.
func (r *row) rewrites(old *row) bool {
	a, b := r.job, old.job
	return a.State == job.Requeued && b.State != job.Requeued && b.State != job.Resizing &&
		r.submit == old.submit && a.Start.Equal(b.Start) && a.End.After(a.Submit) && !a.End.Before(b.End)
}

// better returns the row to keep of two copies. If it makes no difference, that is the old one.
func better(r, old *row) *row {
	switch {
	case r.rewrites(old):
		return afterRequeue(r, old)
	case old.rewrites(r):
		return afterRequeue(old, r)
	case r.replaces(old):
		return r
	}
	return old
}

// afterRequeue takes the ending from the later copy, and the rest from the richer: the run itself has not changed.
func afterRequeue(later, earlier *row) *row {
	merged := *earlier.job
	merged.State, merged.End, merged.Elapsed = later.job.State, later.job.End, later.job.Elapsed
	updated := newRow(&merged, earlier.origin)
	if updated.origin == Steps && later.origin == Steps && !later.lacksStepsOf(&updated) || !updated.replaces(later) {
		return later
	}
	return &updated
}

// replaces reports whether a copy is better than another. Slurm's whole answer is always right, unless it has purged
// steps since.
func (r *row) replaces(old *row) bool {
	switch {
	case r.origin == Steps:
		return !r.lacksStepsOf(old) && (old.origin != Steps || !bytes.Equal(r.data, old.data))
	case old.origin == Steps:
		return old.lacksStepsOf(r)
	}
	return r.job.IsRicherThan(old.job)
}

func (r *row) lacksStepsOf(other *row) bool {
	a, b := r.job, other.job
	return len(a.Steps) < len(b.Steps) || len(a.Steps) == len(b.Steps) && a.StepsLost && !b.StepsLost
}
