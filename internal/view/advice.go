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
	"github.com/sfit-hpc/sfit/internal/model/money"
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
	outcome := "Add --write to apply this; sfit saves a copy of the old script."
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
	if a.IsTaken {
		badge = doc.Span{Text: alreadyTaken, Tone: doc.Good}
	} else if reason := whyKept(a); reason != "" {
		badge = doc.Span{Text: reason, Tone: doc.Warning}
	}
	return doc.Heading{Kind: "Advice for", Title: a.Name, Badge: badge, Byline: []string{a.User}}
}

func adviceFigures(a *advice.Advice) []doc.Block {
	return append(blocks(adviceTable(a), whyNotes(a, false), doc.Text(AdviceBasis(a), inSteps(a))), advicePrice(a)...)
}

func adviceTable(a *advice.Advice) *doc.Table {
	busy := func(count float64) string { return fmt.Sprintf("%.1f busy", count) }
	memory := "Memory"
	if a.Nodes > 1 {
		memory = "Memory/node"
	}
	unproven := "keep: too little evidence"
	if a.IsTaken {
		unproven = "keep"
	}
	rows := []doc.Row{
		sizingRow("CPUs", a.CPUs, strconv.Itoa, showKnown(a.Used.BusyCPUs, busy), unproven),
		sizingRow(memory, a.MemoryPerNode, units.Bytes.String, showKnown(a.Used.MemoryPerNode, units.Bytes.String),
			unproven),
		sizingRow("Time", a.Time, units.FormatDuration, showKnown(a.Used.Time, units.FormatDuration), unproven),
	}
	if a.GPUs.Asked.IsKnown() {
		rows = append(rows, sizingRow("GPUs", a.GPUs, strconv.Itoa, showKnown(a.Used.BusyGPUs, busy), unproven))
	}
	columns := []doc.Column{{}, {Title: "Requested"}, {Title: "Used, at most"}, {Title: "Advice", Shrinks: true}}
	return doc.TableOf(columns, rows)
}

func whyNotes(a *advice.Advice, areDetails bool) (notes doc.Notes) {
	for _, why := range []string{memoryWhy(a), timeWhy(a)} {
		if why != "" {
			notes = append(notes, doc.Note{Tone: doc.Faint, Text: why, IsDetail: areDetails})
		}
	}
	return notes
}

func sizingRow[T units.Number](
	name string, size advice.Sizing[T], format func(T) string, used, unproven string,
) doc.Row {
	answers := map[advice.Verdict]string{advice.AboutRight: "keep", advice.TooLittleEvidence: unproven}
	return doc.Row{Cells: []doc.Cell{
		doc.TextCell(name, doc.Normal), doc.NumberCell(showKnown(size.Asked, format)), doc.NumberCell(used),
		doc.TextCell(cmp.Or(answers[size.Verdict], showKnown(size.Advised, format)), verdictStyle(size.Verdict)),
	}}
}

// AdviceBasis names the runs that advice rests on, and its risk.
func AdviceBasis(a *advice.Advice) string {
	if a.Runs == 0 {
		return "No run of it has ended. Ask again when one has completed, and lasted long enough to be measured."
	}
	basis := AdviceRuns(a)
	_, isHeld := a.NoteOf(string(advice.BudgetSpent), string(advice.Unconfirmed))
	switch {
	case a.IsTaken:
		return doc.Words(" ", basis, alreadyTakenSentence, "Ask again after it has run.")
	case isRisky(*a):
		return doc.Words(" ", basis, AdviceRisk(*a))
	case a.Verdict() == advice.TooLittleEvidence && !isHeld:
		return basis + " Ask again when more runs have completed, and lasted long enough to be measured."
	}
	return basis
}

// AdviceRuns names the runs that advice rests on, of which there must be some.
func AdviceRuns(a *advice.Advice) string {
	const mostNamed = 3
	ids := joinIDs(a.Latest[:min(len(a.Latest), mostNamed)], ", ")
	if a.Runs > mostNamed {
		ids += " and earlier"
	}
	noun := "jobs"
	if a.Runs == 1 {
		noun = "job"
	}
	return fmt.Sprintf("From %s (%s %s).", units.Plural(a.Runs, "run"), noun, ids)
}

func isRisky(a advice.Advice) bool {
	return a.MemoryPerNode.Verdict == advice.Lower || a.Time.Verdict == advice.Lower || a.Margin.IsKnown()
}

// AdviceRisk says once what the limits of some advice may cost. It is empty if none is lowered.
func AdviceRisk(all ...advice.Advice) string {
	if !slices.ContainsFunc(all, isRisky) {
		return ""
	}
	return doc.Words(" ", riskSentence(all[0].Risk, all[0].Margin), marginRecord(all...))
}

// advicePrice says what advice saves, and whether that is quota or waiting. All but the main saving are details.
func advicePrice(a *advice.Advice) (price []doc.Block) {
	saving := new(a.Saving.Notable())
	month := saving.PerMonth()
	add := func(sentence string) {
		if sentence != "" {
			price = append(price, doc.Paragraph{Text: sentence, Tone: doc.Faint, IsDetail: len(price) > 0})
		}
	}
	saved := func(amount advice.Amount, cents units.Maybe[money.Cents], period string) string {
		hours, less := AdviceAmount(advice.Amount{CPU: amount.CPU, GPU: amount.GPU}), savedMoney(cents, saving)
		switch {
		case hours != "":
			return hours + moneyAside(cents, saving) + period
		case less != "":
			return less + period
		}
		return ""
	}
	perRun, perMonth := saved(saving.PerRun, saving.MoneyPerRun, " a run"), saved(month, saving.MoneyPerMonth, " a month")
	if perRun+perMonth != "" {
		add("Saves " + doc.Words(", ", perRun, perMonth) + ".")
	}
	add(freedMemory(saving))
	if len(price) == 0 && a.Verdict() == advice.Lower {
		add("A smaller request may start sooner.")
	}
	if a.Time.Verdict == advice.Lower {
		add("The shorter time limit saves waiting, not quota.")
	}
	return append(price, doc.Aside(addedCost(&a.Saving)))
}

func freedMemory(saving *advice.Saving) string {
	amount, period := saving.PerMonth().Memory, "a month"
	if !saving.RunsPerMonth.IsKnown() {
		amount, period = saving.PerRun.Memory, "a run"
	}
	switch {
	case amount < 1:
		return ""
	case saving.MemoryIsBilled:
		return fmt.Sprintf("Frees %s of memory %s, which this partition bills for.", amount.Of("GiB"), period)
	}
	return fmt.Sprintf("Frees %s of memory %s for other jobs.", amount.Of("GiB"), period)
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
