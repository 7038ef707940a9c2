// Package advice says what to request next, from one user's own past jobs. It is pure: no I/O and no clock.
//
// Learn replays jobs into a History, which then advises on a workload, a job or a script. Backtest scores the same
// replay. FromPilots sizes the rest of a submission from its first runs, and Raised a killed job's next try.
//
// For memory and time, evidence.go gathers what the runs show, raise.go and cut.go turn that into a limit, setback.go
// follows failed runs through their reruns, budget.go bounds what cuts may cost, and ceiling.go knows
// what may be asked for.
package advice

import (
	"cmp"
	"slices"
	"time"
	"unique"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
)

// DefaultRisk is the share of runs, per resource, that may outgrow the advice unless the user says otherwise.
const DefaultRisk units.Ratio = 0.01

// Options are the same for all advice from one history. The zero value is usable.
type Options struct {
	// Risk is DefaultRisk where it is zero.
	Risk units.Ratio
	// Facts give the partitions' limits and what the figures mean. They may be nil.
	Facts *cluster.Facts
	// KeepCPUs leaves CPUs and GPUs as they were requested.
	KeepCPUs bool
	// Margin, where it is known, replaces the risk by a plain rule: the most used, and this share more.
	Margin units.Maybe[units.Ratio]
	// Rules give the limits of QOS and associations. They may be nil.
	Rules *quota.Rules
	// Tariff, which may be nil, prices the savings at the rates that hold Now.
	Tariff *money.Tariff
	Now    time.Time
}

func (o Options) withDefaults() Options {
	o.Risk, o.Facts = cmp.Or(o.Risk, DefaultRisk), cmp.Or(o.Facts, &cluster.Facts{})
	return o
}

// Verdict is the answer for one resource, or for a whole request.
type Verdict string

// The verdicts. A request takes the first that any of its resources has.
const (
	Raise             Verdict = "raise"
	Lower             Verdict = "lower"
	AboutRight        Verdict = "about_right"
	TooLittleEvidence Verdict = "too_little_evidence"
)

// IsChange reports whether the verdict asks the user to do anything.
func (v Verdict) IsChange() bool { return v == Raise || v == Lower }

// Sizing is the advice on one resource. Advised equals Asked unless the verdict is a change.
type Sizing[T units.Number] struct {
	Verdict        Verdict
	Asked, Advised units.Maybe[T]
	// Runs is the number of measured runs behind it, and Killed that of runs that hit this limit.
	Runs, Killed int
	// Most is the most that a run like the next one used, or would on the advised CPUs. The measured runs came in so
	// many Submissions, and so many Outliers among them lie far above the rest.
	Most                  units.Maybe[T]
	Submissions, Outliers int
	// IsUntried says that no run had this request, and AllowsMore that the advice allows for more than Most: a run was
	// killed or still runs, or the request grew.
	IsUntried, AllowsMore bool
	// Room is how many runs may rest on a cut before one of them has completed.
	Room int
	// Ceiling is the most that may be asked for.
	Ceiling units.Maybe[T]
	// Varies says that a workflow manager asked for different amounts at once, and GrowsOnRetry that it answered a
	// kill with more.
	Varies, GrowsOnRetry bool
}

// Restraint is a reason to leave a limit as it is, though the runs would change it. It is also the code of a note.
type Restraint string

// The restraints.
const (
	OnPurpose   Restraint = "runs_to_limit"
	Unconfirmed Restraint = "unconfirmed"
	BudgetSpent Restraint = "budget_spent"
)

// Use is the most that any of the workload's runs was seen to use.
type Use struct {
	BusyCPUs, BusyGPUs units.Maybe[float64]
	MemoryPerNode      units.Maybe[units.Bytes]
	Time               units.Maybe[time.Duration]
}

// Advice is what to request for one workload.
type Advice struct {
	Cluster, User string
	Workload      workload.ID
	// Name is the workload's name for people.
	Name      string
	Partition string
	Risk      units.Ratio
	Margin    units.Maybe[units.Ratio]
	// Record is how advice at that risk or margin would have fared on all the user's jobs.
	Record *Record

	// Runs counts the workload's runs that ended, and Latest names the newest of them, newest first.
	Runs    int
	Latest  []job.ID
	LastEnd time.Time
	// Pilots counts those that succeeded, in advice from pilots.
	Pilots int
	Used   Use

	Nodes, Tasks  int
	CPUs, GPUs    Sizing[int]
	MemoryPerNode Sizing[units.Bytes]
	Time          Sizing[time.Duration]

	// Lead is the part of the time that comes after the warning of --signal.
	Lead time.Duration

	// IsTaken says that a script already has the request that its last run is advised.
	IsTaken bool
	// IsFromPlugin says that Snakemake's Slurm plugin submitted it, which takes Snakemake 8 or later.
	IsFromPlugin bool
	// MemoryOption is the option that the user asks for memory with, where that is known.
	MemoryOption string
	// Options are the sbatch options to set, in the form that the user asked in. There are none if nothing changes.
	Options []sbatch.Option
	Notes   []Note
	Saving  Saving
	// Split offers a smaller request for most tasks of an array, and is nil where that would not help.
	Split *Split

	place unique.Handle[place]
}

// Verdict sums up the four resources.
func (a *Advice) Verdict() Verdict {
	if a.CPUs.Verdict == Lower && a.MemoryPerNode.Verdict != Raise && a.Time.Killed == 0 {
		return Lower // any longer time limit only allows for the fewer CPUs
	}
	all := []Verdict{a.CPUs.Verdict, a.GPUs.Verdict, a.MemoryPerNode.Verdict, a.Time.Verdict}
	switch {
	case slices.Contains(all, Raise):
		return Raise
	case slices.Contains(all, Lower):
		return Lower
	case a.MemoryPerNode.Verdict == TooLittleEvidence && a.Time.Verdict == TooLittleEvidence:
		return TooLittleEvidence
	}
	return AboutRight
}

// RaisesALimit reports whether more memory or time is advised, which may not be allowed.
func (a *Advice) RaisesALimit() bool {
	return a.MemoryPerNode.Verdict == Raise || a.Time.Verdict == Raise
}

// IsFor reports whether the advice was learnt from a job, and is what History.ForJob would say of it.
func (a *Advice) IsFor(j *job.Job) bool {
	r := requestOf(j)
	asked := shape{a.Nodes, a.CPUs.Asked.Or(0), a.GPUs.Asked.Or(0), a.MemoryPerNode.Asked.Or(0), a.Time.Asked.Or(0)}
	isLatest := len(a.Latest) > 0 && a.Latest[0].Number == j.ID.Number
	return r.workload == a.Workload && j.Cluster == a.Cluster && r.shape == asked && r.place == a.place &&
		r.declared.MemoryOption == a.MemoryOption && !j.End.After(a.LastEnd) &&
		(isLatest || a.Split == nil && !j.ID.InArray())
}

// NoteOf returns the first note with one of the codes.
func (a *Advice) NoteOf(codes ...string) (note Note, found bool) {
	if at := slices.IndexFunc(a.Notes, func(n Note) bool { return slices.Contains(codes, n.Code) }); at >= 0 {
		return a.Notes[at], true
	}
	return note, false
}

// Memory returns the advised memory over all nodes.
func (a *Advice) Memory() units.Maybe[units.Bytes] {
	perNode, known := a.MemoryPerNode.Advised.Get()
	return units.KnownIf(perNode*units.Bytes(a.Nodes), known)
}

// Sbatch returns the options as they go on sbatch's command line or after #SBATCH.
func (a *Advice) Sbatch() string { return sbatch.Join(a.Options) }
