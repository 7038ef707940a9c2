package adminview

import (
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/ctldlog"
)

// LineFields describes a line of the log.
var LineFields = field.Table[*ctldlog.Line]{
	{Name: "time", Value: func(l *ctldlog.Line) field.Value { return field.Time(l.Time()) }},
	{Name: "level", Value: func(l *ctldlog.Line) field.Value { return field.Text(l.Level.String()) }},
	{Name: "message", Value: func(l *ctldlog.Line) field.Value { return field.Text(string(l.Message)) }},
}

// GroupFields describes a group of like messages.
var GroupFields = field.Table[*ctldlog.Group]{
	{Name: "count", Title: "Count", Value: func(g *ctldlog.Group) field.Value { return field.Int(g.Count) }},
	{Name: "level", Title: "Level", Value: func(g *ctldlog.Group) field.Value { return field.Text(g.Level.String()).Styled(levelStyles[g.Level]) }},
	{Name: "first", Title: "First", Value: func(g *ctldlog.Group) field.Value { return field.Time(g.First) }},
	{Name: "last", Title: "Last", Value: func(g *ctldlog.Group) field.Value { return field.Time(g.Last) }},
	{Name: "pattern", Title: "Message", Value: func(g *ctldlog.Group) field.Value { return field.Text(g.Pattern()) }},
	{Name: "example", Value: func(g *ctldlog.Group) field.Value { return field.Text(g.Example) }},
}

var levelStyles = [...]doc.Tone{ctldlog.Debug: doc.Faint, ctldlog.Warning: doc.Warning, ctldlog.Error: doc.Bad, ctldlog.Fatal: doc.Bad}

// LogLine prints a line as slurmctld wrote it, but safe for a terminal: a log holds users' text.
func LogLine(s *screen.Screen, line *ctldlog.Line) {
	s.RawLine(levelStyles[line.Level], line.Text)
}

// LogSummary prints the groups. On a terminal, messages are wrapped under their figures.
func LogSummary(s *screen.Screen, groups []*ctldlog.Group) {
	if s.Width == 0 {
		GroupFields.Only("count", "level", "first", "last", "pattern").Print(s, groups)
		return
	}
	width := len(units.FormatCount(groups[0].Count))
	for _, g := range groups {
		count := s.Paint(doc.Strong, units.FormatCount(g.Count)).Right(width)
		s.Item(count+"  ", s.Paint(levelStyles[g.Level], g.Level.String()+": ")+screen.Plain(g.Pattern()))
		if when := units.FormatTime(g.Last); !g.Last.IsZero() {
			if first := units.FormatTime(g.First); first != when {
				when = first + " to " + when
			}
			s.Line(screen.Spaces(width+2), s.Paint(doc.Faint, when))
		}
	}
}
