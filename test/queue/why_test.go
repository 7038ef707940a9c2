package queue_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

type explanation struct {
	ID, Reason, Explanation string
	WillStart               *bool `json:"will_start"`
	Place                   *int
	Remedies                []struct{ What, Command string }
	Factors                 []struct {
		Factor string
		Points int
		Ahead  *int `json:"ahead_mean_points"`
	} `json:"priority_factors"`
}

type row struct {
	ID, Name, User, Account, State string
	Reason                         *string
	CPUs, Priority                 int
	Place                          *int
	Wait                           *float64 `json:"wait_seconds"`
}

// why waits for Slurm to give the reason, and checks what sfit makes of it.
func (c cluster) why(t *testing.T, user, id, reason string, willStart bool, parts ...string) explanation {
	t.Helper()
	c.await(t, id, reason)
	var result lab.Result
	var answer struct{ Jobs []explanation }
	// The two schedulers may give a new job different reasons in turn, and a busy machine may make history late.
	lab.Eventually(t, "sfit why sees "+reason, func() bool {
		result = c.Sfit(t, user, "why", id, "--json", "--timeout=2m")
		result.Decode(t, &answer)
		if len(answer.Jobs) != 1 || result.Code != 0 {
			t.Fatalf("want one job and exit code 0: %+v", result)
		}
		return strings.HasPrefix(answer.Jobs[0].Reason, reason) && !strings.Contains(result.Stderr, "was slow")
	})
	x := answer.Jobs[0]
	if x.WillStart == nil || *x.WillStart != willStart {
		t.Errorf("want will_start %v: %s", willStart, result.Stdout)
	}
	contains(t, x.Explanation, parts...)
	return x
}

// apply pastes the remedy that has some text into a shell, as the user would.
func (c cluster) apply(t *testing.T, user string, x explanation, text string) {
	t.Helper()
	for _, remedy := range x.Remedies {
		if strings.Contains(remedy.Command, text) {
			c.Output(t, user, "sh", "-c", remedy.Command)
			return
		}
	}
	t.Fatalf("no remedy has %q: %+v", text, x.Remedies)
}

func (c cluster) testOwnConditions(t *testing.T) {
	held := c.Submit(t, "chloe", "true", "-J", "held", "-a", "1-10:2,20-30%4", "--hold")
	later := c.Submit(t, "ana", "true", "-J", "later", "--begin=now+1day")
	over := c.Submit(t, "ana", "sleep 3000", "-J", "over-quota", "-q", "annual", "-c", "8", "-t", "1-0")
	fails := c.Submit(t, "ana", "exit 3", "--hold")
	dead := c.Submit(t, "ana", "true", "-d", "afterok:"+fails)

	c.why(t, "ana", dead, "Dependency", false, "job "+fails+" to succeed", "held by its owner")
	c.apply(t, "ana", c.why(t, "ana", fails, "JobHeldUser", false, "on hold"), "release")
	c.WaitEnded(t, fails)
	c.apply(t, "ana", c.why(t, "ana", dead, "DependencyNeverSatisfied", false, "job "+fails+" ended as FAILED"),
		"Dependency=")
	c.apply(t, "ana", c.why(t, "ana", later, "BeginTime", true, "may not begin before"), "StartTime=now")

	// Slurm itself shows that the limit on offer is the longest: one minute more does not start.
	longest := (944 - c.assocMgr(t, "QOS=annual", "GrpTRESMins", "cpu").used) / 8
	x := c.why(t, "ana", over, "QOSGrpCPUMinutesLimit", false, "QOS annual", "15.7 core-hours",
		"192 core-hours (8 CPUs for 1d)")
	c.await(t, c.Submit(t, "ana", "true", "-q", "annual", "-c", "8", "-t", strconv.Itoa(longest+1)),
		"QOSGrpCPUMinutesLimit")
	command := fmt.Sprintf("scontrol update JobId=%s TimeLimit=%02d:%02d:00", over, longest/60, longest%60)
	c.WaitState(t, over, "PENDING")
	contains(t, c.Sfit(t, "ana", over).Stdout, "over-quota", "192 core-hours", command)
	c.apply(t, "ana", x, command)

	c.why(t, "chloe", held, "JobHeldUser", false, "on hold")
	var some struct{ Jobs []explanation }
	c.Sfit(t, "chloe", "why", held+"_[1-9]", "--json").Decode(t, &some)
	c.apply(t, "chloe", some.Jobs[0], "release")
	c.await(t, over, "RUNNING")
	c.await(t, dead, "COMPLETED")
	c.await(t, later, "COMPLETED")
	lab.Eventually(t, "only the tasks that were named have run", func() bool {
		return c.Output(t, "root", "squeue", "-h", "-j", held, "-o", "%K %r") == "20-30%4 JobHeldUser"
	})
	contains(t, c.Sfit(t, "ana", "why", fails).Stdout, "It is not waiting")
}

func (c cluster) testContention(t *testing.T) {
	const hostile = "a|b\n999|forged\x1b[31m"
	running := c.hold(t, "bruno", "-n2", "--mem=2G")
	crowded := c.Submit(t, "chloe", "true", "-J", hostile, "-N2", "--exclusive")
	c.why(t, "chloe", crowded, "Resources", true, "2 whole nodes", "14 of 16 CPUs", "29.2 GiB of 31.2 GiB",
		"Idle nodes: 1 of 2", "is "+running+",")

	nice := c.Submit(t, "chloe", "true", "-N2", "--exclusive", "--nice=20000", "-a", "1-3")
	last := c.Submit(t, "chloe", "true", "-N2", "--exclusive", "--nice=50000")
	c.await(t, nice, "Priority")
	x := c.why(t, "chloe", last, "Priority", true, "4 jobs are ahead of it in partition cpu", "most in nice")
	at := len(x.Factors) - 1
	if f := x.Factors[at]; f.Factor != "nice" || f.Points != -50000 || f.Ahead == nil || *f.Ahead != -15000 {
		t.Errorf("nice is -50000 against a mean of -15000: %+v", x.Factors)
	}

	var listed struct{ Rows []row }
	c.Sfit(t, "ana", "queue", "--all", "--json").Decode(t, &listed)
	var got []string
	for _, r := range listed.Rows {
		place := "-"
		if r.Place != nil {
			place = strconv.Itoa(*r.Place)
		}
		got = append(got, fmt.Sprint(r.ID, " ", r.User, " ", r.Account, " ", r.State, " ", r.CPUs, " ", place, " ",
			r.Wait != nil))
	}
	want := []string{
		crowded + " chloe physics PENDING 2 1 true", nice + "_[1-3] chloe physics PENDING 2 2 true",
		last + " chloe physics PENDING 2 5 true", running + " bruno bio RUNNING 2 - true",
	}
	// Backfill raises a pending job's count of CPUs once it has tried it on whole nodes.
	if text := strings.ReplaceAll(strings.Join(got, "\n"), "PENDING 16", "PENDING 2"); text != strings.Join(want, "\n") ||
		listed.Rows[0].Name != hostile {
		t.Errorf("got:\n%s\nwant:\n%s\nfirst name: %q", text, strings.Join(want, "\n"), listed.Rows[0].Name)
	}
	if table := c.Sfit(t, "ana", "queue", "-a").Stdout; strings.Contains(table, "\x1b") ||
		strings.Contains(table, "\n999") {
		t.Errorf("a job's name reached the output raw: %q", table)
	}
}

func (c cluster) testLimits(t *testing.T) {
	first := c.hold(t, "ana", "-q", "tight", "-n2", "-L", "matlab:2")
	behind := c.Submit(t, "ana", "true", "-q", "tight", "-n2")
	never := c.Submit(t, "bruno", "true", "-q", "tight", "-n4")
	long := c.Submit(t, "bruno", "true", "-q", "tight", "-t", "3:00:00")
	licensed := c.Submit(t, "chloe", "true", "-L", "matlab")
	tooLong := c.Submit(t, "chloe", "true", "-t", "3-0")

	c.why(t, "ana", behind, "QOSMaxCpuPerUserLimit", true, "hold 2 of 3 CPUs", "1 CPU over", "Job "+first+" ends by")
	c.apply(t, "bruno", c.why(t, "bruno", never, "QOSMaxCpuPerUserLimit", false, "even with nothing else running"),
		"QOS=normal")
	c.apply(t, "bruno", c.why(t, "bruno", long, "QOSMaxWallDurationPerJobLimit", false, "1h over the 2h"),
		"TimeLimit=02:00:00")
	c.why(t, "chloe", licensed, "Licenses", true, "1 matlab licence", "0 of 2")
	c.apply(t, "chloe", c.why(t, "chloe", tooLong, "PartitionTimeLimit", false, "3d is 1d over the 2d"), "Partition=smt")
	for _, id := range []string{never, long, tooLong} {
		c.await(t, id, "COMPLETED")
	}

	c.control(t, "update", "PartitionName=cpu", "MaxNodes=1")
	t.Cleanup(func() { c.control(t, "update", "PartitionName=cpu", "MaxNodes=UNLIMITED") })
	tooWide := c.Submit(t, "chloe", "true", "-N2")
	c.why(t, "chloe", tooWide, "PartitionNodeLimit", false, "2 nodes", "at most 1")
}

func (c cluster) testFactors(t *testing.T) {
	c.manage(t, "add qos dear UsageFactor=10 MaxWall=50 Flags=UsageFactorSafe")
	c.manage(t, "add qos half")
	hasLimitFactor := lab.Release(t) >= 2108
	if hasLimitFactor {
		c.manage(t, "modify qos half set LimitFactor=0.5")
	}
	c.manage(t, "modify user chloe set QOS+=dear,half MaxTRES=cpu=5")
	t.Cleanup(func() { c.manage(t, "modify user chloe set QOS=normal MaxTRES=cpu=-1") })
	lab.Eventually(t, "the controller knows the QOS", func() bool {
		return lab.Capture(t, c.Command("chloe", "sbatch", "--test-only", "-q", "half", "-t1", "--wrap=true")).Code == 0
	})
	dear := c.Submit(t, "chloe", "true", "-q", "dear", "-t", "6")
	if hasLimitFactor {
		wide := c.Submit(t, "chloe", "true", "-q", "half", "-c", "3")
		c.why(t, "chloe", wide, "AssocMaxCpuPerJobLimit", false, "1 CPU over the 2 CPUs",
			"cpu=5, times the QOS's LimitFactor of 0.5")
	}
	c.apply(t, "chloe", c.why(t, "chloe", dear, "QOSMaxWallDurationPerJobLimit", false, "10m over the 50m"),
		"TimeLimit=00:05:00")
	c.await(t, dear, "COMPLETED")
}

func (c cluster) testNodes(t *testing.T) {
	c.control(t, "create", "reservation", "ReservationName=upgrade", "StartTime=now+2hours", "Duration=60", "Users=root",
		"Flags=maint", "Nodes=ht1")
	c.control(t, "create", "reservation", "ReservationName=course", "StartTime=now+5hours", "Duration=60", "Users=ana",
		"Nodes=n1")
	c.control(t, "update", "NodeName=g1", "State=DRAIN", "Reason=new fan")
	maintenance := c.Submit(t, "ana", "true", "-p", "smt", "-t", "4:00:00")
	reserved := c.Submit(t, "ana", "true", "--reservation=course")
	drained := c.Submit(t, "chloe", "true", "-p", "gpu", "-w", "g1")

	c.apply(t, "ana", c.why(t, "ana", maintenance, "ReqNodeNotAvail, Reserved", true, "maintenance (upgrade)",
		"time limit of 4h"), "TimeLimit=01:")
	c.apply(t, "ana", c.why(t, "ana", reserved, "Reservation", true, "reservation course (nodes n1), which begins at"),
		"ReservationName=")
	c.why(t, "chloe", drained, "ReqNodeNotAvail", false, "g1 (drained: new fan)")
	c.await(t, maintenance, "COMPLETED")
	c.await(t, reserved, "COMPLETED")

	c.control(t, "update", "NodeName=g1", "State=RESUME")
	c.control(t, "update", "PartitionName=smt", "State=DOWN")
	off := c.Submit(t, "ana", "true", "-p", "smt")
	c.apply(t, "ana", c.why(t, "ana", off, "PartitionDown", false, "smt is switched off"), "Partition=cpu")
	c.await(t, off, "COMPLETED")
	c.control(t, "delete", "ReservationName=course")
	c.control(t, "delete", "ReservationName=upgrade")

	// Slurm prints a sentence in the place of QOSNotAllowed.
	refused := c.Submit(t, "ana", "true", "-p", "smt")
	c.control(t, "update", "PartitionName=smt", "AllowQos=tight", "State=UP")
	c.apply(t, "ana", c.why(t, "ana", refused, "Job's QOS not permitted", false, "which takes only tight"), "QOS=tight")
	c.await(t, refused, "COMPLETED")
}
