package sacct

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// jsonJob has the parts of a job that keep their place in every release's JSON.
type jsonJob struct {
	JobID                                               jsonNumber `json:"job_id"`
	Name, Cluster, User, Group, Account, Partition, QOS string
	Nodes                                               string
	NodeCount                                           jsonNumber `json:"allocation_nodes"`
	WorkDir                                             string     `json:"working_directory"`
	SubmitLine                                          string     `json:"submit_line"`
	StdOut                                              string
	Comment                                             struct{ Job, Administrator string }
	Reservation                                         struct{ Name jsonWords }
	Priority                                            jsonNumber
	Array                                               struct {
		JobID  jsonNumber `json:"job_id"`
		TaskID jsonNumber `json:"task_id"`
		Task   string
	}
	Het struct {
		JobID  jsonNumber `json:"job_id"`
		Offset jsonNumber `json:"job_offset"`
	}
	Required struct {
		MemoryPerCPU jsonNumber `json:"memory_per_cpu"`
	}
	State struct{ Current jsonWords }
	Exit  jsonExit `json:"exit_code"`
	Time  jsonTimes
	TRES  struct{ Allocated, Requested jsonTRES }
	Steps []jsonStep
	// JobState is only in the controller's records, which have no use in them.
	JobState json.RawMessage `json:"job_state"`
}

type jsonStep struct {
	Step struct {
		ID   jsonWords
		Name string
	}
	Nodes struct{ Range string }
	Tasks struct{ Count jsonNumber }
	State jsonWords
	Exit  jsonExit `json:"exit_code"`
	Time  jsonTimes
	TRES  struct {
		Allocated jsonTRES
		// Requested holds the step's use, despite its name.
		Requested struct{ Max, Average, Total jsonTRES }
	}
}

func (r *jsonJob) toJob() (*job.Job, error) {
	j := &job.Job{
		Raw: job.Number(r.JobID.Or(0)), Name: r.Name, Cluster: r.Cluster, User: r.User, Group: r.Group,
		Account: r.Account, Partition: r.Partition, QOS: r.QOS, Comment: r.Comment.Job, WorkDir: r.WorkDir,
		StdOut: r.StdOut, SubmitLine: r.SubmitLine, State: r.State.Current.state(), Exit: r.Exit.exit(),
		Priority: r.Priority.Maybe, Submit: r.Time.Submission.time(), Eligible: r.Time.Eligible.time(),
		Start: r.Time.Start.time(), End: r.Time.End.time(),
		Elapsed: r.Time.Elapsed.times(time.Second), Suspended: r.Time.Suspended.times(time.Second),
		TimeLimit: units.NonZero(r.Time.Limit.times(time.Minute).Or(0)), TotalCPU: r.Time.cpu(),
		MemoryPerCPU: r.Required.MemoryPerCPU.IsKnown(), AdminComment: r.Comment.Administrator,
	}
	if name := r.Reservation.Name.first(); name != "0" {
		j.Reservation = name
	}
	neverAssigned := r.Nodes == "None assigned"
	if !neverAssigned {
		j.NodeList = r.Nodes
	}
	var idErr, allocatedErr, requestedErr error
	j.ID, idErr = r.id()
	j.Allocated, allocatedErr = r.TRES.Allocated.resources()
	j.Requested, requestedErr = r.TRES.Requested.resources()
	if err := errors.Join(idErr, allocatedErr, requestedErr); err != nil {
		return nil, err
	}
	j.Energy = units.NonZero(units.Joules(r.TRES.Allocated.count("energy", "").Or(0)))
	forgetFalseStart(j, neverAssigned)
	for i := range r.Steps {
		step, err := r.Steps[i].toStep()
		if err != nil {
			return nil, err
		}
		j.Steps = append(j.Steps, step)
	}
	return j, nil
}

func (r *jsonJob) id() (job.ID, error) {
	array := r.Array.JobID.Or(0)
	switch {
	case array != 0 && r.Array.TaskID.IsKnown():
		return job.ParseID(fmt.Sprintf("%d_%d", array, r.Array.TaskID.Or(0)))
	case array != 0 && r.Array.Task != "":
		return job.ParseID(fmt.Sprintf("%d_[%s]", array, fromBitmap(r.Array.Task)))
	case r.Het.JobID.Or(0) != 0 && r.Het.Offset.IsKnown():
		return job.ParseID(fmt.Sprintf("%d+%d", r.Het.JobID.Or(0), r.Het.Offset.Or(0)))
	}
	return job.ParseID(fmt.Sprint(r.JobID.Or(0)))
}

// fromBitmap spells out the pending tasks, which the JSON gives as the database's hexadecimal bitmap.
func fromBitmap(tasks string) string {
	digits, isBitmap := strings.CutPrefix(tasks, "0x")
	if !isBitmap || len(digits) > job.MaxTasks/4 {
		return tasks
	}
	bits, ok := new(big.Int).SetString(digits, 16)
	if !ok {
		return tasks
	}
	var indexes []uint32
	for index := range bits.BitLen() {
		if bits.Bit(index) == 1 {
			indexes = append(indexes, uint32(index))
		}
	}
	return job.TasksOf(indexes).String()
}

func (r *jsonStep) toStep() (job.Step, error) {
	id, use := r.Step.ID.first(), &r.TRES.Requested
	gpuPercent, gpuKnown := use.Total.count("gres", "gpuutil").Get()
	allocated, err := r.TRES.Allocated.resources()
	return job.Step{
		ID: id[strings.IndexByte(id, '.')+1:], Name: r.Step.Name, NodeList: r.Nodes.Range,
		State: r.State.state(), Exit: r.Exit.exit(),
		Start: r.Time.Start.time(), End: r.Time.End.time(), Elapsed: r.Time.Elapsed.times(time.Second),
		Allocated: allocated, Tasks: units.NonZero(r.Tasks.Count.Or(0)),
		TotalCPU: r.Time.cpu(), SampledCPU: use.Total.cpu(), BusiestTaskCPU: use.Max.cpu(),
		MaxRSS: use.Max.size("mem", ""), AveRSS: use.Average.size("mem", ""), TotalRSS: use.Total.size("mem", ""),
		GPUUse: units.KnownIf(units.Ratio(gpuPercent)/100, gpuKnown), GPUMemory: use.Total.size("gres", "gpumem"),
	}, err
}
