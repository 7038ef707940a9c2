package advise

import (
	"context"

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
	given, err := p.adviceOn(text)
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
func (p *past) adviceOn(text *script.Script) (advice.Advice, error) {
	users := advice.ByUser(p.jobs)
	if len(users) == 1 {
		return advice.Learn(users[0], p.options).ForScript(text.Request), nil
	}
	given := advice.Learn(nil, p.options).ForScript(text.Request)
	for _, own := range users {
		theirs := advice.Learn(own, p.options).ForScript(text.Request)
		if theirs.Runs > 0 && given.Runs > 0 {
			return given, app.Invalidf("both %s and %s have run %s: choose one with --user or --cluster",
				given.User, theirs.User, theirs.Name)
		} else if theirs.Runs > 0 {
			given = theirs
		}
	}
	return given, nil
}
