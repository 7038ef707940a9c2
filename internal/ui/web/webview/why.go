package webview

import (
	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Why makes a card for each reason that a report's jobs wait.
func Why(explanations []queue.Explanation) []page.Card {
	cards := make([]page.Card, len(explanations))
	for i, x := range explanations {
		var facts page.Facts
		for _, fact := range view.WhyFacts(x, false) {
			facts = append(facts, page.Fact{Label: fact.Label, Text: fact.Text})
		}
		blocks := []page.Block{page.Text(why.Causes(x)), page.Text(why.Outlook(x)), facts}
		for _, remedy := range x.Remedies {
			blocks = append(blocks, page.Paste{Label: why.Remedy(x, remedy) + ":", Text: view.RemedyLine(remedy)})
		}
		cards[i] = page.Card{Title: "Why " + x.Label() + " waits", Blocks: blocks}
	}
	return cards
}
