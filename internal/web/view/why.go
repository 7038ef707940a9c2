package view

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/queue"
	"github.com/sfit-hpc/sfit/internal/render"
	"github.com/sfit-hpc/sfit/internal/web/page"
)

// Why makes a card for each reason that a report's jobs wait.
func Why(explanations []queue.Explanation) []page.Card {
	cards := make([]page.Card, len(explanations))
	for i, x := range explanations {
		var facts page.Facts
		for _, fact := range render.WhyFacts(x, false) {
			facts = append(facts, page.Fact{Label: fact.Label, Text: fact.Text})
		}
		blocks := []page.Block{page.Text(strings.Join(x.Causes, " ")), page.Text(x.Outlook), facts}
		for _, remedy := range x.Remedies {
			blocks = append(blocks, page.Paste{Label: remedy.What + ":", Text: render.RemedyLine(remedy)})
		}
		cards[i] = page.Card{Title: "Why " + x.Label() + " waits", Blocks: blocks}
	}
	return cards
}
