package queue

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func (q *inquiry) overLimit() {
	limit, stillBlocks := q.findLimit()
	switch {
	case q.Reason == "QOSUsageThreshold":
		q.Outlook = IfShareRecovers
		q.suggest(SeeShare, "sfit", "share", q.User)
	case limit == nil:
		q.unseenLimit()
	case stillBlocks:
		q.heldBy(limit)
	case q.ID.Kind == job.Component:
		q.Limit, q.Outlook = q.against(limit), IfComponentsFit
	default:
		q.Limit, q.Outlook = q.against(limit), IfSlurmCountsAlike
	}
}

func (q *inquiry) against(limit *quota.Quota) *Limit {
	return &Limit{Quota: limit, Asked: q.holds(limit.Resource).Or(0), Needed: q.needs(limit), Blocks: q.blocks(limit)}
}

// lookAhead warns of a lasting limit behind a passing reason, since Slurm shows only one. The verdict is then
// unsure: --time-min or an administrator's change can get a job past a limit, and squeue shows neither.
func (q *inquiry) lookAhead() {
	if !q.Outlook.WillStart().Or(false) || len(q.Partitions()) > 1 || q.Reason.Family() == sched.BudgetSpent {
		return
	}
	for _, limit := range q.ownLimits() {
		isLasting := limit.Kind.IsSpent() || limit.Kind.IsPerJob() || q.needs(&limit).Or(0) > limit.Limit
		if isLasting && q.blocks(&limit) {
			q.Remedies, q.FirstLimit = nil, q.Limit
			q.heldBy(&limit)
			q.IsLimitHidden = true
			if q.Outlook.IsStuck() {
				q.Outlook = LikelyNever
			}
			return
		}
	}
}

func (q *inquiry) heldBy(limit *quota.Quota) {
	q.Limit = q.against(limit)
	switch {
	case limit.Kind.IsSpent():
		q.overBudget(q.Limit)
	case limit.Kind.IsPerJob():
		q.Outlook = Never
		q.suggestSmaller(limit)
	case q.Limit.Needed.Or(0) > limit.Limit:
		q.Outlook = LargerThanLimit
		q.suggestSmaller(limit)
	default:
		q.Outlook, q.Limit.NextToEnd = AfterJobsEnd, firstToEnd(q.Queue, q.chargedTo(limit))
		q.suggestTime(ShortenToFitNow, q.longestFit(limit).Or(0))
	}
	if limit.Kind.IsSpent() || q.Outlook.IsStuck() {
		q.suggestQOS()
	}
}

func (q *inquiry) unseenLimit() {
	switch q.Reason.Family() {
	case sched.LimitInUse:
		q.Outlook = IfSmallEnough
	case sched.OutOfBounds:
		q.Outlook = Never
		q.suggestCancel()
	default:
		q.Outlook = IfQuotaHasRoom
	}
	q.suggest(SeeLimits, "sfit", "quota")
}

func (q *inquiry) overBudget(limit *Limit) {
	needed, counted := max(limit.Needed.Or(0), 1), *limit.Quota
	if !limit.Policy.IsSafe { // only past use counts
		needed, counted.Committed = 1, units.Maybe[limits.Amount]{}
	}
	limit.RoomAt = counted.RoomAt(needed, q.Now)
	switch {
	case needed > limit.Limit:
		q.Outlook = LargerThanQuota
	case !limit.RoomAt.IsZero() && limit.RoomAt.Equal(limit.Policy.Reset.Next(q.Now)):
		q.Outlook = AfterReset
	case limit.Policy.MayNotDecay:
		q.Outlook = IfUseDecays
	case !limit.RoomAt.IsZero():
		q.Outlook = AfterDecay
	case limit.Used.Or(0)+needed <= limit.Limit:
		q.Outlook = IfJobsEndEarly
	default:
		q.Outlook = NeedsQuota
	}
	if !q.suggestTime(ShortenToQuota, q.longestFit(limit.Quota).Or(0)) {
		q.suggest(AskForQuota, "sfit", "quota")
	}
}

// suggestSmaller changes only time in place: new CPUs or memory would leave the script's own counts behind.
func (q *inquiry) suggestSmaller(limit *quota.Quota) {
	if !q.suggestTime(ShortenToMaximum, q.longestFit(limit).Or(0)) {
		q.suggestCancel()
	}
}

// chargedTo returns the test of whether a running job counts against a limit.
func (q *inquiry) chargedTo(limit *quota.Quota) func(*sched.Entry) bool {
	accounts := []string{limit.Account}
	if limit.Scope == quota.OfAccount {
		accounts = q.Limits.Family(limit.Name)
	}
	return func(e *sched.Entry) bool {
		isInQOS := e.QOS == limit.Name || q.Limits.PartitionQOS[e.Partition] == limit.Name
		return (limit.Scope != quota.OfQOS || isInQOS) && limit.Resource.Of(e.Resources).Or(1) > 0 &&
			(limit.User == "" || e.User == limit.User) && (limit.Account == "" || slices.Contains(accounts, e.Account))
	}
}

func firstToEnd(entries []*sched.Entry, wanted func(*sched.Entry) bool) *sched.Entry {
	var first *sched.Entry
	for _, e := range entries {
		if e.State.IsActive() && e.TimeLimit.IsKnown() && (first == nil || e.End.Before(first.End)) && wanted(e) {
			first = e
		}
	}
	return first
}
