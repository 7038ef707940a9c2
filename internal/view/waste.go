package view

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// WasteOwnerFields returns every field of the users or accounts in a report of waste.
func WasteOwnerFields(w *report.Waste) field.Table[*usage.Tally] {
	return append(KeyFields(report.Grouping{By: w.By}, func(r *usage.Tally) *usage.Key { return &r.Key }), UsageFields...)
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
		KeyFields(report.Grouping{By: w.By | usage.User | usage.Workload}, func(r *report.Wasteful) *usage.Key { return &r.Key }),
		usageFieldsOf(UsageFields, func(r *report.Wasteful) *usage.Tally { return r.Tally }),
		field.Table[*report.Wasteful]{
			advised("verdict", func(a *advice.Advice) string { return string(a.Verdict()) }),
			advised("advice", AdviceSummary), advised("sbatch", (*advice.Advice).Sbatch),
		},
	)
}

// WasteJSON returns the workloads as rows, their owners, and the totals.
func WasteJSON(w *report.Waste) []field.Member {
	return []field.Member{
		field.Named("rows", WastefulFields(w).List(w.Workloads)), field.Named("owners", WasteOwnerFields(w).List(w.Owners)),
		field.Named("totals", UsageFields.Object(w.Total)),
	}
}

// WasteFigures names the figures to show of waste.
func WasteFigures(w *report.Waste) []string {
	names := []string{"jobs", "unused", "cpu_eff", "mem_unused", "mem_eff"}
	if w.Total.GPUUnused().IsKnown() {
		names = append(names, "gpu_unused")
	}
	return names
}

// Waste prints the owners, and then the workloads, each with the line to paste.
func Waste(s *screen.Screen, title string, w *report.Waste) {
	printReportTitle(s, title)
	if len(w.Workloads) == 0 {
		if w.Rank.Unused(w.Total).IsKnown() {
			s.Line("Nothing went unused.")
		} else {
			names := map[report.Resource]string{report.CPU: "CPUs", report.GPU: "GPUs", report.Memory: "memory"}
			s.Paragraph(screen.Textf("No job's use of %s was measured.", names[w.Rank]))
		}
		return
	}
	all := WasteOwnerFields(w)
	keys := fieldNames(all[:len(all)-len(UsageFields)])
	printWithSums(s, all.Only(slices.Concat(keys, WasteFigures(w))...), w.Owners, []*usage.Tally{w.Total}, "All")
	s.Line()

	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "user" })
	fields := WastefulFields(w).Only(slices.Concat([]string{"user", "workload"}, keys, WasteFigures(w))...)
	lines := s.TableLines(fields.Cells(s.Look, w.Workloads))
	s.Line(lines[0])
	for i, row := range w.Workloads {
		s.Line(lines[i+1])
		switch a := row.Advice; {
		case a == nil:
		case a.Sbatch() != "":
			s.Line("  ", s.Paint(doc.Command, "#SBATCH "+a.Sbatch()))
		default:
			s.Item("  ", s.Paint(doc.Faint, AdviceSummary(a)))
		}
	}
}

// WasteRemarks says what the ranking rests on.
func WasteRemarks(w *report.Waste) []string {
	remarks := UsageRemarks(w.Total, w.Untimed)
	if len(w.Workloads) < w.WorkloadCount {
		remarks = append(remarks, fmt.Sprintf("These are the first %d of %d workloads; --top 0 lists all.", len(w.Workloads), w.WorkloadCount))
	}
	switch {
	case w.Total.GPUUnused().IsKnown():
		remarks = append(remarks, "Unused GPU time is a lower bound: Slurm records only a GPU's busiest moment.")
	case w.Total.GPUAllocated().Or(0) > 0:
		remarks = append(remarks, "The use of "+w.Total.GPUAllocated().Or(0).Of("GPU")+" was not recorded.")
	}
	if len(w.Workloads) > 0 {
		remarks = append(remarks, fmt.Sprintf("This advice is from each workload's last runs in the window, at most %d. "+
			"`sfit advise -u USER NAME` learns from a longer history, so it may differ.", report.AdviceRuns))
	}
	return remarks
}
