package webview

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Scaling shows a study: its verdict, then time and cost by the number of CPUs.
func Scaling(study *scaling.Study) []page.Card {
	verdict := page.Card{Title: view.ScalingVerdict(study), Lead: view.ScalingLaw(study)}
	fields := slices.DeleteFunc(slices.Clone(view.ScalingFields), func(f field.Field[scaling.Count]) bool { return f.Title == "" })
	if study.Method == scaling.Estimated {
		fields = fields.Only("cpus", "runs", "elapsed_seconds", "cpu_allocated_seconds")
	}
	verdict.Blocks = []page.Block{Table("Runs by number of CPUs", fields, study.Counts, nil)}
	var remarks page.Remarks
	for _, problem := range study.Problems {
		remarks = append(remarks, page.Remark{Label: "Caution", Style: doc.Warning, Evidence: view.ScalingProblem(problem)})
	}
	if len(remarks) > 0 {
		verdict.Blocks = append(verdict.Blocks, remarks)
	}
	if study.LeftOut > 0 {
		verdict.Blocks = append(verdict.Blocks, page.Aside("Left out: "+units.Plural(study.LeftOut, "job")+" that did not complete in one attempt."))
	}
	if study.Method == scaling.Estimated {
		verdict.Blocks = append(verdict.Blocks, page.Aside("Waiting for disk counts as serial work. To measure it: `sfit scaling --plan job.sh`."))
		return []page.Card{verdict}
	}
	return append([]page.Card{verdict}, scalingCharts(study)...)
}

func scalingCharts(study *scaling.Study) []page.Card {
	var slots []page.Slot
	var measured, predicted, cost []units.Maybe[float64]
	timeSize, timeUnit := units.Seconds(study.Counts[0].Time.Seconds()).Unit()
	costSize, costUnit := study.Counts[0].Cost().Unit()
	scaled := func(d time.Duration) float64 { return d.Seconds() / float64(timeSize) }
	for _, c := range study.Counts {
		slots = append(slots, page.Slot{Label: strconv.Itoa(c.CPUs), Title: units.Plural(c.CPUs, "CPU")})
		measured, cost = append(measured, known(scaled(c.Time))), append(cost, known(c.Cost()/costSize))
		predicted = append(predicted, units.KnownIf(scaled(c.Predicted.Or(0)), c.Predicted.IsKnown()))
	}
	times := []page.Series{{Name: "Measured", Shape: page.Dots, Color: page.Main, Values: measured}}
	if slices.ContainsFunc(predicted, units.Maybe[float64].IsKnown) {
		times = slices.Insert(times, 0, page.Series{Name: "By Amdahl's law", Shape: page.Dashes, Color: page.Amber, Values: predicted})
	}
	costs := []page.Series{{Name: "Cost", Shape: page.Bars, Color: page.Main, Values: cost}}
	return []page.Card{
		{Title: "Time of one run", Half: true, Blocks: []page.Block{&page.Chart{Unit: plural(timeUnit), Across: "CPUs", Slots: slots, Series: times}}},
		{Title: "Cost of one run", Half: true, Blocks: []page.Block{&page.Chart{Unit: "core-" + plural(costUnit), Across: "CPUs", Slots: slots, Series: costs}}},
	}
}

func plural(unit string) string { return strings.TrimSuffix(unit, "s") + "s" }
