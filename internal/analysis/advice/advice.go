// Package advice says what to request next, from one user's own past jobs. It is pure: no I/O and no clock.
//
// Learn replays jobs into a History, which then advises on a workload, a job or a script. Backtest scores the same
// replay. The statistics are in package forecast, the naming of workloads in package workload, and sbatch's own
// syntax in package sbatch.
package advice

import (
	"cmp"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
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
	// Runs is the number of measured runs behind it, and Killed that of recent runs that hit their limit.
	Runs, Killed int
	// Borrowed says that none of those runs is the workload's own.
	Borrowed bool
}

// Use is the most that the recent runs were seen to use.
type Use struct {
	BusyCPUs, BusyGPUs units.Maybe[float64]
	MemoryPerNode      units.Maybe[units.Bytes]
	Time               units.Maybe[time.Duration]
}

// Advice is what to request for one workload.
type Advice struct {
	User     string
	Workload workload.ID
	// Name is the workload's name for people.
	Name      string
	Partition string
	Risk      units.Ratio

	// Runs counts the workload's runs that ended, and Latest names the newest of them, newest first.
	Runs   int
	Latest []job.ID
	// Borrowed says that the workload has no usable run, and that the user's other workloads stood in.
	Borrowed bool
	Used     Use

	Nodes, Tasks  int
	CPUs, GPUs    Sizing[int]
	MemoryPerNode Sizing[units.Bytes]
	Time          Sizing[time.Duration]

	// MemoryOption is the option that the user asks for memory with, where that is known.
	MemoryOption string
	// Options are the sbatch options to set, in the form that the user asked in. There are none if nothing changes.
	Options []sbatch.Option
	Notes   []Note
	Saving  Saving
	// Split offers a smaller request for most tasks of an array, and is nil where that would not help.
	Split *Split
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

// IsAllBorrowed reports whether every change rests on other workloads, and none on this one's runs.
func (a *Advice) IsAllBorrowed() bool {
	return a.Borrowed && !a.CPUs.Verdict.IsChange() && !a.GPUs.Verdict.IsChange() &&
		a.MemoryPerNode.Verdict.IsChange() == a.MemoryPerNode.Borrowed && a.Time.Verdict.IsChange() == a.Time.Borrowed
}

// Memory returns the advised memory over all nodes.
func (a *Advice) Memory() units.Maybe[units.Bytes] {
	perNode, known := a.MemoryPerNode.Advised.Get()
	return units.KnownIf(perNode*units.Bytes(a.Nodes), known)
}

// Sbatch returns the options as they go on sbatch's command line or after #SBATCH.
func (a *Advice) Sbatch() string { return sbatch.Join(a.Options) }
