package queue

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Explanation is what was found behind one job's reason, and what would help. It holds only the figures that bear
// on that reason.
type Explanation struct {
	PlacedEntry
	Now time.Time
	// Cause is the key of the reason, or of a more exact one that was found behind it.
	Cause sched.Reason
	// In is the partition in which the job stands best, or else its first.
	In cluster.Partition

	// Ahead counts the jobs before it in line, and HeldAhead those of them that a limit holds back.
	Ahead, HeldAhead int
	Standing         *Standing
	Room             *Room
	NodesOut         []cluster.NodeStatus
	// Booked is the job's own reservation, and InTheWay another that it would run into.
	Booked, InTheWay *sched.Reservation
	LicenceNeeds     []LicenceNeed
	// Throttle is how many tasks of its array may run at once, or zero where that is unknown.
	Throttle, RunningTasks int
	// FailedPilots are the tasks of a held array that have run, where all of those have failed.
	FailedPilots []*job.Job
	// Awaited has the failed dependencies first, and then those on jobs that will not start.
	Awaited []Awaited
	// Sibling is the component that has a reason, where this one has none.
	Sibling *Explanation
	// With IsLimitHidden, Limit lies behind another reason of Slurm's, which may name FirstLimit.
	Limit, FirstLimit *Limit
	IsLimitHidden     bool

	Outlook Outlook
	// Blocker is the job that somebody must see to.
	Blocker job.ID
	// Estimate is Slurm's, and is left out unless the job is sure to start. So is Similar.
	Estimate time.Time
	Similar  *SimilarWaits
	Remedies []Remedy
}

// Limit is a limit that holds a job, or last did.
type Limit struct {
	*quota.Quota
	// Asked is how much of the resource the job holds, and Needed what it would add to the limit's use.
	Asked  limits.Amount
	Needed units.Maybe[limits.Amount]
	Blocks bool
	// RoomAt is when decay or a reset makes room, and NextToEnd the running job that does.
	RoomAt    time.Time
	NextToEnd *sched.Entry
}

// Outlook is whether a job will start, and on what that turns.
type Outlook int

// With these, sfit cannot tell.
const (
	CannotTell Outlook = iota
	IfDependencyMet
	IfReservationBegins
	IfReservationHasRoom
	IfNodesSuit
	IfNodesReturn
	IfSlurmCountsAlike
	IfComponentsFit
	IfSmallEnough
	IfQuotaHasRoom
	IfShareRecovers
	IfUseDecays
	IfJobsEndEarly
	LikelyNever
)

// With these, the job starts on its own.
const (
	InTurn Outlook = iota + LikelyNever + 1
	HasStarted
	AfterBeginTime
	AfterDependency
	AfterTasksEnd
	AfterJobsEnd
	AfterReservationBegins
	AfterMaintenance
	AfterReset
	AfterDecay
	AfterNextLook
	OnOtherNodes
)

// With these, somebody must act.
const (
	Never Outlook = iota + OnOtherNodes + 1
	EndedUnstarted
	DependencyFailed
	LargerThanQuota
	LargerThanLimit
	NeedsBlocker
	NeedsRelease
	NeedsOwnNodes
	NeedsNodes
	NeedsPartition
	NeedsQuota
)

// WillStart is false where somebody must act, and unknown where sfit cannot tell.
func (o Outlook) WillStart() units.Maybe[bool] {
	if o < InTurn {
		return units.Maybe[bool]{}
	}
	return units.Known(o < Never)
}

// IsStuck reports whether it is certain that somebody must act.
func (o Outlook) IsStuck() bool { return o >= Never }
