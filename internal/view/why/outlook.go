package why

import (
	"cmp"
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var outlooks = map[queue.Outlook]string{
	queue.CannotTell:           "sfit cannot tell whether it will start on its own.",
	queue.IfDependencyMet:      "It joins the queue once that has happened. sfit cannot tell whether it will.",
	queue.IfReservationBegins:  "It can start once that reservation has begun.",
	queue.IfReservationHasRoom: "It will start if room comes free before then.",
	queue.IfNodesSuit:          "It can start once suitable nodes are free and in service.",
	queue.IfNodesReturn:        "It can start if those nodes come back.",
	queue.IfComponentsFit:      "This component fits alone, but Slurm counts all the components together.",
	queue.IfSmallEnough:        "It should start as other jobs end, unless it is too large for the limit on its own.",
	queue.IfQuotaHasRoom:       "It can start only when the quota has room again.",
	queue.IfShareRecovers:      "It can start once that fairshare has risen, as past use decays and others run.",
	queue.LikelyNever:          "By these figures it will not start, even when its turn comes.",
	queue.IfSlurmCountsAlike: "By these figures it fits. Slurm looks again within a minute or so, " +
		"and may count more for it, such as whole cores or nodes.",
	queue.IfUseDecays: "It will start as past use decays, unless the QOS has the flag NoDecay, " +
		"which sfit could not look up.",
	queue.IfJobsEndEarly: "It will start only if the running jobs end well before their time limits. " +
		"This quota is never renewed by itself.",

	queue.InTurn:                 "It will start on its own.",
	queue.AfterBeginTime:         "It will start on its own after that, when its turn comes.",
	queue.AfterDependency:        "It will start on its own once that has happened, when its turn comes.",
	queue.AfterTasksEnd:          "It will start on its own as the running tasks end.",
	queue.AfterJobsEnd:           "It will start on its own as those jobs end.",
	queue.AfterReservationBegins: "It will start on its own once the reservation has begun.",
	queue.AfterMaintenance:       "It will start on its own after the maintenance.",
	queue.AfterReset:             "It will start on its own when the quota is reset, at $room.",
	queue.AfterNextLook:          "It will start on its own once the scheduler has looked at it again.",
	queue.OnOtherNodes:           "It will start on its own, since enough other nodes are in service.",

	queue.AfterDecay: "It will start on its own as past use decays: about $room, if nothing more is charged.",

	queue.Never:            "It will not start on its own.",
	queue.DependencyFailed: "It will not start on its own. The dependency can never be met.",
	queue.LargerThanQuota:  "It will not start on its own. It is larger than the whole quota.",
	queue.LargerThanLimit:  "It will not start on its own. It is over the limit even with nothing else running.",
	queue.NeedsBlocker:     "It will not start until somebody sees to job $blocker.",
	queue.NeedsRelease:     "It will not start until an administrator releases it.",
	queue.NeedsOwnNodes:    "It will not start until an administrator brings its nodes back, or the job is changed.",
	queue.NeedsNodes:       "It will not start until an administrator brings nodes back, or the job is moved.",
	queue.NeedsPartition:   "It will not start until an administrator switches it on, or the job is moved.",
	queue.NeedsQuota:       "It will not start until an administrator raises the quota, or the job is changed.",
}

// Outlook says whether a job will start. It is empty for one that does not wait.
func Outlook(x queue.Explanation) string {
	if x.Sibling != nil && x.Sibling.Outlook == x.Outlook {
		return Outlook(*x.Sibling)
	}
	t := &telling{Explanation: &x}
	t.say("%s", t.fill(outlooks[x.Outlook]))
	if x.Limit != nil && x.Limit.NextToEnd != nil {
		t.say("Job %s ends by %s.", x.Limit.NextToEnd.ID, t.moment(x.Limit.NextToEnd.End))
	}
	return t.String()
}

var actions = map[queue.Action]string{
	queue.ShowRecord:         "See all that Slurm has on it, to show your administrator",
	queue.SeeUse:             "See what it used",
	queue.SeeTries:           "See how its tries ended",
	queue.SeeAdvice:          "Smaller and shorter jobs start sooner. See what this one needs",
	queue.SeeShare:           "See why the fairshare is low, and when it recovers",
	queue.SeeLimits:          "See the limits that you may see",
	queue.SeeBlocker:         "See what that job needs",
	queue.SeeSibling:         "See what that component needs",
	queue.SeeLogs:            "See why they failed",
	queue.Resize:             "Give the others more of what ran out",
	queue.AskForQuota:        "Ask your administrator for more, with these figures",
	queue.ReleaseHold:        "Release it; this may need an administrator",
	queue.BeginNow:           "Let it join the queue now",
	queue.DoubleThrottle:     "Let twice as many run",
	queue.DropFailed:         "Or run it without what has failed",
	queue.UndoNice:           "Undo its --nice",
	queue.UseAnyNodes:        "Let it run on any nodes",
	queue.UseOrdinaryNodes:   "Let it queue for ordinary nodes instead",
	queue.LeaveReservation:   "Take it out of the reservation",
	queue.ChangeAccount:      "Charge it to account %s, if that is right",
	queue.ChangeQOS:          "Run it in QOS %s, whose limits allow it",
	queue.ChangePartition:    "Move it to partition %s, whose limits allow it",
	queue.ShortenToMaximum:   "If it can finish in %s, the longest time limit that is allowed",
	queue.ShortenToQuota:     "If it can finish in %s, the longest time limit that fits the quota",
	queue.ShortenToFitNow:    "If it can finish in %s, the longest time limit that fits now",
	queue.ShortenToEndBefore: "If it can finish in %s, the longest time limit that still ends before it",
}

// Remedy says what the command of one of a job's remedies is for.
func Remedy(x queue.Explanation, r queue.Remedy) string {
	switch {
	case r.Name != "":
		return fmt.Sprintf(actions[r.Action], r.Name)
	case r.TimeLimit > 0:
		return fmt.Sprintf(actions[r.Action], units.FormatDuration(r.TimeLimit))
	case r.Action == queue.SeeUse && x.State.IsActive():
		return "See what it uses"
	case r.Action == queue.Cancel && x.Limit != nil:
		return resubmitWithin(x.Limit.Quota)
	case r.Action == queue.Cancel && x.Reason == "PartitionNodeLimit":
		return fmt.Sprintf("Cancel it, and submit it again with --nodes=%d", x.NearestNodeCount())
	}
	return cmp.Or(actions[r.Action], meanings[x.Cause].fix, "Cancel it, and submit it again with another request")
}

func resubmitWithin(limit *quota.Quota) string {
	switch {
	case limit.Kind == limits.MinTRESPJ:
		return "Cancel it, and submit it again with at least " + limit.Format(limit.Limit)
	case limit.Limit == 0:
		return "The limit is zero, so cancel it, and ask your administrator"
	case limit.Kind == limits.MaxTRESPN:
		return "Cancel it, and submit it again with at most " + limit.Format(limit.Limit) + " on each node"
	}
	return "Cancel it, and submit it again with at most " + limit.Format(limit.Limit)
}
