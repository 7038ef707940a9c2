// Package advise answers what to request next time, and whether more cores help.
package advise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/script"
)

// Request asks for advice on every workload, or on one.
type Request struct {
	app.Selection
	// Subject is a script, a job's id or a name. Write edits the script.
	Subject string
	Write   bool
	// Risk is zero for the usual one.
	Risk     units.Ratio
	KeepCPUs bool
}

// Answer is ranked advice.
type Answer struct {
	Scope  app.Scope
	Risk   units.Ratio
	Advice []advice.Advice
	// Reader is who asks, and empty where that is unknown.
	Reader string
	// IsOfSubject marks advice that was asked for by name. Edit is set for a script.
	IsOfSubject bool
	Edit        *Edit
}

// Options returns how to advise. Every place that gives advice takes them from here.
func Options(ctx context.Context, s *app.Session, risk units.Ratio) (advice.Options, error) {
	risk, err := Risk(s, risk)
	return advice.Options{Risk: risk, Facts: s.Facts(ctx)}, err
}

// Risk returns the risk that was asked for, or else the usual one.
func Risk(s *app.Session, asked units.Ratio) (units.Ratio, error) {
	const least, most = 0.0001, 0.5
	risk := cmp.Or(asked, units.Ratio(s.Settings.Advice.Risk), advice.DefaultRisk)
	if !(risk >= least && risk <= most) {
		return 0, RiskOutOfRange(risk)
	}
	return risk, nil
}

// RiskOutOfRange refuses a risk.
func RiskOutOfRange(risk units.Ratio) error {
	return app.Invalidf("a risk of %.6g%% is out of range: give one from 0.01%% to 50%%", float64(100*risk))
}

// past is the history that advice is given from.
type past struct {
	scope   app.Scope
	jobs    []*job.Job
	options advice.Options
}

func (r *Request) prepare(ctx context.Context, s *app.Session) (p past, err error) {
	usual := app.Defaults{Since: s.Settings.Advice.Since, Length: 90 * units.Day, WholeDays: true}
	if p.scope, err = s.Select(ctx, r.Selection, usual); err != nil {
		return p, err
	}
	p.options, err = Options(ctx, s, r.Risk)
	p.options.KeepCPUs = r.KeepCPUs
	return p, err
}

// load takes only the newest jobs on a server, and shortens the scope to those.
func (p *past) load(ctx context.Context, s *app.Session) error {
	const mostOnAServer = 20_000
	defer s.Working("Reading past jobs")()
	list, err := s.List(ctx, app.Listing{Filter: p.scope.Filter, Most: mostOnAServer, MostRead: mostOnAServer})
	p.jobs, p.scope.Window.Since = list.Jobs, cmp.Or(list.Older, p.scope.Window.Since)
	return err
}

func (r *Request) read(ctx context.Context, s *app.Session) (past, error) {
	p, err := r.prepare(ctx, s)
	if err == nil {
		err = p.load(ctx, s)
	}
	return p, err
}

// For advises. It takes a subject for a script, else for a job's id, else for a name.
func For(ctx context.Context, s *app.Session, request Request) (answer Answer, err error) {
	if request.Subject == "" {
		answer, err = forAll(ctx, s, request)
	} else {
		answer, err = forSubject(ctx, s, request)
	}
	answer.IsOfSubject = request.Subject != ""
	answer.Reader, _ = s.Me() //nolint:errcheck // without it, every row names its user
	return answer, err
}

func (p *past) answer(all ...advice.Advice) Answer {
	return Answer{Scope: p.scope, Risk: p.options.Risk, Advice: all}
}

func forAll(ctx context.Context, s *app.Session, request Request) (Answer, error) {
	if request.Write {
		return Answer{}, app.Invalidf("--write edits a script: write `sfit advise job.sh --write`")
	}
	p, err := request.prepare(ctx, s)
	if err != nil {
		return Answer{}, err
	}
	key := app.Key(p.scope.Filter, fmt.Sprint("advice", p.options.Risk, p.options.KeepCPUs))
	return app.RememberSlow(ctx, s.Memory, key, func(ctx context.Context) (Answer, error) {
		err := p.load(ctx, s)
		return p.answer(advice.Workloads(p.jobs, p.options)...), err
	})
}

func forSubject(ctx context.Context, s *app.Session, request Request) (Answer, error) {
	if err := s.Need(app.Act); err != nil && request.Write {
		return Answer{}, err
	}
	text, scriptErr := script.Read(request.Subject)
	isNotScript := errors.Is(scriptErr, script.ErrNotScript)
	isNoFile := errors.Is(scriptErr, fs.ErrNotExist) || errors.Is(scriptErr, syscall.ENAMETOOLONG)
	switch {
	case scriptErr == nil:
		return forScript(ctx, s, request, text)
	case !isNotScript && !isNoFile || request.Write:
		return Answer{}, fmt.Errorf("cannot use the script: %w", scriptErr)
	}
	if ref, err := job.ParseRef(request.Subject); err == nil {
		return forJob(ctx, s, request, ref)
	}
	p, err := request.read(ctx, s)
	var all []advice.Advice
	for _, own := range advice.ByUser(p.jobs) {
		all = append(all, advice.Learn(own, p.options).Named(request.Subject)...)
	}
	advice.Rank(all)
	switch {
	case err != nil || len(all) > 0:
		return p.answer(all...), err
	case isNotScript || strings.Contains(request.Subject, "/"):
		return Answer{}, fmt.Errorf("cannot use the script: %w", scriptErr)
	}
	return Answer{}, app.NotFoundf("%q is no script here, and no ended job %s has that name: `sfit advise` lists the workloads",
		request.Subject, p.scope.Window)
}

// forJob learns from the job's owner, and from the job itself even where it lies outside the window.
func forJob(ctx context.Context, s *app.Session, request Request, ref job.Ref) (Answer, error) {
	found, err := s.Find(ctx, []job.Ref{ref})
	if err != nil {
		return Answer{}, err
	}
	named, first := found[0].Jobs, found[0].Jobs[0]
	if first.User != "" {
		request.Users = []string{first.User}
	}
	p, err := request.read(ctx, s)
	if err != nil {
		return Answer{}, err
	}
	isNamed := map[job.Key]bool{}
	for _, j := range named {
		isNamed[j.Key()] = true
	}
	others := slices.DeleteFunc(p.jobs, func(j *job.Job) bool {
		return isNamed[j.Key()] || j.Cluster != first.Cluster || j.User != first.User
	})
	learnt := advice.Learn(append(others, named...), p.options)
	if first.ID.Kind != job.Component {
		named = named[:1]
	}
	var all []advice.Advice
	for _, j := range named {
		all = append(all, learnt.ForJob(j))
	}
	return p.answer(all...), nil
}

// Backtest is how the advice would have fared.
type Backtest struct {
	Scope app.Scope
	advice.Replay
}

// BacktestOf replays a history.
func BacktestOf(ctx context.Context, s *app.Session, request Request) (*Backtest, error) {
	if request.Subject != "" {
		return nil, app.Invalidf("--backtest replays the whole history: leave out %q, or select jobs with --name",
			request.Subject)
	}
	p, err := request.read(ctx, s)
	if err != nil {
		return nil, err
	}
	defer s.Working("Replaying")()
	return &Backtest{p.scope, advice.Backtest(p.jobs, p.options)}, nil
}
