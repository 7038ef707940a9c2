package view

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// ReplayedFields are the CSV of a backtest: what each job would have been told.
var ReplayedFields = field.Table[advice.Replayed]{
	{Name: "job_id", Value: func(r advice.Replayed) field.Value { return field.Text(r.Job.ID.String()) }},
	{Name: "memory_bytes", Value: func(r advice.Replayed) field.Value { return field.Size(r.Memory) }},
	{Name: "time_limit_seconds", Value: func(r advice.Replayed) field.Value { return field.Duration(r.TimeLimit) }},
}

// ResultFields are a backtest's scores.
var ResultFields = field.Table[advice.Result]{
	{Name: "resource", Title: "Resource", Value: func(r advice.Result) field.Value { return field.Text(r.Resource) }},
	{Name: "method", Title: "Method", Shrinks: true, Value: func(r advice.Result) field.Value {
		if r.Method == advice.OwnMethod {
			return field.Text(r.Method).Styled(doc.Strong)
		}
		return field.Text(r.Method)
	}},
	{Name: "job_count", Title: "Jobs", Spare: 1, Value: func(r advice.Result) field.Value { return field.Int(r.Jobs) }},
	{Name: "advised_share", Title: "Advised", Spare: 2, Value: func(r advice.Result) field.Value {
		return field.Ratio(r.AdvisedShare())
	}},
	{Name: "killed_count", Title: "Killed", Value: func(r advice.Result) field.Value { return field.Int(r.Killed) }},
	{Name: "killed_share", Title: "Share", Value: func(r advice.Result) field.Value {
		return percentage(r.KilledShare(), 2)
	}},
	{Name: "burnt_share", Title: "Hours lost", Value: func(r advice.Result) field.Value {
		return percentage(r.BurntShare(), 2)
	}},
	{Name: "waste_removed_share", Title: "Waste removed", Value: func(r advice.Result) field.Value {
		return percentage(r.WasteRemoved(), 1)
	}},
}

func percentage(share units.Maybe[units.Ratio], decimals int) field.Value {
	return field.Ratio(share).ShownAs(showKnown(share, func(r units.Ratio) string {
		return fmt.Sprintf("%.*f%%", decimals, r*100)
	}))
}

// Backtest shows how the advice would have fared.
func Backtest(b *advise.Backtest) Forms {
	return Forms{
		CSV: CSVOf(ReplayedFields, b.Jobs),
		JSON: func() []field.Member {
			return []field.Member{
				field.Named("backtest", ResultFields.List(b.Results)), riskJSON(b.Risk), ScopeJSON(b.Scope.Filter),
				field.Named("margin", field.Ratio(b.Margin)), field.Named("cpus", cpuScoreJSON(b.CPUs)),
				field.Named("pilot", pilotJSON(b)),
			}
		},
		Document: func() *doc.Document {
			d := Titled("Backtest", "of "+units.Plural(len(b.Jobs), "job")+" "+Scope(b.Scope))
			if len(b.Jobs) == 0 {
				d.Say(doc.Text("There is no job to replay. Try an earlier --since."))
				return d
			}
			d.Say(ResultFields.Of(b.Results), brokenPromises(b), doc.Text(pilotSentence(b)), doc.Text(cpuSentence(b.CPUs)),
				doc.Aside("Hours lost are the killed runs' share of all core-hours."),
				doc.Detail("Each job was advised "+adviceRule(b.Risk, b.Margin)+
					", on the CPUs it had, from what was known of its user's jobs at its submission.",
					"Only completed jobs are scored.",
					"A killed job wastes all it was given, and then runs again with its own request."))
			return d
		},
	}
}

func brokenPromises(b *advise.Backtest) (warnings doc.Notes) {
	for _, r := range b.Results {
		if r.Method == advice.OwnMethod && !r.Keeps(b.Risk) && !b.Margin.IsKnown() {
			warnings = append(warnings, doc.Note{Tone: doc.Warning, Text: fmt.Sprintf(
				"For %s, more than %s of the jobs or %s of their core-hours would have been lost: use a lower --risk.",
				r.Resource, ExactShare(b.Risk), ExactShare(advice.BurntAllowed(b.Risk)))})
		}
	}
	return warnings
}

func cpuSentence(s advice.CPUScore) string {
	if s.Advised == 0 {
		return ""
	}
	outcome := "save " + s.Saved().Of("core")
	if s.Saved() < 0 {
		outcome = "cost " + (-s.Saved()).Of("core")
	}
	return fmt.Sprintf("Fewer CPUs were advised for %s of %s. "+
		"At the worst slowdown, that would %s, and push %s past the time limit.",
		units.FormatCount(s.Advised), units.Plural(s.Jobs, "job"), outcome, units.Plural(s.Killed, "run"))
}

func cpuScoreJSON(s advice.CPUScore) field.Value {
	if s.Jobs == 0 {
		return field.Value{}
	}
	return field.Object(
		field.Named("job_count", field.Int(s.Jobs)), field.Named("advised_count", field.Int(s.Advised)),
		field.Named("killed_count", field.Int(s.Killed)), field.Named("burnt_share", field.Ratio(s.BurntShare())),
		field.Named("cpu_saved_seconds", field.Hours(units.Known(s.Saved()))),
		field.Named("waste_removed_share", field.Ratio(s.WasteRemoved())),
	)
}

func pilotSentence(b *advise.Backtest) string {
	switch {
	case b.Pilots == 0:
		return ""
	case b.Delay.Jobs == 0:
		return fmt.Sprintf("No burst had more than %s, so no job waited for a pilot.", units.Plural(b.Pilots, "job"))
	}
	return fmt.Sprintf("With %s in each burst, %s would have waited for them: half for at most %s, "+
		"nine in ten for at most %s, and the longest for %s.",
		units.Plural(b.Pilots, "pilot"), units.Plural(b.Delay.Jobs, "job"), units.FormatDuration(b.Delay.Median.Or(0)),
		units.FormatDuration(b.Delay.P90.Or(0)), units.FormatDuration(b.Delay.Longest.Or(0)))
}

func pilotJSON(b *advise.Backtest) field.Value {
	if b.Pilots == 0 {
		return field.Value{}
	}
	return field.Object(
		field.Named("pilot_count", field.Int(b.Pilots)), field.Named("delayed_job_count", field.Int(b.Delay.Jobs)),
		field.Named("delay_median_seconds", field.Duration(b.Delay.Median)),
		field.Named("delay_p90_seconds", field.Duration(b.Delay.P90)),
		field.Named("delay_max_seconds", field.Duration(b.Delay.Longest)),
	)
}
