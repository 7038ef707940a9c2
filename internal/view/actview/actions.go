// Package actview has the words for submitting, resizing and retrying jobs.
package actview

import (
	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/act"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view"
)

type action = *act.Action

var actionFields = field.Table[action]{
	{Name: "job_id", Value: func(a action) field.Value {
		return field.Text(units.KnownIf(a.Job.String(), a.Job != 0).Or(""))
	}},
	{Name: "tasks", Value: func(a action) field.Value { return field.Text(a.Tasks.String()) }},
	{Name: "cause", Value: func(a action) field.Value { return field.Text(a.Cause) }},
	{Name: "memory_per_node_bytes", Value: func(a action) field.Value { return field.Size(a.Size.MemoryPerNode) }},
	{Name: "time_limit_seconds", Value: func(a action) field.Value { return field.Duration(a.Size.TimeLimit) }},
	{Name: "command", Value: func(a action) field.Value { return field.Text(a.Command.Line()) }},
	{Name: "done", Value: func(a action) field.Value { return field.Bool(a.IsDone) }},
}

func actionsJSON(actions []action) field.Member {
	return field.Named("actions", actionFields.List(actions))
}

// commands lists the actions for a shell. One that runs in another folder says so first.
func commands(actions []action) doc.Code {
	code := doc.Code{Lead: "Slurm's commands:"}
	if len(actions) == 1 {
		code.Lead = "Slurm's command:"
	}
	var dir string
	for _, a := range actions {
		if a.Command.Dir != dir {
			dir = a.Command.Dir
			code.Lines = append(code.Lines, "cd "+slurm.ShellWord(dir))
		}
		code.Lines = append(code.Lines, a.Command.Line())
	}
	return code
}

// change writes "4 GiB to 6 GiB", or only the one where they are the same.
func change[T comparable](was, now units.Maybe[T], format func(T) string) string {
	value, known := now.Get()
	switch old, wasKnown := was.Get(); {
	case !known:
		return "-"
	case wasKnown && old != value:
		return format(old) + " to " + format(value)
	}
	return format(value)
}

func sizeCells(was, now act.Size) []string {
	return []string{
		change(was.MemoryPerNode, now.MemoryPerNode, units.Bytes.String),
		change(was.TimeLimit, now.TimeLimit, units.FormatDuration),
	}
}

// subject starts a sentence about some tasks, or about a job that has none.
func subject(tasks job.Tasks) string {
	if len(tasks) == 0 {
		return "The job"
	}
	return view.Capital(view.TasksInWords(tasks))
}

// agreeing returns the verb that goes with that subject.
func agreeing(tasks job.Tasks, one, several string) string {
	if tasks.Count() > 1 {
		return several
	}
	return one
}

func warning(text string) doc.Note { return doc.Note{Tone: doc.Warning, Label: "Warning", Text: text} }

func remark(text string) doc.Note { return doc.Note{Tone: doc.Faint, Label: "Note", Text: text} }

// adviceNotes leaves out the note on how to write --mem, since sfit writes it.
func adviceNotes(given *advice.Advice) (notes doc.Notes) {
	for _, note := range given.Notes {
		if note.Code != advice.MemoryFormNote {
			notes = append(notes, remark(view.AdviceNote(note)))
		}
	}
	return notes
}
