package advice_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func drawMade(t *rapid.T) made {
	return made{
		name:   rapid.SampledFrom([]string{"a1", "a2", "b", "wrap"}).Draw(t, "name"),
		memory: rapid.SampledFrom([]units.Bytes{16 * gib, 64 * gib}).Draw(t, "memory"),
		peak:   units.Bytes(rapid.IntRange(1, 4000).Draw(t, "peak")) * mib,
		takes:  time.Duration(rapid.IntRange(1, 600).Draw(t, "takes")) * time.Minute,
		state: rapid.SampledFrom([]job.State{job.Completed, job.Completed, job.Completed, job.Failed, job.Timeout,
			job.OutOfMemory}).Draw(t, "state"),
	}
}

func drawHistory(t *rapid.T) (jobs []*job.Job, plans []made) {
	at := epoch
	for i := range rapid.IntRange(2, 40).Draw(t, "jobs") {
		at = at.Add(time.Duration(rapid.IntRange(0, 4).Draw(t, "gap")) * hour)
		plans = append(plans, drawMade(t))
		jobs = append(jobs, plans[i].job(job.ID{Number: job.Number(i + 1)}, at))
	}
	return jobs, plans
}

func TestChangingTheFutureChangesNoEarlierAdvice(t *testing.T) {
	advised := 0
	rapid.Check(t, func(t *rapid.T) {
		jobs, plans := drawHistory(t)
		now := rapid.SampledFrom(jobs).Draw(t, "present").Submit
		var other []*job.Job
		for i, j := range jobs {
			switch future := drawMade(t); {
			case j.Submit.After(now):
				other = append(other, future.job(j.ID, j.Submit))
			case !j.End.Before(now): // already submitted, but with another outcome
				future.name, future.memory, future.takes = plans[i].name, plans[i].memory, future.takes+now.Sub(j.Submit)
				other = append(other, future.job(j.ID, j.Submit))
			default:
				other = append(other, j)
			}
		}
		slices.Reverse(other)
		before, after := advice.Backtest(jobs, plain, 0).Jobs, advice.Backtest(other, plain, 0).Jobs
		for i, want := range before {
			if got := after[i]; !want.Job.Submit.After(now) && (got.Memory != want.Memory || got.TimeLimit != want.TimeLimit) {
				t.Fatalf("job %s: %v and %v became %v and %v", want.Job.ID, want.Memory, want.TimeLimit, got.Memory, got.TimeLimit)
			} else if !want.Job.Submit.After(now) && want.Memory.IsKnown() {
				advised++
			}
		}
	})
	if advised == 0 {
		t.Error("no job was ever advised, so nothing was compared")
	}
}

func TestTheBacktestGivesTheAdviceThatTheUserWouldHaveSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		jobs, _ := drawHistory(t)
		for _, replayed := range advice.Backtest(jobs, plain, 0).Jobs {
			seen := advice.Learn(asSeenBy(jobs, replayed.Job), advice.Options{KeepCPUs: true}).ForJob(replayed.Job)
			if seen.Memory() != replayed.Memory.Else(replayed.Job.Memory()) ||
				seen.Time.Advised != replayed.TimeLimit.Else(replayed.Job.TimeLimit) {
				t.Fatalf("job %s: advised %q, but replayed %v and %v", replayed.Job.ID, seen.Sbatch(), replayed.Memory,
					replayed.TimeLimit)
			}
		}
	})
}

// asSeenBy returns what accounting held just before a job was submitted.
func asSeenBy(jobs []*job.Job, last *job.Job) (seen []*job.Job) {
	for _, j := range jobs[:slices.Index(jobs, last)] {
		copied := *j
		if !j.End.Before(last.Submit) {
			copied.State, copied.End, copied.Steps = job.Running, time.Time{}, nil
			copied.Elapsed = units.Known(last.Submit.Sub(j.Start))
		}
		seen = append(seen, &copied)
	}
	return seen
}

func TestScoreOfASimpleRule(t *testing.T) {
	// The last run x1.3 gives the second job 13 GiB and the third 6.5, which kills it: 22 + 8 + (6.5 + 32 - 8) of 22 + 27
	// + 24.
	results := advice.Backtest(runs(1, made{peak: 10 * gib}).then(1, made{peak: 5 * gib}).then(1, made{peak: 8 * gib}),
		plain, 0).Results
	got := results[1]
	if got.Method != "last run x1.3" || got.Jobs != 3 || got.Advised != 2 || got.Killed != 1 ||
		math.Abs(float64(got.WasteRemoved().Or(0))-(1-60.5/73)) > 1e-9 ||
		math.Abs(float64(got.BurntShare().Or(0))-1.0/3) > 1e-9 {
		t.Errorf("got %+v", got)
	}
}

// Each world makes up needs, as shares of the request, that are unlike the history the constants were fitted on.
func TestTheRiskHoldsInOtherWorlds(t *testing.T) {
	for name, need := range map[string]func(r *rand.Rand, level *float64) float64{
		"steady":     func(r *rand.Rand, level *float64) float64 { return *level * math.Exp(0.1*r.NormFloat64()) },
		"wide":       func(r *rand.Rand, level *float64) float64 { return *level * math.Exp(r.NormFloat64()) },
		"heavy tail": func(r *rand.Rand, level *float64) float64 { return *level / 2 * math.Exp(r.ExpFloat64()/1.5) },
		"drift": func(r *rand.Rand, level *float64) float64 {
			*level *= math.Exp(0.01 + 0.15*r.NormFloat64())
			return *level
		},
		"jumps": func(r *rand.Rand, level *float64) float64 {
			if r.Float64() < 0.05 {
				*level = math.Exp(-4 * r.Float64())
			}
			return *level
		},
	} {
		jobs := madeUpWorld(need)
		for _, risk := range []units.Ratio{0.01, 0.05} {
			for _, result := range advice.Backtest(jobs, advice.Options{Risk: risk}, 0).Results {
				if result.Method != advice.OwnMethod {
					continue
				}
				killed, removed := result.KilledShare().Or(1), result.WasteRemoved().Or(0)
				t.Logf("%s, %s at %s: killed %.2f%%, burnt %s, removed %s",
					name, result.Resource, risk, killed*100, result.BurntShare().Or(0), removed)
				if !result.Keeps(risk) || removed < 0.1 {
					t.Errorf("%s, %s at %s: killed %.2f%%, burnt %s, removed %s",
						name, result.Resource, risk, killed*100, result.BurntShare().Or(0), removed)
				}
			}
		}
	}
}

func madeUpWorld(need func(*rand.Rand, *float64) float64) (jobs []*job.Job) {
	random := rand.New(rand.NewPCG(1, 2))
	for user := range 20 {
		var p past
		var levels [5][2]float64
		for i := range levels {
			levels[i] = [2]float64{0.4 * math.Exp(-3*random.Float64()), 0.4 * math.Exp(-3*random.Float64())}
		}
		for range 200 {
			w := random.IntN(len(levels))
			m := made{name: string(rune('p' + w)), cpus: 16}
			size, length := need(random, &levels[w][0]), need(random, &levels[w][1])
			m.peak, m.takes = units.Bytes(min(size, 1)*float64(32*gib)), time.Duration(min(length, 1)*float64(units.Day))
			if size >= 1 {
				m.state, levels[w][0] = job.OutOfMemory, min(levels[w][0], 0.2)
			} else if length >= 1 {
				m.state, levels[w][1] = job.Timeout, min(levels[w][1], 0.2)
			}
			p = p.then(1, m)
			p[len(p)-1].User = fmt.Sprint("user", user)
		}
		jobs = append(jobs, p...)
	}
	return jobs
}
