package demo

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// request is what a made-up user asked for.
type request struct {
	user, name, partition, qos string
	// cpus, gpus and memory are totals. With tasks, the work runs in an srun step; without, in the script itself.
	cpus, nodes, tasks, gpus int
	memory                   units.Bytes
	limit                    time.Duration
}

// behaviour is what the program then does.
type behaviour struct {
	takes time.Duration
	// busy is the mean number of CPUs at work.
	busy   float64
	peak   units.Bytes
	gpuUse units.Ratio
	// ends is COMPLETED unless it is set.
	ends job.State
}

// run is the whole story of one job, from which its record at any moment follows.
type run struct {
	id  job.ID
	raw job.Number
	request
	behaviour
	submit time.Time
	wait   time.Duration
	// reason is Slurm's, for a job that waits for ever.
	reason string
	// node places a job on a node that has room for it. Other jobs are spread by their id.
	node int
}

func (r *run) start() time.Time { return r.submit.Add(r.wait) }

func (r *run) end() time.Time { return r.start().Add(r.takes) }

func (r *run) hasEnded(now time.Time) bool { return r.reason == "" && !now.Before(r.end()) }

// at returns the job's record at a moment.
func (r *run) at(now time.Time) *job.Job {
	asked := job.Resources{
		CPUs: units.Known(r.cpus), Nodes: units.Known(max(r.nodes, 1)), GPUs: units.Known(r.gpus),
		Memory:  units.Known(r.memory),
		Billing: units.Known(r.cpus + r.gpus*gpuWeight),
	}
	j := &job.Job{
		ID: r.id, Raw: cmp.Or(r.raw, r.id.Number), Cluster: Name, Name: r.name, User: r.user, Group: r.user,
		Account:   accountOf[r.user],
		Partition: cmp.Or(r.partition, "cpu"), QOS: cmp.Or(r.qos, "normal"), State: job.Pending,
		Exit:   units.Known(job.Exit{}),
		Submit: r.submit, Eligible: r.submit, Elapsed: units.Known(time.Duration(0)), TimeLimit: units.Known(r.limit),
		Requested: asked, Priority: units.Known(2000 + int(r.id.Number)*37%5000),
		WorkDir: "/home/" + r.user + "/work", SubmitLine: "sbatch " + r.name + ".sh", StdOut: "slurm-%j.out",
	}
	if r.id.InArray() {
		j.StdOut = "slurm-%A_%a.out"
	}
	if r.reason != "" || now.Before(r.start()) {
		return j
	}
	p := partitionNamed(j.Partition)
	nodes := max(r.nodes, 1)
	first := cmp.Or(r.node, 1+int(j.Raw)%(p.nodes-nodes+1))
	j.Allocated, j.NodeList, j.Start, j.State = asked, p.nodeList(first, nodes), r.start(), job.Running
	j.Elapsed = units.Known(min(now.Sub(j.Start), r.takes))
	if r.gpus > 0 {
		j.Allocated.GPUType = gpuType
	}
	if r.hasEnded(now) {
		j.State, j.End = cmp.Or(r.ends, job.Completed), r.end()
		j.Exit = units.Known(map[job.State]job.Exit{job.Failed: {Status: 1}, job.OutOfMemory: {Signal: 125}}[j.State])
	}
	j.Steps = r.steps(j, p.nodeList(first, 1))
	return j
}

func (r *run) steps(j *job.Job, firstNode string) []job.Step {
	elapsed := j.Elapsed.Or(0)
	step := func(id, name string, tasks int, busy float64, memory units.Bytes) job.Step {
		cpu := units.Seconds(busy * elapsed.Seconds())
		s := job.Step{
			ID: id, Name: name, NodeList: j.NodeList, State: j.State, Exit: j.Exit, Start: j.Start, End: j.End,
			Elapsed:   j.Elapsed,
			Allocated: j.Allocated, Tasks: units.Known(tasks), TotalCPU: units.Known(cpu),
		}
		if j.State == job.Timeout || j.State == job.Cancelled {
			s.State, s.Exit = job.Cancelled, units.Known(job.Exit{Signal: 15})
		}
		if elapsed >= sampleInterval {
			s.SampledCPU, s.BusiestTaskCPU = units.Known(cpu), units.Known(cpu/units.Seconds(tasks))
			each := units.Known(memory / units.Bytes(tasks))
			s.TotalRSS, s.AveRSS, s.MaxRSS = units.Known(memory), each, each
		}
		return s
	}
	// Memory climbs quickly to most of its peak, and reaches it at the end.
	memory := units.Bytes(float64(r.peak) * (0.7 + 0.3*float64(elapsed)/float64(max(r.takes, 1))))
	steps := []job.Step{step(job.BatchStep, job.BatchStep, 1, r.busy, memory)}
	if r.tasks > 0 {
		steps = []job.Step{
			step(job.BatchStep, job.BatchStep, 1, 0, 12*units.MiB),
			step("0", fmt.Sprintf("%.12s", r.name), r.tasks, r.busy, memory),
		}
	}
	if work := &steps[len(steps)-1]; r.gpus > 0 && work.IsSampled() {
		work.GPUUse = units.Known(r.gpuUse * units.Ratio(r.gpus))
		work.GPUMemory = units.Known(units.Bytes(float64(r.gpuUse)*30*float64(r.gpus)) * units.GiB)
	}
	nodes := max(r.nodes, 1)
	batch := &steps[0]
	batch.NodeList, batch.Allocated.Nodes = firstNode, units.Known(1)
	batch.Allocated.CPUs, batch.Allocated.Memory = units.Known(r.cpus/nodes), units.Known(r.memory/units.Bytes(nodes))
	return steps
}

const sampleInterval = 30 * time.Second
