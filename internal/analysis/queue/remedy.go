package queue

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Remedy is something that would help, and the words of the command that does it.
type Remedy struct {
	Action Action
	// Name is the account, QOS or partition to change to, and TimeLimit the one to shorten to.
	Name      string
	TimeLimit time.Duration
	Command   []string
}

// Action is what a remedy does.
type Action int

// The actions: first those that only look.
const (
	ShowRecord Action = iota
	SeeUse
	SeeTries
	SeeAdvice
	SeeShare
	SeeLimits
	SeeBlocker
	SeeSibling
	SeeLogs
	AskForQuota
	Cancel
	Resize
	Release
	ReleaseHold
	BeginNow
	DoubleThrottle
	DropFailed
	UndoNice
	UseAnyNodes
	UseOrdinaryNodes
	LeaveReservation
	ChangeAccount
	ChangeQOS
	ChangePartition
	ShortenToMaximum
	ShortenToQuota
	ShortenToFitNow
	ShortenToEndBefore
)

// suggest aims a program at the job's cluster. The remedy that it returns may be completed at once.
func (q *inquiry) suggest(action Action, program string, args ...string) *Remedy {
	if q.Cluster != "" {
		args = append([]string{"-M", q.Cluster}, args...)
	}
	q.Remedies = append(q.Remedies, Remedy{Action: action, Command: append([]string{program}, args...)})
	return &q.Remedies[len(q.Remedies)-1]
}

func (q *inquiry) suggestUpdate(action Action, setting, value string) *Remedy {
	return q.suggest(action, "scontrol", "update", "JobId="+q.target(), setting+"="+value)
}

// target names exactly the jobs that are explained. An array's number would also reach its running tasks, and a
// shorter time limit could end them.
func (q *inquiry) target() string {
	if q.ID.Kind != job.Remainder {
		return q.ID.String()
	}
	array := q.byNumber[q.ID.Number]
	// Pilots that have just ended would make scontrol complain.
	if len(array) == 1 && array[0].ID.Count() == q.ID.Count() && len(q.FailedPilots) == 0 {
		return q.ID.Number.String()
	}
	return q.ID.Number.String() + "_[" + q.ID.Tasks().WithoutStrides() + "]"
}

func (q *inquiry) suggestCancel() {
	target := q.target()
	if q.ID.Kind == job.Component {
		target = q.ID.Number.String() // Slurm cancels a waiting heterogeneous job only whole
	}
	q.suggest(Cancel, "scancel", target)
}

func (q *inquiry) suggestRelease() { q.suggest(Release, "scontrol", "release", q.target()) }

// suggestTime offers the longest time limit within a bound that also suits every other limit of the job.
func (q *inquiry) suggestTime(action Action, bound time.Duration) bool {
	longest := bound
	if q.Limits == nil || !q.Limits.FindQOS(q.QOS).Has("PartitionTimeLimit") {
		longest = min(bound, q.In.MaxTime.Or(bound))
	}
	for _, limit := range q.ownLimits() {
		longest = min(longest, q.longestFit(&limit).Or(longest))
	}
	longest = longest.Truncate(time.Minute)
	if longest <= 0 || longest >= q.TimeLimit.Or(longest+1) {
		return false
	}
	q.suggestUpdate(action, "TimeLimit", units.FormatClock(longest)).TimeLimit = longest
	return true
}

// suggestPartition offers another partition that would take the job as it is.
func (q *inquiry) suggestPartition() {
	if at := slices.IndexFunc(q.Facts.Partitions, q.couldMoveTo); at >= 0 {
		name := q.Facts.Partitions[at].Name
		q.suggestUpdate(ChangePartition, "Partition", name).Name = name
	}
}

func (q *inquiry) suggestAccount() {
	if q.Limits == nil {
		return
	}
	for _, a := range q.Limits.OfUser(q.User) {
		isHere := a.Partition == "" || a.Partition == q.In.Name
		if a.Account != q.Account && isHere && q.admitsAccount(q.In, a.Account).Or(false) {
			q.suggestUpdate(ChangeAccount, "Account", a.Account).Name = a.Account
			return
		}
	}
}

// suggestQOS offers another of the user's QOS in which no limit holds the job.
func (q *inquiry) suggestQOS() {
	if q.Limits == nil {
		return
	}
	// A QOS with a quota of its own is somebody's grant, which is not sfit's to offer.
	isGrant := func(limit quota.Quota) bool { return limit.Scope == quota.OfQOS && limit.Kind.IsSpent() }
	for _, name := range q.Limits.QOSOf(q.User, q.Account, q.In.Name) {
		isFree := !slices.ContainsFunc(q.limitsIn("", name), isGrant) && !q.isBlockedIn(q.In.Name, name)
		if name != q.QOS && isFree && allows(q.In, "Qos", name) {
			q.suggestUpdate(ChangeQOS, "QOS", name).Name = name
			return
		}
	}
}
