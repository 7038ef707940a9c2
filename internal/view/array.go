package view

import (
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

func printArray(s *screen.Screen, a *review.Array, options ReportOptions) {
	first := a.Tasks[0]
	size := screen.Plain("array of " + units.Plural(a.Totals.Jobs, "task"))
	if asked := Asked(first); asked != "" {
		size += screen.Plain(", each " + asked)
	}
	s.Paragraph(screen.Join("  ", reportTitle(s, a.Number.String(), first.Name), screen.Plain(Owner(first)), size))
	s.Line()
	var states []screen.Text
	for _, state := range a.Totals.StatesInOrder() {
		states = append(states, s.Paint(StateStyle(state), units.FormatCount(a.Totals.States[state])+" "+stateWord(state)))
	}
	s.Item(screen.Text("Tasks").Left(labelWidth), screen.Join(", ", states...))
	if a.Totals.Elapsed().Or(0) == 0 && a.Time.Count == 0 && a.Running == 0 {
		s.Item(screen.Spaces(labelWidth), "No task has started, so there is no use to show.")
	} else {
		printGroupCPU(s, &a.Totals, Coverage(a))
		printFact(s, "Hours", screen.Plain(Charge(&a.Totals, first.Account)))
		printSpreads(s, a)
	}
	printFindings(s, a.Findings)
	if options.Tasks {
		s.Line()
		JobFields.Only("id", "state", "exit", "elapsed", "cpu_time", "cpu_eff", "peak", "mem_eff", "node_list").Print(s, review.Lines(a.Tasks, a.Facts))
	}
	if options.Steps {
		printSteps(s, a.Tasks)
	}
	printRerun(s, a)
	printNext(s, job.ID{Number: a.Number}, a.Next)
}

// printGroupCPU shows the jobs whose use is known, on both sides of the ratio.
func printGroupCPU(s *screen.Screen, totals *usage.Totals, remark string) {
	detail := "use not recorded"
	if totals.CPUEfficiency().IsKnown() {
		detail = fmt.Sprintf("%s used of %s allocated", totals.CPUBusy().Or(0).InHours(), totals.CPUMeasured().Or(0).InHours())
	}
	printMeter(s, "CPU", totals.CPUEfficiency(), ShareStyle(totals.CPUEfficiency()), detail)
	if remark != "" {
		s.Item(screen.Spaces(labelWidth), screen.Plain(remark))
	}
}

// Coverage says which of an array's tasks its figures rest on, unless that is all that have run.
func Coverage(a *review.Array) string {
	var parts []string
	switch {
	case a.Running > 0 && a.Sampled == a.Running:
		parts = append(parts, fmt.Sprintf("Figures so far, with live use of the %s.", counted(a.Running, "running task")))
	case a.Sampled > 0:
		parts = append(parts, fmt.Sprintf("Figures so far, with live use from a sample of %d of the %s.", a.Sampled, counted(a.Running, "running task")))
	case a.Running > 0:
		parts = append(parts, fmt.Sprintf("Figures so far, without the use of the %s.", counted(a.Running, "running task")))
	}
	if missing := a.Totals.Unmeasured() - (a.Running - a.Sampled); missing > 0 {
		parts = append(parts, fmt.Sprintf("Use was not recorded for %s.", units.Plural(missing, "task")))
	}
	return strings.Join(parts, " ")
}

// SpreadLine is one figure over an array's tasks, in words.
type SpreadLine struct {
	Label                 string
	Min, Median, P95, Max string
	Histogram             []float64
	// Outliers names the farthest few, and is empty if there are none.
	Outliers string
}

// Spreads returns the lines for memory, time and CPU, as far as they are known.
func Spreads(a *review.Array) []SpreadLine {
	lines := appendSpread(nil, "Memory", a.Memory, units.Bytes.String)
	lines = appendSpread(lines, "Time", a.Time, units.FormatDuration)
	return appendSpread(lines, "CPU", a.CPU, units.Ratio.String)
}

func appendSpread[T units.Number](lines []SpreadLine, label string, spread review.Spread[T], format func(T) string) []SpreadLine {
	if spread.Count == 0 {
		return lines
	}
	const mostNamed = 2
	var outliers []string
	for _, outlier := range spread.Outliers[:min(len(spread.Outliers), mostNamed)] {
		outliers = append(outliers, fmt.Sprintf("task %d (%s)", outlier.Task.Index, format(outlier.Value)))
	}
	if more := len(spread.Outliers) - mostNamed; more > 0 {
		outliers = append(outliers, units.FormatCount(more)+" more")
	}
	return append(lines, SpreadLine{
		label, format(spread.Min), format(spread.Median), format(spread.P95), format(spread.Max), spread.Histogram, strings.Join(outliers, ", "),
	})
}

func printSpreads(s *screen.Screen, a *review.Array) {
	var rows [][]screen.Text
	var outliers []screen.Text
	for _, line := range Spreads(a) {
		rows = append(rows, []screen.Text{
			screen.Plain(line.Label), screen.Plain(line.Min), screen.Plain(line.Median), screen.Plain(line.P95), screen.Plain(line.Max),
			s.Tint(doc.Command, s.Spark(line.Histogram, 0)),
		})
		if line.Outliers != "" {
			outliers = append(outliers, screen.Plain(strings.Replace(strings.ToLower(line.Label), "cpu", "CPU", 1)+" of "+line.Outliers))
		}
	}
	if len(rows) == 0 {
		return
	}
	corner := "PER TASK"
	if a.SoFar {
		corner = "SO FAR"
	} else if a.Running > 0 {
		corner = "ENDED TASKS"
	}
	s.Line()
	s.Table([]screen.Column{
		{Header: corner}, {Header: "MIN", Right: true}, {Header: "MEDIAN", Right: true}, {Header: "P95", Right: true},
		{Header: "MAX", Right: true}, {Header: "FROM MIN TO MAX", Spare: 1},
	}, rows)
	if len(outliers) > 0 {
		s.Item(s.Paint(doc.Faint, "Outliers  "), screen.Join("; ", outliers...))
	}
}

// counted follows "the": "failed task", "3 failed tasks".
func counted(count int, noun string) string {
	return strings.TrimPrefix(units.Plural(count, noun), "1 ")
}

func printRerun(s *screen.Screen, a *review.Array) {
	// A list that would fill the screen is left to the shell.
	fits := func(tasks string) bool { return s.Width == 0 || len(tasks) < s.Width*3/2 }
	if len(a.Rerun) > 0 || len(a.Cancelled) > 0 {
		s.Line()
	}
	if tasks := a.Rerun.String(); tasks != "" {
		if !fits(tasks) {
			tasks = fmt.Sprintf("$(sfit %s --rerun)", a.Number)
		}
		s.Linef("To rerun the %s: %s", counted(a.Rerun.Count(), "failed task"), s.Paint(doc.Command, "--array="+tasks))
	}
	if tasks := a.Cancelled.String(); tasks != "" && fits(tasks) {
		s.Linef("To rerun the %s: %s", counted(a.Cancelled.Count(), "cancelled task"), s.Paint(doc.Command, "--array="+tasks))
	}
}
