package view

import (
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// ScalingFields describe the runs at one number of CPUs.
var ScalingFields = field.Table[scaling.Count]{
	{Name: "cpus", Title: "CPUs", Value: func(c scaling.Count) field.Value { return field.Int(c.CPUs) }},
	{Name: "runs", Title: "Runs", Spare: 2, Value: func(c scaling.Count) field.Value { return field.Int(len(c.Runs)) }},
	{Name: "elapsed_seconds", Title: "Time", Value: func(c scaling.Count) field.Value { return field.Duration(units.Known(c.Time)) }},
	{Name: "predicted_seconds", Title: "Predicted", Spare: 1, Value: func(c scaling.Count) field.Value { return field.Duration(c.Predicted) }},
	{Name: "cpu_allocated_seconds", Title: "Core-hours", Value: func(c scaling.Count) field.Value { return field.Hours(units.Known(c.Cost())) }},
	{Name: "speedup", Title: "Speed-up", Value: func(c scaling.Count) field.Value {
		return field.Number(units.Known(c.Speedup)).ShownAs(fmt.Sprintf("%.1fx", c.Speedup))
	}},
	{Name: "efficiency", Title: "Efficiency", Value: func(c scaling.Count) field.Value { return field.Ratio(units.Known(c.Efficiency)) }},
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
		field.Named("serial_fraction_low", field.Number(study.Low)), field.Named("serial_fraction_high", field.Number(study.High)),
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
		return fmt.Sprintf("Use %s: the most that was tried, and it still keeps %s efficiency. More may pay too.", cpus, target)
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

// Scaling prints a study: its verdict, the figures by count, and a plot of the speed-up.
func Scaling(s *screen.Screen, title string, study *scaling.Study) {
	s.Paragraph(s.Paint(doc.Strong, title))
	s.Line()
	s.Paragraph(screen.Plain(ScalingVerdict(study)))
	if law := ScalingLaw(study); law != "" {
		s.Paragraph(screen.Plain(law))
	}
	s.Line()
	if study.Method == scaling.Estimated {
		ScalingFields.Only("cpus", "runs", "elapsed_seconds", "cpu_allocated_seconds").Print(s, study.Counts)
		s.Line()
		s.Paragraph("Waiting for disk counts as serial work, and threads or MPI tasks that spin while they wait count as parallel. " +
			"To measure it: `sfit scaling --plan job.sh`. Until then, `sfit advise` may keep more CPUs.")
	} else {
		slices.DeleteFunc(slices.Clone(ScalingFields), func(f field.Field[scaling.Count]) bool { return f.Title == "" }).Print(s, study.Counts)
		s.Line()
		plotSpeedup(s, study)
	}
	if len(study.Problems) > 0 || study.LeftOut > 0 {
		s.Line()
	}
	for _, problem := range study.Problems {
		s.Item(s.Paint(doc.Warning, "! "), screen.Plain(ScalingProblem(problem)))
	}
	if study.LeftOut > 0 {
		s.Item(s.Paint(doc.Faint, "- "), screen.Textf("Left out: %s that did not complete in one attempt.", units.Plural(study.LeftOut, "job")))
	}
}

// plotSpeedup draws a bar for each count. The scale ends at the fastest, so the flattening shows.
func plotSpeedup(s *screen.Screen, study *scaling.Study) {
	const widest, narrowest, roomForText = 48, 10, 20
	width, top := widest, 0.0
	if s.Width > 0 {
		width = min(max(s.Width-roomForText, narrowest), widest)
	}
	for _, c := range study.Counts {
		top = max(top, c.Speedup)
	}
	s.Line(s.Paint(doc.Faint, "Speed-up over "+units.Plural(study.Counts[0].CPUs, "CPU")))
	for _, c := range study.Counts {
		style := doc.Warning
		if c.CPUs <= study.Recommended.Or(0) {
			style = doc.Good
		}
		s.Line(screen.Textf("%d", c.CPUs).Right(4), "  ", s.Bar(units.Known(units.Ratio(c.Speedup/top)), width, style), screen.Textf(" %.1fx", c.Speedup))
	}
}
