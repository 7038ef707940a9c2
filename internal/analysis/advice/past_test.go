package advice_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/script"
)

const (
	mib, gib = units.MiB, units.GiB
	hour     = time.Hour
)

var epoch = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

// made describes a made-up job. The zero value is "align": 4 busy CPUs, 2 of 32 GiB, and 2 of 24 hours.
type made struct {
	name, line          string
	cpus, granted, gpus int
	nodes, tasks        int
	memory, peak        units.Bytes
	largestTask         units.Bytes
	limit, takes        time.Duration
	busy                float64
	gpuUse              units.Maybe[units.Ratio]
	state               job.State
	unsampled           bool
}

func (m made) job(id job.ID, submit time.Time) *job.Job {
	cpus, takes := cmp.Or(m.cpus, 4), cmp.Or(m.takes, 2*hour)
	asked := job.Resources{
		CPUs: units.Known(cpus), Nodes: units.Known(cmp.Or(m.nodes, 1)), GPUs: units.NonZero(m.gpus),
		Memory: units.Known(cmp.Or(m.memory, 32*gib)),
	}
	j := &job.Job{
		ID: id, User: "ana", Name: cmp.Or(m.name, "align"), SubmitLine: m.line, Partition: "cpu",
		State:  cmp.Or(m.state, job.Completed),
		Submit: submit, Start: submit, End: submit.Add(takes), Elapsed: units.Known(takes),
		TimeLimit: units.Known(cmp.Or(m.limit, units.Day)),
		Requested: asked, Allocated: asked,
	}
	j.Allocated.CPUs = units.Known(cmp.Or(m.granted, cpus))
	step := job.Step{
		ID: job.BatchStep, State: job.Completed, Start: j.Start, End: j.End, Elapsed: j.Elapsed, Allocated: j.Allocated,
		Tasks: units.Known(cmp.Or(m.tasks, 1)), GPUUse: m.gpuUse,
	}
	if m.tasks > 0 {
		step.ID = "0"
	}
	if peak := cmp.Or(m.peak, 2*gib); !m.unsampled {
		step.TotalCPU = units.Known(units.Seconds(cmp.Or(m.busy, float64(cpus)) * takes.Seconds()))
		step.TotalRSS, step.MaxRSS = units.Known(peak), units.Known(cmp.Or(m.largestTask,
			peak/units.Bytes(cmp.Or(m.tasks, 1))))
	}
	j.Steps = []job.Step{step}
	return j
}

// past is a history, in which each submission comes two days after the last.
type past []*job.Job

func (p past) next() (job.Number, time.Time) {
	if len(p) == 0 {
		return 1, epoch
	}
	return p[len(p)-1].ID.Number + 1, p[len(p)-1].Submit.Add(2 * units.Day)
}

func (p past) then(count int, m made) past {
	p = slices.Clone(p)
	for range count {
		number, at := p.next()
		p = append(p, m.job(job.ID{Number: number}, at))
	}
	return p
}

func (p past) array(tasks ...made) past {
	number, at := p.next()
	p = slices.Clone(p)
	for i, m := range tasks {
		p = append(p, m.job(job.ID{Number: number, Kind: job.Task, Index: uint32(i + 1)}, at))
	}
	return p
}

// burst adds jobs that are submitted one by one, within a minute.
func (p past) burst(count int, m made) past {
	number, at := p.next()
	p = slices.Clone(p)
	for i := range count {
		later := time.Duration(i) * time.Minute / time.Duration(count)
		p = append(p, m.job(job.ID{Number: number + job.Number(i)}, at.Add(later)))
	}
	return p
}

func runs(count int, m made) past { return past{}.then(count, m) }

// advise returns the advice for the workload that was submitted last.
func (p past) advise(options advice.Options) advice.Advice {
	return advice.Learn(p, options).Named(p[len(p)-1].Name)[0]
}

func (p past) adviseScript(t *testing.T, options advice.Options, directives string) advice.Advice {
	t.Helper()
	text, err := script.Parse("align", "#!/bin/sh\n#SBATCH "+directives+"\n./align\n")
	if err != nil {
		t.Fatal(err)
	}
	return advice.Learn(p, options).ForScript(text.Request)
}

func on(partition cluster.Partition) advice.Options {
	partition.Name = "cpu"
	config := map[string]string{"jobacctgathertype": "jobacct_gather/linux"}
	return advice.Options{Facts: &cluster.Facts{Config: config, Partitions: []cluster.Partition{partition}}}
}

func noteCodes(a advice.Advice) []string {
	var codes []string
	for _, note := range a.Notes {
		codes = append(codes, note.Code)
	}
	return codes
}
