package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/cost"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// WasteOwnerFields returns every field of the users or accounts in a report of waste.
func WasteOwnerFields(w *report.Waste) field.Table[*usage.Tally] {
	keys := KeyFields(report.Grouping{By: w.By}, func(r *usage.Tally) *usage.Key { return &r.Key })
	return slices.Concat(keys, UsageFields, wasteBillFields(w))
}

func wasteBillFields(w *report.Waste) field.Table[*usage.Tally] {
	fields := BillFields(func(r *usage.Tally) *cost.Bill { return w.Bills[r] })
	if total := w.Bills[w.Total]; total != nil && total.Currency != "" {
		fields[1].Title = "Unused " + total.Currency
	}
	return fields
}

// WastefulFields returns every field of its workloads.
func WastefulFields(w *report.Waste) field.Table[*report.Wasteful] {
	advised := func(name string, of func(*advice.Advice) string) field.Field[*report.Wasteful] {
		return field.Field[*report.Wasteful]{Name: name, Value: func(r *report.Wasteful) field.Value {
			if r.Advice == nil {
				return field.Value{}
			}
			return field.Text(of(r.Advice))
		}}
	}
	return slices.Concat(
		KeyFields(report.Grouping{By: w.By | usage.User | usage.Workload}, func(r *report.Wasteful) *usage.Key {
			return &r.Key
		}),
		field.Lift(UsageFields, func(r *report.Wasteful) *usage.Tally { return r.Tally }),
		field.Table[*report.Wasteful]{
			advised("verdict", func(a *advice.Advice) string { return string(a.Verdict()) }),
			advised("advice", AdviceSummary), advised("sbatch", (*advice.Advice).Sbatch),
		},
		field.Lift(wasteBillFields(w), func(r *report.Wasteful) *usage.Tally { return r.Tally }),
	)
}

// wasteRemarks says what the ranking rests on.
func wasteRemarks(w *report.Waste) []string {
	remarks := UsageRemarks(w.Total, w.Untimed)
	if len(w.Workloads) < w.WorkloadCount {
		remarks = append(remarks, fmt.Sprintf("These are the first %d of %d workloads; --top lists more.", len(w.Workloads),
			w.WorkloadCount))
	}
	switch {
	case w.Total.GPUUnused().IsKnown():
		remarks = append(remarks, "Unused GPU time is a lower bound: Slurm records only a GPU's busiest moment.")
	case w.Total.GPUAllocated().Or(0) > 0:
		remarks = append(remarks, "The use of "+w.Total.GPUAllocated().Or(0).Of("GPU")+" was not recorded.")
	}
	var dearer []string
	for _, row := range w.Workloads {
		if row.Advice != nil && row.Advice.Saving.MoneyPerRun.Or(0) < 0 {
			dearer = append(dearer, row.Workload)
		}
	}
	if len(dearer) > 0 {
		remarks = append(remarks, "With the advised request, a run may cost more for: "+strings.Join(dearer, ", ")+".")
	}
	if total := w.Bills[w.Total]; total != nil && !total.Unused.IsKnown() && len(w.Workloads) > 0 {
		remarks = append(remarks, "Where the cost is unknown, a rate is missing, "+
			"or sfit cannot tell how many fewer billing units a smaller job would have.")
	}
	return remarks
}

func wasteDetails(w *report.Waste) (details []string) {
	if w.Total.GPUUnused().IsKnown() {
		details = append(details, "Where jobstats left a summary of a job, its mean GPU use and its memory are taken.")
	}
	if len(w.Workloads) > 0 {
		details = append(details,
			"The advice is that of `sfit advise -u USER`, from that user's history and not only from this window.")
	}
	return details
}

// Waste ranks the owners, and then the workloads, each with the line to paste.
func Waste(answer report.Answer[*report.Waste]) Forms {
	w := answer.Figures
	return reported(answer, "Unused hours", Forms{
		CSV: CSVOf(WastefulFields(w), w.Workloads), Remarks: slices.Concat(wasteRemarks(w), purgedUse(answer.Caveats)),
		Details: wasteDetails(w),
		JSON: func() []field.Member {
			return []field.Member{
				field.Named("rows", WastefulFields(w).List(w.Workloads)), field.Named("owners", WasteOwnerFields(w).List(w.Owners)),
				field.Named("totals", slices.Concat(UsageFields, wasteBillFields(w)).Object(w.Total)),
				field.Named("suspected_idle_gpus", suspectFields(w).List(w.Suspects)),
			}
		},
	}, func() []doc.Section { return wasteSections(w) })
}

func suspectFields(w *report.Waste) field.Table[*usage.Tally] {
	by := report.Grouping{By: w.By | usage.User | usage.Workload}
	suspected := func(s *usage.Sums) units.Maybe[units.Seconds] { return units.Known(s.GPUSuspected()) }
	return slices.Concat(
		KeyFields(by, func(r *usage.Tally) *usage.Key { return &r.Key }), UsageFields.Only("jobs", "cpu_eff"),
		field.Table[*usage.Tally]{hoursField("gpu_suspected_seconds", "", "GPU-hours", "GPU-H", "", 0, suspected)},
	)
}

func wasteSections(w *report.Waste) []doc.Section {
	if len(w.Suspects) == 0 {
		return rankedWaste(w)
	}
	return append(rankedWaste(w), doc.Section{Title: "GPUs that may have been idle", Blocks: blocks(
		doc.Text("This is a suspicion, as their use was not recorded: these jobs held GPUs while their CPUs hardly worked."),
		suspectFields(w).Of(w.Suspects),
	)})
}

// wasteColumns lets a narrow screen drop figures, but not the money or the one that is ranked by.
func wasteColumns[T any](columns field.Table[T], ranked string, others []string) field.Table[T] {
	lastToGo := []string{"unused", "gpu_unused", "cpu_eff", "mem_unused", "jobs", "mem_eff"}
	for i := range columns {
		if c := &columns[i]; slices.Contains(lastToGo, c.Short) {
			c.Spare = units.KnownIf(0, c.Short == ranked).Or(slices.Index(lastToGo, c.Short) + 1)
		}
	}
	return minor(columns, others...)
}

func rankedWaste(w *report.Waste) []doc.Section {
	if len(w.Workloads) == 0 && w.Rank.Unused(w.Total).IsKnown() {
		return saying("Nothing went unused.")
	} else if len(w.Workloads) == 0 {
		names := map[report.Resource]string{report.CPU: "CPUs", report.GPU: "GPUs", report.Memory: "memory"}
		return saying("No job's use of " + names[w.Rank] + " was measured.")
	}
	figures := []string{"jobs", "unused", "cpu_eff", "mem_unused", "mem_eff"}
	if w.Total.GPUUnused().IsKnown() {
		figures = append(figures, "gpu_unused")
	}
	if w.Bills != nil {
		figures = append(figures, "unused_cost")
	}
	ranked := map[report.Resource]string{report.CPU: "unused", report.Memory: "mem_unused",
		report.GPU: "gpu_unused"}[w.Rank]
	others := slices.DeleteFunc(slices.Clone(figures), func(name string) bool { return name == ranked })
	keys := fieldNames(KeyFields(report.Grouping{By: w.By}, consumerKey))
	ownerColumns := wasteColumns(WasteOwnerFields(w).Only(slices.Concat(keys, figures)...), ranked, others)
	owners := ownerColumns.Of(w.Owners)
	owners.Sums = []doc.Row{ownerColumns.Sum("All", w.Total)}

	by := strings.Join(keys, ",")
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "user" })
	names := slices.Concat([]string{"user", "workload"}, keys, figures)
	columns := wasteColumns(WastefulFields(w).Only(names...), ranked, others)
	workloads := columns.Of(w.Workloads)
	workloads.Row = func(index int) doc.Row {
		row, a := columns.Row(w.Workloads[index]), w.Workloads[index].Advice
		if a != nil && a.Sbatch() != "" {
			row.Below = doc.Span{Text: "#SBATCH " + a.Sbatch(), Tone: doc.Command}
		} else if a != nil {
			row.Below = doc.Span{Text: AdviceSummary(a), Tone: doc.Faint}
		}
		return row
	}
	const more = 50
	section := doc.Section{Topic: "Workloads with most unused, and what to request", Blocks: blocks(workloads)}
	if len(w.Workloads) < w.WorkloadCount && w.Top < more {
		section.Links = link("Show more", doc.Address(fmt.Sprint("waste?top=", more, "&rank=", w.Rank)))
	}
	who := doc.Section{Topic: "Who left most unused",
		Blocks: blocks(owners, doc.Aside(firstOf(len(w.Owners), w.OwnerCount)))}
	if len(w.Owners) < w.OwnerCount {
		who.Links = link("List all", doc.Address("users?by="+by+"&sort=-"+ranked))
	}
	return []doc.Section{who, section}
}
