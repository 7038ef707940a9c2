package tui

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

// spread puts one text at each end of the line. The left one gives way.
func (m *Model) spread(left, right screen.Text) screen.Text {
	room := max(m.Look.Width-right.Width()-1, 1)
	return m.Look.Cut(left, room).Left(room) + " " + right
}

func (m *Model) title() screen.Text {
	left := screen.Textf("%s  %s", m.Look.Paint(doc.Strong, "sfit top"), m.Scope)
	if !m.snapshot.At.IsZero() {
		left += screen.Textf(": %s", now.Tally(m.snapshot.Counts, true))
	}
	return m.spread(left, m.Look.Paint(doc.Faint, m.Now().Format(time.TimeOnly)))
}

// status tells of a controller that does not answer, and otherwise how the list is arranged.
func (m *Model) status() screen.Text {
	switch failure := m.snapshot.Failure; {
	case failure != nil && m.snapshot.At.IsZero():
		return m.Look.Tint(doc.Bad, screen.Textf("%v", failure))
	case failure != nil:
		return m.Look.Tint(doc.Warning, screen.Textf("STALE for %s, still trying. %v", m.age(m.snapshot.At), failure))
	case m.page != nil || m.showsHelp || m.snapshot.At.IsZero():
		return ""
	}
	left := screen.Textf("sorted by %s", m.Order)
	if m.Order.IsReversed {
		left += ", reversed"
	}
	left = m.Look.Tint(doc.Faint, left)
	if m.search != "" {
		left += "  " + m.Look.Tint(doc.Command, screen.Textf("filter: %s", m.search))
	}
	right := screen.Textf("every %s", units.FormatDuration(m.Interval))
	if shown := len(m.visible()); shown < len(m.rows) {
		right = screen.Textf("rows %s-%s of %s",
			units.FormatCount(m.top+1), units.FormatCount(m.top+shown), units.FormatCount(len(m.rows)))
	}
	return m.spread(left, m.Look.Tint(doc.Faint, right))
}

// age writes the time since a moment in one unit.
func (m *Model) age(since time.Time) string {
	age := max(m.Now().Sub(since), 0).Truncate(time.Second)
	if age >= time.Hour {
		age = age.Truncate(time.Hour)
	} else if age >= time.Minute {
		age = age.Truncate(time.Minute)
	}
	return units.FormatDuration(age)
}

// keys is the last line: what can be pressed here.
func (m *Model) keys() screen.Text {
	switch {
	case m.isTyping:
		return screen.Textf("Filter: %s%s  ", m.search, m.Look.Glyph("▏", "_")) + m.hints("Enter", "keep", "Esc", "clear")
	case m.showsHelp:
		return m.hints("Esc", "back")
	case m.page != nil && m.page.kind == running:
		return m.hints("Esc", "back", "p", "read the processes", "j/k", "scroll", "?", "help", "q", "quit")
	case m.page != nil:
		return m.hints("Esc", "back", "r", "ask again", "j/k", "scroll", "?", "help", "q", "quit")
	}
	return m.hints("Enter", "open", "Space", "fold", "/", "filter", "s", "sort", "r", "reverse", "?", "help", "q", "quit")
}

func (m *Model) hints(keysAndWords ...string) screen.Text {
	var hints []screen.Text
	for pair := range slices.Chunk(keysAndWords, 2) {
		hints = append(hints, m.Look.Paint(doc.Command, pair[0])+" "+screen.Plain(pair[1]))
	}
	return screen.Join("  ", hints...)
}

var helpSections = []struct {
	title string
	items [][2]string
}{
	{"Keys", [][2]string{
		{"Up Down j k", "move; also PgUp, PgDn, g (first) and G (last)"},
		{"Enter", "steps, nodes and processes; why a job waits; an ended job's report"},
		{"Space", "unfold or fold an array"},
		{"/", "filter by words in the id, name, user, state, nodes or reason"},
		{"s S r", "next order, previous order, reverse"},
		{"P M T N", "sort by CPU, memory, time left, id"},
		{"Esc q", "go back or clear the filter; quit"},
	}},
	{"Figures", [][2]string{
		{"CPU", "100% for each busy core. ~ marks the mean since the job started"},
		{"MEM PEAK", "memory now, and the highest known, over all nodes"},
		{"AGE", "time since the sample. Rows in view take turns, to spare Slurm"},
		{"123_*", "an array. Per task: mean CPU, highest memory, least time left"},
	}},
	{"Notes", [][2]string{
		{"mem! time!", "at 90% or more of the memory or time limit"},
		{"idle", "under 5% of one core, and no GPU work seen, for a minute or more"},
		{"stale", "the last try to measure it failed; the figures are old"},
		{"owner only", "Slurm shows live use only to a job's owner and to root"},
	}},
}

func (m *Model) helpLines() []screen.Text {
	const keyWidth = 13
	return m.capture(func(s *screen.Screen) {
		for i, section := range helpSections {
			if i > 0 {
				s.Line()
			}
			s.Line(s.Paint(doc.Strong, section.title))
			for _, item := range section.items {
				s.Item(s.Paint(doc.Command, item[0]).Left(keyWidth), screen.Plain(item[1]))
			}
		}
	})
}
