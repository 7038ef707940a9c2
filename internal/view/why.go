package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Why says of each job why it waits.
func Why(explanations []queue.Explanation) Forms {
	return Forms{
		CSV:  CSVOf(WhyFields, explanations),
		JSON: func() []field.Member { return []field.Member{field.Named("jobs", WhyJSON(explanations))} },
		Document: func() *doc.Document {
			parts := make([]*doc.Document, len(explanations))
			for i, x := range explanations {
				parts[i] = &doc.Document{Heading: JobHeading(x.Label(), x.Job())}
				if waited, known := x.Waited.Get(); known {
					parts[i].Byline = append(parts[i].Byline, "waited "+units.FormatRoughly(waited))
				} else if kept, known := x.Kept.Get(); known {
					parts[i].Byline = append(parts[i].Byline, "submitted "+units.FormatRoughly(kept)+" ago")
				}
				parts[i].Say(whyBlocks(x, true)...)
			}
			d := doc.Join("Waiting jobs", parts...)
			if len(parts) == 0 {
				d.Say(doc.Text("No job is waiting."))
			}
			return d
		},
	}
}

func whyBlocks(x queue.Explanation, withRequest bool) []doc.Block {
	all := blocks(doc.Text(why.Causes(x)))
	if x.State.IsWaiting() {
		all = append(all, doc.Paragraph{Text: why.Outlook(x), Tone: outlookStyle(x.Outlook.WillStart())},
			whyFacts(x, withRequest))
	}
	if x.Standing != nil {
		all = append(all, factorTable(x.Standing.Factors))
	}
	for _, remedy := range x.Remedies {
		all = append(all, doc.Paste(why.Remedy(x, remedy)+":", RemedyLine(remedy)))
	}
	return all
}

func factorTable(factors []queue.FactorPoints) *doc.Table {
	columns := factorFields
	if !factors[0].Ahead.IsKnown() {
		columns = columns[:2]
	}
	table := columns.Of(factors)
	table.IsDetail = true
	return table
}

// RemedyLine returns a remedy's command, ready for a shell.
func RemedyLine(remedy queue.Remedy) string {
	return slurm.Command{Name: remedy.Command[0], Args: remedy.Command[1:]}.Line()
}

func outlookStyle(willStart units.Maybe[bool]) doc.Tone {
	switch value, known := willStart.Get(); {
	case !known:
		return doc.Warning
	case value:
		return doc.Good
	}
	return doc.Bad
}

func whyFacts(x queue.Explanation, withRequest bool) doc.Facts {
	facts := doc.Facts{{Label: "Reason", Text: string(x.Reason)}}
	add := func(label, format string, args ...any) { facts.Add(label, fmt.Sprintf(format, args...)) }
	if withRequest {
		where := "partition " + x.Partition
		if x.QOS != "" {
			where += ", QOS " + x.QOS
		}
		asked := Asked(x.Job())
		if x.IsLimitOverAYear {
			asked += ", " + why.TimeLimit(x.Entry)
		}
		add("Request", "%s; %s", asked, where)
	}
	if place, known := x.Place.Get(); known && x.Outlook.WillStart().Or(true) {
		add("Place", "%s of %s in %s, with priority %s", units.FormatCount(place.Position), units.FormatCount(place.Of),
			place.Partition,
			units.FormatCount(x.Priority.Or(0)))
	}
	switch {
	case !x.Estimate.IsZero() && x.Estimate.After(x.Eligible):
		add("Start", "%s (Slurm's estimate, if all jobs use their full time)", units.FormatTime(x.Estimate))
	case x.Outlook.WillStart().Or(false) && x.Estimate.IsZero():
		facts.AddDetail("Start", "Slurm has no estimate")
	}
	if similar := x.Similar; similar != nil {
		add("Waits", "of %s, half started within %s, and 9 in 10 within %s", units.Plural(similar.Count, "similar job"),
			units.FormatRoughly(similar.Median), units.FormatRoughly(similar.P90))
		facts.AddDetail("", fmt.Sprintf("(jobs of %d to %d CPUs in %s, in the last %s)",
			similar.LeastCPUs, similar.MostCPUs, x.Partition, units.FormatDuration(queue.SimilarOver)))
	}
	return facts
}

var factorFields = field.Table[queue.FactorPoints]{
	{Name: "factor", Title: "Priority",
		Value: func(f queue.FactorPoints) field.Value { return field.Text(f.Factor.String()) }},
	{Name: "points", Title: "This job", Value: func(f queue.FactorPoints) field.Value { return field.Int(f.Own) }},
	{Name: "ahead_mean_points", Title: "Mean of those ahead",
		Value: func(f queue.FactorPoints) field.Value { return field.Count(f.Ahead) }},
	{Name: "first_points", Title: "First in line",
		Value: func(f queue.FactorPoints) field.Value { return field.Count(f.First) }},
}

// WhyFields gives the JSON and CSV of `sfit why`.
var WhyFields = slices.Concat(
	whyRowFields("id", "jobs", "name", "user", "account", "partition", "qos", "state"),
	field.Table[queue.Explanation]{
		{Name: "reason", Value: func(x queue.Explanation) field.Value { return field.Text(cmp.Or(x.Reason, "None")) }},
		{Name: "family", Value: func(x queue.Explanation) field.Value {
			return field.Text(units.KnownIf(x.Reason.Family(), x.State.IsWaiting()).Or(""))
		}},
		{Name: "explanation", Value: func(x queue.Explanation) field.Value { return field.Text(why.Text(x)) }},
		{Name: "will_start", Value: func(x queue.Explanation) field.Value {
			if !x.Outlook.WillStart().IsKnown() {
				return field.Value{}
			}
			return field.Bool(x.Outlook.WillStart().Or(false))
		}},
		{Name: "estimated_start", Value: func(x queue.Explanation) field.Value { return field.Time(x.Estimate) }},
	},
	whyRowFields("why", "submit", "wait", "held", "priority", "place", "of"),
	field.Table[queue.Explanation]{
		{Name: "similar_count", Value: ofSimilar(func(w *queue.SimilarWaits) field.Value { return field.Int(w.Count) })},
		{Name: "similar_median_wait_seconds",
			Value: ofSimilar(func(w *queue.SimilarWaits) field.Value { return knownDuration(w.Median) })},
		{Name: "similar_p90_wait_seconds",
			Value: ofSimilar(func(w *queue.SimilarWaits) field.Value { return knownDuration(w.P90) })},
		{Name: "remedies", Value: remediesValue},
	},
)

func knownDuration(d time.Duration) field.Value { return field.Duration(units.Known(d)) }

func whyRowFields(names ...string) field.Table[queue.Explanation] {
	var fields field.Table[queue.Explanation]
	for _, f := range QueueFields.Only(names...) {
		fields = append(fields, field.Field[queue.Explanation]{Name: f.Name, Value: func(x queue.Explanation) field.Value {
			return f.Value(&x.PlacedEntry)
		}})
	}
	return fields
}

func ofSimilar(value func(*queue.SimilarWaits) field.Value) func(queue.Explanation) field.Value {
	return func(x queue.Explanation) field.Value {
		if x.Similar == nil {
			return field.Value{}
		}
		return value(x.Similar)
	}
}

func remediesValue(x queue.Explanation) field.Value {
	commands := make([]string, len(x.Remedies))
	for i, remedy := range x.Remedies {
		commands[i] = RemedyLine(remedy)
	}
	// The commands are choices, so a CSV cell must not read as a script that runs them all.
	return field.List(x.Remedies, func(r queue.Remedy) field.Value {
		return field.Object(field.Named("what", field.Text(why.Remedy(x, r))),
			field.Named("command", field.Text(RemedyLine(r))))
	}).ShownAs(strings.Join(commands, " # or: "))
}

// WhyJSON returns the explanations for programs.
func WhyJSON(explanations []queue.Explanation) field.Value {
	return field.List(explanations, func(x queue.Explanation) field.Value {
		var factors []queue.FactorPoints
		var limit field.Value
		if x.Standing != nil {
			factors = x.Standing.Factors
		}
		if x.Limit != nil {
			needed := amountFields("needed", "", func(*quota.Quota) units.Maybe[limits.Amount] { return x.Limit.Needed })
			limit = slices.Concat(quotaIdentity, quotaAmounts, needed).Object(x.Limit.Quota)
		}
		return field.Object(append(WhyFields.Members(x), field.Named("limit", limit),
			field.Named("priority_factors", factorFields.List(factors)))...)
	})
}
