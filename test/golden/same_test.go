package golden_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// choices are tried on every question that has all their options.
var choices = []string{
	"", "account=BIO", "account=life&since=2026-03-01&until=2026-03-10", "user=ana,bruno&period=7d", "by=cluster",
	"by=account,qos&partition=gpu", "month=2026-02&qos=normal", "sort=-jobs&period=last-month", "top=2&rank=memory",
	"group-by=user", "state=failed&workload=sweep", "steps=true", "risk=5%25&until=2026-03-01", "warn=10%25",
	"partition=gpu", "compare=true&month=2026-03",
}

func TestEachCommandGivesWhatItsRouteDoes(t *testing.T) {
	site, compared := serveDemo(t.Context()), 0
	for _, q := range catalog.All() {
		if q.API == "" {
			continue
		}
		before := compared
		for _, choice := range choices {
			query, err := url.ParseQuery(choice)
			check(err)
			for _, id := range idsFor(q) {
				if args, takes := commandFor(q, id, query); takes {
					compared++
					compare(t, site, strings.Replace(q.API, "{id}", id, 1)+"?"+choice, args)
				}
			}
		}
		if compared < before+2 {
			t.Errorf("%s was hardly compared", q.Command)
		}
	}
}

func idsFor(q *catalog.Question) []string {
	if strings.Contains(q.API, "{id}") {
		return []string{"48120", "48050", "48130", "48152"} // ended, an array, running, waiting
	}
	return []string{""}
}

// commandFor spells out what the route assumes.
func commandFor(q *catalog.Question, id string, query url.Values) (args []string, takes bool) {
	form := catalog.NewForm()
	q.Define(form)
	args = strings.Fields(q.Command + " --demo " + id)
	for name := range query {
		if form.Lookup(name) == nil {
			return nil, false
		}
		form.Lookup(name).Changed = true
		args = append(args, "--"+name+"="+query.Get(name))
	}
	for name := range q.Routed {
		if catalog.Rival(form.FlagSet, name) == "" {
			args = append(args, "--"+name+"="+q.Routed.Get(name))
		}
	}
	return args, true
}

func compare(t *testing.T, site *url.URL, route string, args []string) {
	forms := []string{"json"}
	if strings.HasSuffix(route, "?") {
		forms = append(forms, "csv")
	}
	for _, form := range forms {
		printed, served := clitest.Run(append(args, "--"+form)...), askRoute(site, route+"&format="+form)
		if printed.Code == 2 && served.code == http.StatusBadRequest && strings.Contains(route, "cost?by=") {
			continue // a statement has fewer keys, and both refuse the others
		}
		if printed.Stdout == "" || printed.Stdout != served.stdout {
			t.Errorf("sfit %v (-) and %s (+) differ in %s: %s\n%s",
				args, route, form, firstDifference(printed.Stdout, served.stdout), printed.Stderr)
		}
	}
}
