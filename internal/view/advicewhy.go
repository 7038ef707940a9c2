package view

import (
	"fmt"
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
	return fmt.Sprintf("Each limit may still stop up to %s of runs (%s of core-hours); see --risk.",
		ExactShare(risk), ExactShare(advice.BurntAllowed(risk)))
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
	if _, isSlower := a.NoteOf("slower"); isSlower {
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

// whyCut explains the margin of a lowered limit in one line. A raise is explained by its note.
func whyCut[T units.Number](a *advice.Advice, s advice.Sizing[T], format func(T) string, most string) string {
	const few, wide = 5, 8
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
		reason = "since runs that use so little of their request may have been only trials"
	case s.Submissions == 1:
		reason = "since one submission does not show how the input varies"
	case s.Submissions < few:
		reason = fmt.Sprintf("since %d submissions show little of how the input varies", s.Submissions)
	default:
		reason = fmt.Sprintf("for an input larger than in any of %s submissions", units.FormatCount(s.Submissions))
	}
	return fmt.Sprintf("%s is %s times %s, %s.", format(s.Advised.Or(0)), formatTimes(times), most, reason)
}

func formatTimes(times float64) string {
	if times >= 10 {
		return units.FormatCount(int(times + 0.5))
	}
	return fmt.Sprintf("%.1f", times)
}
