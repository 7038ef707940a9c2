package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// The screen is a title, a status line, the body and a line of keys.
// The list's body is a header, the rows and a preview.
const (
	frameHeight   = 3
	previewHeight = 6
)

func (m *Model) bodyHeight() int { return max(m.height-frameHeight, 1) }

func (m *Model) hasPreview() bool { return m.bodyHeight() > 2*previewHeight }

func (m *Model) listHeight() int {
	if m.hasPreview() {
		return m.bodyHeight() - 1 - previewHeight
	}
	return max(m.bodyHeight()-1, 1)
}

// View implements tea.Model.
func (m *Model) View() tea.View {
	var body []screen.Text
	switch {
	case m.showsHelp:
		body = m.window(m.helpLines(), &m.helpScroll)
	case m.page != nil:
		body = m.window(m.pageLines(), &m.page.scroll)
	default:
		body = m.listLines()
	}
	lines := slices.Concat([]screen.Text{m.title(), m.status()}, padded(body, m.bodyHeight()), []screen.Text{m.keys()})
	var content strings.Builder
	for i, line := range lines[:min(len(lines), m.height)] {
		if i > 0 {
			content.WriteByte('\n')
		}
		content.WriteString(string(m.Look.Cut(line, m.Look.Width)))
	}
	view := tea.NewView(content.String())
	view.AltScreen = true
	return view
}

// window returns the part of a long text that is scrolled into view, and keeps the scroll within the text.
func (m *Model) window(lines []screen.Text, scroll *int) []screen.Text {
	room := m.bodyHeight()
	*scroll = max(min(*scroll, len(lines)-room), 0)
	lines = lines[*scroll:]
	if len(lines) <= room {
		return lines
	}
	more := screen.Textf("%s %d more lines", m.Look.Glyph("↓", "v"), len(lines)-room+1)
	return append(lines[:room-1:room-1], m.Look.Tint(doc.Faint, more))
}

// padded makes exactly so many lines.
func padded(lines []screen.Text, height int) []screen.Text {
	return append(lines[:min(len(lines), height)], make([]screen.Text, max(height-len(lines), 0))...)
}

// capture returns what a printer prints, fitted to the screen.
func (m *Model) capture(printer func(*screen.Screen)) []screen.Text {
	var text strings.Builder
	s := screen.New(&text, m.Look)
	printer(s)
	_ = s.Flush() //nolint:errcheck // a strings.Builder cannot fail
	var lines []screen.Text
	for line := range strings.Lines(text.String()) {
		// Commands to paste are never wrapped by the printer, and must not be cut here.
		for part := range strings.SplitSeq(ansi.Hardwrap(strings.TrimSuffix(line, "\n"), m.Look.Width, true), "\n") {
			lines = append(lines, screen.Text(part))
		}
	}
	return lines
}
