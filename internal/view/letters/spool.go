package letters

import (
	"fmt"
	"path"

	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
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

// Spool lists the messages that wait, and those that were set aside, each with its reason.
func Spool(dir string, waiting, aside []notify.Entry) view.Forms {
	list := func(what string, folder notify.Folder, entries []notify.Entry) doc.Block {
		count := units.Plural(len(entries), "message")
		listing := doc.Listing{{Text: fmt.Sprintf("%s: %s, in %s", what, count, path.Join(dir, string(folder))),
			Tone: doc.Strong}}
		for _, entry := range entries {
			listing = append(listing, doc.Span{Text: fmt.Sprintf("  %s  to %s  %s", entry.ID, entry.To, entry.Subject)})
			if entry.Reason != "" {
				listing = append(listing, doc.Span{Text: "    " + entry.Reason, Tone: doc.Warning})
			}
		}
		return listing
	}
	return view.Forms{
		JSON: func() []field.Member {
			return []field.Member{field.Named("waiting", EntryFields.List(waiting)),
				field.Named("set_aside", EntryFields.List(aside))}
		},
		Document: func() *doc.Document {
			d := &doc.Document{}
			d.Say(list("Waiting", notify.Queue, waiting), list("Set aside", notify.Aside, aside))
			return d
		},
	}
}
