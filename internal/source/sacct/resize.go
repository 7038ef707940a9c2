package sacct

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// resizes puts right what Slurm records of a job that shrinks as it runs. It holds the steps of each RESIZING record
// that ran on, until the next record of that job comes.
type resizes map[resizedJob][]job.Step

type resizedJob struct {
	cluster string
	id      job.ID
	at      int64
}

func (r resizes) correct(j *job.Job) {
	startAtResize(j)
	if len(r) > 0 {
		key := resizedJob{j.Cluster, j.ID, j.Start.Unix()}
		runningOn := slices.DeleteFunc(r[key], func(s job.Step) bool { return j.Step(s.ID) != nil })
		delete(r, key)
		if len(runningOn) > 0 {
			j.Steps = append(runningOn, j.Steps...)
		}
	}
	if j.State == job.Resizing && !j.End.IsZero() {
		r[resizedJob{j.Cluster, j.ID, j.End.Unix()}] = j.StepsAfterResize()
		restoreAllocation(j)
	}
}

// startAtResize corrects the last record of a resized job, which 22.05 gives the whole job's Start and Elapsed,
// so that the time before the resize would count twice. Its Submit is the moment of the resize.
func startAtResize(j *job.Job) {
	if !j.Start.Before(j.Submit) || j.Start.IsZero() || !j.Submit.Before(j.End) || !j.WaitingSince().Equal(j.Submit) {
		return
	}
	_, offsetBefore := j.Start.Add(-time.Hour).Zone()
	_, offsetAfter := j.Start.Add(time.Hour).Zone()
	if offsetBefore == offsetAfter && j.Step(job.BatchStep) == nil { // local times also run backwards as the clocks change
		j.Elapsed = units.KnownIf(max(j.Elapsed.Or(0)-j.Submit.Sub(j.Start), 0), j.Elapsed.IsKnown())
		j.Start = j.Submit
	}
}

// restoreAllocation takes the first allocation from the steps, since 26.05 can overwrite it with the last.
func restoreAllocation(j *job.Job) {
	if j.ResumesAfterResize() {
		return
	}
	for i := range j.Steps {
		if step := &j.Steps[i]; step.ID == job.ExternStep { // it spans the whole allocation
			held, first := &j.Allocated, &step.Allocated
			held.CPUs, held.Nodes = units.Max(held.CPUs, first.CPUs), units.Max(held.Nodes, first.Nodes)
			held.GPUs, held.Billing = units.Max(held.GPUs, first.GPUs), units.Max(held.Billing, first.Billing)
			held.Memory = units.Max(held.Memory, first.Memory)
		}
	}
}
