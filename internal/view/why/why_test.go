package why_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

var now = time.Date(2026, 3, 18, 14, 0, 0, 0, time.Local)

// waiting is a job of 8 CPUs for a day.
func waiting(number job.Number, reason sched.Reason) *sched.Entry {
	return &sched.Entry{
		ID: job.ID{Number: number}, Raw: number, User: "ana", Account: "bio", Partition: "cpu", QOS: "normal",
		State: job.Pending, Reason: reason,
		Priority: units.Known(100), Submit: now.Add(-time.Hour), Eligible: now.Add(-time.Hour),
		TimeLimit: units.Known(units.Day),
		Resources: job.Resources{
			CPUs: units.Known(8), Nodes: units.Known(1), GPUs: units.Known(0), Memory: units.Known(4 * units.GiB),
		},
		TRES: "cpu=8,mem=4G,node=1",
	}
}

func withID(e *sched.Entry, text string) *sched.Entry {
	var err error
	e.ID, err = job.ParseID(text)
	if err != nil {
		panic(err)
	}
	return e
}

func running(number job.Number) *sched.Entry {
	e := waiting(number, "None")
	e.State, e.Start, e.End, e.Elapsed = job.Running, now.Add(-time.Hour), now.Add(23*time.Hour), units.Known(time.Hour)
	return e
}

// told is all of an explanation as one text, with its verdict first.
func told(x queue.Explanation) string {
	text := "unsure: "
	if value, known := x.Outlook.WillStart().Get(); known {
		text = fmt.Sprint(value, ": ")
	}
	text += why.Text(x)
	for _, remedy := range x.Remedies {
		text += " <" + strings.Join(remedy.Command, " ") + ">"
	}
	return text
}

func expect(t *testing.T, x queue.Explanation, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(told(x), part) == absent {
			t.Errorf("%q: present is %v in:\n%s", part, absent, told(x))
		}
	}
}

func figure(limit, used limits.Amount) limits.Figure {
	return limits.Figure{Limit: units.KnownIf(limit, limit >= 0), Used: units.KnownIf(used, used >= 0)}
}

func limited(policy limits.Policy, qos *limits.QOS) *queue.Situation {
	policy.IsEnforced, policy.CountsUse, qos.Name, qos.Flags = true, true, "normal", append(qos.Flags, "")
	return &queue.Situation{
		Now: now, Limits: &quota.Rules{Policy: policy, Records: &limits.Records{QOS: []*limits.QOS{qos}}},
	}
}

func TestOverBudget(t *testing.T) {
	safe := limits.Policy{IsSafe: true}
	for _, c := range []struct {
		name                string
		policy              limits.Policy
		limit, used, booked limits.Amount
		want                []string
	}{
		{"larger than all of it", safe, 944, 1, 0, []string{"false: ", "larger than the whole", "TimeLimit=01:57:00>"}},
		{"one minute left", safe, 944, 943, 0, []string{"false: ", "1 core-minute of 15.7 core-hours left", "!TimeLimit"}},
		{"never renewed", safe, 20000, 12000, 0,
			[]string{"false: ", "58.7 core-hours too much", "raises the quota", "TimeLimit=16:40:00>"}},
		{"booked by running jobs", safe, 20000, 2000, 10000,
			[]string{"unsure: ", "may still use 167 core-hours", "TimeLimit=16:40:00>"}},
		// 16,962 minutes must halve once to leave room for 11,520.
		{"decays", limits.Policy{IsSafe: true, HalfLife: 7 * units.Day}, 20000, 16962, 0,
			[]string{"true: ", "decays", "(in 7d)"}},
		{"is reset", limits.Policy{IsSafe: true, Reset: "MONTHLY"}, 20000, 19000, 0,
			[]string{"true: ", "reset, at 2026-04-01 00:00"}},
		{"not safe", limits.Policy{Reset: "YEARLY"}, 944, 950, 0,
			[]string{"true: ", "0 of 15.7", "2027-01-01", "!must fit whole", "!TimeLimit"}},
		{"has room again", safe, 20000, 100, 0, []string{"unsure: ", "By these figures it fits"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := limited(c.policy, &limits.QOS{Figures: limits.Figures{
				{Kind: limits.GrpTRESMins, Resource: limits.CPU}:    figure(c.limit, c.used),
				{Kind: limits.GrpTRESRunMins, Resource: limits.CPU}: figure(-1, c.booked),
			}})
			expect(t, s.Explain(waiting(7, "QOSGrpCPUMinutesLimit")), c.want...)
		})
	}
}

func TestTheTimeOnOfferFitsEveryLimit(t *testing.T) {
	qos := &limits.QOS{UsageFactor: units.Known(2.0), Figures: limits.Figures{
		{Kind: limits.GrpTRESMins, Resource: limits.CPU}: figure(4800, 0),
	}}
	offer := func() queue.Explanation {
		return limited(limits.Policy{IsSafe: true}, qos).Explain(waiting(7, "QOSGrpCPUMinutesLimit"))
	}
	expect(t, offer(), "TimeLimit=10:00:00")
	qos.Flags = []string{"UsageFactorSafe"}
	expect(t, offer(), "TimeLimit=05:00:00", "usage factor of 2")
	qos.Figures[limits.Key{Kind: limits.MaxWallPJ, Resource: limits.Wall}] = figure(90, -1)
	expect(t, offer(), "TimeLimit=00:45:00")
}

func TestUsageFactorSafeScalesWallTimeToo(t *testing.T) {
	for kind, reason := range map[limits.Kind]sched.Reason{
		limits.GrpWall: "QOSGrpWallLimit", limits.MaxWallPJ: "QOSMaxWallDurationPerJobLimit",
	} {
		s := limited(limits.Policy{IsSafe: true}, &limits.QOS{
			Flags: []string{"UsageFactorSafe"}, UsageFactor: units.Known(10.0),
			Figures: limits.Figures{{Kind: kind, Resource: limits.Wall}: figure(3000, 0)},
		})
		expect(t, s.Explain(waiting(7, reason)), "false: ", "1d, times the QOS's usage factor of 10", "TimeLimit=05:00:00")
	}
}

func TestAQOSMayLiftThePartitionsTimeLimit(t *testing.T) {
	for flag, want := range map[string]string{"": "TimeLimit=01:00:00", "PartitionTimeLimit": "TimeLimit=10:00:00"} {
		s := limited(limits.Policy{}, &limits.QOS{
			Flags: []string{flag}, Figures: limits.Figures{{Kind: limits.MaxWallPJ, Resource: limits.Wall}: figure(600, -1)},
		})
		s.Facts.Partitions = []cluster.Partition{{Name: "cpu", MaxTime: units.Known(time.Hour)}}
		expect(t, s.Explain(waiting(7, "QOSMaxWallDurationPerJobLimit")), want)
	}
}

func TestWhatANodeKeepsForItselfIsNotFree(t *testing.T) {
	s := &queue.Situation{Now: now, NodeStates: []cluster.NodeStatus{{
		Name: "n1", Partitions: []string{"cpu"}, CPUs: units.Known(6), Memory: units.Known(16 * units.GiB),
		SystemMemory:    2 * units.GiB,
		AllocatedMemory: units.Known(12 * units.GiB),
	}}}
	expect(t, s.Explain(waiting(7, "Resources")), "2 GiB of 14 GiB")
}

func TestUnknownFlagsGiveNoPromise(t *testing.T) {
	qos := &limits.QOS{Figures: limits.Figures{{Kind: limits.GrpTRESMins, Resource: limits.CPU}: figure(20000, 19000)}}
	s := limited(limits.Policy{IsSafe: true, HalfLife: units.Day}, qos)
	qos.Flags = nil
	expect(t, s.Explain(waiting(7, "QOSGrpCPUMinutesLimit")), "unsure: ", "NoDecay")
}

func TestALimitBehindAnotherReason(t *testing.T) {
	s := limited(limits.Policy{IsSafe: true}, &limits.QOS{Figures: limits.Figures{
		{Kind: limits.GrpTRESMins, Resource: limits.CPU}: figure(944, 1),
		{Kind: limits.GrpTRES, Resource: limits.CPU}:     figure(8, 8),
	}})
	e := waiting(7, "Priority")
	expect(t, s.Explain(e), "unsure: ", "there is another", "even when its turn comes", "TimeLimit=01:57:00")
	e.TimeLimit = units.Known(time.Hour)
	expect(t, s.Explain(e), "true: ", "!there is another")
}

func TestAGRESReasonFindsTheResourceThatBlocks(t *testing.T) {
	e := waiting(7, "QOSGrpGRES")
	e.TRES += ",gres/gpu=2,gres/gpu:a100=2"
	s := limited(limits.Policy{}, &limits.QOS{Figures: limits.Figures{
		{Kind: limits.GrpTRES, Resource: limits.GPU}:      figure(16, 3),
		{Kind: limits.GrpTRES, Resource: "gres/gpu:a100"}: figure(4, 3),
	}})
	expect(t, s.Explain(e), "true: ", "3 of 4 a100 GPUs", "1 a100 GPU over")
}

func TestARemedyNeverReachesRunningTasks(t *testing.T) {
	rest, task := withID(waiting(7, "JobHeldUser"), "7_[3-9:2,20-30%4]"), withID(running(8), "7_1")
	expect(t, (&queue.Situation{Now: now, Queue: []*sched.Entry{rest}, Cluster: "beta"}).Explain(rest),
		"<scontrol -M beta release 7>")
	expect(t, (&queue.Situation{Now: now, Queue: []*sched.Entry{rest, task}}).Explain(rest),
		"<scontrol release 7_[3,5,7,9,20-30]>")
}

func TestDependencies(t *testing.T) {
	dependent := func(number job.Number, list string) *sched.Entry {
		e := waiting(number, "Dependency")
		e.Dependency = list
		return e
	}
	others := []*sched.Entry{
		running(1), waiting(2, "JobHeldAdmin"), dependent(3, "afterok:2(unfulfilled)"), dependent(4, "after:5(unfulfilled)"),
		dependent(5, "after:4(unfulfilled)"),
	}
	ended := []*job.Job{
		{ID: job.ID{Number: 6, Kind: job.Task, Index: 1}, Raw: 60, State: job.Completed},
		{ID: job.ID{Number: 6, Kind: job.Task, Index: 2}, Raw: 6, State: job.Timeout},
	}
	for list, want := range map[string][]string{
		"after:1+30(unfulfilled)":                       {"true: ", "job 1 to start, and then for 30 minutes", "(in 23h)"},
		"afterok:3(unfulfilled)":                        {"false: ", "sees to job 3", "<sfit why 3>"},
		"afterok:2(unfulfilled)?afterok:1(unfulfilled)": {"true: ", "Any one of its 2"},
		"afterok:1(unfulfilled),afterok:6_*(failed)":    {"false: ", "job 6_2 ended as TIMEOUT", "Dependency=afterok:1>"},
		"afterok:6_*(failed)?afterok:1(unfulfilled)":    {"true: "},
		"afterok:99(failed)":                            {"false: ", "but that job did not", "<scancel 9>"},
		"after:4(unfulfilled)":                          {"unsure: "},
		"singleton(unfulfilled)":                        {"false: ", "same name", "held by an administrator"},
	} {
		e := dependent(9, list)
		expect(t, (&queue.Situation{Now: now, Queue: append(others[:len(others):len(others)], e), Ended: ended}).Explain(e),
			want...)
	}
}

func TestAComponentWaitsWithTheOthers(t *testing.T) {
	first, second := withID(waiting(7, "PartitionDown"), "7+0"), withID(waiting(8, "None"), "7+1")
	expect(t, (&queue.Situation{Now: now, Queue: []*sched.Entry{first, second}}).Explain(second), "false: ",
		"7+0 waits: partition is down")
}

func TestUnknownReasonIsShownAsGiven(t *testing.T) {
	expect(t, (&queue.Situation{Now: now}).Explain(waiting(7, "SiteRule, 2")), "unsure: ", `"SiteRule, 2"`)
}

func TestAnEstimateIsLeftOutForAJobThatWillNotStart(t *testing.T) {
	for reason, want := range map[sched.Reason]bool{"Priority": true, "PartitionDown": false} {
		e := waiting(7, reason)
		e.Start = now.Add(time.Hour)
		if x := (&queue.Situation{Now: now}).Explain(e); x.Estimate.IsZero() == want {
			t.Errorf("%s: estimate %v", reason, x.Estimate)
		}
	}
}

func TestNodesOutOfService(t *testing.T) {
	s := &queue.Situation{
		Now: now, Facts: cluster.Facts{Partitions: []cluster.Partition{{
			Name: "cpu", Settings: map[string]string{"Nodes": "n[1-3]"},
		}}},
		NodeStates: []cluster.NodeStatus{
			{Name: "n1", Base: "IDLE"}, {Name: "n2", Base: "DOWN", Reason: "power"},
			{Name: "n3", Base: "DOWN", Reason: "power"}, {Name: "g1", Base: "DOWN"},
		},
	}
	e := waiting(7, "ReqNodeNotAvail, UnavailableNodes:n[2-3]")
	expect(t, s.Explain(e), "true: ", "n[2-3] (down: power)", "!g1")
	e.Nodes = units.Known(2)
	expect(t, s.Explain(e), "false: ", "brings nodes back")
}

func TestPlaces(t *testing.T) {
	array, both, reserved, urgent := withID(waiting(1, "Priority"), "1_[1-10]"), waiting(2, "Priority"),
		waiting(3, "Resources"), waiting(4, "Priority")
	both.Partition, reserved.Reservation, urgent.Priority = "cpu,smt", "course", units.Known(900)
	entries := []*sched.Entry{
		running(9), waiting(8, "QOSGrpCPUMinutesLimit"), waiting(7, "Dependency"), waiting(6, "PartitionTimeLimit"),
		waiting(5, "QOSMaxJobsPerUserLimit"), urgent, reserved, both, array,
	}
	places := func(isWhole bool) (text string) {
		for _, r := range queue.List(entries, isWhole, &job.Filter{}, now) {
			text += fmt.Sprint(r.Raw, ":", r.Place.Or(queue.Place{}), " ")
		}
		return text
	}
	want := "3:{cpu 1 14} 4:{cpu 2 14} 1:{cpu 3 14} 5:{cpu 14 14} 2:{smt 1 1} 6:{ 0 0} 7:{ 0 0} 8:{ 0 0} 9:{ 0 0} "
	if got := places(true); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := places(false); strings.Contains(got, "cpu") {
		t.Errorf("with jobs hidden there are no places: %s", got)
	}
}

func TestSimilarWaits(t *testing.T) {
	var started []*job.Job
	add := func(id job.ID, partition string, cpus, gpus, minutes int) {
		started = append(started, &job.Job{
			ID: id, Partition: partition, State: job.Completed, Submit: now.Add(-units.Day), Eligible: now,
			Start:     now.Add(time.Duration(minutes) * time.Minute),
			Allocated: job.Resources{CPUs: units.Known(cpus), GPUs: units.Known(gpus)},
		})
	}
	similar := func() *queue.SimilarWaits {
		return (&queue.Situation{Now: now, Started: started}).Explain(waiting(7, "Priority")).Similar
	}
	for task := range 100 {
		add(job.ID{Number: 20, Kind: job.Task, Index: uint32(task)}, "cpu", 8, 0, 10+task)
	}
	add(job.ID{Number: 21}, "gpu", 8, 0, 999)
	add(job.ID{Number: 22}, "cpu", 17, 0, 999)
	add(job.ID{Number: 23}, "cpu", 8, 1, 999)
	if got := similar(); got != nil {
		t.Errorf("one array is too little to go by: %+v", got)
	}
	for i := 1; i <= 9; i++ {
		add(job.ID{Number: job.Number(30 + i)}, "cpu", 4+i, 0, i)
	}
	if got, want := *similar(), (queue.SimilarWaits{
		Count: 10, LeastCPUs: 4, MostCPUs: 16, Median: 5 * time.Minute, P90: 9 * time.Minute,
	}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
