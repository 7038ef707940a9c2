package why_test

import (
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// reasons has every spelling that Slurm is known to give a waiting job, with * for each of several resources.
var reasons = map[sched.Family]string{
	sched.Queueing:     "Priority|Resources|None|Licenses|SchedDefer|Prolog|Cleaning",
	sched.OwnCondition: "Dependency|BeginTime|JobArrayTaskLimit|Reservation",
	sched.NeedsPerson: "JobHeldUser|JobHeldAdmin|JobHoldMaxRequeue|DependencyNeverSatisfied|BadConstraints|" +
		"InvalidAccount|InvalidQOS|AccountNotAllowed|QOSNotAllowed|launch failed requeued held|" +
		"launch_failed_requeued_held|ReservationDeleted|" +
		"Job's QOS not permitted to use this partition (smt allows tight not normal)|" +
		"Job's account not known, so it can't use this partition|User's group not permitted to use this partition|" +
		"Reservation course was deleted|job requeued in held state",
	sched.PartitionBar: "PartitionTimeLimit|PartitionNodeLimit|PartitionConfig|PartitionDown|PartitionInactive|" +
		"MaxMemPerLimit",
	sched.NodesAway: "ReqNodeNotAvail|ReqNodeNotAvail, Reserved for maintenance|" +
		"ReqNodeNotAvail, UnavailableNodes:n[1-2],g1|ReqNodeNotAvail, May be reserved for other job|NodeDown|" +
		"Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions",
	sched.LimitInUse: "AssocGrp*|AssocGrp*Limit|QOSGrp*|QOSGrp*Limit|AssocGrp*RunMinutes|" +
		"QOSGrp*RunMinutesLimit|QOSMax*PerUser|QOSMax*PerUserLimit|Max*PerAccount|Max*RunMinsPerUser|AssocGrpJobsLimit|" +
		"QOSGrpJobsLimit|AssocMaxJobsLimit|QOSMaxJobsPerUserLimit|MaxJobsPerAccount|AssocGrpSubmitJobsLimit|" +
		"AssocMaxSubmitJobLimit|QOSMaxSubmitJobPerUserLimit|MaxSubmitJobsPerAccount",
	sched.BudgetSpent: "AssocGrp*Minutes|AssocGrp*MinutesLimit|QOSGrp*Minutes|QOSGrp*MinutesLimit|" +
		"AssocGrpWallLimit|QOSGrpWallLimit",
	sched.OutOfBounds: "AssocMax*PerJob|QOSMax*PerJobLimit|AssocMax*PerNode|QOSMax*PerNode|" +
		"AssocMax*MinutesPerJob|QOSMax*MinutesPerJobLimit|QOSMin*|QOSMinCpuNotSatisfied|AssocMaxWallDurationPerJobLimit|" +
		"QOSMaxWallDurationPerJobLimit",
}

func eachReason(visit func(sched.Reason, sched.Family)) {
	for family, list := range reasons {
		for pattern := range strings.SplitSeq(list, "|") {
			for resource := range strings.FieldsSeq("Cpu CPU Mem Memory Node GRES Billing License Energy BB Unknown") {
				visit(sched.Reason(strings.Replace(pattern, "*", resource, 1)), family)
			}
		}
	}
}

func TestEveryReasonHasItsFamilyAndWords(t *testing.T) {
	eachReason(func(reason sched.Reason, family sched.Family) {
		if words := why.Words(reason); reason.Family() != family || words == string(reason) || !strings.Contains(words, " ") {
			t.Errorf("%s: family %s and words %q, want family %s", reason, reason.Family(), words, family)
		}
	})
}

func TestWords(t *testing.T) {
	for reason, want := range map[sched.Reason]string{
		"QOSGrpCPUMinutesLimit":                     "over QOS's CPU quota",
		"AssocGrpCPURunMinutesLimit":                "account is at its CPU-time limit",
		"QOSMaxJobsPerUserLimit":                    "user is at its job limit",
		"MaxNodePerAccount":                         "account is at its node limit",
		"QOSMaxMemoryPerNode":                       "over QOS's memory maximum",
		"ReqNodeNotAvail, Reserved for maintenance": "would run into maintenance",
		"SiteRule, 3 of 4":                          "SiteRule, 3 of 4",
	} {
		if got := why.Words(reason); got != want {
			t.Errorf("%s: got %q, want %q", reason, got, want)
		}
	}
}

// With every source missing, an explanation says less, but is still whole sentences.
func TestEveryReasonIsExplainedWithNothingElseKnown(t *testing.T) {
	eachReason(func(reason sched.Reason, family sched.Family) {
		e := waiting(7, reason)
		x := (&queue.Situation{Now: now}).Explain(e)
		if why.Causes(x) == "" || why.Outlook(x) == "" || strings.Contains(why.Text(x), "%!") ||
			strings.Contains(why.Text(x), "does not know") {
			t.Errorf("%s: %q", reason, why.Text(x))
		}
		if (family == sched.NeedsPerson || family == sched.OutOfBounds) &&
			(x.Outlook.WillStart().Or(true) || len(x.Remedies) == 0) {
			t.Errorf("%s needs a person, and something to do: %+v", reason, x)
		}
	})
}
