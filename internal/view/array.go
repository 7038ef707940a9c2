package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

func arrayReport(report review.Report, options ReportOptions) *doc.Document {
	a := report.Array
	first, size := a.Tasks[0], "array of "+units.Plural(a.Totals.Jobs, "task")
	if asked := Asked(first); asked != "" {
		size += ", each " + asked
	}
	title := doc.Words(" ", a.Number.String(), first.Name)
	d := &doc.Document{Heading: doc.Heading{Kind: "Array", Title: title, Byline: []string{Owner(first), size}}}
	states := doc.Facts{{Label: "Tasks", Text: StateCounts(&a.Totals)}}
	if a.Totals.Failures() > 0 && report.IsUndone() {
		states[0].Tone = doc.Bad
	}
	if a.Totals.Elapsed().Or(0) == 0 && a.Time.Count == 0 && a.Running == 0 {
		states.Add("", "No task has started, so there is no use to show.")
		d.Add(doc.Section{Topic: "What it used", Blocks: blocks(states)})
	} else {
		var facts doc.Facts
		facts.Add("", Coverage(a))
		facts.Add("Hours", Charge(&a.Totals, first.Account))
		facts.Add("Cost", BillWords(a.Bill, &a.Totals))
		d.Add(doc.Section{Topic: "What it used", Blocks: blocks(states, doc.Meters{GroupCPU(&a.Totals)}, facts)})
		d.Add(spreadSections(a)...)
	}
	d.Add(findingsSection(report.OpenFindings()))
	if options.Tasks {
		d.Add(tasksSection(a, options))
	}
	if options.Steps {
		d.Add(stepsSection(a.Tasks))
	}
	d.Add(againSection(report), nextSection(job.ID{Number: a.Number}, a.Next, a.Findings, a.Tasks...))
	if !options.Tasks {
		d.Add(tasksSection(a, options))
	}
	return d
}

func tasksSection(a *review.Array, options ReportOptions) doc.Section {
	chosen := job.Filter{States: options.States}
	tasks := slices.DeleteFunc(slices.Clone(a.Tasks), func(j *job.Job) bool { return !chosen.MatchesState(j) })
	lines := review.Lines(tasks, a.Facts)
	JobFields.Sort(lines, options.Sort) //nolint:errcheck // Reports has checked the names
	columns := JobFields.Only("id", "state", "exit", "elapsed", "cpu_time", "cpu_eff", "peak", "mem_eff", "node_list")
	table := minor(columns, "cpu_time", "cpu_eff", "peak", "mem_eff").Of(lines)
	table.IsMain = true
	section := doc.Section{Topic: "Tasks", IsExtra: !options.Tasks, Blocks: blocks(table)}
	if len(tasks) == 0 {
		section.Blocks = blocks(doc.Text("No task is in that state."))
	}
	if states := a.Totals.StatesInOrder(); len(states) > 1 || len(options.States) > 0 {
		section.Links = link("All", "?state=")
		for _, state := range states {
			section.Links = append(section.Links, link(Capital(stateWord(state)), doc.Address("?state="+string(state)))...)
		}
	}
	return section
}

// Coverage says which of an array's tasks its figures rest on, unless that is all that have run.
func Coverage(a *review.Array) string {
	var parts []string
	switch {
	case a.Running > 0 && a.Sampled == a.Running:
		parts = append(parts, fmt.Sprintf("Figures so far, with live use of the %s.", counted(a.Running, "running task")))
	case a.Sampled > 0:
		parts = append(parts, fmt.Sprintf("Figures so far, with live use from a sample of %d of the %s.", a.Sampled,
			counted(a.Running, "running task")))
	case a.Running > 0:
		parts = append(parts, fmt.Sprintf("Figures so far, without the use of the %s.", counted(a.Running, "running task")))
	}
	if missing := a.Totals.Unmeasured() - (a.Running - a.Sampled); missing > 0 {
		parts = append(parts, fmt.Sprintf("Use was not recorded for %s.", units.Plural(missing, "task")))
	}
	return strings.Join(parts, " ")
}

// counted follows "the": "failed task", "3 failed tasks".
func counted(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return units.Plural(count, noun)
}

// spreads is how figures vary over an array's tasks.
type spreads struct {
	rows       []doc.Row
	outliers   []string
	histograms []doc.Section
}

func spreadSections(a *review.Array) []doc.Section {
	var all spreads
	addSpread(&all, "Memory", "memory", "peak memory", a.Memory, units.Bytes.String)
	addSpread(&all, "Time", "time", "run time", a.Time, units.FormatDuration)
	addSpread(&all, "CPU", "CPU", "CPU time used, of that allocated", a.CPU, units.Ratio.String)
	corner := "Per task"
	if a.SoFar {
		corner = "So far"
	} else if a.Running > 0 {
		corner = "Ended tasks"
	}
	table := doc.TableOf([]doc.Column{
		{Title: corner}, {Title: "Min"}, {Title: "Median"}, {Title: "P95", IsMinor: true}, {Title: "Max"},
		{Title: "From min to max", Spare: 1},
	}, all.rows)
	var outliers doc.Facts
	outliers.Add("Outliers", strings.Join(all.outliers, "; "))
	return append([]doc.Section{{Topic: "How the tasks vary", IsHalf: true, Blocks: blocks(table, outliers)}},
		all.histograms...)
}

func addSpread[T units.Number](all *spreads, label, noun, across string, s review.Spread[T], format func(T) string) {
	const mostNamed = 2
	if s.Count == 0 {
		return
	}
	row := doc.RowOf(label)
	for _, figure := range []T{s.Min, s.Median, s.P95, s.Max} {
		row.Cells = append(row.Cells, doc.NumberCell(format(figure)))
	}
	row.Cells = append(row.Cells, doc.Cell{Spark: s.Histogram})
	all.rows = append(all.rows, row)
	var named []string
	for _, outlier := range s.Outliers[:min(len(s.Outliers), mostNamed)] {
		named = append(named, fmt.Sprintf("task %d (%s)", outlier.Task.Index, format(outlier.Value)))
	}
	if more := len(s.Outliers) - mostNamed; more > 0 {
		named = append(named, units.FormatCount(more)+" more")
	}
	if len(named) > 0 {
		all.outliers = append(all.outliers, noun+" of "+strings.Join(named, ", "))
	}
	if s.Min == s.Max {
		return
	}
	at := func(bin float64) string { return format(s.Min + T(float64(s.Max-s.Min)*bin/float64(len(s.Histogram)))) }
	chart := countChart("Tasks", "tasks", across)
	for bin, count := range s.Histogram {
		from := float64(bin)
		chart.Add(doc.Slot{Label: at(from + 0.5), Title: at(from) + " to " + at(from+1)}, units.Known(count))
	}
	all.histograms = append(all.histograms, doc.Section{Topic: label, IsExtra: true, IsHalf: true, Blocks: blocks(chart)})
}

func countChart(name, unit, across string) *doc.Chart {
	series := []doc.Series{{Name: name, Shape: doc.Bars, Color: doc.Main}}
	return &doc.Chart{Unit: unit, Across: across, Counts: true, Series: series}
}
