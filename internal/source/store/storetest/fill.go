// Package storetest fills stores with made-up jobs, for tests and benchmarks.
package storetest

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// FirstID is the number of the first job.
const FirstID = 1_000_001

const year = 365 * units.Day

// Fill writes Jobs into a store, as a sync of everyone would have left them at a moment.
func Fill(ctx context.Context, into *store.Store, cluster string, count int, now time.Time) error {
	const batchSize = 4000
	batch := store.Batch{Cluster: cluster, Origin: store.Steps}
	for j := range Jobs(cluster, count, now) {
		batch.Ended = append(batch.Ended, j)
		if len(batch.Ended) == batchSize {
			if _, err := into.Write(ctx, batch); err != nil {
				return err
			}
			batch.Ended = nil
		}
	}
	window := units.Window{Since: now.Add(-year - 2*units.Day), Until: now}
	everyone := store.Coverage{Scope: store.Scope{Cluster: cluster}, Window: window}
	batch.Covers, batch.Follows, batch.Present = &everyone, &everyone, &store.Present{Scope: everyone.Scope, At: now}
	if _, err := into.Write(ctx, batch); err != nil {
		return err
	}
	return into.Prepare(ctx, cluster, units.Window{})
}

// Jobs yields a year of ended jobs, the same each time, in the shape of tools/slurm-lab-fill's: user0 to user399 in
// acct0 to acct39, of whom the first run the most; and every fourth hundred of jobs is one array.
func Jobs(cluster string, count int, now time.Time) iter.Seq[*job.Job] {
	return func(yield func(*job.Job) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		var head job.Job
		for i := range count {
			inArray := i/100%4 == 0
			if !inArray || i%100 == 0 {
				submit := now.Add(-year + time.Duration(float64(year-3*units.Day)*float64(i)/float64(count)))
				head = request(cluster, job.Number(FirstID+i), submit.Truncate(time.Second), random)
			}
			j := head
			j.Raw = job.Number(FirstID + i)
			if inArray {
				j.ID.Kind, j.ID.Index = job.Task, uint32(i%100)
			}
			run(&j, random)
			if !yield(&j) {
				return
			}
		}
	}
}

func request(cluster string, number job.Number, submit time.Time, random *rand.Rand) job.Job {
	names := []string{"align", "sweep", "train", "assemble", "md", "cfd"}
	user, kind := int(math.Pow(random.Float64(), 2)*400), random.IntN(len(names))
	login := fmt.Sprint("user", user)
	j := job.Job{
		ID: job.ID{Number: number}, Cluster: cluster, User: login, Group: login, Account: fmt.Sprint("acct", user%40),
		Partition: "cpu", QOS: "normal",
		Name: names[kind], WorkDir: "/home/" + login, SubmitLine: "sbatch job.sh", Submit: submit, Eligible: submit,
		TimeLimit: units.Known(units.Day), Suspended: units.Known(time.Duration(0)),
		Priority: units.Known(1000 + random.IntN(9000)),
		Requested: job.Resources{
			CPUs: units.Known(1 << kind), Billing: units.Known(1 << kind), Nodes: units.Known(1), GPUs: units.Known(0),
			Memory: units.Known(4 * units.GiB << kind),
		},
	}
	if j.Name == "train" {
		j.Partition, j.Requested.GPUs = "gpu", units.Known(1)
	}
	return j
}

func run(j *job.Job, random *rand.Rand) {
	seconds := func(power, most float64) time.Duration {
		return time.Duration(math.Pow(random.Float64(), power)*most) * time.Second
	}
	elapsed := 20*time.Second + seconds(4, 80000)
	j.Allocated, j.NodeList, j.Start = j.Requested, fmt.Sprint("c", j.Raw%512), j.Submit.Add(seconds(6, 86400))
	j.End, j.Elapsed, j.State, j.Exit = j.Start.Add(elapsed), units.Known(elapsed), job.Completed, units.Known(job.Exit{})
	if random.Float64() < 0.05 {
		j.State, j.Exit = job.Failed, units.Known(job.Exit{Status: 1})
	}
	j.TotalCPU = units.Known(units.Seconds(math.Floor(float64(units.Times(j.CPUs().Or(0), elapsed)) * random.Float64())))
	peak := units.Bytes(float64(j.Memory().Or(0)/units.MiB)*math.Pow(random.Float64(), 3)+8) * units.MiB
	step := func(id string, cpu units.Seconds, memory units.Bytes) job.Step {
		used, rss := units.Known(cpu), units.Known(memory)
		return job.Step{
			ID: id, Name: id, NodeList: j.NodeList, State: j.State, Exit: j.Exit, Start: j.Start, End: j.End, Elapsed: j.Elapsed,
			Allocated: j.Allocated, Tasks: units.Known(1), TotalCPU: used, SampledCPU: used, BusiestTaskCPU: used, MaxRSS: rss,
			AveRSS: rss, TotalRSS: rss,
		}
	}
	j.Steps = []job.Step{step(job.BatchStep, j.TotalCPU.Or(0), peak), step(job.ExternStep, 0, units.MiB)}
	if j.Raw%3 == 0 {
		j.Steps = []job.Step{step(job.BatchStep, 0, units.MiB), j.Steps[1], step("0", j.TotalCPU.Or(0), peak)}
	}
}
