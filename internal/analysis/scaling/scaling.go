// Package scaling tells whether more cores help, by fitting Amdahl's law to runs of the same work at different
// CPU counts, and plans such runs. It is pure: no I/O and no clock.
package scaling

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// DefaultEfficiency is the parallel efficiency that the recommended count keeps.
const DefaultEfficiency units.Ratio = 0.7

// Method says where a study's serial fraction comes from.
type Method string

// The methods.
const (
	Fitted    Method = "fit"     // run times at several counts
	Estimated Method = "cpu_use" // CPU use at one count
)

// Count is the runs at one number of CPUs.
type Count struct {
	CPUs int
	Runs []*job.Job
	// Time is the geometric mean of their run times.
	Time, Fastest, Slowest time.Duration
	// Speedup and Efficiency are measured against the smallest count.
	Speedup    float64
	Efficiency units.Ratio
	// Predicted is the law's time, where there is a law.
	Predicted units.Maybe[time.Duration]
}

// Cost is the core time of one run.
func (c Count) Cost() units.Seconds { return units.Times(c.CPUs, c.Time) }

// Problem is a way in which the runs do not fit, with a stable code for scripts.
type Problem struct {
	Code             string
	Gap              units.Ratio // how far run times stray
	Fastest, Largest Count
}

// Study is what a set of runs shows.
type Study struct {
	Method Method
	Counts []Count
	// LeftOut counts the jobs that did not complete in one attempt, whose time says nothing.
	LeftOut int
	// Serial is unknown where the runs cannot tell. Low and High are its 95% interval, which takes three runs.
	Serial, Low, High units.Maybe[float64]
	// Recommended is the largest count that keeps Efficiency, and never more than was tried.
	Recommended units.Maybe[int]
	Efficiency  units.Ratio
	// MayScaleFurther says that the largest count tried still keeps the efficiency.
	MayScaleFurther bool
	Problems        []Problem
}

// ErrNoRuns says that none of the jobs completed.
var ErrNoRuns = errors.New("no completed run")

// Ceiling is the speed-up over one CPU that no number of CPUs can pass. It is unknown without a serial part.
func (s *Study) Ceiling() units.Maybe[float64] {
	serial := s.Serial.Or(0)
	return units.KnownIf(1/serial, serial > 0)
}

// Of studies the jobs, which should all have done the same work.
func Of(jobs []*job.Job, efficiency units.Ratio) (Study, error) {
	s := Study{Efficiency: efficiency, Method: Fitted}
	s.Counts, s.LeftOut = countsOf(jobs)
	switch len(s.Counts) {
	case 0:
		return s, ErrNoRuns
	case 1:
		s.estimate()
	default:
		s.fit()
	}
	return s, nil
}

// CanUse reports whether a job's run time shows how long its work takes.
func CanUse(j *job.Job) bool {
	didWork := j.State == job.Completed && !j.RanOutOfMemory() && !j.CompletedWithFailedStep() && !j.EndedByWarningSignal()
	return didWork && len(j.Earlier) == 0 && j.Elapsed.Or(0) > 0
}

func countsOf(jobs []*job.Job) (counts []Count, leftOut int) {
	byCPUs := map[int][]*job.Job{}
	for _, j := range jobs {
		// The request, since whole cores or nodes can make different requests the same allocation.
		cpus := j.Requested.CPUs.Else(j.CPUs()).Or(0)
		if !CanUse(j) || cpus == 0 {
			leftOut++
		} else {
			byCPUs[cpus] = append(byCPUs[cpus], j)
		}
	}
	for _, cpus := range slices.Sorted(maps.Keys(byCPUs)) {
		c := Count{CPUs: cpus, Runs: byCPUs[cpus], Fastest: math.MaxInt64}
		var mean float64
		for _, j := range c.Runs {
			c.Fastest, c.Slowest = min(c.Fastest, j.Elapsed.Or(0)), max(c.Slowest, j.Elapsed.Or(0))
			mean += logTime(j) / float64(len(c.Runs))
		}
		c.Time = fromLog(mean)
		counts = append(counts, c)
		added, base := &counts[len(counts)-1], counts[0]
		added.Speedup, added.Efficiency = float64(base.Time)/float64(c.Time), units.Ratio(base.Cost()/c.Cost())
	}
	return counts, leftOut
}

func logTime(j *job.Job) float64 { return math.Log(j.Elapsed.Or(0).Seconds()) }

func fromLog(t float64) time.Duration {
	return units.Seconds(math.Exp(t)).Duration().Round(time.Millisecond)
}

// estimate takes the mean number of busy CPUs for the speed-up.
func (s *Study) estimate() {
	s.Method = Estimated
	only := s.Counts[0]
	var used, elapsed float64
	for _, j := range only.Runs {
		if usage := j.Usage(); usage.CPUUsed.IsKnown() {
			used, elapsed = used+float64(usage.CPUUsed.Or(0)), elapsed+j.Elapsed.Or(0).Seconds()
		}
	}
	cpus := float64(only.CPUs)
	switch {
	case only.CPUs == 1:
		s.Problems = append(s.Problems, Problem{Code: "one_cpu"})
	case used == 0:
		s.Problems = append(s.Problems, Problem{Code: "cpu_use_unknown", Largest: only})
	default:
		s.conclude(min(max((cpus/(used/elapsed)-1)/(cpus-1), 0), 1), only.CPUs)
	}
}

// conclude solves 1 / (1 + serial (n - 1)) >= efficiency for n.
func (s *Study) conclude(serial float64, most int) {
	const roundingError = 1e-6
	count := float64(most)
	if serial > 0 {
		count = min(math.Floor(1+(1/float64(s.Efficiency)-1)/serial+roundingError), count)
	}
	s.Serial, s.Recommended = units.Known(serial), units.Known(int(count))
	s.MayScaleFurther = int(count) == s.Counts[len(s.Counts)-1].CPUs
}
