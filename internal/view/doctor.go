package view

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/app/doctor"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

var checkFields = field.Table[doctor.Check]{
	{Name: "name", Value: func(c doctor.Check) field.Value { return field.Text(c.Name) }},
	{Name: "status", Value: func(c doctor.Check) field.Value { return field.Text(c.Status) }},
	{Name: "found", Value: func(c doctor.Check) field.Value { return field.Text(c.Found) }},
	{Name: "meaning", Value: func(c doctor.Check) field.Value { return field.Text(c.Meaning) }},
}

// Checks shows what was found, and under each what it means.
func Checks(checks []doctor.Check) Forms {
	tones := map[doctor.Status]doc.Tone{doctor.OK: doc.Good, doctor.Note: doc.Warning, doctor.Failed: doc.Bad}
	var facts doc.Facts
	outcome := Done
	for _, check := range checks {
		label := fmt.Sprintf("%-*s  %s ", len(doctor.Failed), check.Status, check.Name)
		facts = append(facts, doc.Fact{Label: label, Text: check.Found, Tone: tones[check.Status]})
		if check.Meaning != "" {
			facts = append(facts, doc.Fact{Text: check.Meaning, Tone: doc.Faint})
		}
		if check.Status == doctor.Failed {
			outcome = Failed
		}
	}
	document := func() *doc.Document { return doc.Of(facts) }
	return Forms{Document: document, JSON: JSONOf("checks", checkFields, checks), Outcome: outcome}
}
