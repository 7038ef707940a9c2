package view

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/logs"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// logRow is one file of one job.
type logRow struct {
	*logs.Log
	*logs.File
}

var logFields = field.Table[logRow]{
	{Name: "id", Value: func(r logRow) field.Value { return field.Text(r.Job.ID.String()) }},
	{Name: "state", Value: func(r logRow) field.Value { return field.Text(r.Job.State) }},
	{Name: "stream", Value: func(r logRow) field.Value {
		return field.Text(map[bool]string{false: "output", true: "error"}[r.HasErrors])
	}},
	{Name: "path", Value: func(r logRow) field.Value { return field.Text(r.Path) }},
	{Name: "size_bytes", Value: func(r logRow) field.Value { return field.Size(r.Size) }},
	{Name: "error", Value: func(r logRow) field.Value { return field.Text(r.Cause.Line) }},
	{Name: "tail", Value: func(r logRow) field.Value { return field.Text(strings.Join(r.Tail, "\n")) }},
	{Name: "note", Value: func(r logRow) field.Value { return field.Text(fileRemark(r.Job, r.File)) }},
}

// Logs shows the end of a job's files. For an array it shows the failures, in groups.
func Logs(sets []logs.Set) Forms {
	var rows []logRow
	var groups []*cause.Group
	for _, set := range sets {
		groups = append(groups, set.Failures...)
		for i := range set.Logs {
			for k := range set.Logs[i].Files {
				rows = append(rows, logRow{&set.Logs[i], &set.Logs[i].Files[k]})
			}
		}
	}
	forms := Forms{CSV: CSVOf(logFields, rows)}
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r logRow) bool { return r.Err == nil || !r.Job.HasStarted() }) {
		forms.Outcome = Failed
	}
	forms.JSON = func() []field.Member {
		return []field.Member{field.Named("logs", logFields.List(rows)), field.Named("causes", causesJSON(groups))}
	}
	forms.Document = func() *doc.Document {
		var parts []*doc.Document
		for _, set := range sets {
			parts = append(parts, logsOf(set))
		}
		return doc.Join("Output", parts...)
	}
	return forms
}

func logsOf(set logs.Set) (d *doc.Document) {
	if len(set.Logs) == 1 && (len(set.Jobs) == 1 || !set.Jobs[0].ID.InArray()) {
		d = jobLog(&set.Logs[0])
	} else {
		d = arrayLogs(set)
	}
	if slices.ContainsFunc(set.Jobs, set.Work.RanAgain) {
		leadWith(d, laterRunsSection(set.Work, set.Jobs[0].ID.Number))
	}
	return d
}

// Following shows lines as a job prints them.
func Following(follower *logs.Follower) Forms {
	return Forms{Live: func(ctx context.Context, show func(*doc.Document) error) error {
		return follower.Run(ctx, func(lines []string) error { return show(Verbatim(lines...)()) })
	}}
}

func jobLog(log *logs.Log) *doc.Document {
	d := &doc.Document{Heading: JobHeading(log.Job.ID.String(), log.Job)}
	isShown := log.Cause.IsGuess()
	for i := range log.Files {
		d.Say(fileBlocks(log, &log.Files[i])...)
		isShown = isShown || slices.ContainsFunc(log.Files[i].Tail, func(line string) bool {
			return isCause(line, log.Cause)
		})
	}
	if !isShown && log.Cause.Line != "" {
		d.Add(doc.Section{Title: "The cause, further up", Blocks: blocks(logLines(log.Cause.Lines, log.Cause))})
	}
	return d
}

func fileBlocks(log *logs.Log, file *logs.File) []doc.Block {
	var facts doc.Facts
	facts.AddCode(map[bool]string{false: "Output", true: "Errors"}[file.HasErrors], file.Path)
	return blocks(facts, doc.Aside(fileRemark(log.Job, file)), logLines(file.Tail, log.Cause))
}

func fileRemark(j *job.Job, file *logs.File) string {
	switch {
	case !j.HasStarted() && file.Err != nil:
		return "The job has not started, so the file does not exist."
	case errors.Is(file.Err, fs.ErrNotExist):
		return "There is no such file on this host. Its folder may have been missing, or it may have been moved since."
	case file.Err != nil:
		return "The file cannot be read: " + file.Err.Error() + "."
	case file.IsAnothers:
		return "By its time, another job wrote this file. Put %j in its name to keep each job's output."
	case file.IsOfAllTasks:
		return "All the tasks write to this one file. Put %A_%a in its name to keep them apart."
	case file.Size.Or(0) == 0:
		return "The file is empty."
	}
	return ""
}

func isCause(line string, c cause.Cause) bool {
	return !c.IsGuess() && c.Line != "" && strings.TrimSpace(line) == c.Line
}

// logLines is a listing, since no other block leaves backquotes and spaces as they are.
func logLines(lines []string, c cause.Cause) (listing doc.Listing) {
	for _, line := range lines {
		span := doc.Span{Text: line}
		if isCause(line, c) {
			span.Tone = doc.Bad
		}
		listing = append(listing, span)
	}
	return listing
}

func arrayLogs(set logs.Set) *doc.Document {
	first, totals := set.Jobs[0], usage.TotalsOf(set.Jobs)
	title := doc.Words(" ", first.ID.Number.String(), first.Name)
	d := &doc.Document{Heading: doc.Heading{Kind: "Array", Title: title, Byline: []string{StateCounts(&totals)}}}
	if len(set.Logs) == 0 {
		d.Say(doc.Text("Nothing has started, so there is no output."))
		return d
	}
	const mostGroups = 20
	d.Add(groupSections(set.Failures, mostGroups)...)
	example := &set.Logs[0]
	if len(set.Failures) > 0 {
		example = &set.Logs[slices.IndexFunc(set.Logs, func(log logs.Log) bool { return log.Job == set.Failures[0].Jobs[0] })]
	}
	if example.Cause.Line == "" {
		for i := range example.Files {
			d.Add(doc.Section{Title: "Task " + example.Job.ID.String(), Blocks: fileBlocks(example, &example.Files[i])})
		}
	}
	d.Say(doc.Paste("To see the end of one task's output:", "sfit logs "+example.Job.ID.String()))
	return d
}
