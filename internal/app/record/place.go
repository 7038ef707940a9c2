// Package record is `sfit record`: it starts a recorder on each node of the job that it is called in. Nothing here may
// change what the job does, so no failure is more than one message.
package record

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
	"github.com/sfit-hpc/sfit/internal/source/sampler"
)

// The time between two samples.
const (
	DefaultInterval  = 5 * time.Second
	ShortestInterval = 100 * time.Millisecond
	LongestInterval  = recordings.LongestInterval
)

// mostWriters bounds how many files of one job or array are added to in each DefaultInterval.
const mostWriters = 64

// place is where in a job this process runs, as Slurm's variables tell.
type place struct {
	sampler.Membership
	raw            job.Number
	gpus, nodeList string
	// isStep says that srun started it, and so starts it on the step's other nodes too.
	isStep bool
}

func here() (place, error) {
	member := sampler.Membership{
		JobID: os.Getenv("SLURM_JOB_ID"), Node: os.Getenv("SLURMD_NODENAME"), Conf: os.Getenv("SLURM_CONF"),
	}
	id, err := job.ParseID(member.JobID)
	if err != nil || member.Node == "" {
		return place{}, errors.New("this is not a node of a Slurm job: put `sfit record` in a batch script")
	}
	return place{
		Membership: member, raw: id.Number,
		gpus: os.Getenv("CUDA_VISIBLE_DEVICES"), nodeList: os.Getenv("SLURM_JOB_NODELIST"),
		isStep: os.Getenv("SLURM_STEP_ID") != "",
	}, nil
}

// number reads a variable, which is 0 where it is not set.
func number(variable string) int {
	value, _ := strconv.Atoi(os.Getenv(variable)) //nolint:errcheck // Slurm sets it, or nobody does
	return value
}

// isChosen is false for all but one task on a node, and for all but some evenly spread tasks of a large array.
func isChosen() bool {
	first, step := number("SLURM_ARRAY_TASK_MIN"), max(number("SLURM_ARRAY_TASK_STEP"), 1)
	every := 1
	if number("SLURM_ARRAY_TASK_COUNT") > mostWriters {
		every = max(number("SLURM_ARRAY_TASK_MAX")-first, 0)/step/mostWriters + 1
	}
	return number("SLURM_LOCALID") == 0 && (number("SLURM_ARRAY_TASK_ID")-first)/step%every == 0
}

// intervalOr slows the default down for a job of many nodes.
func intervalOr(asked time.Duration) time.Duration {
	turns := max(number("SLURM_JOB_NUM_NODES")-1, 0)/mostWriters + 1
	return cmp.Or(asked, min(DefaultInterval*time.Duration(turns), LongestInterval))
}
