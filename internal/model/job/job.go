// Package job is the model of Slurm's accounting: jobs, their steps, ids and states, and the figures that
// follow from them. Readers fill the records; every figure that sfit shows is computed here, once.
//
// Unknown numbers are units.Maybe, unknown times are the zero time, and unknown text is empty.
package job

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Resources is what a job or step asked for or was given, in total over its nodes.
type Resources struct {
	// CPUs are Slurm's: hardware threads, where a core has several.
	CPUs, Nodes, GPUs, Billing units.Maybe[int]
	Memory                     units.Maybe[units.Bytes]
	GPUType                    string
}

// Job is one job, array task or component: its last attempt, with any earlier ones.
type Job struct {
	ID ID
	// Raw is sacct's JobIDRaw, or 0 where the input lacks it.
	Raw Number
	// SLUID is known only from a file that has the column.
	SLUID SLUID

	Cluster, User, Account, Partition, QOS, Reservation string
	// Group is the Unix group's name, or its number.
	Group string
	// Name, Comment, WorkDir, StdOut and SubmitLine are the user's own text, and may hold anything.
	Name, Comment, WorkDir, StdOut, SubmitLine string
	NodeList                                   string

	State State
	// CancelledBy is the uid that sacct appends to CANCELLED.
	CancelledBy string
	Exit        units.Maybe[Exit]
	Priority    units.Maybe[int]

	Submit, Eligible, Start, End time.Time
	// Elapsed leaves out time spent suspended. TimeLimit is unknown where there is none.
	Elapsed, Suspended, TimeLimit units.Maybe[time.Duration]

	Requested, Allocated Resources
	// MemoryPerCPU says that the record shows a request made with --mem-per-cpu. Few releases' records can.
	MemoryPerCPU bool
	// TotalCPU is the job row's own figure: sacct's sum over the finished steps that it fetched.
	TotalCPU units.Maybe[units.Seconds]
	Energy   units.Maybe[units.Joules]

	Steps []Step
	// StepsLost says that a step's row was unreadable, so that use cannot be known.
	StepsLost bool
	// SampledAt is when sstat's figures were put into the running steps.
	SampledAt time.Time

	// Jobstats and Recorded are nil unless the site, or the user, measured the job on its nodes.
	Jobstats *Summary
	Recorded *Recorded
	// AdminComment is held only until the reader has taken Jobstats from it.
	AdminComment string

	// Earlier has the attempts before a requeue, oldest first.
	Earlier []*Job
	// Parts has the records of an attempt that was resized, oldest first. The job itself is then the whole run,
	// with its first allocation.
	Parts []*Job
}

// CPUs returns the CPUs allocated, else those requested.
func (j *Job) CPUs() units.Maybe[int] { return j.Allocated.CPUs.Else(j.Requested.CPUs) }

// Nodes returns the nodes allocated, else those requested.
func (j *Job) Nodes() units.Maybe[int] { return j.Allocated.Nodes.Else(j.Requested.Nodes) }

// GPUs returns the GPUs allocated, else those requested.
func (j *Job) GPUs() units.Maybe[int] { return j.Allocated.GPUs.Else(j.Requested.GPUs) }

// Memory returns the total memory allocated, else that requested.
func (j *Job) Memory() units.Maybe[units.Bytes] { return j.Allocated.Memory.Else(j.Requested.Memory) }

// MemoryPerNode returns the allocation divided evenly, which is exact for a request made with --mem.
func (j *Job) MemoryPerNode() units.Maybe[units.Bytes] {
	total, known := j.Memory().Get()
	return units.KnownIf(total/units.Bytes(max(j.Nodes().Or(1), 1)), known)
}

// HasStarted reports whether the job was ever given an allocation.
func (j *Job) HasStarted() bool {
	switch {
	case j.State.IsWaiting() || j.ID.Kind == Remainder:
		return false
	case !j.Start.IsZero() || j.Elapsed.Or(0) > 0 || len(j.Steps) > 0:
		return true
	default:
		return j.State != Cancelled && j.State != Deadline && j.State != Revoked
	}
}

// IsSettled reports whether the job has ended and the use of all its steps has reached accounting.
func (j *Job) IsSettled() bool {
	for i := range j.Steps {
		if j.Steps[i].State.IsActive() {
			return false
		}
	}
	return j.State.HasEnded() && !j.IsStandIn()
}

// IsStandIn knows the record that slurmdbd makes up when a job's end reaches it before the job itself does.
// It has no name, limit or place in an array, and is corrected within seconds.
func (j *Job) IsStandIn() bool {
	return j.Name == "allocation" && j.Partition == "" && !j.TimeLimit.IsKnown()
}

// IsRunaway recognises a job whose end never reached accounting: it stays RUNNING, and its time grows for ever.
func (j *Job) IsRunaway() bool {
	const grace = 12 * time.Hour
	limit, known := j.TimeLimit.Get()
	return known && j.Elapsed.Or(0) > limit+grace && j.State.IsActive() && j.SampledAt.IsZero()
}

// Wait returns the time from when the job could have started to when it did.
func (j *Job) Wait() units.Maybe[time.Duration] { return between(j.WaitingSince(), j.Start) }

// WaitingSince returns Eligible, or Submit where that is absent.
func (j *Job) WaitingSince() time.Time {
	if j.Eligible.IsZero() {
		return j.Submit
	}
	return j.Eligible
}

// IsDeferredAt reports whether the job has not run, and its --begin is still to come. No window of sacct has it yet.
func (j *Job) IsDeferredAt(now time.Time) bool {
	return j.Eligible.After(now) && (j.Start.IsZero() || j.Eligible.After(j.Start))
}

// Held returns the time before the job could start: held, deferred, or waiting on a dependency.
func (j *Job) Held() units.Maybe[time.Duration] { return between(j.Submit, j.Eligible) }

// between is unknown where a time is missing, or where local times run backwards as daylight saving ends.
func between(from, to time.Time) units.Maybe[time.Duration] {
	if from.IsZero() || to.IsZero() || to.Before(from) {
		return units.Maybe[time.Duration]{}
	}
	return units.Known(to.Sub(from))
}

// FirstSubmit returns when the user submitted the job. A requeue resets Submit.
func (j *Job) FirstSubmit() time.Time {
	if len(j.Earlier) > 0 {
		return j.Earlier[0].Submit
	}
	return j.Submit
}

// Attempts returns every attempt, oldest first; the job itself is the last.
func (j *Job) Attempts() []*Job { return append(j.Earlier[:len(j.Earlier):len(j.Earlier)], j) }
