package view

import (
	"cmp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Each function here says which rows and figures of one report are compared. compared.go does the rest.

func noJobs() *usage.Tally { return usage.Empty(usage.Key{}) }

// heldFigures names the figures to compare of some jobs, with GPUs where either period had any.
func heldFigures(now, before *usage.Tally, first ...string) []string {
	if now.GPUAllocated().Or(0)+before.GPUAllocated().Or(0) > 0 {
		first = append(first, "gpu_hours")
	}
	return append(first, "jobs")
}

// ComparedConsumers is Consumers beside the period before.
func ComparedConsumers(c report.Comparison[*report.Consumers], layout Layout, top units.Maybe[int]) (Forms, error) {
	now := c.Now.Figures
	how := pairing[*report.Consumer]{
		fields: ConsumerFields(now.Grouping, now.IsTree), keys: consumerKeys(now), labels: []string{"parent", "depth"},
		figures: ConsumerFigures().Only(heldFigures(now.Total.Tally, c.Before.Figures.Total.Tally, "hours", "cpu_eff")...),
		none:    &report.Consumer{Tally: noJobs(), Share: units.Known[units.Ratio](0)}, sumsJobs: true, isMain: true,
		identity: KeyFields(now.Grouping, consumerKey), depth: func(row *report.Consumer) int { return row.Depth },
	}
	if !now.IsTree {
		how.top = top.Or(layout.top())
	}
	rows := pairUp(c, how, func(c *report.Consumers) []*report.Consumer { return c.Rows },
		func(c *report.Consumers) *report.Consumer { return c.Total })
	arrangeErr := rows.arrange(layout)
	own, err := Consumers(c.Now.Answer, Layout{ForPrograms: true}, units.Known(0))
	return compared(c, own, rows.data("rows"), rows.section("")), cmp.Or(arrangeErr, err)
}

// ComparedCost is Cost beside the period before.
func ComparedCost(c report.Comparison[*report.Cost]) Forms {
	now, by := c.Now.Figures, usage.Account
	if now.ByUser {
		by |= usage.User
	}
	fields, none := costFields(now, by), &cost.Line{Tally: *noJobs()}
	figures := heldFigures(&now.Total.Tally, &c.Before.Figures.Total.Tally, "hours")
	if len(now.Tariff.Rates) > 0 {
		figures, none.Cost = slices.Insert(figures, 0, "cost"), units.Known[money.Cents](0)
	}
	how := pairing[*cost.Line]{
		fields: fields, keys: fields[:1], figures: fields.Only(figures...), labels: []string{"currency"}, none: none,
		sumsJobs: true,
	}
	total := func(c *report.Cost) *cost.Line { return c.Total }
	accounts := pairUp(c, how, func(c *report.Cost) []*cost.Line { return c.Accounts }, total)
	if !now.ByUser {
		return compared(c, Cost(c.Now.Answer), accounts.data("rows"), accounts.section(""))
	}
	how.keys = fields[:2]
	users := pairUp(c, how, func(c *report.Cost) []*cost.Line { return c.Users }, total)
	return compared(c, Cost(c.Now.Answer), users.data("rows"), accounts.section("Accounts"), users.section("Users"))
}

// ComparedSizes is Sizes beside the period before.
func ComparedSizes(c report.Comparison[*report.Sizes]) (Forms, error) {
	g := c.Now.Figures.Grouping
	g.By |= usage.Size
	held := field.Lift(UsageFields.Only("hours", "jobs"), func(cell report.SizeCell) *usage.Tally { return cell.Tally })
	rows := pairUp(c, pairing[report.SizeCell]{
		fields: SizeFields(g), keys: KeyFields(g, func(cell report.SizeCell) *usage.Key { return &cell.Key }), figures: held,
		labels: []string{"min_cpus", "max_cpus"}, none: report.SizeCell{Tally: noJobs()}, hidesEmpty: true,
	}, (*report.Sizes).Cells, nil)
	own, err := Sizes(c.Now.Answer, InHours)
	return compared(c, own, rows.data("rows"), rows.section("")), err
}

// ComparedWaits is Waits beside the period before. Jobs that still wait belong to neither.
func ComparedWaits(c report.Comparison[*report.Waits], layout Layout) (Forms, error) {
	g := c.Now.Figures.Grouping
	rows := pairUp(c, pairing[*report.WaitRow]{
		fields: WaitFields(g), keys: KeyFields(g, waitKey), figures: WaitFigures.Only("median", "p90", "jobs"),
		labels: []string{"waiting_count", "longest_waiting_seconds"}, none: &report.WaitRow{}, isMain: true,
	}, func(w *report.Waits) []*report.WaitRow { return w.Rows }, func(w *report.Waits) *report.WaitRow { return w.Total })
	arrangeErr := rows.arrange(layout)
	if !layout.AsCSV {
		rows.fields, rows.labels = append(slices.Clip(rows.fields), waitHistogramField), append(rows.labels, "histogram")
	}
	own, err := Waits(c.Now.Answer, Layout{ForPrograms: true})
	return compared(c, own, rows.data("rows"), rows.section("")), cmp.Or(arrangeErr, err)
}

// ComparedWaste is Waste beside the period before.
func ComparedWaste(c report.Comparison[*report.Waste]) Forms {
	w := new(*c.Now.Figures)
	w.Bills = map[*usage.Tally]*cost.Bill{}
	c.Now.Figures.AddEveryBill(w.Bills)
	c.Before.Figures.AddEveryBill(w.Bills)
	figures := UsageFields.Only(map[report.Resource][]string{
		report.CPU: {"unused", "cpu_eff"}, report.Memory: {"mem_unused", "mem_eff"}, report.GPU: {"gpu_unused", "gpu_hours"},
	}[w.Rank]...)
	keysOf := func(by usage.Dimensions) field.Table[*usage.Tally] {
		return KeyFields(report.Grouping{By: by}, func(r *usage.Tally) *usage.Key { return &r.Key })
	}
	owners := pairUp(c, pairing[*usage.Tally]{
		keys: keysOf(w.By), figures: figures, none: noJobs(), sumsJobs: true, top: w.Top,
	}, (*report.Waste).EveryOwner, func(w *report.Waste) *usage.Tally { return w.Total })
	tally := func(r *report.Wasteful) *usage.Tally { return r.Tally }
	workloads := pairUp(c, pairing[*report.Wasteful]{
		fields: WastefulFields(w), keys: field.Lift(keysOf(w.By|usage.User|usage.Workload), tally),
		figures: field.Lift(figures, tally), labels: []string{"verdict", "advice", "sbatch", "currency"},
		none: &report.Wasteful{Tally: noJobs()}, sumsJobs: true, top: w.Top,
	}, (*report.Waste).EveryWorkload, nil)
	own := Waste(c.Now.Answer)
	own.Remarks = slices.Concat(UsageRemarks(w.Total, w.Untimed), purgedUse(c.Now.Caveats))
	return compared(c, own, workloads.data("rows"), owners.section("Who left most unused"), workloads.section("Workloads"))
}

// ComparedNodes is Nodes beside the period before.
func ComparedNodes(c report.Comparison[*report.Nodes]) Forms {
	fields := nodeHealthFields(&report.Nodes{HasOutages: c.Now.Figures.HasOutages && c.Before.Figures.HasOutages})
	rows := pairUp(c, pairing[nodeHealth]{
		fields: fields, keys: fields[:1], figures: fields.Only("failed", "out for"), none: &report.NodeHealth{},
		hidesEmpty: true,
	}, func(n *report.Nodes) []nodeHealth { return n.Rows }, nil)
	return compared(c, Nodes(c.Now.Answer), rows.data("rows"), rows.section(""))
}
