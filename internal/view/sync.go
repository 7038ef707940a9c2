package view

import (
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Sync tells what a sync or an import has done.
func Sync(outcome *history.Outcome) Forms {
	scope := func(order history.Order) field.Value { return ScopeJSON(filterOfOrder(order)).Value }
	return Forms{
		Document: func() *doc.Document { return syncDocument(outcome) },
		JSON: func() []field.Member {
			return []field.Member{
				field.Named("store", field.Text(outcome.Store)),
				field.Named("store_bytes", field.Size(units.Known(outcome.Size))),
				field.Named("clusters", field.List(outcome.Clusters, field.Text)),
				field.Named("added_count", field.Int(outcome.Added)),
				field.Named("updated_count", field.Int(outcome.Replaced)),
				field.Named("unfinished_count", field.Int(outcome.Unfinished)),
				field.Named("scopes", field.List(outcome.Orders, scope)),
			}
		},
	}
}

func filterOfOrder(order history.Order) job.Filter {
	return job.Filter{Window: order.Window, Users: order.Scope.Users, Accounts: order.Scope.Accounts}
}

func syncDocument(outcome *history.Outcome) *doc.Document {
	d := &doc.Document{}
	for _, order := range outcome.Orders {
		scope := app.Scope{Filter: filterOfOrder(order), Origin: app.Origin{Cluster: order.Scope.Cluster}}
		d.Say(doc.Heading{Title: "Synced the jobs", Scope: Scope(scope)})
	}
	var counts []string
	if outcome.Added+outcome.Replaced > 0 || outcome.Unfinished == 0 {
		counts = append(counts, units.Plural(outcome.Added, "new job"))
	}
	if outcome.Replaced > 0 {
		counts = append(counts, units.FormatCount(outcome.Replaced)+" updated")
	}
	if len(outcome.Orders) == 0 {
		d.Title = "Imported jobs"
		if len(outcome.Clusters) > 0 {
			d.Scope = "of cluster " + strings.Join(outcome.Clusters, ", ")
		}
		if outcome.Unchanged > 0 {
			counts = append(counts, units.FormatCount(outcome.Unchanged)+" that the store had already")
		}
	}
	if outcome.Unfinished > 0 {
		const unfinished = " waiting, running or just ended (the next sync looks at those again)"
		counts = append(counts, units.Plural(outcome.Unfinished, "job")+unfinished)
	}
	store := fmt.Sprintf("%s (%s)", outcome.Store, outcome.Size)
	d.Say(doc.Facts{{Label: "Saved", Text: strings.Join(counts, ", ")}, {Label: "Store", Text: store}})
	return d
}
