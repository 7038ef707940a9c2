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
	{Name: "advised_share", Title: "Advised", Spare: 2, Value: func(r advice.Result) field.Value { return field.Ratio(r.AdvisedShare()) }},
	{Name: "killed_count", Title: "Killed", Value: func(r advice.Result) field.Value { return field.Int(r.Killed) }},
	{Name: "killed_share", Title: "Share", Value: func(r advice.Result) field.Value { return percentage(r.KilledShare(), 2) }},
	{Name: "waste_removed_share", Title: "Waste removed", Value: func(r advice.Result) field.Value { return percentage(r.WasteRemoved(), 1) }},
}

func percentage(share units.Maybe[units.Ratio], decimals int) field.Value {
	return field.Ratio(share).ShownAs(showKnown(share, func(r units.Ratio) string { return fmt.Sprintf("%.*f%%", decimals, r*100) }))
}

// Backtest shows how the advice would have fared.
func Backtest(b *advise.Backtest) Forms {
	return Forms{
		CSV: CSVOf(ReplayedFields, b.Jobs),
		JSON: func() []field.Member {
			return []field.Member{field.Named("backtest", ResultFields.List(b.Results)), riskJSON(b.Risk), ScopeJSON(b.Scope.Filter)}
		},
		Document: func() *doc.Document {
			d := Titled("Backtest", "of "+units.Plural(len(b.Jobs), "job")+" "+Scope(b.Scope))
			if len(b.Jobs) == 0 {
				d.Say(doc.Text("There is no job to replay. Try an earlier --since."))
				return d
			}
			var warnings doc.Notes
			for _, r := range b.Results {
				if r.Method == advice.OwnMethod && r.KilledShare().Or(0) > b.Risk {
					warnings = append(warnings, doc.Note{Tone: doc.Warning, Text: fmt.Sprintf(
						"For %s, more jobs than the risk of %s would have been killed: use a lower --risk.", r.Resource, ExactShare(b.Risk))})
				}
			}
			d.Say(ResultFields.Of(b.Results), warnings, doc.Aside("Each job was advised at a risk of "+ExactShare(b.Risk)+
				", on the CPUs it had, from its user's jobs that had ended before its submission.", "Only completed jobs are scored.",
				"A killed job wastes all it was given, and then runs again with its own request."))
			return d
		},
	}
}
