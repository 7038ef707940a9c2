package tui

import (
	"cmp"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view/now"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// preview tells more of the job under the cursor.
func (m *Model) preview(row *live.Row) []screen.Text {
	dash := string(m.Look.Glyph("─", "-"))
	heading := m.heading(row)
	rule := m.Look.Paint(doc.Faint, dash) + " " + heading + " "
	rule += m.Look.Paint(doc.Faint, strings.Repeat(dash, max(m.Look.Width-rule.Width(), 0)))
	return append([]screen.Text{rule}, m.capture(func(s *screen.Screen) {
		if kindOf(row) == running {
			m.printGauges(s, row)
			m.printRemarks(s, row)
		} else {
			printLines(s, now.NotRunning(row, m.Now()))
		}
	})...)
}

func (m *Model) heading(row *live.Row) screen.Text {
	where := screen.Join(" on ", screen.Plain(row.Partition), screen.Plain(row.NodeList))
	if row.IsArray() {
		where = screen.Plain(now.Tally(live.Count(row), false))
	}
	name := m.Look.Paint(doc.Strong, now.ID(row)+" "+row.Name)
	return screen.Join("  ", name, screen.Textf("%s (%s)", row.User, row.Account), where)
}

// printGauges draws what the job uses of each thing that it was given, with the trend where there is room.
func (m *Model) printGauges(s *screen.Screen, row *live.Row) {
	const labelWidth, textWidth = 7, 37
	barWidth := min(max(s.Width/6, 4), 30)
	room := max(s.Width-labelWidth-barWidth-len(" 100%  ")-textWidth, 0)
	gauge := func(label screen.Text, share units.Maybe[units.Ratio], flag live.Flag, text, trend screen.Text) {
		style := m.useStyle(row, flag)
		if flag == live.NearTimeLimit {
			style = flagStyle(row, flag)
		}
		bar := s.Bar(share, barWidth, cmp.Or(style, doc.Good)) + m.figure(field.Ratio(share)).Right(5)
		s.Line(s.Cut(label.Left(labelWidth)+bar+"  "+(text+" ").Left(textWidth)+trend, s.Width))
	}
	use := row.Use
	if !use.At.IsZero() {
		cpu := use.CPU.Else(use.MeanCPU)
		text := screen.Textf("%s of %s", field.Number(cpu), units.Plural(row.CPUs.Or(0), "core"))
		if use.CPU.IsKnown() && use.MeanCPU.IsKnown() {
			text += screen.Textf(" now, mean %s", field.Number(use.MeanCPU))
		} else if use.MeanCPU.IsKnown() {
			text += ", mean so far"
		}
		gauge("CPU", units.Divide(cpu, units.Known(units.Ratio(row.CPUs.Or(0)))), live.Idle, text, m.cpuTrend(row, room))
		text = screen.Textf("%s of %s, peak %s", field.Size(use.Memory), field.Size(row.Memory), field.Size(use.Peak))
		gauge("Memory", units.Divide(use.Memory, row.Memory), live.NearMemoryLimit, text, m.memoryTrend(row, room))
	}
	if use.GPU.IsKnown() {
		text := screen.Textf("%s, holding %s", units.Plural(row.GPUs.Or(0), "GPU"), field.Size(use.GPUMemory))
		gauge("GPU", use.GPU, "", text, "")
	}
	text := screen.Textf("%s, with no limit", field.Duration(row.Elapsed))
	if row.TimeLimit.IsKnown() {
		text = screen.Textf("%s of %s, %s left",
			field.Duration(row.Elapsed), field.Duration(row.TimeLimit), field.Duration(row.TimeLeft()))
	} else if row.IsLimitOverAYear {
		text = screen.Textf("%s of %s", field.Duration(row.Elapsed), why.TimeLimit(row.Entry))
	}
	gauge("Time", units.Divide(row.Elapsed, row.TimeLimit), live.NearTimeLimit, text, "")
}

func (m *Model) printRemarks(s *screen.Screen, row *live.Row) {
	printLines(s, now.Remarks(row, m.age(row.Use.At), m.snapshot.CountsPageCache))
}

// printLines leaves no gaps, for which the preview has no room.
func printLines(s *screen.Screen, lines now.Lines) {
	for _, line := range lines {
		s.Paragraph(s.Paint(line.Tone, line.Text))
	}
}
