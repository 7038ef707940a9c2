package view

import (
	"github.com/sfit-hpc/sfit/internal/app/doctor"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// CheckFields drives the JSON of `sfit doctor`.
var CheckFields = field.Table[doctor.Check]{
	{Name: "name", Value: func(c doctor.Check) field.Value { return field.Text(c.Name) }},
	{Name: "status", Value: func(c doctor.Check) field.Value { return field.Text(c.Status) }},
	{Name: "found", Value: func(c doctor.Check) field.Value { return field.Text(c.Found) }},
	{Name: "meaning", Value: func(c doctor.Check) field.Value { return field.Text(c.Meaning) }},
}

// Checks prints what was found, and under each what it means.
func Checks(s *screen.Screen, checks []doctor.Check) {
	styles := map[doctor.Status]doc.Tone{doctor.OK: doc.Good, doctor.Note: doc.Warning, doctor.Failed: doc.Bad}
	width := 0
	for _, check := range checks {
		width = max(width, len(check.Name)+2)
	}
	for _, check := range checks {
		label := s.Paint(styles[check.Status], string(check.Status)).Left(len(doctor.Failed)+2) + s.Paint(doc.Strong, check.Name).Left(width)
		s.Item(label, screen.Plain(check.Found))
		if check.Meaning != "" {
			s.Item(screen.Spaces(label.Width()), s.Paint(doc.Faint, check.Meaning))
		}
	}
}
