package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// ScalingFields describe the runs at one number of CPUs.
var ScalingFields = field.Table[scaling.Count]{
	{Name: "cpus", Title: "CPUs", Value: func(c scaling.Count) field.Value { return field.Int(c.CPUs) }},
	{Name: "runs", Title: "Runs", Spare: 2, Value: func(c scaling.Count) field.Value { return field.Int(len(c.Runs)) }},
	{Name: "elapsed_seconds", Title: "Time", Value: func(c scaling.Count) field.Value {
		return field.Duration(units.Known(c.Time))
	}},
	{Name: "predicted_seconds", Title: "Predicted", Spare: 1, Value: func(c scaling.Count) field.Value {
		return field.Duration(c.Predicted)
	}},
	{Name: "cpu_allocated_seconds", Title: "Core-hours", Value: func(c scaling.Count) field.Value {
		return field.Hours(units.Known(c.Cost()))
	}},
	{Name: "speedup", Title: "Speed-up", Value: func(c scaling.Count) field.Value {
		return field.Number(units.Known(c.Speedup)).ShownAs(fmt.Sprintf("%.1fx", c.Speedup))
	}},
	{Name: "efficiency", Title: "Efficiency", Value: func(c scaling.Count) field.Value {
		return field.Ratio(units.Known(c.Efficiency))
	}},
	{Name: "fastest_seconds", Value: func(c scaling.Count) field.Value { return field.Duration(units.Known(c.Fastest)) }},
	{Name: "slowest_seconds", Value: func(c scaling.Count) field.Value { return field.Duration(units.Known(c.Slowest)) }},
	{Name: "job_ids", Value: func(c scaling.Count) field.Value {
		ids := make([]job.ID, len(c.Runs))
		for i, j := range c.Runs {
			ids[i] = j.ID
		}
		return field.List(ids, func(id job.ID) field.Value { return field.Text(id.String()) }).ShownAs(joinIDs(ids, " "))
	}},
}

// ScalingJSON is the JSON of `sfit scaling`.
func ScalingJSON(study *scaling.Study) []field.Member {
	return []field.Member{
		field.Named("method", field.Text(study.Method)),
		field.Named("serial_fraction", field.Number(study.Serial)),
		field.Named("serial_fraction_low", field.Number(study.Low)),
		field.Named("serial_fraction_high", field.Number(study.High)),
		field.Named("max_speedup", field.Number(study.Ceiling())),
		field.Named("recommended_cpus", field.Count(study.Recommended)),
		field.Named("efficiency_target", field.Ratio(units.Known(study.Efficiency))),
		field.Named("left_out_count", field.Int(study.LeftOut)),
		field.Named("problems", field.List(study.Problems, func(p scaling.Problem) field.Value {
			return field.Object(field.Named("code", field.Text(p.Code)), field.Named("text", field.Text(ScalingProblem(p))))
		})),
		field.Named("counts", ScalingFields.List(study.Counts)),
	}
}

// ScalingVerdict is a study's answer in one sentence.
func ScalingVerdict(study *scaling.Study) string {
	count, known := study.Recommended.Get()
	cpus, target := units.Plural(count, "CPU"), ExactShare(study.Efficiency)
	switch {
	case !known:
		return "These runs cannot tell how many CPUs to use."
	case !study.Serial.IsKnown():
		return "Use " + cpus + " or fewer: more were slower."
	case study.Method == scaling.Estimated:
		return fmt.Sprintf("Estimate from CPU use, not measured: about %s would keep %s efficiency.", cpus, target)
	case study.MayScaleFurther:
		return fmt.Sprintf("Use %s: the most that was tried, and it still keeps %s efficiency. More may pay too.", cpus,
			target)
	default:
		return fmt.Sprintf("Use up to %s: the most that keeps %s efficiency.", cpus, target)
	}
}

// ScalingLaw states the serial fraction and what follows from it. It is empty where there is none.
func ScalingLaw(study *scaling.Study) string {
	serial, known := study.Serial.Get()
	if !known {
		return ""
	}
	percent := func(share float64) string { return units.FormatNumber(share*100) + "%" }
	text := "Serial fraction " + percent(serial)
	switch {
	case study.Method == scaling.Estimated:
		text = "Estimated serial fraction " + percent(serial)
	case study.Low.IsKnown():
		text += fmt.Sprintf(" (95%% interval: %s to %s)", percent(study.Low.Or(0)), percent(study.High.Or(0)))
	default:
		text += " (two runs give no interval)"
	}
	const leastSpeedup = 1.1
	switch ceiling, hasCeiling := study.Ceiling().Get(); {
	case !hasCeiling:
		return text + ", so these runs show no ceiling on speed-up."
	case ceiling < leastSpeedup:
		return text + ", so more CPUs will not help."
	default:
		return fmt.Sprintf("%s, so it can run at most %s times as fast as on one CPU.", text, units.FormatNumber(ceiling))
	}
}

// Scaling shows a study.
func Scaling(answer *advise.Scaling) Forms {
	return Forms{
		CSV: CSVOf(ScalingFields, answer.Counts), JSON: func() []field.Member { return ScalingJSON(&answer.Study) },
		Document: func() *doc.Document {
			d := Titled("Scaling", "of jobs "+strings.Join(answer.Runs, " "))
			if answer.Scope != nil {
				d.Scope = "of " + answer.Runs[0] + ", from the jobs " + Scope(*answer.Scope)
			}
			d.Add(studySections(&answer.Study)...)
			return d
		},
	}
}

func studySections(study *scaling.Study) []doc.Section {
	var notes doc.Notes
	for _, problem := range study.Problems {
		notes = append(notes, doc.Note{Tone: doc.Warning, Label: "Caution", Text: ScalingProblem(problem)})
	}
	if study.LeftOut > 0 {
		notes = append(notes, doc.NoteOf("Left out: "+units.Plural(study.LeftOut,
			"job")+" that did not complete in one attempt."))
	}
	verdict, law := doc.Text(ScalingVerdict(study)), doc.Aside(ScalingLaw(study))
	if study.Method == scaling.Estimated {
		table := ScalingFields.Only("cpus", "runs", "elapsed_seconds", "cpu_allocated_seconds").Of(study.Counts)
		var doubts string
		if study.Recommended.IsKnown() {
			doubts = "The estimate takes waiting for disk as serial work, and threads or MPI tasks that spin while they " +
				"wait as parallel. So `sfit advise` may leave more CPUs."
		}
		measure := doc.Text(doubts, "To measure it: `sfit scaling --plan job.sh`.")
		return []doc.Section{{Blocks: blocks(verdict, law, table, notes, measure)}}
	}
	columns := slices.DeleteFunc(slices.Clone(ScalingFields), func(f field.Field[scaling.Count]) bool {
		return f.Title == ""
	})
	table := minor(columns, "speedup").Of(study.Counts)
	return append([]doc.Section{{Topic: "Do more CPUs help?", Blocks: blocks(verdict, law, table, notes)}},
		studyCharts(study)...)
}

// studyCharts draws the time and the cost by the number of CPUs. In text, the speed-up's bars show the flattening.
func studyCharts(study *scaling.Study) []doc.Section {
	timeSize, timeUnit := units.Seconds(study.Counts[0].Time.Seconds()).Unit()
	costSize, costUnit := study.Counts[0].Cost().Unit()
	times := &doc.Chart{Unit: timeUnit, Across: "CPUs", Series: []doc.Series{
		{Name: "By Amdahl's law", Shape: doc.Dashes, Color: doc.Amber}, {Name: "Measured", Shape: doc.Dots, Color: doc.Main},
	}}
	costs := &doc.Chart{Unit: "core-" + costUnit, Across: "CPUs"}
	costs.Series = []doc.Series{{Name: "Cost", Shape: doc.Bars, Color: doc.Main}}
	best := slices.MaxFunc(study.Counts, func(a, b scaling.Count) int { return cmp.Compare(a.Speedup, b.Speedup) })
	var rows []doc.Row
	for _, c := range study.Counts {
		slot, tone := doc.Slot{Label: strconv.Itoa(c.CPUs), Title: units.Plural(c.CPUs, "CPU")}, doc.Warning
		times.Add(slot, plot(c.Predicted, timeSize.Duration()), plot(units.Known(c.Time), timeSize.Duration()))
		costs.Add(slot, plot(units.Known(c.Cost()), costSize))
		if c.CPUs <= study.Recommended.Or(0) {
			tone = doc.Good
		}
		rows = append(rows, doc.Row{Cells: []doc.Cell{
			doc.NumberCell(slot.Label), doc.BarCell(units.Known(units.Ratio(c.Speedup/best.Speedup)), tone),
			doc.NumberCell(fmt.Sprintf("%.1fx", c.Speedup)),
		}})
	}
	over := "Speed-up over " + units.Plural(study.Counts[0].CPUs, "CPU")
	times.Table = doc.TableOf([]doc.Column{{Title: "CPUs"}, {Title: over, Header: over}, {}}, rows)
	return []doc.Section{
		{Topic: "Time of one run", IsHalf: true, IsDetail: true, Blocks: blocks(times)},
		{Topic: "Cost of one run", IsHalf: true, IsExtra: true, Blocks: blocks(costs)},
	}
}

var plannedRunFields = field.Table[advise.PlannedRun]{
	{Name: "cpus", Value: func(r advise.PlannedRun) field.Value { return field.Int(r.CPUs) }},
	{Name: "command", Value: func(r advise.PlannedRun) field.Value { return field.Text(r.Command.Line()) }},
	{Name: "max_cpu_seconds", Value: func(r advise.PlannedRun) field.Value { return field.Hours(r.MostCost) }},
	{Name: "job_id", Value: func(r advise.PlannedRun) field.Value { return field.Text(r.ID) }},
	{Name: "max_gpu_seconds", Value: func(r advise.PlannedRun) field.Value { return field.Hours(r.MostGPUCost) }},
}

// Plan is the commands of a study, for a shell. What to do with them is told beside it.
func Plan(plan *advise.Plan) Forms {
	var commands, ids []string
	var cost, gpuCost units.Maybe[units.Seconds]
	for _, run := range plan.Runs {
		line := run.Command.Line()
		if run.ID != "" {
			line, ids = line+"  # submitted as job "+run.ID, append(ids, run.ID)
		}
		commands = append(commands, line)
		cost, gpuCost = units.Sum(cost, run.MostCost), units.Sum(gpuCost, run.MostGPUCost)
	}
	forms := Forms{Document: Verbatim(commands...), CSV: CSVOf(plannedRunFields, plan.Runs), JSON: func() []field.Member {
		return []field.Member{field.Named("plan", plannedRunFields.List(plan.Runs))}
	}}
	if len(ids) > 0 {
		forms.Note = "The runs go one at a time. When they have ended:\n  sfit scaling " + strings.Join(ids, " ")
		return forms
	}
	pace := "The runs go one at a time."
	if most, known := cost.Get(); known {
		pace = "The runs go one at a time, and use at most " + AdviceAmount(advice.Amount{CPU: most, GPU: gpuCost.Or(0)}) +
			"."
	}
	forms.Note = "Nothing was submitted: add --submit, or run these commands. " + pace +
		" The program must take its count " +
		"from $SLURM_CPUS_PER_TASK or $SLURM_NTASKS. When they have ended:\n  sfit scaling " + slurm.ShellWord(plan.Name)
	return forms
}
