package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// ExactShare writes a share with the decimals that it has: "1%", "0.5%".
func ExactShare(share units.Ratio) string {
	return strconv.FormatFloat(float64(share)*100, 'f', -1, 32) + "%"
}

func verdictStyle(verdict advice.Verdict) doc.Tone {
	return map[advice.Verdict]doc.Tone{advice.Raise: doc.Bad, advice.Lower: doc.Good, advice.TooLittleEvidence: doc.Faint}[verdict]
}

func showKnown[T comparable](value units.Maybe[T], format func(T) string) string {
	if known, isKnown := value.Get(); isKnown {
		return format(known)
	}
	return "-"
}

// sizingCell shows "32G > 8G", or the request alone where it stays.
func sizingCell[T units.Number](look screen.Look, size advice.Sizing[T], format func(T) string) screen.Text {
	asked := screen.Plain(showKnown(size.Asked, format))
	if !size.Verdict.IsChange() {
		return asked
	}
	cell := asked + look.Glyph(" → ", " > ") + look.Paint(verdictStyle(size.Verdict), showKnown(size.Advised, format))
	if size.Borrowed {
		cell += "*"
	}
	return cell
}

func riskSentence(risk units.Ratio) string {
	return "Up to " + ExactShare(risk) + " of all runs may outgrow each limit (--risk)."
}

// Advice explains one workload's advice, and ends with the lines to paste.
func Advice(s *screen.Screen, a *advice.Advice) {
	printAdviceFigures(s, a)
	if len(a.Options) > 0 || len(a.Notes) > 0 {
		s.Line()
	}
	printPaste(s, a)
}

// ScriptAdvice explains a script's advice, and ends with its diff.
func ScriptAdvice(s *screen.Screen, a *advice.Advice, diff []string) {
	printAdviceFigures(s, a)
	if len(diff) > 0 || len(a.Notes) > 0 {
		s.Line()
	}
	for _, line := range diff {
		style := map[byte]doc.Tone{'-': doc.Bad, '+': doc.Good, '@': doc.Faint}[line[0]]
		var parts []screen.Text
		for part := range strings.SplitSeq(line, "\t") {
			parts = append(parts, s.Paint(style, part), "\t")
		}
		s.Line(parts[:len(parts)-1]...)
	}
	if len(diff) > 0 && (len(a.Notes) > 0 || a.Split != nil) {
		s.Line()
	}
	printCaveats(s, a)
}

func printAdviceFigures(s *screen.Screen, a *advice.Advice) {
	verdicts := map[advice.Verdict]string{
		advice.Raise: "needs more", advice.Lower: "can ask for less", advice.AboutRight: "already about right",
		advice.TooLittleEvidence: "too little evidence",
	}
	s.Paragraph(screen.Join("  ", s.Paint(doc.Strong, a.Name), s.Paint(verdictStyle(a.Verdict()), verdicts[a.Verdict()]), screen.Plain(a.User)))
	s.Line()
	busy := func(count float64) string { return fmt.Sprintf("%.1f busy", count) }
	memory := "Memory"
	if a.Nodes > 1 {
		memory = "Memory/node"
	}
	rows := [][]screen.Text{
		sizingRow(s.Look, "CPUs", a.CPUs, strconv.Itoa, showKnown(a.Used.BusyCPUs, busy)),
		sizingRow(s.Look, memory, a.MemoryPerNode, units.Bytes.String, showKnown(a.Used.MemoryPerNode, units.Bytes.String)),
		sizingRow(s.Look, "Time", a.Time, units.FormatDuration, showKnown(a.Used.Time, units.FormatDuration)),
	}
	if a.GPUs.Asked.IsKnown() {
		rows = append(rows, sizingRow(s.Look, "GPUs", a.GPUs, strconv.Itoa, showKnown(a.Used.BusyGPUs, busy)))
	}
	s.Table([]screen.Column{{}, {Header: "REQUESTED", Right: true}, {Header: "USED, AT MOST", Right: true}, {Header: "ADVICE"}}, rows)
	s.Line()
	s.Paragraph(screen.Plain(AdviceBasis(a)))
	if price := AdvicePrice(a); price != "" {
		s.Paragraph(screen.Plain(price))
	}
}

func sizingRow[T units.Number](look screen.Look, name string, size advice.Sizing[T], format func(T) string, used string) []screen.Text {
	answer := map[advice.Verdict]string{advice.AboutRight: "keep", advice.TooLittleEvidence: "keep: too little evidence"}[size.Verdict]
	if size.Verdict.IsChange() {
		answer = showKnown(size.Advised, format)
	}
	return []screen.Text{screen.Plain(name), screen.Plain(showKnown(size.Asked, format)), screen.Plain(used), look.Paint(verdictStyle(size.Verdict), answer)}
}

// AdviceBasis names the runs that advice rests on, and its risk.
func AdviceBasis(a *advice.Advice) string {
	const mostNamed = 3
	basis := "No run of it has ended."
	if a.Runs > 0 {
		basis = "From "
		if a.IsAllBorrowed() {
			basis += "the same user's other jobs, not from its own "
		}
		basis += units.Plural(a.Runs, "run") + " (" + joinIDs(a.Latest[:min(len(a.Latest), mostNamed)], ", ")
		if a.Runs > mostNamed {
			basis += " and earlier"
		}
		basis += ")."
	}
	switch {
	case a.MemoryPerNode.Verdict == advice.Lower || a.Time.Verdict == advice.Lower:
		return basis + " " + riskSentence(a.Risk)
	case a.Verdict() == advice.TooLittleEvidence:
		return basis + " Ask again when more runs have completed, and lasted long enough to be measured."
	default:
		return basis
	}
}

// AdvicePrice says what advice saves, and whether that is quota or waiting. It is empty where nothing is saved.
func AdvicePrice(a *advice.Advice) string {
	run, month := a.Saving.PerRun, a.Saving.PerMonth()
	var sentences []string
	say := func(verb string, run, month advice.Amount, what string) {
		if AdviceAmount(run) != "" && AdviceAmount(month) != "" {
			sentences = append(sentences, fmt.Sprintf("%s %s a run, %s a month%s.", verb, AdviceAmount(run), AdviceAmount(month), what))
		}
	}
	say("Saves quota:", advice.Amount{CPU: run.CPU, GPU: run.GPU}, advice.Amount{CPU: month.CPU, GPU: month.GPU}, "")
	what := ", which is quota only where memory is billed"
	if a.Saving.MemoryIsBilled {
		what = "; this partition bills for it"
	}
	say("Frees memory:", advice.Amount{Memory: run.Memory}, advice.Amount{Memory: month.Memory}, what)
	if a.Time.Verdict == advice.Lower {
		sentences = append(sentences, "The shorter time limit saves waiting, not quota.")
	}
	return strings.Join(sentences, " ")
}

func printPaste(s *screen.Screen, a *advice.Advice) {
	if len(a.Options) > 0 {
		s.Line("  ", s.Paint(doc.Command, "#SBATCH "+a.Sbatch()))
	}
	printCaveats(s, a)
}

func printCaveats(s *screen.Screen, a *advice.Advice) {
	for _, note := range a.Notes {
		s.Item(s.Paint(doc.Faint, "- "), s.Paint(doc.Faint, AdviceNote(note)))
	}
	if split := a.Split; split != nil {
		s.Paragraph(screen.Textf("That is sized for the largest %s. If the same ones are large next time, submit two arrays:",
			units.Plural(split.Large.Count(), "task")))
		s.Line("  ", s.Paint(doc.Command, strings.TrimSpace("#SBATCH --array="+split.Usual.String()+" "+sbatch.Join(split.Options))))
		s.Line("  ", s.Paint(doc.Command, strings.TrimSpace("#SBATCH --array="+split.Large.String()+" "+a.Sbatch())))
	}
}
