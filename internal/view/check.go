package view

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/preflight"
	"github.com/sfit-hpc/sfit/internal/app/check"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Check tells what would become of a script.
func Check(a *check.Answer) Forms {
	forms := Forms{JSON: func() []field.Member { return checkJSON(a) }}
	if a.IsStopped() {
		forms.Outcome = ConditionHolds
	}
	forms.Document = func() *doc.Document {
		d := &doc.Document{Heading: doc.Heading{Kind: "Check of", Title: a.Script.Path, Badge: checkBadge(a)}}
		d.Say(ProblemNotes(a))
		if !a.Accepted.IsKnown() {
			d.Say(doc.Text("No cluster answered, so its limits and the start were not checked."))
		}
		d.Say(placesTable(a))
		if a.Accepted.Or(true) {
			d.Say(costFacts(a))
		}
		if given := a.Advice; given != nil && len(given.Options) > 0 {
			figures := blocks(adviceTable(given), whyNotes(given, true), doc.Text(AdviceBasis(given)))
			d.Add(doc.Section{Title: "Advice", Blocks: slices.Concat(figures, advicePrice(given), ToPaste(given))})
		} else if given != nil && given.Runs > 0 {
			d.Say(noAdvice(given)...)
		}
		return d
	}
	return forms
}

func noAdvice(given *advice.Advice) []doc.Block {
	said, basis := "Past runs suggest no change to the request.", AdviceBasis(given)
	switch {
	case given.IsTaken:
		said, basis = alreadyTakenSentence, AdviceRuns(given)
	case given.Verdict() == advice.TooLittleEvidence:
		said = "Past runs give too little evidence for advice."
	}
	return blocks(doc.Text(said), doc.Detail(basis))
}

func checkBadge(a *check.Answer) doc.Span {
	switch {
	case !a.Accepted.Or(true):
		return doc.Span{Text: "would be refused", Tone: doc.Bad}
	case a.IsStopped():
		return doc.Span{Text: "would never run", Tone: doc.Bad}
	case len(a.Problems) > 0 && a.Accepted.IsKnown():
		return doc.Span{Text: "would be accepted, with " + units.Plural(len(a.Problems), "warning"), Tone: doc.Warning}
	case len(a.Problems) > 0:
		return doc.Span{Text: units.Plural(len(a.Problems), "warning"), Tone: doc.Warning}
	case a.Accepted.IsKnown():
		return doc.Span{Text: "would be accepted", Tone: doc.Good}
	}
	return doc.Span{Text: "no mistake found", Tone: doc.Good}
}

// ProblemNotes lists a script's problems, each with its line and its fix.
func ProblemNotes(a *check.Answer) (notes doc.Notes) {
	for _, p := range a.Problems {
		note := doc.Note{Tone: doc.Bad, Label: "Error"}
		if p.Effect == preflight.Warning {
			note = doc.Note{Tone: doc.Warning, Label: "Warning"}
		}
		note.Text, note.Action = problemWords(&p, a.Script.Path)
		if p.Line > 0 {
			note.Text = "Line " + strconv.Itoa(p.Line) + ": " + note.Text
		}
		notes = append(notes, note)
	}
	return notes
}

func placesTable(a *check.Answer) *doc.Table {
	var rows []doc.Row
	for _, place := range a.Places {
		name, start := doc.TextCell(place.Partition, doc.Normal), doc.TextCell("unknown", doc.Faint)
		if place.IsAsked {
			name = doc.TextCell(place.Partition+" (asked for)", doc.Strong)
		}
		switch wait := place.Start.Sub(a.At); {
		case place.Obstacle != nil:
			start = doc.TextCell(obstacleWords(place.Obstacle), doc.Warning)
		case place.Start.IsZero():
		case wait < time.Minute:
			start = doc.TextCell("now", doc.Good)
		default:
			start = doc.TextCell("in about "+units.FormatRoughly(wait)+", by Slurm's estimate", doc.Normal)
		}
		rows = append(rows, doc.Row{Cells: []doc.Cell{name, start}})
	}
	return doc.TableOf([]doc.Column{{Title: "Partition"}, {Title: "Would start", Shrinks: true}}, rows)
}

func costFacts(a *check.Answer) (facts doc.Facts) {
	cost := func(each units.Maybe[time.Duration], price units.Maybe[money.Cents]) string {
		text := a.Held(a.CPUs, each).Or(0).Of("core")
		if gpus := a.Held(a.GPUs, each).Or(0); gpus > 0 {
			text += " and " + gpus.Of("GPU")
		}
		if cents, isKnown := price.Get(); isKnown {
			return moneyWords(cents, a.Tariff.Currency) + " for " + text
		}
		return text
	}
	if a.Held(a.CPUs, a.TimeLimit).IsKnown() {
		size := units.Plural(a.CPUs.Or(0), "CPU") + " for " + units.FormatDuration(a.TimeLimit.Or(0))
		if a.Tasks > 1 {
			size = units.Plural(a.Tasks, "task") + " of " + size
		}
		facts.Add("Cost at most", fmt.Sprintf("%s (%s)", cost(a.TimeLimit, a.MostCost), size))
		if a.Tariff != nil && !a.MostCost.IsKnown() {
			facts.Add("", "The price is unknown: a rate is missing, or it depends on what Slurm will allocate.")
		}
	}
	if took := a.LikelyTime(); a.Held(a.CPUs, took).IsKnown() {
		facts.Add("Probably", fmt.Sprintf("up to %s (past runs took up to %s)",
			cost(took, a.LikelyCost), units.FormatDuration(took.Or(0))))
	}
	for _, q := range a.Quotas {
		if left, known := q.Left().Get(); known {
			facts.Add("Quota left", fmt.Sprintf("%s, of %s", q.Format(left), why.LimitOwner(q)))
		}
	}
	return facts
}

func checkJSON(a *check.Answer) []field.Member {
	maybe := func(holds units.Maybe[bool]) field.Value {
		if value, known := holds.Get(); known {
			return field.Bool(value)
		}
		return field.Value{}
	}
	problem := func(p preflight.Problem) field.Value {
		text, fix := problemWords(&p, a.Script.Path)
		return field.Object(field.Named("code", field.Text(p.Code)), field.Named("line", field.Count(units.NonZero(p.Line))),
			field.Named("effect", field.Text(p.Effect)), field.Named("text", field.Text(text)),
			field.Named("fix", field.Text(fix)))
	}
	place := func(p preflight.Place) field.Value {
		var obstacle field.Value
		if p.Obstacle != nil {
			obstacle = field.Text(p.Obstacle.Code)
		}
		return field.Object(field.Named("partition", field.Text(p.Partition)), field.Named("asked", field.Bool(p.IsAsked)),
			field.Named("starts_at", field.Time(p.Start)), field.Named("obstacle", obstacle))
	}
	var advised, currency field.Value
	if a.Tariff != nil {
		currency = field.Text(a.Tariff.Currency)
	}
	if a.Advice != nil {
		advised = AdviceFields.Object(*a.Advice)
	}
	return []field.Member{
		field.Named("script", field.Text(a.Script.Path)), field.Named("accepted", maybe(a.Accepted)),
		field.Named("will_start", maybe(units.KnownIf(!a.IsStopped(), a.IsStopped() || a.Accepted.IsKnown()))),
		field.Named("problems", field.List(a.Problems, problem)), field.Named("places", field.List(a.Places, place)),
		field.Named("account", field.Text(a.Account)), field.Named("qos", field.Text(a.QOS)),
		field.Named("job_count", field.Int(a.Tasks)), field.Named("cpus", field.Count(a.CPUs)),
		field.Named("time_limit_seconds", field.Duration(a.TimeLimit)),
		field.Named("cpu_allocated_seconds", field.Span(a.Held(a.CPUs, a.TimeLimit))),
		field.Named("cpu_likely_seconds", field.Span(a.Held(a.CPUs, a.LikelyTime()))),
		field.Named("gpu_allocated_seconds", field.Span(a.Held(a.GPUs, a.TimeLimit))), field.Named("advice", advised),
		field.Named("cost_at_most", moneyValue(a.MostCost)), field.Named("cost_likely", moneyValue(a.LikelyCost)),
		field.Named("currency", currency),
	}
}
