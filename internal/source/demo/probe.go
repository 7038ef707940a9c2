package demo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func init() { programs["srun"] = (*Cluster).probe }

// commandOf gives the command line of each of the demo user's programs.
var commandOf = map[string]string{
	"align":    "aligner --reference genome.fa reads_1.fq.gz reads_2.fq.gz",
	"assemble": "assembler --threads 16 --out contigs reads.fq.gz",
	"notebook": "python -m notebook --no-browser --port 8888",
	"sweep":    "python sweep.py --parameters grid.csv",
	"train":    "python train.py --epochs 90 --batch-size 256",
}

// probe prints what sfit's probe would find on the nodes: the job's script, and the program that it started.
func (c *Cluster) probe(call call, out *strings.Builder) error {
	jobs := c.Unfinished()
	at := slices.IndexFunc(jobs, func(j *job.Job) bool {
		return j.Raw.String() == call.options["jobid"] && j.State == job.Running
	})
	if at < 0 {
		return errors.New("srun: error: Unable to confirm allocation: Invalid job id specified")
	}
	nodes, err := hostlist.Expand(call.options["nodelist"])
	later := (&Cluster{c.realNow, c.opened.Add(-time.Second)}).jobsWhere(func(r *run) bool { return r.id == jobs[at].ID })
	for task, node := range nodes {
		say := func(format string, args ...any) { fmt.Fprintf(out, "%d: %s\n", task, fmt.Sprintf(format, args...)) }
		probeNode(jobs[at], heldBy(later[0])-heldBy(jobs[at]), node, say)
	}
	return err
}

func heldBy(j *job.Job) units.Bytes { return j.Steps[len(j.Steps)-1].TotalRSS.Or(0) }

func probeNode(j *job.Job, grown units.Bytes, node string, say func(string, ...any)) {
	const uptime, ticks, pageSize = 2_000_000, 100, 4 * units.KiB
	work, elapsed, nodes := &j.Steps[len(j.Steps)-1], max(j.Elapsed.Or(0).Seconds(), 1), j.Nodes().Or(1)
	busy := float64(work.TotalCPU.Or(0)) / elapsed / float64(nodes)
	process := func(pid, parent int, busy float64, threads int, memory, grown units.Bytes, command string) {
		state := map[bool]string{true: "R", false: "S"}[busy > 0.5]
		for second, reading := range []string{"before", "after"} {
			say("%s %d %s %d %s %d 0 0 0 0 0 0 0 0 0 %.0f 0 0 0 20 0 %d 0 %.0f 0 %d",
				reading, pid, work.ID, uptime+second, state, parent,
				busy*(elapsed+float64(second))*ticks, threads, (uptime-elapsed)*ticks,
				(memory-grown*units.Bytes(1-second))/pageSize)
		}
		say("command %d %s", pid, command)
	}
	script := 10_000 + int(j.Raw)*37%20_000
	say("node %s %d %d 99999", node, ticks, pageSize)
	process(script, 1, 0, 1, 3*units.MiB, 0, fmt.Sprintf("/bin/bash /var/spool/slurmd/job%s/slurm_script", j.Raw))
	process(script+4, script, busy, int(busy+0.99)+int(busy)/8,
		work.TotalRSS.Or(16*units.MiB)/units.Bytes(nodes)-3*units.MiB, grown/units.Bytes(nodes), commandOf[j.Name])
	gpus := j.GPUs().Or(0)
	for gpu := range gpus {
		memory := work.GPUMemory.Or(0) / units.Bytes(gpus) / units.MiB
		say("gpu GPU-%d, %d, %.0f, %d, 40960, NVIDIA A100-SXM4-40GB",
			gpu, gpu, float64(work.GPUUse.Or(0))*100/float64(gpus), memory)
		if memory > 0 {
			say("gpuprocess GPU-%d, %d, %d", gpu, script+4, memory)
		}
	}
	say("end")
}
