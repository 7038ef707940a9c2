package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// ExactShare writes a share with the decimals that it has: "1%", "0.5%".
func ExactShare(share units.Ratio) string {
	return strconv.FormatFloat(float64(share)*100, 'f', -1, 32) + "%"
}

func verdictStyle(verdict advice.Verdict) doc.Tone {
	return map[advice.Verdict]doc.Tone{advice.Raise: doc.Bad, advice.Lower: doc.Good,
		advice.TooLittleEvidence: doc.Faint}[verdict]
}

func showKnown[T comparable](value units.Maybe[T], format func(T) string) string {
	if known, isKnown := value.Get(); isKnown {
		return format(known)
	}
	return "-"
}

// Advice explains a few workloads' advice, each with the lines to paste or a script's diff, and lists that of many.
func Advice(answer advise.Answer) Forms {
	const mostExplained = 3
	return Forms{
		CSV: CSVOf(AdviceFields, answer.Advice),
		JSON: func() []field.Member {
			members := []field.Member{
				field.Named("advice", AdviceFields.List(answer.Advice)), riskJSON(answer.Risk), ScopeJSON(answer.Scope.Filter),
				field.Named("margin", field.Ratio(answer.Margin)),
			}
			if edit := answer.Edit; edit != nil {
				members = append(members, field.Named("script", field.Object(
					field.Named("path", field.Text(edit.Path)), field.Named("diff", field.Text(strings.Join(edit.Diff, "\n"))),
					field.Named("written", field.Bool(edit.Backup != "")), field.Named("backup", field.Text(edit.Backup)),
				)))
			}
			return members
		},
		Document: func() *doc.Document {
			switch {
			case answer.Edit != nil:
				return scriptAdvice(&answer.Advice[0], answer.Edit, answer.Scope)
			case !answer.IsOfSubject || len(answer.Advice) > mostExplained:
				return workloads(answer)
			}
			var parts []*doc.Document
			for i := range answer.Advice {
				a := &answer.Advice[i]
				parts = append(parts, &doc.Document{Heading: adviceHeading(a)})
				parts[i].Say(append(adviceFigures(a), ToPaste(a)...)...)
			}
			d := doc.Join("Advice", parts...)
			d.Remarks = doc.Notes{doc.NoteOf("History: the jobs " + Scope(answer.Scope) + ".")}
			return d
		},
	}
}

func riskJSON(risk units.Ratio) field.Member {
	return field.Named("risk", field.Ratio(units.Known(risk)))
}

func scriptAdvice(a *advice.Advice, edit *advise.Edit, scope app.Scope) *doc.Document {
	var diff doc.Listing
	for _, line := range edit.Diff {
		diff = append(diff, doc.Span{Text: line,
			Tone: map[byte]doc.Tone{'-': doc.Bad, '+': doc.Good, '@': doc.Faint}[line[0]]})
	}
	outcome := "Add --write to apply this; the old script is kept as a backup."
	switch {
	case edit.Backup != "":
		outcome = fmt.Sprintf("Wrote %s. The old one is %s.", edit.Path, edit.Backup)
	case len(diff) == 0:
		outcome = fmt.Sprintf("Nothing to change in %s, from the jobs %s.", path.Base(edit.Path), Scope(scope))
	case !edit.CanWrite:
		outcome = "This is from made-up jobs. Without --demo, --write applies the advice from your own."
	}
	d := &doc.Document{Heading: adviceHeading(a)}
	d.Say(slices.Concat(adviceFigures(a), blocks(diff), caveats(a), blocks(doc.Text(outcome)))...)
	return d
}

func adviceHeading(a *advice.Advice) doc.Heading {
	verdicts := map[advice.Verdict]string{
		advice.Raise: "needs more", advice.Lower: "can ask for less", advice.AboutRight: "already about right",
		advice.TooLittleEvidence: "too little evidence",
	}
	badge := doc.Span{Text: verdicts[a.Verdict()], Tone: verdictStyle(a.Verdict())}
	if reason := whyKept(a); reason != "" {
		badge = doc.Span{Text: reason, Tone: doc.Warning}
	}
	return doc.Heading{Kind: "Advice for", Title: a.Name, Badge: badge, Byline: []string{a.User}}
}

func adviceFigures(a *advice.Advice) []doc.Block {
	busy := func(count float64) string { return fmt.Sprintf("%.1f busy", count) }
	memory := "Memory"
	if a.Nodes > 1 {
		memory = "Memory/node"
	}
	rows := []doc.Row{
		sizingRow("CPUs", a.CPUs, strconv.Itoa, showKnown(a.Used.BusyCPUs, busy)),
		sizingRow(memory, a.MemoryPerNode, units.Bytes.String, showKnown(a.Used.MemoryPerNode, units.Bytes.String)),
		sizingRow("Time", a.Time, units.FormatDuration, showKnown(a.Used.Time, units.FormatDuration)),
	}
	if a.GPUs.Asked.IsKnown() {
		rows = append(rows, sizingRow("GPUs", a.GPUs, strconv.Itoa, showKnown(a.Used.BusyGPUs, busy)))
	}
	columns := []doc.Column{{}, {Title: "Requested"}, {Title: "Used, at most"}, {Title: "Advice", Shrinks: true}}
	return append(blocks(doc.TableOf(columns, rows), whyNotes(a), doc.Text(AdviceBasis(a))), advicePrice(a)...)
}

func whyNotes(a *advice.Advice) (notes doc.Notes) {
	for _, why := range []string{memoryWhy(a), timeWhy(a)} {
		if why != "" {
			notes = append(notes, doc.NoteOf(why))
		}
	}
	return notes
}

func sizingRow[T units.Number](name string, size advice.Sizing[T], format func(T) string, used string) doc.Row {
	answers := map[advice.Verdict]string{advice.AboutRight: "keep", advice.TooLittleEvidence: "keep: too little evidence"}
	return doc.Row{Cells: []doc.Cell{
		doc.TextCell(name, doc.Normal), doc.NumberCell(showKnown(size.Asked, format)), doc.NumberCell(used),
		doc.TextCell(cmp.Or(answers[size.Verdict], showKnown(size.Advised, format)), verdictStyle(size.Verdict)),
	}}
}

// AdviceBasis names the runs that advice rests on, and its risk.
func AdviceBasis(a *advice.Advice) string {
	const mostNamed = 3
	if a.Runs == 0 {
		return "No run of it has ended. Ask again when one has completed, and lasted long enough to be measured."
	}
	ids := joinIDs(a.Latest[:min(len(a.Latest), mostNamed)], ", ")
	basis := fmt.Sprintf("From %s (%s).", units.Plural(a.Runs, "run"), ids)
	if a.Runs > mostNamed {
		basis = fmt.Sprintf("From %s (%s and earlier).", units.Plural(a.Runs, "run"), ids)
	}
	_, isHeld := a.NoteOf(string(advice.BudgetSpent), string(advice.Unconfirmed))
	switch {
	case a.MemoryPerNode.Verdict == advice.Lower || a.Time.Verdict == advice.Lower || a.Margin.IsKnown():
		return doc.Words(" ", basis, riskSentence(a.Risk, a.Margin), marginRecord(*a))
	case a.Verdict() == advice.TooLittleEvidence && !isHeld:
		return basis + " Ask again when more runs have completed, and lasted long enough to be measured."
	}
	return basis
}

// advicePrice says what advice saves, and whether that is quota or waiting. All but the main saving are details.
func advicePrice(a *advice.Advice) (price []doc.Block) {
	run, month := a.Saving.PerRun, a.Saving.PerMonth()
	var sentences []string
	say := func(verb string, run, month advice.Amount, what string) {
		perRun, perMonth := AdviceAmount(run), AdviceAmount(month)
		if perRun != "" && perMonth != "" {
			sentences = append(sentences, fmt.Sprintf("%s %s a run, %s a month%s.", verb, perRun, perMonth, what))
		} else if perRun != "" {
			sentences = append(sentences, fmt.Sprintf("%s %s a run%s.", verb, perRun, what))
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
	for i, sentence := range sentences {
		price = append(price, doc.Paragraph{Text: sentence, Tone: doc.Faint, IsDetail: i > 0})
	}
	if sentence := adviceMoney(&a.Saving); sentence != "" {
		price = append(price, doc.Aside(sentence))
	}
	return price
}

// ToPaste returns the line to paste, and what to know about it.
func ToPaste(a *advice.Advice) []doc.Block {
	if len(a.Options) == 0 {
		return caveats(a)
	}
	return append(blocks(doc.Paste("", "#SBATCH "+a.Sbatch())), caveats(a)...)
}

func caveats(a *advice.Advice) []doc.Block {
	split := a.Split
	if split == nil {
		return blocks(notesOf(a.Notes))
	}
	lead := fmt.Sprintf("That is sized for the largest %s. If the same ones are large next time, submit two arrays:",
		units.Plural(split.Large.Count(), "task"))
	return blocks(notesOf(a.Notes), doc.Paste(lead,
		doc.Words(" ", "#SBATCH --array="+split.Usual.String(), sbatch.Join(split.Options)),
		doc.Words(" ", "#SBATCH --array="+split.Large.String(), a.Sbatch())))
}

func notesOf(all []advice.Note) (notes doc.Notes) {
	for _, note := range all {
		notes = append(notes, doc.Note{Tone: doc.Faint, Text: AdviceNote(note)})
	}
	return notes
}
