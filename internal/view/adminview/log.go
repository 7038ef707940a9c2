package adminview

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/ctldlog"
	"github.com/sfit-hpc/sfit/internal/view"
)

var lineFields = field.Table[*ctldlog.Line]{
	{Name: "time", Value: func(l *ctldlog.Line) field.Value { return field.Time(l.Time()) }},
	{Name: "level", Value: func(l *ctldlog.Line) field.Value { return field.Text(l.Level.String()) }},
	{Name: "message", Value: func(l *ctldlog.Line) field.Value { return field.Text(string(l.Message)) }},
}

var groupFields = field.Table[*ctldlog.Group]{
	{Name: "count", Title: "Count", Value: func(g *ctldlog.Group) field.Value { return field.Int(g.Count) }},
	{Name: "level", Title: "Level", Value: func(g *ctldlog.Group) field.Value {
		return field.Text(g.Level.String()).Styled(LevelTones[g.Level])
	}},
	{Name: "first", Title: "First", Value: func(g *ctldlog.Group) field.Value { return field.Time(g.First) }},
	{Name: "last", Title: "Last", Value: func(g *ctldlog.Group) field.Value { return field.Time(g.Last) }},
	{Name: "pattern", Title: "Message", Value: func(g *ctldlog.Group) field.Value { return field.Text(g.Pattern()) }},
	{Name: "example", Value: func(g *ctldlog.Group) field.Value { return field.Text(g.Example) }},
}

// LevelTones colour the lines of the log, which people get as slurmctld wrote them.
var LevelTones = [...]doc.Tone{
	ctldlog.Debug: doc.Faint, ctldlog.Warning: doc.Warning, ctldlog.Error: doc.Bad, ctldlog.Fatal: doc.Bad,
}

// LogLines is the lines for programs. They are read as they are written.
func LogLines(read func(emit func(*ctldlog.Line))) view.Forms {
	lines := field.Stream(func(add func(field.Value)) {
		read(func(line *ctldlog.Line) { add(lineFields.Object(line)) })
	})
	members := []field.Member{field.Named("lines", lines)}
	return view.Forms{IsStreamed: true, JSON: func() []field.Member { return members }}
}

// LogSummary shows the groups. On a terminal, messages are wrapped beside their counts.
func LogSummary(groups []*ctldlog.Group, layout view.Layout) view.Forms {
	document := func() *doc.Document {
		if !layout.OnTerminal {
			return doc.Of(groupFields.Only("count", "level", "first", "last", "pattern").Of(groups))
		}
		var facts doc.Facts
		for _, g := range groups {
			count := fmt.Sprintf("%*s ", max(len(units.FormatCount(groups[0].Count)), 6), units.FormatCount(g.Count))
			message := g.Level.String() + ": " + g.Pattern()
			facts = append(facts, doc.Fact{Label: count, Text: message, Tone: LevelTones[g.Level]})
			when := units.FormatTime(g.Last)
			if first := units.FormatTime(g.First); first != when {
				when = first + " to " + when
			}
			if !g.Last.IsZero() {
				facts = append(facts, doc.Fact{Text: when, Tone: doc.Faint})
			}
		}
		return doc.Of(facts)
	}
	return view.Forms{
		Document: document, JSON: view.JSONOf("groups", groupFields, groups), CSV: view.CSVOf(groupFields, groups),
	}
}
