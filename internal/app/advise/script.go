package advise

import (
	"context"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/source/script"
)

// Edit is the advice as a change to a script.
type Edit struct {
	Path string
	Diff []string
	// Backup names the old script, if the change was made. CanWrite says whether it could be.
	Backup   string
	CanWrite bool
}

func forScript(ctx context.Context, s *app.Session, request Request, text *script.Script) (Answer, error) {
	p, err := request.read(ctx, s)
	if err != nil {
		return Answer{}, err
	}
	given, err := p.adviceOn(ctx, text)
	if err != nil {
		return Answer{}, err
	}
	for _, warning := range text.Warnings {
		s.Notes.Add(text.Path + ": " + warning + ".")
	}
	edit, answer := text.Set(given.Options), p.answer(given)
	answer.Edit = &Edit{Path: text.Path, Diff: edit.Diff(), CanWrite: s.Can(app.Act)}
	if request.Write && !edit.IsEmpty() {
		answer.Edit.Backup, err = edit.Save()
	}
	return answer, err
}

// adviceOn finds whose history has the script's runs, where the selection holds several users.
func (p *past) adviceOn(ctx context.Context, text *script.Script) (advice.Advice, error) {
	all := p.ask(ctx, func(learnt *advice.History) []advice.Advice {
		return []advice.Advice{learnt.ForScript(text.Request)}
	})
	if len(all) > 1 {
		all = slices.DeleteFunc(all, func(a advice.Advice) bool { return a.Runs == 0 })
	}
	switch len(all) {
	case 0:
		return advice.Learn(nil, p.options).ForScript(text.Request), nil
	case 1:
		return all[0], nil
	}
	return all[0], app.Invalidf("both %s and %s have run %s: choose one with --user or --cluster",
		all[0].User, all[1].User, all[1].Name)
}
