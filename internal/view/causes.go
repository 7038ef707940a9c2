package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// addCauses puts the few lines that name a failure after a report's findings.
func addCauses(d *doc.Document, groups []*cause.Group) {
	if !slices.ContainsFunc(groups, func(g *cause.Group) bool { return g.Cause.Line != "" }) {
		return
	}
	at := slices.IndexFunc(d.Sections, func(s doc.Section) bool { return s.Topic == findingsSection(nil).Topic }) + 1
	d.Sections = slices.Insert(d.Sections, cmp.Or(at, len(d.Sections)), causeSection(groups))
}

func causeSection(groups []*cause.Group) doc.Section {
	const mostGroups = 5
	first := groups[0]
	if len(groups) == 1 && len(first.Jobs) == 1 && first.Cause.IsGuess() {
		return doc.Section{Title: "The end of its output", Blocks: blocks(logLines(first.Cause.Lines, first.Cause))}
	} else if len(groups) == 1 && len(first.Jobs) == 1 {
		return doc.Section{Title: "From its output", Blocks: blocks(logLines(first.Cause.Lines, first.Cause))}
	}
	var lines doc.Listing
	for _, g := range groups[:min(len(groups), mostGroups)] {
		lines = append(lines, doc.Span{Text: groupTitle(g, 200)})
	}
	if more := len(groups) - mostGroups; more > 0 {
		lines = append(lines, doc.Span{Text: "and " + units.Plural(more, "other cause"), Tone: doc.Faint})
	}
	return doc.Section{Title: "From their output", Blocks: blocks(lines)}
}

func groupSections(groups []*cause.Group, most int) (sections []doc.Section) {
	for _, g := range groups[:min(len(groups), most)] {
		var facts doc.Facts
		facts.Add("Tasks", shortTasks(g))
		facts.AddCode("File", g.Cause.Path)
		title := groupTitle(g, 60)
		sections = append(sections, doc.Section{Title: title, Blocks: blocks(logLines(g.Cause.Lines, g.Cause), facts)})
	}
	if more := len(groups) - most; more > 0 {
		sections = append(sections, doc.Section{Blocks: blocks(doc.Text(fmt.Sprintf(
			"`sfit logs %s --csv` has each task's error, with %s.", groups[0].Jobs[0].ID.Number,
			units.Plural(more, "other cause"))))})
	}
	return sections
}

func groupTitle(g *cause.Group, longest int) string {
	return units.Plural(len(g.Jobs), "task") + ": " + groupWords(g, longest)
}

func groupWords(g *cause.Group, longest int) string {
	line := []rune(g.Cause.Line)
	switch {
	case g.Stop == job.Timeout:
		return "out of time"
	case g.Stop != "":
		return stateWord(g.Stop)
	case len(line) == 0:
		return ShortEnding(g.Jobs[0])
	case len(line) > longest:
		return string(line[:longest]) + "..."
	}
	return g.Cause.Line
}

func tasksOf(g *cause.Group) string {
	var indexes []uint32
	for _, j := range g.Jobs {
		if j.ID.Kind == job.Task {
			indexes = append(indexes, j.ID.Index)
		}
	}
	return job.TasksOf(indexes).String()
}

func shortTasks(g *cause.Group) string {
	const longest = 60
	tasks := tasksOf(g)
	if len(tasks) > longest {
		return tasks[:strings.LastIndexByte(tasks[:longest], ',')] + " and more"
	}
	return tasks
}

func causesJSON(groups []*cause.Group) field.Value {
	return field.List(groups, func(g *cause.Group) field.Value {
		return field.Object(
			field.Named("id", field.Text(g.Jobs[0].ID.Number.String())), field.Named("job_count", field.Int(len(g.Jobs))),
			field.Named("tasks", field.Text(tasksOf(g))), field.Named("stopped_by", field.Text(g.Stop)),
			field.Named("error", field.Text(g.Cause.Line)), field.Named("path", field.Text(g.Cause.Path)))
	})
}
