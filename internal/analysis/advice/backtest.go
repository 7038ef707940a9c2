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
	Margin  units.Maybe[units.Ratio]
	Users   int
	Results []Result
	// CPUs is empty where they were to be kept.
	CPUs CPUScore
	// Pilots is how many runs of each burst went first, and zero for none.
	Pilots int
	Delay  Delay
	// Jobs are in order of submission.
	Jobs []Replayed
}

// OwnMethod names sfit's advice among the results.
const OwnMethod = "sfit"

// Backtest replays each user's jobs through the code that advises, and scores it beside simple rules. With pilots,
// that many runs of each burst go first, and the rest are sized as by FromPilots.
func Backtest(jobs []*job.Job, options Options, pilots int) Replay {
	users := byUser(jobs)
	scorers := make([]scorer, len(users))
	var running sync.WaitGroup
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), 4)) // a login node is shared
	for i, own := range users {
		turns <- struct{}{}
		running.Go(func() {
			scorers[i] = scorer{past: map[key]*[resources]ruleRuns{}, pilots: pilots}
			scorers[i].replay(own, options)
			<-turns
		})
	}
	running.Wait()

	result := Replay{Risk: options.withDefaults().Risk, Margin: options.Margin, Users: len(users), Pilots: pilots}
	for r, name := range resourceNames {
		for method, methodName := range methodNames(resource(r)) {
			total := Result{Resource: name, Method: methodName}
			for i := range scorers {
				total.add(scorers[i].scores[r][method])
			}
			result.Results = append(result.Results, total)
		}
	}
	var delays []time.Duration
	for i := range scorers {
		result.Jobs, delays = append(result.Jobs, scorers[i].jobs...), append(delays, scorers[i].delays...)
		result.CPUs.add(scorers[i].cpus.Score)
	}
	result.Delay = delayOf(delays)
	slices.SortStableFunc(result.Jobs, func(a, b Replayed) int {
		return a.Job.FirstSubmit().Compare(b.Job.FirstSubmit())
	})
	return result
}

func byUser(jobs []*job.Job) [][]*job.Job {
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
	pilots int
	jobOf  map[*run]*job.Job
	past   map[key]*[resources]ruleRuns
	scores [resources][methods]Score
	cpus   CPUScore
	delays []time.Duration
	jobs   []Replayed
}

func (s *scorer) replay(jobs []*job.Job, options Options) {
	h := newHistory(options)
	runs := h.runsOf(jobs)
	s.jobOf = make(map[*run]*job.Job, len(runs))
	for i, n := range runs {
		s.jobOf[n] = jobs[i]
	}
	h.replay(runs, s)
}

func (s *scorer) submitted(h *History, n *run) {
	if !h.options.KeepCPUs && n.succeeded && n.busyCPUs.IsKnown() {
		p := h.plan(&n.request, n.track, false, burst{})
		s.cpus.judge(n, &p)
	}
	switch {
	case s.pilots == 0:
		h.try(n)
	case len(n.batch.pilots) < s.pilots:
		h.tryAsPilot(n)
	default:
		s.delays = append(s.delays, h.tryAfterPilots(n))
	}
	past := entry(s.past, n.key())
	for r := range resources {
		s.scores[r][0].judge(n, r, n.advised[r])
		for i, advised := range past[r].advise(r) {
			s.scores[r][i+1].judge(n, r, advised)
		}
	}
	s.jobs = append(s.jobs, Replayed{
		Job:       s.jobOf[n],
		Memory:    units.NonZero(units.Bytes(n.advised[memory]) * units.Bytes(n.nodes)),
		TimeLimit: units.NonZero(units.Seconds(n.advised[wallTime]).Duration()),
	})
}

func (s *scorer) ended(n *run) {
	for r := range resources {
		if n.isCompleted && n.need[r] > 0 {
			entry(s.past, n.key())[r].add(n.need[r])
		}
	}
}
