package advice

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Score is how a way of advising fared on one resource, over the completed jobs that fitted their own request.
type Score struct {
	Jobs, Advised, Killed int
	// Waste is weighed by run time for memory, and by CPUs for time. A killed job wastes all it was advised,
	// and then runs again with its own request.
	wasteBefore, wasteAfter float64
}

// KilledShare is the share of the jobs that needed more than they were advised.
func (s Score) KilledShare() units.Maybe[units.Ratio] {
	return units.Divide(units.Known(s.Killed), units.Known(s.Jobs))
}

// AdvisedShare is the share of the jobs that were given advice.
func (s Score) AdvisedShare() units.Maybe[units.Ratio] {
	return units.Divide(units.Known(s.Advised), units.Known(s.Jobs))
}

// WasteRemoved is the share of the waste in the users' own requests that the advice removes. It can be negative.
func (s Score) WasteRemoved() units.Maybe[units.Ratio] {
	return units.Divide(units.Known(s.wasteBefore-s.wasteAfter), units.Known(s.wasteBefore))
}

func (s *Score) judge(t *trial, r resource, advised float64) {
	if !t.fits(r) {
		return
	}
	need, asked, weight := t.run.need[r], t.run.asked[r], float64(t.run.granted)
	if r == memory {
		weight = t.run.need[wallTime] * float64(t.run.nodes)
	}
	held := cmp.Or(advised, asked)
	s.Jobs++
	if advised > 0 {
		s.Advised++
	}
	if need > held {
		s.Killed++
		held += asked
	}
	s.wasteBefore += weight * (asked - need)
	s.wasteAfter += weight * (held - need)
}

func (s *Score) add(other Score) {
	s.Jobs, s.Advised, s.Killed = s.Jobs+other.Jobs, s.Advised+other.Advised, s.Killed+other.Killed
	s.wasteBefore, s.wasteAfter = s.wasteBefore+other.wasteBefore, s.wasteAfter+other.wasteAfter
}

// Result is one method's score on one resource.
type Result struct {
	// Resource is "memory" or "time". Method is "sfit" or the name of a simple rule.
	Resource, Method string
	Score
}

// Replayed is what a job would have been told at its submission. Unknown means too little evidence.
type Replayed struct {
	Job       *job.Job
	Memory    units.Maybe[units.Bytes]
	TimeLimit units.Maybe[time.Duration]
}

// Replay is the outcome of a backtest.
type Replay struct {
	Risk    units.Ratio
	Users   int
	Results []Result
	// Jobs are in order of submission.
	Jobs []Replayed
}

// OwnMethod names sfit's advice among the results.
const OwnMethod = "sfit"

// Backtest replays each user's jobs through the code that advises, and scores it beside simple rules.
func Backtest(jobs []*job.Job, options Options) Replay {
	users := ByUser(jobs)
	scorers := make([]scorer, len(users))
	var running sync.WaitGroup
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), 4)) // a login node is shared
	for i, own := range users {
		turns <- struct{}{}
		running.Go(func() {
			scorers[i].past = map[key]*[resources]ruleRuns{}
			replay(own, options, &scorers[i])
			<-turns
		})
	}
	running.Wait()

	result := Replay{Risk: options.withDefaults().Risk, Users: len(users)}
	for r, name := range resourceNames {
		for method, methodName := range methodNames(resource(r)) {
			total := Result{Resource: name, Method: methodName}
			for i := range scorers {
				total.add(scorers[i].scores[r][method])
			}
			result.Results = append(result.Results, total)
		}
	}
	for i := range scorers {
		result.Jobs = append(result.Jobs, scorers[i].jobs...)
	}
	slices.SortStableFunc(result.Jobs, func(a, b Replayed) int { return a.Job.FirstSubmit().Compare(b.Job.FirstSubmit()) })
	return result
}

// ByUser divides jobs into the histories that advice works from: one for each user on each cluster.
func ByUser(jobs []*job.Job) [][]*job.Job {
	groups := map[[2]string][]*job.Job{}
	for _, j := range jobs {
		owner := [2]string{j.User, j.Cluster}
		groups[owner] = append(groups[owner], j)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []*job.Job) int {
		return cmp.Or(cmp.Compare(a[0].User, b[0].User), cmp.Compare(a[0].Cluster, b[0].Cluster))
	})
}

// scorer watches one user's replay.
type scorer struct {
	past   map[key]*[resources]ruleRuns
	scores [resources][methods]Score
	jobs   []Replayed
}

func (s *scorer) submitted(t *trial) {
	past := entry(s.past, t.run.key())
	for r := range resources {
		s.scores[r][0].judge(t, r, t.advised[r])
		for i, advised := range past[r].advise(r) {
			s.scores[r][i+1].judge(t, r, advised)
		}
	}
	s.jobs = append(s.jobs, Replayed{
		Job:       t.job,
		Memory:    units.NonZero(units.Bytes(t.advised[memory]) * units.Bytes(t.run.nodes)),
		TimeLimit: units.NonZero(units.Seconds(t.advised[wallTime]).Duration()),
	})
}

func (s *scorer) ended(t *trial) {
	for r := range resources {
		if t.job.State == job.Completed && t.run.need[r] > 0 {
			entry(s.past, t.run.key())[r].add(t.run.need[r])
		}
	}
}
