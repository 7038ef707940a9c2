package job

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Key tells one accounting record from every other. Dumps lack DBIndex, so it is made of what they have.
type Key struct {
	Cluster       string
	ID            ID
	Submit, Start int64
}

// Key returns the identity of this attempt's last record.
func (j *Job) Key() Key {
	if len(j.Parts) > 0 {
		return j.Parts[len(j.Parts)-1].Key()
	}
	return Key{j.Cluster, j.ID, j.Submit.Unix(), j.Start.Unix()}
}

// longestRequeueGap separates a requeue, which sets Submit to about when the last attempt ended, from an id
// that Slurm gave out again much later.
const longestRequeueGap = units.Day

// Continues reports whether j is a later attempt of the earlier record.
func (j *Job) Continues(earlier *Job) bool {
	if j.ID != earlier.ID || j.Cluster != earlier.Cluster || j.User != earlier.User || j.Submit.Before(earlier.Submit) {
		return false
	}
	if j.Submit.IsZero() || earlier.End.IsZero() {
		return earlier.State.MayRunAgain()
	}
	return j.Submit.Sub(earlier.End) < longestRequeueGap
}

// Follow makes j the last attempt of the earlier job, or the whole of its run after a resize.
func (j *Job) Follow(earlier *Job) {
	if earlier.State == Resizing {
		j.absorb(earlier)
		return
	}
	last := *earlier
	last.Earlier = nil
	j.Earlier = slices.Concat(earlier.Earlier, []*Job{&last}, j.Earlier)
}

// MergeAttempts folds the records of each requeued or resized job into one job, and returns the jobs in order
// of submission. It leaves the given records unchanged.
func MergeAttempts(records []*Job) []*Job {
	ordered := CountTasksOnce(slices.Clone(records))
	slices.SortStableFunc(ordered, func(a, b *Job) int { return a.Submit.Compare(b.Submit) })
	type identity struct {
		cluster, user string
		id            ID
	}
	places := make(map[identity]int, len(ordered))
	jobs := ordered[:0]
	for _, j := range ordered {
		key := identity{j.Cluster, j.User, j.ID}
		if at, seen := places[key]; seen && j.Continues(jobs[at]) {
			merged := *j
			merged.Follow(jobs[at])
			jobs[at] = &merged
			continue
		}
		places[key] = len(jobs)
		jobs = append(jobs, j)
	}
	return jobs
}

// longestSubmissionSpread is how far apart the Submit times of one array's tasks can lie. Requeues spread them.
const longestSubmissionSpread = 90 * units.Day

// SameSubmission reports whether two jobs are the same, or parts of one array or heterogeneous job.
func SameSubmission(a, b *Job) bool {
	if a.ID.Number != b.ID.Number || a.Cluster != b.Cluster || a.User != b.User || a.ID.InArray() != b.ID.InArray() {
		return false
	}
	if a.ID.Kind == Plain || b.ID.Kind == Plain {
		return a == b
	}
	return a.FirstSubmit().Sub(b.FirstSubmit()).Abs() < longestSubmissionSpread
}

// Overlaps reports whether the attempt was eligible or running at some moment of the window, which is how
// sacct selects. A record with no times is kept.
func (j *Job) Overlaps(w units.Window) bool {
	began := j.WaitingSince()
	if began.IsZero() {
		began = j.Start
	}
	endedBefore := func(t time.Time) bool { return !j.End.IsZero() && j.End.Before(t) }
	return (w.Until.IsZero() || began.Before(w.Until)) && !endedBefore(w.Since)
}
