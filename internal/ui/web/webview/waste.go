package webview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Waste shows the workloads, each with its advice, and then their owners.
func Waste(w *report.Waste, links *Links) []page.Card {
	if len(w.Workloads) == 0 {
		text := "No job's use of that was measured."
		if w.Rank.Unused(w.Total).IsKnown() {
			text = "Nothing went unused."
		}
		return []page.Card{{Blocks: []page.Block{page.Text(text)}}}
	}
	figures := map[report.Resource][]string{report.CPU: {"unused", "cpu_eff"}, report.Memory: {"mem_unused", "mem_eff"}, report.GPU: {"gpu_unused"}}[w.Rank]
	advised := field.Field[*report.Wasteful]{Header: "Request next time", Shrinks: true, Spare: 1, Value: func(row *report.Wasteful) field.Value {
		switch a := row.Advice; {
		case a == nil:
			return field.Value{}
		case a.Sbatch() == "":
			return field.Text(view.AdviceSummary(a)).Styled(doc.Faint)
		default:
			return field.Text(a.Sbatch())
		}
	}}
	fields := append(view.WastefulFields(w).Only(slices.Concat([]string{"workload", "user", "jobs"}, figures)...), advised)
	workloads := firstRows("Workloads", fields, w.Workloads, func(row *report.Wasteful, name string) string { return links.KeyLink(&row.Key, name) })
	workloads.Columns[len(fields)-1].IsCode = true

	all := view.WasteOwnerFields(w)
	columns := slices.Concat(all[:len(all)-len(view.UsageFields)], all.Only(view.WasteFigures(w)...))
	owners := firstRows("Owners", columns, w.Owners, func(row *usage.Tally, name string) string { return links.KeyLink(&row.Key, name) })
	owners.Total = Sum(columns, w.Total, "All")
	who := cmp.Or(map[usage.Dimensions]string{usage.User: "Users", usage.Account: "Accounts"}[w.By], "Groups")
	return []page.Card{
		{Title: "Workloads with most unused", Blocks: []page.Block{workloads}},
		{Title: who + " with most unused", Blocks: []page.Block{owners}},
	}
}

// WasteRemarks leaves out the hint at a flag.
func WasteRemarks(w *report.Waste) []string {
	remarks := view.WasteRemarks(w)
	for i, remark := range remarks {
		remarks[i] = strings.Replace(remark, "; --top 0 lists all", "", 1)
	}
	return remarks
}
