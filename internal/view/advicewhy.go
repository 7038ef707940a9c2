package view

import (
	"fmt"
	"math"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// adviceRule names what the margins follow: "at a risk of 1%".
func adviceRule(risk units.Ratio, margin units.Maybe[units.Ratio]) string {
	if share, isGiven := margin.Get(); isGiven {
		return "with a margin of " + ExactShare(share)
	}
	return "at a risk of " + ExactShare(risk)
}

func riskSentence(risk units.Ratio, margin units.Maybe[units.Ratio]) string {
	if share, isGiven := margin.Get(); isGiven {
		return "Each limit is the most used and " + ExactShare(share) + " more (--margin)."
	}
	const roundingError = 1e-6
	if runs := math.Round(1 / float64(risk)); math.Abs(runs*float64(risk)-1) < roundingError {
		return fmt.Sprintf("Up to 1 run in %s may still run out of memory, and 1 in %[1]s out of time (--risk).",
			units.FormatCount(int(runs)))
	}
	return fmt.Sprintf("Up to %s of runs may still run out of memory, and %[1]s out of time (--risk).", ExactShare(risk))
}

// marginRecord tells what a margin would have cost, over the histories of those who are advised.
func marginRecord(all ...advice.Advice) string {
	var record advice.Record
	counted := map[*advice.Record]bool{}
	for i := range all {
		if own := all[i].Record; !counted[own] && all[i].Margin.IsKnown() {
			counted[own] = true
			record.Add(own)
		}
	}
	if len(counted) == 0 {
		return ""
	}
	memory, limit := record.Memory, record.Time
	return fmt.Sprintf("Replayed on this history, that margin would have killed "+
		"%s of %s for memory, and %s of %s for time.",
		units.FormatCount(memory.Killed), units.Plural(memory.Jobs, "run"),
		units.FormatCount(limit.Killed), units.Plural(limit.Jobs, "run"))
}

func memoryWhy(a *advice.Advice) string {
	most := "the most used"
	if a.MemoryPerNode.Most.Or(0) < a.Used.MemoryPerNode.Or(0) {
		most = "the most used with such a request"
	}
	return whyCut(a, a.MemoryPerNode, units.Bytes.Slurm, most)
}

func timeWhy(a *advice.Advice) string {
	most := "the longest run"
	_, isSlower := a.NoteOf("slower")
	if isSlower || a.CPUs.Verdict == advice.Lower && a.Time.Most.Or(0) > a.Used.Time.Or(0)+time.Second {
		most = "the longest that a run could take on these CPUs"
	} else if a.Time.Most.Or(0) < a.Used.Time.Or(0)-time.Second {
		most = "the longest run with such a request"
	}
	why := whyCut(a, a.Time, units.FormatDuration, most)
	if why != "" && a.Lead > 0 {
		return fmt.Sprintf("%s Its last %s are for the warning signal.", why, units.FormatDuration(a.Lead))
	}
	return why
}

// few submissions leave a wide margin.
const few = 5

// inSteps says that a cut from few submissions is not the last.
func inSteps(a *advice.Advice) string {
	isEarly := a.MemoryPerNode.Verdict == advice.Lower && a.MemoryPerNode.Submissions < few ||
		a.Time.Verdict == advice.Lower && a.Time.Submissions < few
	if !isEarly || a.Margin.IsKnown() {
		return ""
	}
	return "Ask again after this request has run: the advice may then be lower."
}

// whyCut explains the margin of a lowered limit in one line. A raise is explained by its note.
func whyCut[T units.Number](a *advice.Advice, s advice.Sizing[T], format func(T) string, most string) string {
	const wide = 8
	if s.Verdict != advice.Lower || !s.Most.IsKnown() {
		return ""
	}
	times := float64(s.Advised.Or(0)) / float64(s.Most.Or(0))
	var reason string
	switch {
	case a.Margin.IsKnown():
		reason = "by your margin"
	case s.IsUntried:
		reason = "since it has not run with this request yet"
	case s.AllowsMore:
		reason = "since a run that was killed or has not ended may need more"
	case s.Outliers > 0:
		reason = fmt.Sprintf("and only %d of %s came near that", s.Outliers, units.Plural(s.Runs, "run"))
	case a.Pilots > 0:
		reason = "since the other tasks may differ from " + units.Plural(a.Pilots, "pilot")
	case times > wide:
		reason = "in case those runs were only small tests"
	case s.Runs == 1:
		reason = "since only one run was measured"
	case s.Submissions == 1:
		reason = fmt.Sprintf("since its %s were submitted together and the next may differ", units.Plural(s.Runs, "run"))
	case s.Submissions < few:
		reason = fmt.Sprintf("since its runs were submitted on only %d occasions", s.Submissions)
	default:
		reason = "in case your next input is larger"
	}
	return fmt.Sprintf("%s is %s times %s, %s.", format(s.Advised.Or(0)), formatTimes(times), most, reason)
}

func formatTimes(times float64) string {
	if times >= 10 {
		return units.FormatCount(int(times + 0.5))
	}
	return fmt.Sprintf("%.1f", times)
}
