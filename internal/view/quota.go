package view

import (
	"fmt"
	"math"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Quotas prints each quota that is spent with its outlook, and then the other limits as a table.
func Quotas(s *screen.Screen, title string, quotas []*quota.Quota) {
	s.Paragraph(s.Paint(doc.Strong, title))
	var others []*quota.Quota
	for _, q := range quotas {
		if q.Kind.IsSpent() && q.Limit > 0 {
			s.Line()
			printQuota(s, q)
		} else {
			others = append(others, q)
		}
	}
	if len(others) > 0 {
		s.Line()
		printLimits(s, others)
	}
	if len(quotas) == 0 {
		s.Line()
		s.Paragraph("No limits are set. --user, --account and --qos show those of others.")
	}
}

// QuotaStyle is the colour of the share of a limit that is claimed.
func QuotaStyle(q *quota.Quota) doc.Tone {
	switch share := q.Share().Or(0); {
	case share >= 0.95:
		return doc.Bad
	case share >= 0.8 || q.Outlook == quota.RunningOut:
		return doc.Warning
	}
	return doc.Good
}

func printQuota(s *screen.Screen, q *quota.Quota) {
	source := why.LimitSetting(q) + ", in minutes"
	if q.Kind == limits.Budget {
		source = units.FormatDay(q.Period.Since) + " to " + units.FormatDay(q.Period.Until.AddDate(0, 0, -1))
	}
	owner := why.LimitOwner(q)
	if q.Scope != quota.OfUser {
		owner = strings.ToUpper(owner[:1]) + owner[1:]
	}
	s.Paragraph(s.Paint(doc.Strong, owner+": "+why.LimitTitle(q.Key)) + "  " + s.Paint(doc.Faint, source))
	if used, known := q.Used.Get(); known {
		printMeter(s, "Used", units.Known(units.Ratio(used/q.Limit)), QuotaStyle(q), why.PartOf(q, used))
	} else {
		printFact(s, "Used", screen.Plain("unknown, of "+q.Format(q.Limit)))
	}
	for _, fact := range QuotaFacts(q) {
		printFact(s, screen.Plain(fact.Label), screen.Plain(fact.Text))
	}
	if len(q.Burn) > 1 {
		s.Line()
		printBurnDown(s, q)
	}
}

// QuotaFacts returns the labelled details of a quota that is spent, besides its use.
func QuotaFacts(q *quota.Quota) []Fact {
	var facts []Fact
	add := func(label, text string) {
		if text != "" {
			facts = append(facts, Fact{Label: label, Text: text})
		}
	}
	if committed := q.Committed.Or(0); committed > 0 {
		add("Booked", q.Format(committed)+" more, if the running jobs reach their time limits")
	}
	if left, known := q.Left().Get(); known {
		add("Left", q.Format(left))
	}
	if pace := q.Pace.Or(0); pace > 0 {
		add("Pace", fmt.Sprintf("%s a day, over the last %s", q.Format(pace), units.FormatDuration(q.PaceOver)))
	}
	add("Lasts", quotaOutlook(q))
	add("Rules", quotaRules(q))
	return facts
}

func quotaOutlook(q *quota.Quota) string {
	switch {
	case q.Outlook == quota.Spent && q.Used.Or(0) < q.Limit:
		return "running jobs have booked all the rest"
	case q.Outlook == quota.Spent:
		return "it has run out"
	case q.Outlook == quota.RunningOut && q.Kind == limits.Budget:
		return fmt.Sprintf("until about %s at this pace, %s before its end", units.FormatDay(q.RunsOut),
			units.Plural(int(math.Ceil(float64(q.Period.Until.Sub(q.RunsOut))/float64(units.Day))), "day"))
	case q.Outlook == quota.RunningOut:
		return "until about " + units.FormatDay(q.RunsOut) + " at this pace"
	case q.Outlook == quota.NotBegun:
		return "its period has not begun"
	case q.Outlook == quota.Ended:
		return "its period has ended"
	case q.Outlook == quota.Idle:
		return "at this pace it never runs out: nothing was charged in the last " + units.FormatDuration(q.PaceOver)
	case q.Outlook == quota.LevelsOff:
		return "at this pace it never runs out: use levels off near " + q.Format(q.Plateau())
	case q.Outlook == quota.ResetsFirst:
		return "past the next reset, at this pace"
	case q.Outlook == quota.Lasts && q.Kind == limits.Budget:
		return "to its end"
	case q.Outlook == quota.Lasts:
		return "over ten years, at this pace"
	}
	return ""
}

func quotaRules(q *quota.Quota) string {
	if q.Kind == limits.Budget {
		return ""
	}
	var rules []string
	if q.Policy.HalfLife > 0 {
		rules = append(rules, "Past use halves every "+units.FormatDuration(q.Policy.HalfLife)+".")
	}
	if !q.Resets.IsZero() {
		rules = append(rules, "Use goes back to zero on "+units.FormatDay(q.Resets)+".")
	}
	if len(rules) == 0 {
		rules = append(rules, "Use never decays.")
	}
	switch {
	case !q.IsEnforced():
		rules = append(rules, "This cluster does not enforce it.")
	case q.Policy.IsSafe:
		rules = append(rules, "A job starts only if all its time limit fits.")
	default:
		rules = append(rules, "When it runs out, running jobs are killed.")
	}
	if len(q.ExceptQOS) > 0 {
		rules = append(rules, "It does not apply to jobs in QOS "+strings.Join(q.ExceptQOS, " or ")+".")
	}
	return strings.Join(rules, " ")
}

// printBurnDown draws what was left of a budget through its period, and with dots what will be at this pace.
func printBurnDown(s *screen.Screen, q *quota.Quota) {
	const height, widest, narrowest = 6, 60, 24
	width := widest
	if s.Width > 0 {
		width = min(max(s.Width-labelWidth-1, narrowest), widest)
	}
	past, future := q.BurnDown(width)
	for row := height - 1; row >= 0; row-- {
		cells := func(shares []units.Ratio) []float64 {
			filled := make([]float64, len(shares))
			for i, share := range shares {
				filled[i] = min(max(float64(share)*height-float64(row), 0), 1)
			}
			return filled
		}
		var dots screen.Text
		for i, filled := range cells(future) {
			if filled > 0 && float64(future[i])*height <= float64(row+1) {
				dots += s.Glyph("·", ".")
			} else {
				dots += " "
			}
		}
		label := map[int]screen.Text{height - 1: "100%", 0: "0"}[row]
		s.Line(s.Tint(doc.Faint, label.Right(labelWidth-2)+" "+s.Glyph("│", "|")), s.Tint(QuotaStyle(q), s.Spark(cells(past), 1)), dots)
	}
	first, last := units.FormatDay(q.Period.Since), units.FormatDay(q.Period.Until.AddDate(0, 0, -1))
	s.Line(screen.Spaces(labelWidth), s.Tint(doc.Faint, screen.Plain(first).Left(width-len(last))+screen.Plain(last)))
}
