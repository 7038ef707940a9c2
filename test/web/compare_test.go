package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestTheMenuKeepsAComparison(t *testing.T) {
	t.Parallel()
	site, b := serve(t, alone(t, "serve", "--demo")), newBrowser(t)
	b.open(site.Entry)
	b.follow("Users")
	b.follow("Last month")
	b.do(chromedp.Click("input[name=compare]"))
	b.load(chromedp.Click(".controls button"))
	b.follow("Change")
	first, isTicked := b.text("tbody td"), value[bool](b, `document.querySelector("[type=checkbox]").checked`)
	if first != "farah" || !isTicked {
		t.Errorf("%s grew the most, or the box is not ticked", first)
	}
	for _, page := range []string{"Accounts", "Users", "Waste", "Waits", "Sizes", "Utilization", "Cost", "Nodes"} {
		b.follow(page)
		b.expect("against the period in January 2026")
		b.inspect("compared-" + page)
	}
	b.open(site.Base + "/utilization?by=month&period=12m")
	b.inspect("months")
	b.open(site.Base + "/utilization?by=partition,month")
	b.inspect("partitions")
}
