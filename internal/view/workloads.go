package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// workloads lists ranked advice, and then the lines to paste for the first few that change.
func workloads(answer advise.Answer) *doc.Document {
	d, all := Titled("Advice", "for the jobs "+Scope(answer.Scope)), answer.Advice
	if len(all) == 0 {
		d.Say(doc.Text("No job has ended, so there is nothing to learn from. Try an earlier --since."))
		return d
	}
	namesUsers := slices.ContainsFunc(all, func(a advice.Advice) bool { return a.User != answer.Reader && a.User != "" })
	d.Say(workloadList(all, namesUsers)...)
	d.Say(changesToPaste(all, namesUsers)...)
	d.Say(doc.Aside(AdviceRisk(all...)),
		doc.Aside("`sfit advise NAME` explains one; `sfit advise job.sh --write` edits a script."))
	return d
}

// workloadList sums up the workloads with too little evidence, which rank last, if there are many.
func workloadList(all []advice.Advice, namesUsers bool) []doc.Block {
	const mostListed = 3
	first := len(all)
	for first > 0 && all[first-1].Verdict() == advice.TooLittleEvidence && whyKept(&all[first-1]) == "" {
		first--
	}
	unproven := all[first:]
	if len(unproven) <= mostListed {
		return blocks(workloadTable(all, namesUsers))
	}
	rest := workloadTable(unproven, namesUsers)
	rest.IsDetail = true
	return blocks(workloadTable(all[:first], namesUsers), doc.Text(fmt.Sprintf(
		"For %s, such as %s, too few runs completed and lasted long enough to be measured.",
		units.Plural(len(unproven), "workload"), unproven[0].Name)), rest)
}

func changesToPaste(all []advice.Advice, namesUsers bool) (changes []doc.Block) {
	const mostPasted = 5
	var onTasks string
	for i := 0; i < len(all) && len(changes) < mostPasted; i++ {
		name := all[i].Name
		if namesUsers {
			name += " (" + all[i].User + ")"
		}
		if len(all[i].Options) > 0 {
			changes = append(changes, doc.Paste(name+":", "#SBATCH "+all[i].Sbatch()))
		}
		if note, setsTasks := all[i].NoteOf(advice.TasksFormNote); setsTasks {
			onTasks = AdviceNote(note)
		}
	}
	return append(changes, doc.Aside(onTasks))
}

// workloadTable leaves out the user and the GPUs where they would say nothing.
func workloadTable(all []advice.Advice, namesUsers bool) *doc.Table {
	type row = advice.Advice
	saves := "Saves a month"
	if !slices.ContainsFunc(all, func(a row) bool { return a.Saving.RunsPerMonth.IsKnown() }) {
		saves = "Saves a run"
	}
	columns := field.Table[row]{
		{Title: "User", Value: func(a row) field.Value { return field.Text(a.User) }},
		{
			Title: "Workload", Shrinks: true, Value: func(a row) field.Value { return field.Text(a.Name) },
			Adorn: func(a row, cell *doc.Cell) { cell.To = workloadPage(a.User, a.Workload.Name) },
		},
		{Title: "Runs", Spare: 1, Value: func(a row) field.Value { return field.Int(a.Runs) }},
		{Title: "CPUs", IsMinor: true, Value: func(a row) field.Value { return change(a.CPUs, strconv.Itoa) }},
		{Title: "GPUs", Spare: 2, Value: func(a row) field.Value { return change(a.GPUs, strconv.Itoa) }},
		{Title: "Memory", Value: func(a row) field.Value { return change(a.MemoryPerNode, units.Bytes.Slurm) }},
		{Title: "Time", Value: func(a row) field.Value { return change(a.Time, units.FormatDuration) }},
		{Title: saves, Shrinks: true, IsMinor: true, Value: saving},
	}
	saved := func(a row) units.Maybe[money.Cents] { return a.Saving.MoneyPerMonth.Else(a.Saving.MoneyPerRun) }
	if at := slices.IndexFunc(all, func(a row) bool { return saved(a).Or(0) != 0 }); at >= 0 {
		columns = append(columns, field.Field[row]{
			Title: cmp.Or(all[at].Saving.Currency, "Money"), IsMinor: true,
			Value: func(a row) field.Value { return moneyValue(saved(a)) },
			Adorn: func(a row, cell *doc.Cell) {
				cell.IsNumber = true
				if len(a.Options) == 0 {
					cell.Text = ""
				}
			},
		})
	}
	hasGPUs := slices.ContainsFunc(all, func(a row) bool { return a.GPUs.Asked.IsKnown() })
	return slices.DeleteFunc(columns, func(f field.Field[row]) bool {
		return f.Title == "User" && !namesUsers || f.Title == "GPUs" && !hasGPUs
	}).Of(all)
}

// change shows "32G → 8G", or the request alone where it stays.
func change[T units.Number](size advice.Sizing[T], format func(T) string) field.Value {
	text := showKnown(size.Asked, format)
	if !size.Verdict.IsChange() {
		return field.Text(text)
	}
	text += doc.Becomes + showKnown(size.Advised, format)
	return field.Text(text).Styled(verdictStyle(size.Verdict))
}

// saving names the one that counts most.
func saving(a advice.Advice) field.Value {
	notable := a.Saving.Notable()
	month, verdict := notable.PerMonth(), a.Verdict()
	if !notable.RunsPerMonth.IsKnown() {
		month = notable.PerRun
	}
	switch {
	case whyKept(&a) != "":
		return field.Text(whyKept(&a)).Styled(doc.Warning)
	case verdict == advice.AboutRight:
		return field.Text("about right")
	case verdict == advice.TooLittleEvidence:
		return field.Text("too little evidence").Styled(doc.Faint)
	case month.GPU >= 1:
		return field.Text(month.GPU.Of("GPU"))
	case month.CPU >= 1:
		return field.Text(month.CPU.Of("core"))
	case verdict == advice.Raise:
		return field.Text("needs more").Styled(doc.Bad)
	case month.Memory >= 1:
		return field.Text(month.Memory.Of("GiB"))
	}
	return field.Text("may start sooner")
}
