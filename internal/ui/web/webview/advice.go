package webview

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/view"
)

func nextCard(id job.ID, next review.Next) page.Card {
	lead := view.NextLead(id, next)
	if lead == "" {
		return page.Card{}
	}
	lead = Capital(strings.TrimSuffix(strings.TrimPrefix(lead, "Next time ("), "):")) + "."
	return page.Card{Title: "Next time", Lead: lead, Half: true, Blocks: toPaste(next)}
}

func toPaste(a *advice.Advice) (blocks []page.Block) {
	if len(a.Options) > 0 {
		blocks = append(blocks, page.Paste{Text: "#SBATCH " + a.Sbatch()})
	}
	for _, note := range a.Notes {
		blocks = append(blocks, page.Aside(view.AdviceNote(note)))
	}
	if split := a.Split; split != nil {
		label := fmt.Sprintf("That is sized for the largest %s. If the same ones are large next time, submit two arrays:", units.Plural(split.Large.Count(), "task"))
		blocks = append(blocks,
			page.Paste{Label: label, Text: strings.TrimSpace("#SBATCH --array=" + split.Usual.String() + " " + sbatch.Join(split.Options))},
			page.Paste{Text: strings.TrimSpace("#SBATCH --array=" + split.Large.String() + " " + a.Sbatch())})
	}
	return blocks
}

// sizing is one resource of a request, in words.
type sizing struct {
	resource, asked, used, answer string
	style                         doc.Tone
}

func sizingOf[T units.Number](resource string, size advice.Sizing[T], format func(T) string, used string) sizing {
	s := sizing{resource, shown(size.Asked, format), used, shown(size.Advised, format), doc.Good}
	switch size.Verdict {
	case advice.AboutRight:
		s.answer, s.style = "keep", doc.Normal
	case advice.TooLittleEvidence:
		s.answer, s.style = "keep: too little evidence", doc.Faint
	case advice.Raise:
		s.style = doc.Bad
	case advice.Lower:
	}
	return s
}

func shown[T comparable](value units.Maybe[T], format func(T) string) string {
	if known, isKnown := value.Get(); isKnown {
		return format(known)
	}
	return ""
}

func column[T any](header string, value func(T) string) field.Field[T] {
	return field.Field[T]{Name: strings.ToLower(header), Header: header, Value: func(row T) field.Value { return field.Text(value(row)) }}
}

// Advice explains one workload's advice.
func Advice(a *advice.Advice) page.Card {
	busy := func(count float64) string { return fmt.Sprintf("%.1f busy", count) }
	memory := "Memory"
	if a.Nodes > 1 {
		memory = "Memory per node"
	}
	rows := []sizing{
		sizingOf("CPUs", a.CPUs, strconv.Itoa, shown(a.Used.BusyCPUs, busy)),
		sizingOf(memory, a.MemoryPerNode, units.Bytes.String, shown(a.Used.MemoryPerNode, units.Bytes.String)),
		sizingOf("Time", a.Time, units.FormatDuration, shown(a.Used.Time, units.FormatDuration)),
	}
	if a.GPUs.Asked.IsKnown() {
		rows = append(rows, sizingOf("GPUs", a.GPUs, strconv.Itoa, shown(a.Used.BusyGPUs, busy)))
	}
	table := Table("Advice", field.Table[sizing]{
		column("Resource", func(s sizing) string { return s.resource }),
		column("Requested", func(s sizing) string { return s.asked }),
		column("Used, at most", func(s sizing) string { return s.used }),
		{Header: "Advice", Shrinks: true, Value: func(s sizing) field.Value { return field.Text(s.answer).Styled(s.style) }},
	}, rows, nil)
	card := page.Card{
		Title: "What to request for " + a.Name, Lead: strings.Replace(view.AdviceBasis(a), " (--risk)", "", 1), Half: true,
		Blocks: append([]page.Block{table}, toPaste(a)...),
	}
	if price := view.AdvicePrice(a); price != "" {
		card.Blocks = append(card.Blocks, page.Aside(price))
	}
	return card
}

// Workloads lists ranked advice, one line for each workload.
func Workloads(all []advice.Advice, links *Links) page.Card {
	const most = 12
	if len(all) == 0 {
		return page.Card{}
	}
	name := column("Workload", func(a advice.Advice) string { return a.Name })
	summary := column("Advice", func(a advice.Advice) string { return Capital(view.AdviceSummary(&a)) })
	options := column("Request next time", func(a advice.Advice) string { return a.Sbatch() })
	name.Shrinks, summary.Shrinks, options.Shrinks, options.Spare = true, true, true, 1
	runs := field.Field[advice.Advice]{Header: "Runs", Spare: 1, Value: func(a advice.Advice) field.Value { return field.Int(a.Runs) }}
	table := Table("Advice", field.Table[advice.Advice]{name, runs, summary, options}, all[:min(len(all), most)], func(a advice.Advice, name string) string {
		if name == "workload" {
			return links.Workload(a.User, a.Workload.Name)
		}
		return ""
	})
	table.Columns[3].IsCode = true
	if len(all) > most {
		table.Place = fmt.Sprintf("The %d with most to save, of %s.", most, units.FormatCount(len(all)))
	}
	return page.Card{Title: "Advice", Blocks: []page.Block{table}}
}
