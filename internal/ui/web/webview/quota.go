package webview

import (
	"math"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

func isSpent(q *quota.Quota) bool { return q.Kind.IsSpent() && q.Limit > 0 }

func quotaOwner(q *quota.Quota) string {
	if q.Scope == quota.OfUser {
		return why.LimitOwner(q)
	}
	return Capital(why.LimitOwner(q))
}

// Quotas has a card for each quota that is spent, and one for the other limits.
func Quotas(quotas []*quota.Quota) []page.Card {
	var cards []page.Card
	var others []*quota.Quota
	for _, q := range quotas {
		if isSpent(q) {
			cards = append(cards, quotaCard(q))
		} else {
			others = append(others, q)
		}
	}
	if len(others) > 0 {
		cards = append(cards, page.Card{Title: "Limits at any one time", Blocks: []page.Block{firstRows("Limits", view.LimitColumns(others), others, nil)}})
	}
	if len(cards) == 0 {
		return []page.Card{{Blocks: []page.Block{page.Text("There are no limits to show.")}}}
	}
	return cards
}

func quotaMeter(q *quota.Quota, label string) page.Meter {
	meter := page.Meter{Label: label, Style: view.QuotaStyle(q), Detail: "unknown, of " + q.Format(q.Limit)}
	if used, known := q.Used.Get(); known {
		meter.Share, meter.Detail = units.Known(units.Ratio(used/q.Limit)), why.PartOf(q, used)
	}
	return meter
}

func quotaCard(q *quota.Quota) page.Card {
	card := page.Card{Title: quotaOwner(q) + ": " + why.LimitTitle(q.Key), Lead: why.LimitSetting(q) + ", in minutes", Half: len(q.Burn) <= 1}
	if q.Kind == limits.Budget {
		card.Lead = units.FormatDay(q.Period.Since) + " to " + units.FormatDay(q.Period.Until.AddDate(0, 0, -1))
	}
	var facts page.Facts
	for _, fact := range view.QuotaFacts(q) {
		facts = append(facts, page.Fact{Label: fact.Label, Text: fact.Text})
	}
	if card.Blocks = []page.Block{page.Meters{quotaMeter(q, "Used")}, facts}; len(q.Burn) > 1 {
		card.Blocks = append(card.Blocks, burnDown(q))
	}
	return card
}

// burnDown draws what was left at the end of each day, and what will be at the recent pace.
func burnDown(q *quota.Quota) *page.Chart {
	days := int(math.Round(float64(q.Period.Until.Sub(q.Period.Since)) / float64(units.Day)))
	past, future := q.BurnDown(days)
	left, ahead, even := make([]units.Maybe[float64], days), make([]units.Maybe[float64], days), make([]units.Maybe[float64], days)
	limit := q.Limit.Seconds().Hours()
	chart := &page.Chart{Unit: strings.Replace(q.Resource.Noun(), "CPU", "core", 1) + "-hours", Series: []page.Series{
		{Name: "Left if spent evenly", Shape: page.Line, Color: page.Grey, Values: even},
		{Name: "Left", Shape: page.Line, Color: page.Main, Values: left},
		{Name: "Left at this pace", Shape: page.Dashes, Color: page.Amber, Values: ahead},
	}}
	for day := range days {
		date := q.Period.Since.AddDate(0, 0, day)
		chart.Slots = append(chart.Slots, page.Slot{Label: date.Format("2 Jan"), Title: units.FormatDay(date)})
		if even[day] = known(limit * float64(days-1-day) / float64(days)); day < len(past) {
			left[day] = known(limit * float64(past[day]))
		} else if day-len(past) < len(future) {
			ahead[day] = known(limit * float64(future[day-len(past)]))
		}
	}
	return chart
}

// QuotaSummary shows the fullest few quotas that are spent, and is empty if there are none.
func QuotaSummary(quotas []*quota.Quota, more []page.Link) page.Card {
	const most = 4
	card := page.Card{Title: "Quotas", Half: true, Links: more}
	var meters page.Meters
	for _, q := range quotas {
		if !isSpent(q) || len(meters) == most {
			continue
		}
		meter := quotaMeter(q, quotaOwner(q))
		if q.Outlook == quota.RunningOut {
			meter.Detail += "; runs out about " + units.FormatDay(q.RunsOut)
		}
		meters = append(meters, meter)
	}
	if len(meters) > 0 {
		card.Blocks = []page.Block{meters}
	}
	return card
}
