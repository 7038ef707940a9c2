package letters

import (
	"path/filepath"

	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// EntryFields describes a spooled message.
var EntryFields = field.Table[notify.Entry]{
	{Name: "id", Value: func(e notify.Entry) field.Value { return field.Text(e.ID) }},
	{Name: "date", Value: func(e notify.Entry) field.Value { return field.Time(e.Date) }},
	{Name: "to", Value: func(e notify.Entry) field.Value { return field.Text(e.To) }},
	{Name: "subject", Value: func(e notify.Entry) field.Value { return field.Text(e.Subject) }},
	{Name: "attempts", Value: func(e notify.Entry) field.Value { return field.Int(e.Attempts) }},
	{Name: "reason", Value: func(e notify.Entry) field.Value { return field.Text(e.Reason) }},
}

// PrintSpool lists the messages that wait, and those that were set aside, each with its reason.
func PrintSpool(s *screen.Screen, dir string, waiting, aside []notify.Entry) {
	list := func(what string, folder notify.Folder, entries []notify.Entry) {
		s.Line(s.Tint(doc.Strong, screen.Textf("%s: %s, in %s", what, units.Plural(len(entries), "message"), filepath.Join(dir, string(folder)))))
		for _, entry := range entries {
			s.Item("  ", screen.Textf("%s  to %s  %s", entry.ID, entry.To, entry.Subject))
			if entry.Reason != "" {
				s.Item("    ", s.Paint(doc.Warning, entry.Reason))
			}
		}
	}
	list("Waiting", notify.Queue, waiting)
	list("Set aside", notify.Aside, aside)
}
