package view

import (
	"slices"
	"strconv"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Workloads lists ranked advice, and then the lines to paste for the first few that change.
// It names the users unless every workload is the reader's own.
func Workloads(s *screen.Screen, title, reader string, all []advice.Advice) {
	s.Paragraph(s.Paint(doc.Strong, title))
	s.Line()
	if len(all) == 0 {
		s.Paragraph("No job has ended, so there is nothing to learn from. Try an earlier --since.")
		return
	}
	namesUsers := slices.ContainsFunc(all, func(a advice.Advice) bool { return a.User != reader && a.User != "" })
	printWorkloadTable(s, all, namesUsers)
	if slices.ContainsFunc(all, func(a advice.Advice) bool { return a.Borrowed }) {
		s.Paragraph("* From the same user's other jobs, not from this workload's own runs: none shows its full need.")
	}
	s.Line()
	const mostPasted = 5
	changes := slices.DeleteFunc(slices.Clone(all), func(a advice.Advice) bool { return len(a.Options) == 0 })
	for _, a := range changes[:min(len(changes), mostPasted)] {
		name := a.Name
		if namesUsers {
			name += " (" + a.User + ")"
		}
		s.Paragraph(screen.Plain(name + ":"))
		s.Line("  ", s.Paint(doc.Command, "#SBATCH "+a.Sbatch()))
	}
	if len(changes) > 0 {
		s.Line()
	}
	s.Paragraph(s.Paint(doc.Faint, "`sfit advise NAME` explains one; `sfit advise job.sh --write` edits a script. "+riskSentence(all[0].Risk)))
}

func printWorkloadTable(s *screen.Screen, all []advice.Advice, namesUsers bool) {
	columns := []screen.Column{
		{Header: "USER"}, {Header: "WORKLOAD", Shrinks: true}, {Header: "RUNS", Right: true, Spare: 1},
		{Header: "CPUS"}, {Header: "GPUS", Spare: 2}, {Header: "MEMORY"}, {Header: "TIME"}, {Header: "SAVES A MONTH", Shrinks: true},
	}
	hasGPUs := slices.ContainsFunc(all, func(a advice.Advice) bool { return a.GPUs.Asked.IsKnown() })
	rows := make([][]screen.Text, len(all))
	for i := range all {
		a := &all[i]
		rows[i] = workloadColumns([]screen.Text{
			screen.Plain(a.User), screen.Plain(a.Name), screen.Plain(units.FormatCount(a.Runs)),
			sizingCell(s.Look, a.CPUs, strconv.Itoa), sizingCell(s.Look, a.GPUs, strconv.Itoa),
			sizingCell(s.Look, a.MemoryPerNode, units.Bytes.Slurm), sizingCell(s.Look, a.Time, units.FormatDuration), savingCell(s.Look, a),
		}, namesUsers, hasGPUs)
	}
	s.Table(workloadColumns(columns, namesUsers, hasGPUs), rows)
}

// workloadColumns drops the user and the GPUs where they would say nothing.
func workloadColumns[T any](cells []T, namesUsers, hasGPUs bool) []T {
	const user, gpus = 0, 4
	if !hasGPUs {
		cells = slices.Delete(cells, gpus, gpus+1)
	}
	if !namesUsers {
		cells = slices.Delete(cells, user, user+1)
	}
	return cells
}

// savingCell names the saving that counts most.
func savingCell(look screen.Look, a *advice.Advice) screen.Text {
	switch month, verdict := a.Saving.PerMonth(), a.Verdict(); {
	case verdict == advice.AboutRight:
		return "about right"
	case verdict == advice.TooLittleEvidence:
		return look.Paint(doc.Faint, "too little evidence")
	case month.GPU >= 1:
		return screen.Plain(month.GPU.Of("GPU"))
	case month.CPU >= 1:
		return screen.Plain(month.CPU.Of("core"))
	case verdict == advice.Raise:
		return look.Paint(doc.Bad, "needs more")
	case month.Memory >= 1:
		return screen.Plain(month.Memory.Of("GiB"))
	default:
		return "may start sooner"
	}
}
