package tui

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

func (m *Model) listLines() []screen.Text {
	if len(m.rows) == 0 {
		return m.capture(func(s *screen.Screen) {
			s.Line()
			s.Item("  ", m.whyEmpty())
		})
	}
	rows := m.visible()
	shown, gap := m.layOut(rows)
	lines := []screen.Text{m.headerLine(shown, gap)}
	for i, row := range rows {
		line := m.rowLine(row, shown, gap)
		if m.top+i == m.cursor {
			line = m.Look.Cut(">"+screen.Text(ansi.Strip(string(line))), m.Look.Width)
			line = m.Look.Tint(screen.Selected, line.Left(m.Look.Width))
		} else {
			line = " " + line
		}
		lines = append(lines, line)
	}
	if !m.hasPreview() {
		return lines
	}
	return append(padded(lines, 1+m.listHeight()), m.preview(m.selected())...)
}

func (m *Model) whyEmpty() screen.Text {
	switch {
	case m.snapshot.At.IsZero():
		return "Asking Slurm..."
	case len(m.snapshot.Rows) > 0:
		return "No job fits the filter. Esc clears it."
	}
	return "Nothing is running or waiting. New jobs appear here by themselves; `sfit jobs` lists those that have ended."
}

// layOut chooses the columns that fit, and gives what room is left to those with text.
func (m *Model) layOut(rows []*live.Row) (shown []column, gap int) {
	gap, noteWidth := 1, len("owner only")
	if m.Look.Width >= roomy {
		gap, noteWidth = 2, len(now.OverMemory)
	}
	for _, c := range columns {
		if c.header == "USER" && !m.hasOthers || c.header == "GPU" && !m.hasGPUs {
			continue
		}
		natural := c.width
		for _, row := range rows {
			if !c.isUse || row.State == job.Running {
				natural = max(natural, c.cell(m, row).Width())
			}
		}
		c.widest = min(natural, c.widest)
		if c.isNumber {
			c.width = natural
		} else if c.order == "id" || c.order == "state" {
			c.width = c.widest
		}
		shown = append(shown, c)
	}
	free := m.Look.Width - len(">") - noteWidth
	for _, c := range shown {
		free -= c.width + gap
	}
	for free < 0 {
		spare := slices.MaxFunc(shown, func(a, b column) int { return a.spare - b.spare })
		if spare.spare == 0 {
			break
		}
		free += spare.width + gap
		shown = slices.DeleteFunc(shown, func(c column) bool { return c.header == spare.header })
	}
	for i := range shown {
		more := max(min(shown[i].widest-shown[i].width, free), 0)
		shown[i].width, free = shown[i].width+more, free-more
	}
	return shown, gap
}

func (m *Model) align(c *column, text screen.Text) screen.Text {
	if c.isNumber {
		return text.Right(c.width)
	}
	return m.Look.Cut(text, c.width).Left(c.width)
}

func (m *Model) headerLine(shown []column, gap int) screen.Text {
	line := m.Look.Tint(screen.Header, " ")
	for i := range shown {
		style := screen.Header
		if shown[i].order == m.Order.String() {
			style = screen.SortedHeader
		}
		line += m.Look.Tint(style, m.align(&shown[i], screen.Plain(shown[i].header)))
		line += m.Look.Tint(screen.Header, screen.Spaces(gap))
	}
	return line + m.Look.Tint(screen.Header, screen.Text("NOTE").Left(m.Look.Width-line.Width()))
}

func (m *Model) rowLine(row *live.Row, shown []column, gap int) screen.Text {
	var line screen.Text
	for i := range shown {
		if shown[i].isUse && row.State != job.Running {
			break
		}
		line += m.align(&shown[i], shown[i].cell(m, row)) + screen.Spaces(gap)
	}
	return line + m.Look.Paint(now.NoteStyle(row), m.note(row, m.Look.Width-len(">")-line.Width()))
}

// note is as long as there is room for. While the queue cannot be read, every figure is stale.
func (m *Model) note(row *live.Row, room int) string {
	if row.State.HasEnded() {
		return now.Outcome(row) + "; Enter shows its report"
	}
	if m.isStale(row) && row.Use.Failure == "" {
		row = new(*row)
		row.Use = new(*row.Use)
		row.Use.Failure = m.snapshot.Failure.Error()
	}
	for _, brevity := range []now.Brevity{now.InFull, now.ShortFlags} {
		if note := now.Note(row, brevity); len(note) <= room || row.State != job.Running {
			return note
		}
	}
	return now.Note(row, now.OneCount)
}
