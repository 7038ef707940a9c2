// Package act submits, resizes and retries the caller's own jobs. Each has a plan, which says what would be done
// with the exact Slurm commands, and is then carried out. Sizes come from package advice.
//
// Work that must happen later is a helper: a small job that depends on the user's, and runs `sfit helper`. Tasks
// wait for a helper only by `afterany`, or for a fixed time, so they run however it ends.
package act

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Action is one of Slurm's commands, and what it is for.
type Action struct {
	// Job is the one that is changed or made. It is 0 until that exists. Tasks is empty where it is no array.
	Job   job.Number
	Tasks job.Tasks
	// Cause is a job.Cause for a retry, and otherwise one of those below.
	Cause   job.Cause
	Size    Size
	Command slurm.Command
	IsDone  bool
}

// The causes of the actions that are no retries.
const (
	AsWritten  job.Cause = "as_written"
	ByAdvice   job.Cause = "advice"
	ByPilots   job.Cause = "pilots"
	ForHelper  job.Cause = "helper"
	ForWaiting job.Cause = "waiting"
)

// Size is what each task asks for, as far as that is known.
type Size struct {
	MemoryPerNode units.Maybe[units.Bytes]
	TimeLimit     units.Maybe[time.Duration]
}

func sizeOf(j *job.Job) Size { return Size{j.MemoryPerNode(), j.TimeLimit} }

// oneCluster refuses a source on which no job could be changed, or that names several clusters.
func oneCluster(s *app.Session) error {
	if strings.Contains(s.Slurm.Cluster, ",") || s.Slurm.Cluster == "all" {
		return app.Invalidf("this works on one cluster at a time: give --cluster one name")
	}
	return s.Need(app.AskSlurm, app.FollowJobs)
}

func oneRef(s *app.Session, id string) (job.Ref, error) {
	if err := oneCluster(s); err != nil {
		return job.Ref{}, err
	}
	ref, err := job.ParseRef(id)
	return ref, app.AsInvalid(err)
}

// mustOwn holds for administrators too, whom Slurm would let change any job.
func mustOwn(s *app.Session, j *job.Job) error {
	caller, err := s.Caller()
	switch {
	case err != nil:
		return err
	case j.User != caller:
		return fmt.Errorf("job %s belongs to %s, and sfit acts only on your own jobs: ask its owner", j.ID.Number, j.User)
	case j.ID.Kind == job.Component:
		return fmt.Errorf("job %s is heterogeneous, which sfit cannot act on: use sbatch or scontrol", j.ID.Number)
	case j.IsHelper():
		return fmt.Errorf("job %s is one of sfit's helpers: give the id that ends its name, %s", j.ID.Number, j.Name)
	}
	return nil
}

// queued returns what the controller holds of some jobs, with those that have just ended.
func queued(ctx context.Context, s *app.Session, numbers ...job.Number) ([]*sched.Entry, error) {
	return s.Slurm.Queue(ctx, slurm.QueueQuery{Numbers: numbers, Ended: true})
}

// tasksIn returns the tasks of some entries, and nothing for a job that is no array.
func tasksIn(entries []*sched.Entry) job.Tasks {
	var indexes []uint32
	for _, e := range entries {
		indexes = slices.AppendSeq(indexes, e.ID.Tasks().All())
	}
	return job.TasksOf(indexes)
}

func where[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}
