package sacct

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Past these bounds a value is a wrong clock, or a counter's way to say "not supported", which is about 2^32 or 2^64.
const (
	earliest, latest = 946_684_800, 4_102_444_800 // the years 2000 and 2100
	longestRun       = 5 * 365 * units.Day
	// clockSlack allows for local times as the clocks change, and for nodes whose clocks are a little off.
	clockSlack        = 3 * time.Hour
	longestSuspension = 90 * units.Day
	mostCPUsOnANode   = 4096
	mostMemoryOnANode = 64 * units.TiB
	mostOfAnything    = 100_000_000
	mostWattsOnANode  = 200_000
)

// screening makes unknown the values of one job that cannot be true, and gathers their columns' names.
type screening struct {
	*job.Job
	columns []string
}

func (r *Report) screen(j *job.Job) {
	s := screening{Job: j}
	wasCharged := j.Elapsed.IsKnown() && j.CPUs().IsKnown()
	s.checkCounts()
	s.checkRun(&j.Start, &j.End, &j.Elapsed)
	s.checkSubmission()
	s.checkCPU(&j.TotalCPU)
	for i := range j.Steps {
		s.checkStep(&j.Steps[i])
	}
	if j.Energy.Or(0) > units.Joules(s.nodeSeconds())*mostWattsOnANode {
		j.Energy = units.Maybe[units.Joules]{}
	}
	if len(s.columns) > 0 {
		r.Impossible.Add(0, fmt.Sprintf("job %s: %s", j.ID, strings.Join(s.columns, ", ")))
		r.LostHours = r.LostHours || wasCharged && (!j.Elapsed.IsKnown() || !j.CPUs().IsKnown())
	}
	const longestOverrun = 7 * units.Day // as when the controller was down
	if limit, known := j.TimeLimit.Get(); known && j.State.HasEnded() && j.Elapsed.Or(0) > 2*limit+longestOverrun {
		ran := units.FormatDuration(j.Elapsed.Or(0))
		r.Overruns.Add(0, fmt.Sprintf("job %s: %s, with a limit of %s", j.ID, ran, units.FormatDuration(limit)))
	}
}

// forget makes a value unknown if it is impossible.
func forget[T any](s *screening, column string, value *T, isImpossible bool) {
	if !isImpossible {
		return
	}
	var unknown T
	*value = unknown
	if !slices.Contains(s.columns, column) {
		s.columns = append(s.columns, column)
	}
}

func isNoDate(t time.Time) bool { return !t.IsZero() && (t.Unix() < earliest || t.Unix() >= latest) }

// isLongAfter is false where either time is unknown.
func isLongAfter(t, other time.Time, gap time.Duration) bool {
	return !t.IsZero() && !other.IsZero() && t.Unix()-other.Unix() > int64(gap/time.Second)
}

// checkRun keeps what two of Start, End and Elapsed agree on. Slurm works Elapsed out from the other two, so
// a wrong date usually spoils it as well.
func (s *screening) checkRun(start, end *time.Time, elapsed *wallTime) {
	hadStart, hadEnd := !start.IsZero(), !end.IsZero()
	forget(s, "Start", start, isNoDate(*start))
	forget(s, "End", end, isNoDate(*end))
	forget(s, "Elapsed", elapsed, elapsed.Or(0) > longestRun)
	suspended := s.Suspended.Or(0)
	forget(s, "Suspended", &s.Suspended, suspended > longestRun ||
		suspended > 0 && isLongAfter(s.Start.Add(suspended), s.End, clockSlack))

	longest := longestRun
	if ran, known := elapsed.Get(); known {
		longest = ran + s.Suspended.Or(longestSuspension) + clockSlack
	}
	if isLongAfter(*end, *start, longest) || isLongAfter(*start, *end, clockSlack) {
		blamesStart := isLongAfter(s.Submit, *start, clockSlack) ||
			start.After(*end) && isLongAfter(*end, s.Submit, -clockSlack)
		forget(s, "Start", start, blamesStart)
		forget(s, "End", end, !blamesStart)
	}
	if !start.IsZero() && !end.IsZero() {
		forget(s, "Elapsed", elapsed, elapsed.Or(0) > end.Sub(*start)+clockSlack)
		if !elapsed.IsKnown() && len(s.columns) > 0 {
			*elapsed = units.Known(max(end.Sub(*start)-s.Suspended.Or(0), 0))
		}
	}
	length := elapsed.Or(0) + s.Suspended.Or(0)
	switch {
	case !elapsed.IsKnown():
	case hadStart && start.IsZero() && !end.IsZero():
		*start = end.Add(-length)
	case hadEnd && end.IsZero() && !start.IsZero():
		*end = start.Add(length)
	}
}

func (s *screening) checkSubmission() {
	isImpossible := func(t time.Time) bool {
		return isNoDate(t) || isLongAfter(s.Start, t, longestRun) ||
			!s.Start.IsZero() && isLongAfter(t, s.End, units.Day) // the job would be in no window
	}
	forget(s, "Submit", &s.Submit, isImpossible(s.Submit))
	forget(s, "Eligible", &s.Eligible, isImpossible(s.Eligible))
	if s.TimeLimit.Or(0) > 10*longestRun { // Slurm's own "no limit", as a number
		s.TimeLimit = wallTime{}
	}
}

func (s *screening) checkCounts() {
	for _, r := range []*job.Resources{&s.Allocated, &s.Requested} {
		forget(s, "CPUs", &r.CPUs, r.CPUs.Or(0) > mostOfAnything)
		forget(s, "nodes", &r.Nodes, r.Nodes.Or(0) > mostOfAnything)
		forget(s, "GPUs", &r.GPUs, r.GPUs.Or(0) > mostOfAnything)
		forget(s, "billing", &r.Billing, r.Billing.Or(0) >= 1<<32-2)
		// A waiting job may ask for anything.
		forget(s, "memory allocated", &r.Memory, r.Memory.Or(0)/s.mostNodes() > mostMemoryOnANode && s.HasStarted())
	}
}

func (s *screening) mostNodes() units.Bytes {
	return units.Bytes(max(s.Nodes().Or(s.CPUs().Or(mostCPUsOnANode)), 1))
}

func (s *screening) nodeSeconds() units.Seconds {
	if s.State == job.Resizing { // its steps ran on
		return units.Times(int(s.mostNodes()), longestRun)
	}
	return units.Times(int(s.mostNodes()), s.Elapsed.Or(longestRun)+time.Minute)
}

func (s *screening) checkCPU(used *cpuTime) {
	forget(s, "CPU time", used, used.Or(0) > mostCPUsOnANode && used.Or(0) > mostCPUsOnANode*s.nodeSeconds())
}

func (s *screening) checkStep(step *job.Step) {
	s.checkRun(&step.Start, &step.End, &step.Elapsed)
	forget(s, "NTasks", &step.Tasks, step.Tasks.Or(0) > mostOfAnything)
	s.checkCPU(&step.TotalCPU)
	s.checkCPU(&step.SampledCPU)
	s.checkCPU(&step.BusiestTaskCPU)

	// Where limits are not enforced, a task may use far more than the job asked for, but not terabytes more.
	mostForATask := min(max(2*units.TiB, 4*s.Memory().Or(mostMemoryOnANode)), mostMemoryOnANode)
	tasks := units.Bytes(step.Tasks.Or(s.CPUs().Or(1)))
	if step.MaxRSS.Or(0) > mostForATask || step.AveRSS.Or(0) > mostForATask ||
		step.TotalRSS.Or(0)/max(tasks, 1) > mostForATask {
		forget(s, "memory used", &step.MaxRSS, true)
		step.AveRSS, step.TotalRSS = size{}, size{}
	}

	// These are common on GPUs that cannot be measured, and get no note. One busy GPU is a use of 1.
	const mostGPUUse, mostGPUMemory = 100, 2 * units.TiB
	if step.GPUUse.Or(0) > mostGPUUse*units.Ratio(max(tasks, 1)) {
		step.GPUUse, step.GPUMemory = units.Maybe[units.Ratio]{}, units.NonZero(step.GPUMemory.Or(0))
	}
	if step.GPUMemory.Or(0)/units.Bytes(max(s.GPUs().Or(1), 1)) > mostGPUMemory {
		step.GPUMemory = size{}
	}
}
