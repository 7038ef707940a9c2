package view

import (
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

func filterOfOrder(order history.Order) job.Filter {
	return job.Filter{Window: order.Window, Users: order.Scope.Users, Accounts: order.Scope.Accounts}
}

// Sync tells what a sync or an import has done.
func Sync(s *screen.Screen, outcome *history.Outcome) {
	for _, order := range outcome.Orders {
		s.Paragraph(s.Paint(doc.Strong, "Synced the jobs "+Scope(app.Scope{Filter: filterOfOrder(order)})+", on cluster "+order.Scope.Cluster))
	}
	counts := []string{units.Plural(outcome.Added, "new job")}
	add := func(count int, what string) {
		if count > 0 {
			counts = append(counts, units.FormatCount(count)+" "+what)
		}
	}
	add(outcome.Replaced, "updated")
	if len(outcome.Orders) == 0 {
		s.Paragraph(s.Paint(doc.Strong, strings.TrimSuffix("Imported jobs of cluster "+strings.Join(outcome.Clusters, ", "), " of cluster ")))
		add(outcome.Unchanged, "that the store had already")
	}
	s.Line()
	if outcome.Unfinished > 0 {
		if outcome.Added+outcome.Replaced == 0 {
			counts = nil
		}
		counts = append(counts, units.Plural(outcome.Unfinished, "job")+" waiting, running or just ended (the next sync looks at those again)")
	}
	printFact(s, "Saved", screen.Plain(strings.Join(counts, ", ")))
	printFact(s, "Store", screen.Textf("%s (%s)", outcome.Store, outcome.Size))
}

// SyncJSON is Sync for programs.
func SyncJSON(outcome *history.Outcome) []field.Member {
	return []field.Member{
		field.Named("store", field.Text(outcome.Store)), field.Named("store_bytes", field.Size(units.Known(outcome.Size))),
		field.Named("clusters", field.List(outcome.Clusters, field.Text)),
		field.Named("added_count", field.Int(outcome.Added)), field.Named("updated_count", field.Int(outcome.Replaced)),
		field.Named("unfinished_count", field.Int(outcome.Unfinished)),
		field.Named("scopes", field.List(outcome.Orders, func(order history.Order) field.Value { return ScopeJSON(filterOfOrder(order)).Value })),
	}
}

// SyncProgress is one line that shows how far a sync has come.
func SyncProgress(look screen.Look, synced *history.Synced, spent time.Duration) screen.Text {
	const barWidth = 20
	share := units.Divide(units.Known(synced.Fetched), units.Known(synced.Missing)).Or(0)
	line := screen.Textf("Syncing %s %4s  %s  %s", look.Bar(units.Known(share), barWidth, doc.Command), share,
		units.Plural(synced.Added, "job"), units.FormatDuration(spent.Round(time.Second)))
	return look.Cut(line, look.Width-1)
}
