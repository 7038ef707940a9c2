package advice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func ownScores(jobs past, pilots int) (memory, limit advice.Score) {
	results := advice.Backtest(jobs, plain, pilots).Results
	return results[0].Score, results[len(results)/2].Score
}

func TestNothingIsCutWithoutARunOfItsOwn(t *testing.T) {
	others := runs(30, made{name: "other"})
	if a := others.adviseScript(t, plain, "-c4 --mem=32G -t 1-0"); a.Verdict() != advice.TooLittleEvidence {
		t.Errorf("a script that never ran got %q", a.Sbatch())
	}
	failedStep := others.then(3, made{tasks: 1})
	for _, j := range failedStep[30:] {
		j.Steps[0].State = job.Failed
	}
	for name, p := range map[string]past{
		"not found":     others.then(1, made{state: job.Failed, takes: time.Millisecond, unsampled: true}),
		"crash":         others.then(3, made{state: job.Failed, busy: 1}),
		"cancelled":     others.then(3, made{state: job.Cancelled, busy: 1}),
		"a failed step": failedStep,
	} {
		if a := p.advise(plain); a.Verdict() != advice.TooLittleEvidence || a.Sbatch() != "" {
			t.Errorf("%s: got %s, %q", name, a.Verdict(), a.Sbatch())
		}
	}
}

func TestANewInputKillsFewOfABurstAndStopsTheCuts(t *testing.T) {
	grown := made{peak: 20 * gib, takes: 15 * hour}
	for name, p := range map[string]past{
		"jobs":  runs(30, made{}).burst(500, grown),
		"array": runs(30, made{}).array(slices.Repeat([]made{grown}, 500)...),
	} {
		memory, limit := ownScores(p, 0)
		if memory.Killed == 0 || memory.Killed > 30 || limit.Killed == 0 || limit.Killed > 30 {
			t.Errorf("%s: %d were killed for memory, and %d for time", name, memory.Killed, limit.Killed)
		}
		a := p.then(30, made{name: "other"}).advise(plain)
		if a.Sbatch() != "" || !slices.Contains(noteCodes(a), "budget_spent") {
			t.Errorf("%s: afterwards, got %q with notes %v", name, a.Sbatch(), noteCodes(a))
		}
	}
}

func TestRunsThatHaveNotEndedCount(t *testing.T) {
	waiting := runs(30, made{}).burst(40, made{state: job.Pending, unsampled: true})
	if a := waiting.advise(plain); a.Sbatch() != "" || !slices.Contains(noteCodes(a), "unconfirmed") {
		t.Errorf("with 40 waiting, got %q with notes %v", a.Sbatch(), noteCodes(a))
	}
	if a := waiting.then(1, made{}).advise(plain); a.Verdict() != advice.Lower {
		t.Errorf("once a later one has completed, got %s", a.Verdict())
	}
	a := runs(30, made{}).then(1, made{state: job.Running, takes: 9 * hour}).advise(plain)
	if a.Time.Advised.Or(0) < 10*hour || !a.Time.AllowsMore {
		t.Errorf("one has run for 9 hours, yet got %q", a.Sbatch())
	}
	a = runs(30, made{}).array(slices.Repeat([]made{{}}, 200)...).advise(plain)
	if a.Verdict() != advice.Lower || !slices.Contains(noteCodes(a), "try_first") {
		t.Errorf("a large array got %q with notes %v", a.Sbatch(), noteCodes(a))
	}
}

func TestAdviceCoversEveryRunAndSaysWhatItRestsOn(t *testing.T) {
	a := runs(1, made{peak: 12 * gib}).then(99, made{}).advise(plain)
	size := a.MemoryPerNode
	if a.Used.MemoryPerNode.Or(0) != 12*gib || size.Most.Or(0) != 12*gib || size.Advised.Or(0) < 13*gib ||
		size.Verdict != advice.Lower || size.Outliers != 1 || size.Submissions != 100 {
		t.Errorf("got %+v, with %+v used", size, a.Used)
	}
}

func TestAMarginIsThePlainRuleWithItsRecord(t *testing.T) {
	options := advice.Options{Margin: units.Known[units.Ratio](0.2)}
	a := runs(5, made{}).then(1, made{peak: 5 * gib}).advise(options)
	if a.Sbatch() != "--mem=6200M --time=02:24:00" || a.Record.Memory.Killed != 1 || a.Record.Time.Killed != 0 {
		t.Errorf("got %q, with the record %+v", a.Sbatch(), a.Record)
	}
	if a = runs(5, made{peak: 29 * gib, takes: 20 * hour}).advise(options); a.Sbatch() != "--mem=35G" {
		t.Errorf("a request within the margin got %q", a.Sbatch())
	}
}

func TestPilotsSizeTheRestAsTheBacktestDoes(t *testing.T) {
	tasks := past{}.array(slices.Repeat([]made{{peak: 3200 * mib}}, 30)...)
	a := advice.Learn(nil, plain).FromPilots(tasks[:3], tasks[3], 27)
	if size := a.Memory().Or(0); a.Pilots != 3 || size > 32*gib/3 || size < 4*gib || a.Time.Verdict != advice.Lower {
		t.Errorf("tasks that use a tenth got %q", a.Sbatch())
	}
	replay := advice.Backtest(tasks, plain, 3)
	for i, told := range replay.Jobs {
		if i < 3 && told.Memory.IsKnown() || i >= 3 && (told.Memory != a.Memory() || told.TimeLimit != a.Time.Advised) {
			t.Errorf("task %d was told %v and %v, beside %q", i+1, told.Memory, told.TimeLimit, a.Sbatch())
		}
	}
	if replay.Delay.Jobs != 27 || replay.Delay.Median.Or(0) != 2*hour {
		t.Errorf("got the delay %+v", replay.Delay)
	}
	if many := advice.Learn(nil, plain).FromPilots(tasks[:3], tasks[3], 3000); many.Memory().Or(0) <= a.Memory().Or(0) {
		t.Errorf("3,000 tasks got %q, and 27 got %q", many.Sbatch(), a.Sbatch())
	}
}

func TestPilotsThatDoNotComplete(t *testing.T) {
	from := func(pilots ...made) advice.Advice {
		tasks := past{}.array(append(pilots, made{state: job.Pending})...)
		return advice.Learn(nil, plain).FromPilots(tasks[:len(pilots)], tasks[len(pilots)], 20)
	}
	if a := from(made{state: job.Failed}, made{state: job.Failed}); a.Pilots != 0 || a.Sbatch() != "" {
		t.Errorf("after crashes, got %q from %d pilots", a.Sbatch(), a.Pilots)
	}
	if a := from(made{}, made{state: job.OutOfMemory}); a.Memory().Or(0) != 48*gib {
		t.Errorf("after a kill, got %q", a.Sbatch())
	}
}

func TestTheBacktestOfCPUs(t *testing.T) {
	// The second run saves 3 CPUs for 2 hours. The third was parallel, and would have taken 4 times its 7 hours.
	p := runs(2, made{busy: 1}).then(1, made{takes: 7 * hour})
	got := advice.Backtest(p[:2], plain, 0).CPUs
	if got.Advised != 1 || got.Killed != 0 || got.Saved().Hours() != 6 {
		t.Errorf("got %+v", got)
	}
	if got = advice.Backtest(p, plain, 0).CPUs; got.Advised != 2 || got.Killed != 1 || got.Saved().Hours() >= 6 {
		t.Errorf("with the parallel run, got %+v", got)
	}
}
