package catalog

import (
	"net/url"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/view"
)

var costReport = &Question{
	Command: "report cost", ReadsFiles: true, Pages: []string{"/cost"}, API: "/api/report/cost", Menu: "Cost",
	Paged: url.Values{"period": {app.LastMonth}},
	Short: "A statement by account and user, with budgets' balances",
	Long: `What each account and user held, and what that costs at the site's rates: last
month, unless told otherwise. Each budget has its opening and closing balance.
Energy and CO2 are shown where Slurm measured them.

Rates go into /etc/sfit/config.toml, one block for each resource (cpu, gpu or
billing) and for each change of price:
    [cost]
    currency = "EUR"
    [[cost.rate]]
    resource = "cpu"
    per_hour = "0.02"
    from = 2026-01-01

A budget's balance needs all of its jobs, so -u, -p and --from leave it out.
In JSON, money is a decimal string, such as "1234.50".`,
	Example: `  sfit report cost --demo
  sfit report cost --quarter 2026-Q1 -A bio
  sfit report cost --year 2025 --by account --csv`,
	Define: func(f *Form) Ask {
		var request report.Request
		f.report(&request, "rows by these `keys`: account, or account,user", "account,user", "account")
		return orCompared(f, &request, report.CostOf, plain(view.Cost), plain(view.ComparedCost))
	},
}

var nodesReport = &Question{
	Command: "report nodes", ReadsFiles: true, Pages: []string{"/nodes"}, API: "/api/report/nodes", Menu: "Nodes",
	ShowsTo: func(s *app.Session) bool { return s.Viewer.IsOperator },
	Short:   "Outages, and nodes on which jobs fail",
	Long: `When nodes were down or drained, and why; and the nodes on which the jobs of
several users fail more often than chance explains. --nodelist chooses the nodes
to show, which are still compared with all the others.`,
	Example: `  sfit report nodes --demo
  sfit report nodes -S 7d -w 'gpu[01-04]'`,
	Define: func(f *Form) Ask {
		var request report.Request
		f.Owners(&request.Selection)
		f.Period(&request.When)
		f.Controls = append(f.Controls, Control{Option: "nodelist", Label: "Nodes"})
		return orCompared(f, &request, report.NodesOf, plain(view.Nodes), plain(view.ComparedNodes))
	},
}
