package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Work is a job or an array together with its retries. A job that is no array counts as task 0.
type Work struct {
	Number  job.Number
	IsArray bool
	Retries []*Retry
	// Tasks has where each task stands, in order.
	Tasks []Standing
}

// Retry is one submission of some of the tasks.
type Retry struct {
	// Place orders the retries. Number is 0 where it is unknown whether Slurm took this one.
	Place  int
	Number job.Number
	Tasks  job.Tasks
	Cause  job.Cause
	// Jobs are accounting's records of it, which may be missing at first.
	Jobs []*job.Job
}

// Standing is how far one task has come.
type Standing struct {
	Index uint32
	// Last is its newest run, and nil where accounting does not have that yet.
	Last *job.Job
	// In is the retry that made that run, or nil. Retries counts all that it was in.
	In      *Retry
	Retries int
}

// IsUnfinished reports whether the task waits or runs, or may do so.
func (s Standing) IsUnfinished() bool {
	return s.Last == nil || !s.Last.IsSettled() || s.Last.State == job.Requeued || s.Last.State == job.Resizing
}

// Cause returns why the task is undone, if it has ended so.
func (s Standing) Cause() job.Cause {
	if s.IsUnfinished() {
		return job.NoCause
	}
	return s.Last.Cause()
}

// WorkOf follows each task of the original through the retries, which are in order.
func WorkOf(original []*job.Job, retries []*Retry) *Work {
	w := &Work{Number: original[0].ID.Number, IsArray: original[0].ID.InArray(), Retries: retries}
	first := ByTask(original)
	for _, index := range slices.Sorted(maps.Keys(first)) {
		w.Tasks = append(w.Tasks, Standing{Index: index, Last: first[index]})
	}
	for _, retry := range retries {
		runs := ByTask(retry.Jobs)
		for i := range w.Tasks {
			if task := &w.Tasks[i]; !w.IsArray || retry.Tasks.Contains(task.Index) {
				task.Last, task.In, task.Retries = runs[task.Index], retry, task.Retries+1
			}
		}
	}
	return w
}

// ByTask returns each task's record. Accounting may still list a task that has started among the waiting ones.
func ByTask(jobs []*job.Job) map[uint32]*job.Job {
	records := map[uint32]*job.Job{}
	for _, j := range jobs {
		if j.ID.Kind != job.Remainder {
			records[j.ID.Index] = j
			continue
		}
		for index := range j.ID.Tasks().All() {
			if records[index] == nil {
				records[index] = j
			}
		}
	}
	return records
}

// Where returns the tasks that stand in some way.
func (w *Work) Where(wanted func(Standing) bool) job.Tasks {
	var indexes []uint32
	for _, task := range w.Tasks {
		if wanted(task) {
			indexes = append(indexes, task.Index)
		}
	}
	return job.TasksOf(indexes)
}

// Done returns the tasks that have completed, in any of their runs.
func (w *Work) Done() job.Tasks {
	return w.Where(func(s Standing) bool { return !s.IsUnfinished() && s.Cause() == job.NoCause })
}

// Undone returns the tasks whose newest run ended for a cause.
func (w *Work) Undone(cause job.Cause) job.Tasks {
	return w.Where(func(s Standing) bool { return s.Cause() == cause })
}

// RanAgain reports whether a later retry has taken a run's place. The work may be nil.
func (w *Work) RanAgain(j *job.Job) bool {
	if w == nil {
		return false
	}
	at, found := slices.BinarySearchFunc(w.Tasks, j.ID.Index, func(s Standing, index uint32) int {
		return cmp.Compare(s.Index, index)
	})
	return found && w.Tasks[at].In != nil && w.Tasks[at].In.Number != j.ID.Number
}

// Newest returns the newest run of each task, for each submission that has some.
func (w *Work) Newest() (bySubmission [][]*job.Job) {
	places := map[*Retry]int{}
	for _, task := range w.Tasks {
		if task.IsUnfinished() {
			continue
		}
		if _, isSeen := places[task.In]; !isSeen {
			places[task.In], bySubmission = len(bySubmission), append(bySubmission, nil)
		}
		bySubmission[places[task.In]] = append(bySubmission[places[task.In]], task.Last)
	}
	return bySubmission
}

// OpenFindings are those of an array, with the failures of each task's newest run in place of those of its first.
func (r Report) OpenFindings() []findings.Finding {
	if r.Work == nil {
		return r.Array.Findings
	}
	isFailure := func(f findings.Finding) bool { return f.Severity == findings.Failure }
	newest := findings.OfArray(slices.Concat(r.Work.Newest()...), r.Array.Facts)
	failures := slices.DeleteFunc(newest, func(f findings.Finding) bool { return !isFailure(f) })
	return append(failures, slices.DeleteFunc(slices.Clone(r.Array.Findings), isFailure)...)
}

// IsUndone reports whether any of a report's jobs has completed neither itself nor in a retry.
func (r Report) IsUndone() bool {
	if r.Work != nil {
		return r.Work.Done().Count() < len(r.Work.Tasks)
	}
	return !AllCompleted(r.Jobs())
}
