package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Resource is something that can go unused.
type Resource string

// The resources that waste is ranked by.
const (
	CPU    Resource = "cpu"
	Memory Resource = "memory"
	GPU    Resource = "gpu"
)

// Unused returns a row's waste of the resource.
func (r Resource) Unused(row *usage.Tally) units.Maybe[units.Seconds] {
	switch r {
	case Memory:
		return row.MemoryUnused()
	case GPU:
		return row.GPUUnused()
	}
	return row.CPUUnused()
}

// WasteOptions says what to rank, and how.
type WasteOptions struct {
	// By tells the owners apart; workloads are always one user's.
	By   usage.Dimensions
	Rank Resource
	// Top is how many owners and workloads to keep. Zero keeps all.
	Top int
}

// Waste ranks owners and workloads by what they held and did not use.
type Waste struct {
	WasteOptions
	Owners    []*usage.Tally
	Workloads []*Wasteful
	// Suspects are the workloads whose GPUs were probably idle, the most first. Top does not cut them.
	Suspects []*usage.Tally
	// OwnerCount and WorkloadCount are the numbers before the cut to Top.
	OwnerCount, WorkloadCount int
	Total                     *usage.Tally
	Untimed                   int
	// Bills has the money of the owners, the workloads and the total. It is nil at a site with no rates.
	Bills map[*usage.Tally]*cost.Bill

	// all has every workload, in order of their keys, and the ledger prices any of them.
	all    []*usage.Tally
	ledger *cost.Ledger
}

// EveryOwner is Owners with no cut, and also has those who left nothing unused.
func (w *Waste) EveryOwner() []*usage.Tally { return w.mostUnusedFirst(usage.Regroup(w.all, w.By)) }

// EveryWorkload is the same for Workloads. The further ones have no advice.
func (w *Waste) EveryWorkload() []*Wasteful {
	rows := slices.Clone(w.Workloads)
	for _, row := range w.mostUnusedFirst(slices.Clone(w.all))[len(rows):] {
		rows = append(rows, &Wasteful{Tally: row})
	}
	return rows
}

// AddEveryBill adds the bills of the total and of EveryWorkload to a map, at a site with rates.
func (w *Waste) AddEveryBill(bills map[*usage.Tally]*cost.Bill) {
	maps.Copy(bills, w.Bills)
	for i := 0; i < len(w.all) && w.ledger != nil; i++ {
		bills[w.all[i]] = w.ledger.Of(w.all[i])
	}
}

func (w *Waste) mostUnusedFirst(rows []*usage.Tally) []*usage.Tally {
	slices.SortStableFunc(rows, func(a, b *usage.Tally) int {
		return cmp.Compare(w.Rank.Unused(b).Or(0), w.Rank.Unused(a).Or(0))
	})
	return rows
}

// Wasteful is one workload. Its Advice is that of `sfit advise`, and nil where none of its runs has ended.
type Wasteful struct {
	*usage.Tally
	Advice *advice.Advice
}

// WasteRequest says which resource to rank by, and how many rows of each ranking to keep. Zero is all.
type WasteRequest struct {
	Request
	Rank Resource
	Top  int
}

// WasteOf ranks owners and workloads, and advises on the workloads that are kept.
func WasteOf(ctx context.Context, s *app.Session, request WasteRequest) (none Answer[*Waste], _ error) {
	s.Notes.KeepTo(history.Hours | history.Use | history.Endings)
	grouping, err := request.grouping(usage.User)
	_, riskErr := advise.Risk(s, 0)
	err = cmp.Or(err, checkTop(request.Top), riskErr)
	switch {
	case err != nil:
		return none, err
	case !slices.Contains([]Resource{CPU, Memory, GPU}, request.Rank):
		return none, app.BadOptionf("rank", "there is no %q: choose from cpu, memory, gpu", request.Rank)
	case grouping.Period != "" || grouping.By.Has(usage.Size):
		return none, app.BadOptionf("by",
			"waste is not ranked by period or size: try `sfit report users --columns user,unused` with the same --by")
	case s.Bounds.AreSet() && (request.Top == 0 || request.Top > s.Bounds.Advised):
		return none, app.BadOptionf("top", "give at most %d, or use `sfit report waste`", s.Bounds.Advised)
	}
	name, tariff := fmt.Sprint("waste ", request.Rank, request.Top), s.Prices(ctx)
	answer, err := run(ctx, s, request.Request, usage.User, name, func(ctx context.Context, q question) (*Waste, error) {
		return wasteOf(ctx, q, WasteOptions{q.By, request.Rank, request.Top}, tariff)
	})
	if err == nil && !request.isBefore {
		answer.Figures, err = answer.Figures.advised(ctx, s, answer.Scope)
	}
	return answer, err
}

func wasteOf(ctx context.Context, q question, options WasteOptions, tariff *money.Tariff) (*Waste, error) {
	workloads := options.By | usage.User | usage.Workload
	by, windows := workloads, []units.Window{q.filter.Window}
	if tariff != nil {
		by |= cost.Places
		if periods := cost.Periods(tariff, q.filter.Window); len(periods) > 1 {
			windows = append(windows, periods...)
		}
	}
	summaries, err := summarizeParts(ctx, q.source, q.filter, by, windows)
	if err != nil {
		return nil, err
	}
	w := &Waste{WasteOptions: options, Untimed: summaries[0].Untimed}
	w.rank(usage.Regroup(summaries[0].Rows(), workloads))
	if tariff != nil {
		w.price(tariff, summaries[min(1, len(summaries)-1):], workloads)
	}
	return w, nil
}

// price adds the bills, from a summary for each period of the rates.
func (w *Waste) price(tariff *money.Tariff, periods []*usage.Summary, workloads usage.Dimensions) {
	w.Bills = map[*usage.Tally]*cost.Bill{w.Total: cost.NewLedger(tariff, periods, 0).Of(w.Total)}
	ledger := cost.NewLedger(tariff, periods, w.By)
	for _, row := range w.Owners {
		w.Bills[row] = ledger.Of(row)
	}
	w.ledger = cost.NewLedger(tariff, periods, workloads)
	for _, row := range w.Workloads {
		w.Bills[row.Tally] = w.ledger.Of(row.Tally)
	}
}

// advised returns a copy with advice. Viewers share the ranking, but may not all see the whole history behind that.
func (w Waste) advised(ctx context.Context, s *app.Session, scope app.Scope) (*Waste, error) {
	defer s.Working("Reading past jobs")()
	wanted := make([]advise.Owned, len(w.Workloads))
	for i, row := range w.Workloads {
		wanted[i] = advise.Owned{Cluster: row.Cluster, User: row.User, Workload: row.Workload}
	}
	found, err := advise.OfWorkloads(ctx, s, wanted, scope.Window.Until)
	if err != nil && ctx.Err() == nil {
		s.Notes.AddMissing("The advice is left out: " + err.Error() + ".")
	}
	w.Workloads = slices.Clone(w.Workloads)
	for i, row := range w.Workloads {
		w.Workloads[i] = &Wasteful{row.Tally, found[wanted[i]]}
	}
	return &w, ctx.Err()
}

func (w *Waste) rank(rows []*usage.Tally) {
	ranked := func(rows []*usage.Tally) (kept []*usage.Tally, count int) {
		rows = slices.DeleteFunc(rows, func(row *usage.Tally) bool { return w.Rank.Unused(row).Or(0) == 0 })
		return w.mostUnusedFirst(rows)[:min(cmp.Or(w.Top, len(rows)), len(rows))], len(rows)
	}
	w.Total = usage.Total(rows)
	w.all = slices.Clone(rows)
	isMinor := func(row *usage.Tally) bool { return row.GPUSuspected() < usage.SuspectFrom }
	w.Suspects = slices.DeleteFunc(slices.Clone(rows), isMinor)
	slices.SortStableFunc(w.Suspects, func(a, b *usage.Tally) int {
		return cmp.Compare(b.GPUSuspected(), a.GPUSuspected())
	})
	w.Owners, w.OwnerCount = ranked(usage.Regroup(rows, w.By))
	rows, w.WorkloadCount = ranked(rows)
	for _, row := range rows {
		w.Workloads = append(w.Workloads, &Wasteful{Tally: row})
	}
}
