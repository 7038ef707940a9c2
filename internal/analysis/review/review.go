// Package review puts together all that is said of a job, an array or a history: figures and
// findings. The terminal, mail and web pages show these values, and compute none.
package review

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Report is what one id names. Exactly one of Job, Array and Heterogeneous is set.
type Report struct {
	Job           *Job
	Array         *Array
	Heterogeneous *Heterogeneous
	// Why has one explanation for each reason that its jobs wait, if the queue was asked.
	Why []queue.Explanation
	// Causes has what the output of its failed jobs says, and only where the reader is their owner.
	Causes []*cause.Group
	// Work is set where there are retries.
	Work *Work

	tariff *money.Tariff
}

// Job is the review of one job, task or component.
type Job struct {
	*job.Job
	Facts    *cluster.Facts
	Use      job.Usage
	Findings []findings.Finding
	// AllAttempts sums this attempt and the earlier ones.
	AllAttempts usage.Totals
	Next        Next
	Bill        *cost.Bill
}

// Next is what to request next time. It needs the owner's history, so it is added later, once a run has ended.
type Next = *advice.Advice

// Heterogeneous is a job of several components, and their sum.
type Heterogeneous struct {
	Number     job.Number
	Components []*Job
	Totals     usage.Totals
	Bill       *cost.Bill
	// The components run at the same time, so their memory adds up. Only those with a known peak are counted.
	MemoryPeak, MemoryAllocated units.Maybe[units.Bytes]
}

// Of reviews the jobs that one id names, as job.Ref.Pick returns them.
func Of(jobs []*job.Job, facts *cluster.Facts) Report {
	first := jobs[0]
	switch {
	case len(jobs) == 1 && first.ID.Kind != job.Remainder:
		return Report{Job: OfJob(first, facts)}
	case first.ID.InArray():
		return Report{Array: OfArray(jobs, facts)}
	}
	whole := &Heterogeneous{Number: jobs[0].ID.Number, Totals: usage.TotalsOf(jobs)}
	for _, component := range jobs {
		part := OfJob(component, facts)
		whole.Components = append(whole.Components, part)
		if part.Use.MemoryPeak.IsKnown() {
			whole.MemoryPeak = units.Sum(whole.MemoryPeak, part.Use.MemoryPeak)
			whole.MemoryAllocated = units.Sum(whole.MemoryAllocated, part.Use.MemoryAllocated)
		}
	}
	return Report{Heterogeneous: whole}
}

// Price adds the bills, if there is a tariff.
func (r *Report) Price(tariff *money.Tariff) {
	r.tariff = tariff
	bill := cost.BillOf(tariff, r.Jobs()...)
	switch {
	case r.Job != nil:
		r.Job.Bill = bill
	case r.Array != nil:
		r.Array.Bill = bill
	default:
		r.Heterogeneous.Bill = bill
		for _, component := range r.Heterogeneous.Components {
			component.Bill = cost.BillOf(tariff, component.Job)
		}
	}
}

// Lines returns a line for every record, which has its own bill if the report has one.
func (r Report) Lines() []*Line { return PricedLines(r.Jobs(), r.Facts(), r.tariff) }

// OfJob reviews one job.
func OfJob(j *job.Job, facts *cluster.Facts) *Job {
	return &Job{
		Job: j, Facts: facts, Use: j.Usage(), Findings: findings.Of(j, facts),
		AllAttempts: usage.TotalsOf([]*job.Job{j}),
	}
}

// Jobs returns every record of the report.
func (r Report) Jobs() []*job.Job {
	switch {
	case r.Job != nil:
		return []*job.Job{r.Job.Job}
	case r.Array != nil:
		return r.Array.Tasks
	}
	jobs := make([]*job.Job, len(r.Heterogeneous.Components))
	for i, component := range r.Heterogeneous.Components {
		jobs[i] = component.Job
	}
	return jobs
}

// Waiting returns the records that have yet to start.
func (r Report) Waiting() []*job.Job {
	return slices.DeleteFunc(slices.Clone(r.Jobs()), func(j *job.Job) bool { return !j.State.IsWaiting() })
}

// Facts returns what was known of the cluster.
func (r Report) Facts() *cluster.Facts {
	switch {
	case r.Job != nil:
		return r.Job.Facts
	case r.Array != nil:
		return r.Array.Facts
	}
	return r.Heterogeneous.Components[0].Facts
}

// AllCompleted reports whether every job has ended well. One whose step was killed for memory has not.
func AllCompleted(jobs []*job.Job) bool {
	return !slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.State != job.Completed || j.RanOutOfMemory() })
}
