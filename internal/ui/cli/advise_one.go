package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/script"
	"github.com/sfit-hpc/sfit/internal/view"
)

// adviseOn takes its argument for a script, else for a job id, else for a name.
func (o *adviseOptions) adviseOn(ctx context.Context, a *program, what string) error {
	text, err := script.Read(what)
	isNoScript := errors.Is(err, fs.ErrNotExist) || errors.Is(err, script.ErrNotScript) || errors.Is(err, syscall.ENAMETOOLONG)
	switch {
	case err == nil:
		return o.adviseOnScript(ctx, a, text)
	case !isNoScript || o.write:
		return fmt.Errorf("cannot use the script: %w", err)
	}
	if ref, err := job.ParseRef(what); err == nil {
		return o.adviseOnJob(ctx, a, ref)
	}
	past, readErr := o.read(ctx, a)
	if readErr != nil {
		return readErr
	}
	var all []advice.Advice
	for _, own := range advice.ByUser(past.jobs) {
		all = append(all, advice.Learn(own, past.options).Named(what)...)
	}
	switch {
	case len(all) > 0:
		advice.Rank(all)
		return o.explain(a, past, all)
	case errors.Is(err, script.ErrNotScript) || strings.Contains(what, "/"):
		return fmt.Errorf("cannot use the script: %w", err)
	}
	return fmt.Errorf("%q is no script here, and no ended job %s has that name: `sfit advise` lists the workloads", what, a.scope(past.filter))
}

// adviseOnJob learns from the job's owner, and from the job itself even where it lies outside the window.
func (o *adviseOptions) adviseOnJob(ctx context.Context, a *program, ref job.Ref) error {
	found, err := a.Find(ctx, []job.Ref{ref})
	if err != nil {
		return err
	}
	named := found[0].Jobs
	first := named[0]
	if first.User != "" {
		o.selection.users = []string{first.User}
	}
	past, err := o.read(ctx, a)
	if err != nil {
		return err
	}
	keys := map[job.Key]bool{}
	for _, j := range named {
		keys[j.Key()] = true
	}
	others := slices.DeleteFunc(past.jobs, func(j *job.Job) bool { return keys[j.Key()] || j.Cluster != first.Cluster || j.User != first.User })
	learnt := advice.Learn(append(others, named...), past.options)
	if first.ID.Kind != job.Component {
		named = named[:1]
	}
	var all []advice.Advice
	for _, j := range named {
		all = append(all, learnt.ForJob(j))
	}
	return o.explain(a, past, all)
}

func (o *adviseOptions) explain(a *program, past pastJobs, all []advice.Advice) error {
	const mostExplained = 3
	switch {
	case o.isForPrograms():
		return o.export(a, past, all)
	case len(all) > mostExplained:
		past.list(a, all)
		return nil
	}
	for i := range all {
		view.Advice(a.out, &all[i])
		a.out.Line()
	}
	a.out.Paragraph(a.out.Paint(doc.Faint, "History: the jobs "+a.scope(past.filter)+"."))
	return nil
}

func (o *adviseOptions) adviseOnScript(ctx context.Context, a *program, text *script.Script) error {
	past, err := o.read(ctx, a)
	if err != nil {
		return err
	}
	given, err := adviceForScript(past, text)
	if err != nil {
		return err
	}
	for _, warning := range text.Warnings {
		a.Notes.Add(text.Path + ": " + warning + ".")
	}
	edit, backup := text.Set(given.Options), ""
	if o.write && !edit.IsEmpty() {
		if backup, err = edit.Save(); err != nil {
			return err
		}
	}
	if o.isForPrograms() {
		return o.export(a, past, []advice.Advice{given}, field.Named("script", field.Object(
			field.Named("path", field.Text(text.Path)), field.Named("diff", field.Text(strings.Join(edit.Diff(), "\n"))),
			field.Named("written", field.Bool(backup != "")), field.Named("backup", field.Text(backup)),
		)))
	}
	view.ScriptAdvice(a.out, &given, edit.Diff())
	a.out.Line()
	switch {
	case backup != "":
		a.out.Paragraph(screen.Textf("Wrote %s. The old one is %s.", text.Path, backup))
	case edit.IsEmpty():
		a.out.Paragraph(screen.Textf("Nothing to change in %s, from the jobs %s.", filepath.Base(text.Path), a.scope(past.filter)))
	case a.choice.Demo:
		a.out.Paragraph("This is from made-up jobs. Without --demo, --write applies the advice from your own.")
	default:
		a.out.Paragraph("Add --write to apply this; the old script is kept as a backup.")
	}
	return nil
}

// adviceForScript finds whose history has the script's runs, where the selection holds several users.
func adviceForScript(past pastJobs, text *script.Script) (advice.Advice, error) {
	users := advice.ByUser(past.jobs)
	if len(users) == 1 {
		return advice.Learn(users[0], past.options).ForScript(text.Request), nil
	}
	given := advice.Learn(nil, past.options).ForScript(text.Request)
	for _, own := range users {
		if theirs := advice.Learn(own, past.options).ForScript(text.Request); theirs.Runs > 0 {
			if given.Runs > 0 {
				return given, app.Invalidf("both %s and %s have run %s: choose one with --user or --cluster", given.User, theirs.User, theirs.Name)
			}
			given = theirs
		}
	}
	return given, nil
}
