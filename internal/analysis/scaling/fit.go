package scaling

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mathext"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Deviations are in natural logarithms of time, so 0.1 is about 10%.
const (
	// usualNoise is how much runs of the same work vary on a shared cluster. Less than that is never a problem.
	usualNoise = 0.1
	// mostNoise is the scatter beyond which runs cannot have done the same work.
	mostNoise = 0.25
	// ShortRun is the length below which start-up, and times in whole seconds, distort the figures.
	ShortRun = 30 * time.Second
)

// law is time = exp(logSingle) * (serial + (1 - serial) / CPUs), with its sum of squared errors in log time.
// Noise in run times is proportional to them, so each run counts the same however long it was.
type law struct{ serial, logSingle, squares float64 }

func (l law) logTime(cpus int) float64 {
	return l.logSingle + math.Log(l.serial+(1-l.serial)/float64(cpus))
}

// lawWith returns the best law that has the given serial fraction.
func lawWith(serial float64, counts []Count) law {
	l := law{serial: serial}
	var runs, sum, squares float64
	for _, c := range counts {
		weight, gap := float64(len(c.Runs)), math.Log(c.Time.Seconds())-l.logTime(c.CPUs)
		runs, sum, squares = runs+weight, sum+weight*gap, squares+weight*gap*gap
	}
	l.logSingle, l.squares = sum/runs, max(squares-sum*sum/runs, 0)
	return l
}

// profile tries serial fractions from 0 to 1, most finely near 0, where the ceiling is most sensitive.
func profile(counts []Count) []law {
	const steps = 10000
	laws := make([]law, steps+1)
	for i := range laws {
		laws[i] = lawWith(float64(i*i)/(steps*steps), counts)
	}
	return laws
}

// scatter returns the squared deviations of the runs from their own count's mean, and the number of runs.
func scatter(counts []Count) (squares float64, runs int) {
	for _, c := range counts {
		for _, j := range c.Runs {
			gap := logTime(j) - math.Log(c.Time.Seconds())
			squares, runs = squares+gap*gap, runs+1
		}
	}
	return squares, runs
}

func (s *Study) fit() {
	within, runs := scatter(s.Counts)
	noise := math.Sqrt(within / float64(max(runs-len(s.Counts), 1)))
	if noise > mostNoise {
		s.Problems = append(s.Problems, Problem{Code: "different_inputs", Gap: units.Ratio(math.Expm1(noise))})
		return
	}
	counts := s.beforeSlowdown(noise)
	if len(counts) == 1 {
		s.Recommended = units.Known(counts[0].CPUs)
		return
	}
	laws := profile(counts)
	best := slices.MinFunc(laws, func(a, b law) int { return cmp.Compare(a.squares, b.squares) })
	if !s.checkFit(best, counts, noise) {
		return
	}
	s.conclude(best.serial, counts[len(counts)-1].CPUs)
	s.bound(laws, best, counts)
	for i := range counts {
		counts[i].Predicted = units.Known(fromLog(best.logTime(counts[i].CPUs)))
	}
	if counts[len(counts)-1].Time < ShortRun {
		s.Problems = append(s.Problems, Problem{Code: "short_runs"})
	}
}

// beforeSlowdown drops the counts beyond the fastest, where more CPUs clearly made the work slower.
func (s *Study) beforeSlowdown(noise float64) []Count {
	fastest := 0
	for i, c := range s.Counts {
		if c.Time < s.Counts[fastest].Time {
			fastest = i
		}
	}
	best, largest := s.Counts[fastest], s.Counts[len(s.Counts)-1]
	doubt := 2.5 * noise * math.Sqrt(1/float64(len(best.Runs))+1/float64(len(largest.Runs)))
	slower := math.Log(float64(largest.Time-time.Second) / float64(best.Time)) // a second may be rounding
	if slower <= max(doubt, usualNoise) || math.IsNaN(slower) {
		return s.Counts
	}
	s.Problems = append(s.Problems, Problem{Code: "slowdown", Fastest: best, Largest: largest})
	return s.Counts[:fastest+1]
}

// checkFit notes where the counts stray from the law, and reports whether it is still of use.
func (s *Study) checkFit(best law, counts []Count, noise float64) bool {
	var worst float64
	for _, c := range counts {
		gap := math.Abs(math.Log(c.Time.Seconds()) - best.logTime(c.CPUs))
		if gap > 3*noise/math.Sqrt(float64(len(c.Runs))) {
			worst = max(worst, gap)
		}
	}
	switch {
	case worst <= 1.5*usualNoise:
		return true
	case best.serial == 0:
		s.Problems = append(s.Problems, Problem{Code: "superlinear"})
	default:
		s.Problems = append(s.Problems, Problem{Code: "poor_fit", Gap: units.Ratio(math.Expm1(worst))})
	}
	return worst <= mostNoise
}

// bound finds the serial fractions that the runs cannot reject at the 5% level (a profile F-test).
func (s *Study) bound(laws []law, best law, counts []Count) {
	within, runs := scatter(counts)
	freedom := float64(runs - 2)
	if freedom < 1 {
		return
	}
	// This is Student's t at 97.5%. Package distuv has it too, but would add megabytes of linear algebra to the binary.
	t := math.Sqrt(freedom/mathext.InvRegIncBeta(freedom/2, 0.5, 0.05) - freedom)
	allowed := best.squares + (best.squares+within)/freedom*t*t
	plausible := slices.DeleteFunc(laws, func(l law) bool { return l.squares > allowed })
	s.Low, s.High = units.Known(plausible[0].serial), units.Known(plausible[len(plausible)-1].serial)
}
