package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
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
		switch {
		case row.State.IsWaiting():
			m.printWaiting(s, row)
		case row.State.HasEnded():
			s.Paragraph(screen.Textf("It is over: %s. Enter shows its report.", now.Outcome(row)))
		default:
			m.printGauges(s, row)
			m.printRemarks(s, row)
		}
	})...)
}

func (m *Model) heading(row *live.Row) screen.Text {
	where := screen.Join(" on ", screen.Plain(row.Partition), screen.Plain(row.NodeList))
	if row.IsArray() {
		where = screen.Plain(now.Tally(live.Count(row), false))
	}
	return screen.Join("  ", m.Look.Paint(doc.Strong, now.ID(row)+" "+row.Name), screen.Textf("%s (%s)", row.User, row.Account), where)
}

func (m *Model) printWaiting(s *screen.Screen, row *live.Row) {
	s.Paragraph(screen.Textf("Waiting: %s (%s)", s.Paint(now.NoteStyle(row), why.Waits(row.Entry)), row.Reason))
	limit := "no time limit"
	if words := why.TimeLimit(row.Entry); words != "" {
		limit = "a time limit of " + words
	}
	s.Paragraph(screen.Textf("Asks for %s, with %s.", now.Request(row.Entry), limit))
	if !row.Submit.IsZero() {
		s.Paragraph(screen.Textf("Submitted %s ago.", units.FormatDuration(max(m.Now().Sub(row.Submit), 0))))
	}
	if row.Start.After(m.Now()) {
		s.Paragraph(screen.Textf("Slurm expects it to start at %s.", units.FormatTime(row.Start)))
	}
	if !row.IsArray() {
		s.Line(s.Paint(doc.Faint, "Enter tells why, and what would help."))
	}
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
		line := label.Left(labelWidth) + s.Bar(share, barWidth, cmp.Or(style, doc.Good)) + m.figure(field.Ratio(share)).Right(5) + "  " +
			(text + " ").Left(textWidth) + trend
		s.Line(s.Cut(line, s.Width))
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
		gauge("Memory", units.Divide(use.Memory, row.Memory), live.NearMemoryLimit,
			screen.Textf("%s of %s, peak %s", field.Size(use.Memory), field.Size(row.Memory), field.Size(use.Peak)), m.memoryTrend(row, room))
	}
	if use.GPU.IsKnown() {
		gauge("GPU", use.GPU, "", screen.Textf("%s, holding %s", units.Plural(row.GPUs.Or(0), "GPU"), field.Size(use.GPUMemory)), "")
	}
	text := screen.Textf("%s, with no limit", field.Duration(row.Elapsed))
	if row.TimeLimit.IsKnown() {
		text = screen.Textf("%s of %s, %s left", field.Duration(row.Elapsed), field.Duration(row.TimeLimit), field.Duration(row.TimeLeft()))
	} else if row.IsLimitOverAYear {
		text = screen.Textf("%s of %s", field.Duration(row.Elapsed), why.TimeLimit(row.Entry))
	}
	gauge("Time", units.Divide(row.Elapsed, row.TimeLimit), live.NearTimeLimit, text, "")
}

// printRemarks spells out the row's note, the most urgent first.
func (m *Model) printRemarks(s *screen.Screen, row *live.Row) {
	say := func(style doc.Tone, format string, args ...any) {
		s.Paragraph(s.Tint(style, screen.Textf(format, args...)))
	}
	use, flags := row.Use, row.Flags()
	switch {
	case row.State != job.Running:
		say(doc.Normal, "It is %s.", row.State)
	case row.IsHidden:
		say(doc.Faint, now.OwnerOnly)
	case use.Failure != "" && use.At.IsZero():
		say(doc.Warning, "Not measured: %s.", use.Failure)
	case use.Failure != "":
		say(doc.Warning, "These figures are %s old: %s.", m.age(use.At), use.Failure)
	case use.At.IsZero():
		say(doc.Faint, "Not sampled yet: jobs take turns, to spare Slurm's controller.")
	}
	if slices.Contains(flags, live.NearMemoryLimit) {
		switch {
		case row.IsOverMemory() && m.CountsPageCache():
			say(doc.Bad, "Memory is over the request. Here that counts cached files, which do no harm.")
		case row.IsOverMemory():
			say(doc.Bad, "It holds more memory than it asked for, which other jobs on its nodes may need.")
		case m.CountsPageCache():
			say(doc.Bad, "Memory is near the limit. Here that counts cached files, which do no harm.")
		case row.Nodes.Or(1) > 1:
			say(doc.Bad, "Its fullest node may hold %s of its memory limit.", use.FullestNode.Or(0))
		default:
			say(doc.Bad, "Memory is near the limit: Slurm may kill the job if it grows.")
		}
	}
	if slices.Contains(flags, live.NearTimeLimit) {
		say(doc.Warning, "Slurm will stop it in %s. Only an administrator can raise the limit.", field.Duration(row.TimeLeft()))
	}
	switch {
	case !slices.Contains(flags, live.Idle):
	case row.IsArray():
		say(doc.Warning, "A task has been idle for %s. Space unfolds the array.", units.FormatDuration(use.Quiet))
	case !use.CPU.IsKnown():
		say(doc.Warning, "It has used next to no CPU since it started.")
	default:
		say(doc.Warning, "Idle for %s. If it is stuck or forgotten: scancel %s", units.FormatDuration(use.Quiet), row.ID)
	}
	if counts := live.Count(row); row.IsArray() && counts.Sampled > 0 {
		say(doc.Faint, "Per task: mean CPU and highest memory. %d of %d sampled.", counts.Sampled, counts.Running)
	}
}
