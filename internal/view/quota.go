package view

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Quotas shows each quota that is spent with its outlook, and then the other limits as a table.
func Quotas(answer *scheduler.Limits, layout Layout) (Forms, error) {
	forms := Forms{
		CSV:      CSVOf(QuotaFields, answer.Quotas),
		JSON:     func() []field.Member { return []field.Member{field.Named("quotas", QuotaJSON(answer.Quotas))} },
		Document: func() *doc.Document { return quotasDocument(answer, layout) },
	}
	if len(answer.Reached) > 0 {
		forms.Outcome = ConditionHolds
	}
	return forms, nil
}

func quotasDocument(answer *scheduler.Limits, layout Layout) *doc.Document {
	d, shown := Titled("Limits", quotasScope(answer)), answer.Quotas
	if warn, warns := answer.Warn.Get(); warns && len(answer.Reached) == 0 {
		d = &doc.Document{Heading: doc.Heading{Kind: "Limits"}}
		// cron mails any output
		d.Add(doc.Section{IsExtra: !layout.OnTerminal,
			Blocks: blocks(doc.Text("No quota has reached " + warn.String() + "."))})
		return d
	} else if warns {
		d.Scope, shown = d.Scope+", that have reached "+warn.String(), answer.Reached
	}
	if answer.User == "" && answer.Reader != "" {
		d.Add(doc.Section{Links: link("My own limits", doc.Address("quotas?account=&user="+url.QueryEscape(answer.Reader)))})
	}
	d.Add(spentSections(answer, shown)...)
	others := slices.DeleteFunc(slices.Clone(shown), isSpent)
	d.Add(doc.Section{Topic: "Limits at any one time", Blocks: blocks(limitsTable(others))})
	if answer.AreUnknown {
		d.Say(doc.Paragraph{Text: "The limits are unknown at the moment.", Tone: doc.Warning})
	} else if len(shown) == 0 {
		d.Say(doc.Text("No limits are set. --user, --account and --qos show those of others."))
	}
	return d
}

// spentSections is a table of every project's quotas, or else a section for each. A page has room for both, if few.
func spentSections(answer *scheduler.Limits, shown []*quota.Quota) (sections []doc.Section) {
	const mostInFull = 6
	spent := slices.DeleteFunc(slices.Clone(shown), func(q *quota.Quota) bool { return !isSpent(q) })
	if answer.AreOfMany {
		sections = append(sections, doc.Section{Topic: "Quotas, the worst first", Blocks: projectsBlocks(spent)})
		if len(spent) > mostInFull {
			return sections
		}
	}
	for _, q := range spent {
		section := quotaSection(q)
		section.IsExtra = answer.AreOfMany
		sections = append(sections, section)
	}
	return sections
}

func quotasScope(answer *scheduler.Limits) string {
	var groups []string
	if len(answer.Accounts) > 0 {
		groups = append(groups, "account "+strings.Join(answer.Accounts, ", "))
	}
	if len(answer.QOSs) > 0 {
		groups = append(groups, "QOS "+strings.Join(answer.QOSs, ", "))
	}
	whose := cmp.Or(strings.Join(groups, " and "), "accounts, QOS and budgets")
	if answer.User != "" {
		whose = strings.Join(append([]string{answer.User}, groups...), " in ")
	}
	return doc.Words(", ", "of "+whose, Origin(answer.Origin), "at "+units.FormatTime(answer.At))
}

func isSpent(q *quota.Quota) bool { return q.Kind.IsSpent() && q.Limit > 0 }

// QuotaStyle is the colour of the share of a limit that is claimed.
func QuotaStyle(q *quota.Quota) doc.Tone {
	switch share := q.Share().Or(0); {
	case share >= 0.95 || q.Held > 0:
		return doc.Bad
	case share >= 0.8 || q.Outlook == quota.RunningOut:
		return doc.Warning
	}
	return doc.Good
}

func quotaMeter(q *quota.Quota, label string) doc.Meter {
	meter := doc.Meter{Label: label, Tone: QuotaStyle(q), Detail: "unknown, of " + q.Format(q.Limit)}
	if used, known := q.Used.Get(); known {
		meter.Share, meter.Detail = units.Known(units.Ratio(used/q.Limit)), why.PartOf(q, used)
		if q.IsLowerBound {
			meter.Detail = "at least " + meter.Detail
		}
	}
	return meter
}

func quotaSection(q *quota.Quota) doc.Section {
	source := why.LimitSetting(q) + ", in minutes"
	if q.Kind == limits.Budget {
		source = units.FormatDay(q.Period.Since) + " to " + units.FormatDay(q.Period.Until.AddDate(0, 0, -1))
	}
	return doc.Section{
		Title: QuotaOwner(q) + ": " + why.LimitTitle(q.Key) + "  (" + source + ")", IsHalf: len(q.Burn) <= 1,
		Blocks: append(QuotaDetails(q), burnDown(q)),
	}
}

// QuotaDetails is one quota that is spent, in full, without its chart.
func QuotaDetails(q *quota.Quota) []doc.Block {
	return blocks(doc.Meters{quotaMeter(q, "Used")}, quotaFacts(q))
}

// QuotaOwner names whose a limit is, at the start of a line. A login keeps its case.
func QuotaOwner(q *quota.Quota) string {
	owner := why.LimitOwner(q)
	if q.Scope == quota.OfUser {
		return owner
	}
	return Capital(owner)
}

// quotaFacts returns the details of a quota that is spent, besides its use.
func quotaFacts(q *quota.Quota) (facts doc.Facts) {
	if committed := q.Committed.Or(0); committed > 0 {
		facts.Add("Running", "up to "+q.Format(committed)+" more, if running jobs use all their time")
	}
	if left, known := q.Left().Get(); known && q.IsLowerBound && left > 0 {
		facts.Add("Left", "at most "+q.Format(left))
	} else if known {
		facts.Add("Left", q.Format(left))
	}
	if pace := q.Pace.Or(0); pace > 0 {
		facts.Add("Pace", fmt.Sprintf("%s a day, over the last %s", q.Format(pace), units.FormatDuration(q.PaceOver)))
	}
	facts.Add("Lasts", quotaOutlook(q))
	if q.Kind == limits.Budget {
		return facts
	}
	facts.Add("Rules", quotaRules(q))
	if q.IsEnforced() && q.Policy.IsSafe {
		facts.AddDetail("", "A job starts only if enough is left for its whole time limit.")
	}
	return facts
}

func quotaOutlook(q *quota.Quota) string {
	switch {
	case q.Outlook == quota.Spent && q.Used.Or(0) < q.Limit:
		return "the running jobs may use all the rest"
	case q.Outlook == quota.Spent:
		return "it has run out"
	case q.Outlook == quota.Blocking:
		return "too little is left, so " + units.Plural(q.Held, "job") + " cannot start (see `sfit why`)"
	case q.Outlook == quota.RunningOut && q.IsLowerBound:
		return "until " + units.FormatDay(q.RunsOut) + " at the latest, at this pace"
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
	var rules []string
	if q.Policy.HalfLife > 0 {
		rules = append(rules, "Past use counts half as much after every "+units.FormatDuration(q.Policy.HalfLife)+".")
	}
	if !q.Resets.IsZero() {
		rules = append(rules, "Use goes back to zero on "+units.FormatDay(q.Resets)+".")
	}
	if len(rules) == 0 {
		rules = append(rules, "Past use always counts in full.")
	}
	switch {
	case !q.IsEnforced():
		rules = append(rules, "This cluster does not enforce it.")
	case !q.Policy.IsSafe:
		rules = append(rules, "When it runs out, running jobs are killed.")
	}
	if len(q.ExceptQOS) > 0 {
		rules = append(rules, "It does not apply to jobs in QOS "+strings.Join(q.ExceptQOS, " or ")+".")
	}
	return strings.Join(rules, " ")
}

// burnDown draws what was left of a budget at the end of each day, and what will be at the recent pace.
func burnDown(q *quota.Quota) *doc.Chart {
	if len(q.Burn) <= 1 {
		return nil
	}
	days := int(math.Round(float64(q.Period.Until.Sub(q.Period.Since)) / float64(units.Day)))
	past, future := q.BurnDown(days)
	chart := &doc.Chart{Unit: "hours left", Series: []doc.Series{
		{Name: "Left if spent evenly", Shape: doc.Line, Color: doc.Grey}, {Name: "Left", Shape: doc.Line, Color: doc.Main},
		{Name: "Left at this pace", Shape: doc.Dashes, Color: doc.Amber},
	}}
	hours := func(share units.Ratio) units.Maybe[float64] {
		return units.Known(q.Limit.Seconds().Hours() * float64(share))
	}
	for day := range days {
		var left, ahead units.Maybe[float64]
		if day < len(past) {
			left = hours(past[day])
		} else if day-len(past) < len(future) {
			ahead = hours(future[day-len(past)])
		}
		date, even := q.Period.Since.AddDate(0, 0, day), hours(units.Ratio(days-1-day)/units.Ratio(days))
		chart.Add(doc.Slot{Label: date.Format("2 Jan"), Title: units.FormatDay(date)}, even, left, ahead)
	}
	return chart
}
