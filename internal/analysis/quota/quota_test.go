package quota_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/meter"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

var (
	now     = time.Date(2026, 3, 18, 0, 0, 0, 0, time.UTC) // a Wednesday
	cpuTime = limits.Key{Kind: limits.GrpTRESMins, Resource: limits.CPU}
)

func init() { time.Local = time.UTC }

func known(amount limits.Amount) units.Maybe[limits.Amount] { return units.Known(amount) }

func TestMinutesAreNotHours(t *testing.T) {
	q := quota.Quota{Key: cpuTime, Scope: quota.OfQOS, Name: "annual", Limit: 944, Used: known(943)}
	if got, want := why.LimitSummary(&q), "QOS annual: 1 core-minute of 15.7 core-hours left"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := (limits.Key{Kind: limits.GrpTRESMins, Resource: limits.Memory}).Format(1024 * 120); got != "2 GiB-hours" {
		t.Errorf("memory is MiB-minutes: %s", got)
	}
}

func TestForecast(t *testing.T) {
	week := 7 * units.Day
	for _, c := range []struct {
		name             string
		policy           limits.Policy
		used, held, pace limits.Amount
		outlook          quota.Outlook
		days             float64
	}{
		{"a ledger", limits.Policy{}, 400, 100, 20, quota.RunningOut, 30},
		{"safe stops jobs earlier", limits.Policy{IsSafe: true}, 400, 100, 20, quota.RunningOut, 25},
		{"spent", limits.Policy{}, 1000, 0, 20, quota.Spent, 0},
		{"booked", limits.Policy{IsSafe: true}, 900, 100, 0, quota.Spent, 0},
		{"idle", limits.Policy{}, 400, 0, 0, quota.Idle, -1},
		{"a trickle", limits.Policy{}, 400, 0, 1e-9, quota.Lasts, -1},
		{"decay wins", limits.Policy{HalfLife: week}, 900, 0, 90, quota.LevelsOff, -1},
		{"reset comes first", limits.Policy{Reset: "MONTHLY"}, 400, 0, 20, quota.ResetsFirst, -1},
		{"runs out before the reset", limits.Policy{Reset: "MONTHLY"}, 900, 0, 20, quota.RunningOut, 5},
		{"and in the period after it", limits.Policy{Reset: "MONTHLY"}, 0, 0, 50, quota.RunningOut, 14 + 20},
	} {
		q := quota.Quota{
			Key: cpuTime, Policy: c.policy, Limit: 1000, Used: known(c.used), Committed: known(c.held), Pace: known(c.pace),
		}
		var want time.Time
		if c.days >= 0 {
			want = now.Add(time.Duration(c.days * float64(units.Day)))
		}
		q.Forecast(now)
		if q.Outlook != c.outlook || !q.RunsOut.Equal(want) {
			t.Errorf("%s: %s at %v, want %s at %v", c.name, q.Outlook, q.RunsOut, c.outlook, want)
		}
	}
}

func TestForecastWithDecayAgreesWithSlurmsSteps(t *testing.T) {
	const step, halfLife = 5 * time.Minute, 7 * units.Day
	q := quota.Quota{
		Key: cpuTime, Policy: limits.Policy{HalfLife: halfLife}, Limit: 1000, Used: known(300), Pace: known(130),
	}
	q.Forecast(now)
	at := now
	for used := 300.0; used < 1000; at = at.Add(step) {
		used = used*math.Exp2(-float64(step)/float64(halfLife)) + 130*float64(step)/float64(units.Day)
	}
	if q.RunsOut.Sub(at).Abs() > time.Hour {
		t.Errorf("forecast %v, stepped %v", q.RunsOut, at)
	}
}

func TestUnknownPaceGivesNoDate(t *testing.T) {
	q := quota.Quota{Key: cpuTime, Limit: 1000, Used: known(300)}
	q.Forecast(now)
	if q.Outlook != "" || !q.RunsOut.IsZero() {
		t.Errorf("%q at %v", q.Outlook, q.RunsOut)
	}
}

func TestResets(t *testing.T) {
	for period, want := range map[limits.ResetPeriod]string{
		"DAILY": "2026-03-19", "WEEKLY": "2026-03-22", "MONTHLY": "2026-04-01", "QUARTERLY": "2026-04-01",
		"YEARLY": "2027-01-01",
		"NONE":   "0001-01-01", "NOW": "0001-01-01",
	} {
		if got := period.Next(now).Format(time.DateOnly); got != want {
			t.Errorf("%s: got %s, want %s", period, got, want)
		}
	}
	if got := limits.ResetPeriod("QUARTERLY").Next(time.Date(2026, 10, 1, 0, 0, 0, 0,
		time.UTC)); got.Format(time.DateOnly) != "2027-01-01" {
		t.Errorf("the last quarter ends at %v", got)
	}
}

func set(kind limits.Kind, limit limits.Amount) limits.Figures {
	return limits.Figures{{Kind: kind, Resource: limits.CPU}: {Limit: known(limit), Used: known(1)}}
}

func site() *quota.Rules {
	return &quota.Rules{
		Policy: limits.Policy{HalfLife: units.Day}, PartitionQOS: map[string]string{"gpu": "part"},
		Records: &limits.Records{
			Associations: []*limits.Association{
				{Account: "root", Figures: set(limits.GrpTRESMins, 1)},
				{Account: "life", Parent: "root", Figures: set(limits.MaxTRESPJ, 2)},
				{Account: "bio", Parent: "life", Figures: set(limits.GrpTRESMins, 3)},
				{Account: "physics", Parent: "root", Figures: set(limits.GrpTRES, 4)},
				{Account: "bio", User: "ana", QOS: []string{"grant", "over"}, Figures: set(limits.MaxTRESPJ, 5)},
			},
			QOS: []*limits.QOS{
				{Name: "grant", Flags: []string{"NoDecay"}, UsageFactor: units.Known(2.0), Figures: set(limits.GrpTRESMins, 6)},
				{Name: "over", Flags: []string{"OverPartQOS"}, Figures: set(limits.MaxTRESPJ, 7)},
				{Name: "part", Figures: set(limits.MaxTRESPJ, 8)},
				{Name: "closed", Figures: set(limits.GrpTRES, 9)},
			},
		},
	}
}

func TestWhichLimitsBind(t *testing.T) {
	r := site()
	for want, quotas := range map[string][]quota.Quota{
		"5[over part] 3[grant] 1[grant] 6 7 8": r.ForUser("ana", nil),
		"3 1":                                  r.ForAccounts([]string{"bio"}),
		"5 3 1":                                r.ForJob("ana", "bio", "cpu", "normal"),
		"8 6":                                  r.ForJob("ana", "bio", "gpu", "grant"),
		"7 3 1":                                r.ForJob("ana", "bio", "gpu", "over"),
	} {
		var got []string
		for _, q := range quotas {
			got = append(got, strings.TrimSuffix(fmt.Sprint(q.Limit)+fmt.Sprint(q.ExceptQOS), "[]"))
			if (q.Policy.HalfLife == 0) != (q.Name == "grant") {
				t.Errorf("NoDecay spares its own QOS alone: %+v", q)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// ran is a job of 10 CPUs that started so many days ago, and still runs if it has not had its days.
func ran(account, qos string, ago, days time.Duration) *job.Job {
	j := &job.Job{
		Account: account, QOS: qos, State: job.Completed, Start: now.Add(-ago * units.Day),
		End:     now.Add((days - ago) * units.Day),
		Elapsed: units.Known(min(days, ago) * units.Day), TimeLimit: units.Known(days * units.Day),
		Allocated: job.Resources{CPUs: units.Known(10)},
	}
	if days > ago {
		j.State, j.End = job.Running, time.Time{}
	}
	return j
}

func measure(m *meter.Meter, jobs ...*job.Job) {
	meters := meter.Together([]*meter.Meter{m})
	var sums []*usage.Summary
	for _, request := range meters.Requests() {
		sums = append(sums, usage.New(request))
	}
	for _, j := range jobs {
		for _, summary := range sums {
			summary.Add(j)
		}
		if j.State.IsActive() {
			meters.AddRunning(j)
		}
	}
	meters.Finish(sums)
}

const tenCPUDays = 10 * 24 * 60

func TestPace(t *testing.T) {
	q := quota.Quota{Key: cpuTime, Scope: quota.OfAccount, Name: "life"}
	suspended := ran("bio", "normal", 6, 2)
	suspended.Elapsed, suspended.Suspended = units.Known(units.Day), units.Known(units.Day)
	// One day inside the window, one of two not suspended, one charged double, and two so far.
	measure(meter.OfLimit(site(), &q, 10*units.Day, now),
		ran("bio", "normal", 12, 3), suspended, ran("life", "grant", 3, 1), ran("bio", "normal", 2, 5),
		ran("physics", "normal", 5, 1),
	)
	if q.Pace != known(6*tenCPUDays/10) {
		t.Errorf("pace %v", q.Pace)
	}

	licence := quota.Quota{
		Key: limits.Key{Kind: limits.GrpTRESMins, Resource: "license/matlab"}, Scope: quota.OfQOS, Name: "grant",
	}
	measure(meter.OfLimit(site(), &licence, units.Day, now), ran("bio", "grant", 1, 1))
	if licence.Pace.IsKnown() {
		t.Errorf("history does not count licences, so their pace is unknown: %v", licence.Pace)
	}
}

func TestBudget(t *testing.T) {
	allowance := limits.Allowance{
		Name: "atlas", Accounts: []string{"life"}, Resource: limits.CPU, Limit: 10 * tenCPUDays,
		Period: units.Window{Since: now.AddDate(-3, 0, -5)},
	}
	q := quota.OfAllowance(&allowance, now)
	measure(meter.OfBudget(site(), &q, 10*units.Day, now), ran("bio", "grant", 7, 3), ran("bio", "normal", 2, 5), ran("physics", "normal", 3, 1))
	q.Forecast(now)
	got := fmt.Sprint(q.Period.Since.Format(time.DateOnly), q.Used.Or(-1)/tenCPUDays, q.Committed.Or(-1)/tenCPUDays,
		q.Burn, q.RunsOut.Sub(now)/units.Day)
	if want := fmt.Sprint("2026-03-13", 3, 3, []int{129600, 129600, 129600, 115200, 100800},
		time.Duration(14)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	past, future := q.BurnDown(73)
	if len(past) != 1 || len(future) != 72 || past[0] != 0.7 || future[0] != 0.45 || future[71] != 0 {
		t.Errorf("past %v, future %v", past, future)
	}
}

func TestTheUsageFactorMultipliesWallTime(t *testing.T) {
	q := quota.Quota{Key: limits.Key{Kind: limits.GrpWall, Resource: limits.Wall}, Scope: quota.OfQOS, Name: "grant"}
	measure(meter.OfLimit(site(), &q, units.Day, now), ran("bio", "grant", 1, 1))
	if q.Pace != known(2*24*60) {
		t.Errorf("pace %v", q.Pace)
	}
}

func TestThePaceOfEachResource(t *testing.T) {
	a100, v100 := ran("bio", "normal", 1, 1), ran("bio", "normal", 1, 1)
	a100.Allocated = job.Resources{
		CPUs: units.Known(10), Nodes: units.Known(2), Memory: units.Known(units.GiB), GPUs: units.Known(4), GPUType: "a100",
	}
	v100.Allocated = a100.Allocated
	v100.Allocated.GPUs, v100.Allocated.GPUType = units.Known(1), "v100"
	for resource, held := range map[limits.Resource]limits.Amount{
		limits.Node: 4, limits.Memory: 2048, limits.GPU: 5, "gres/gpu:a100": 4, "gres/gpu:h100": 0,
	} {
		q := quota.Quota{Key: limits.Key{Kind: limits.GrpTRESMins, Resource: resource}, Scope: quota.OfAccount, Name: "life"}
		measure(meter.OfLimit(site(), &q, units.Day, now), a100, v100)
		if q.Pace != units.Known(held*24*60) {
			t.Errorf("the pace of %s is %v", resource, q.Pace)
		}
	}
}

func TestLimitFactor(t *testing.T) {
	r := site()
	r.FindAccount("life").Figures = set(limits.GrpTRES, 10)
	r.FindQOS("grant").LimitFactor, r.FindQOS("part").LimitFactor = units.Known(0.5), units.Known(3.0)
	// Time is not scaled, nor a QOS's own limit, and the partition's QOS comes first.
	for partition, want := range map[string]string{"cpu": "[6 2 5]", "gpu": "[8 6 30]"} {
		var got []limits.Amount
		for _, q := range r.ForJob("ana", "bio", partition, "grant") {
			got = append(got, q.Limit)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("in %s: got %v, want %s", partition, got, want)
		}
	}
	if own := r.ForUser("ana", nil)[0]; own.Limit != 5 || fmt.Sprint(own.ExceptQOS) != "[grant over part]" {
		t.Errorf("the unscaled limit must name the QOS in which it does not hold: %+v", own)
	}
}
