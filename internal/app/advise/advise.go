// Package advise answers what to request next time, and whether more cores help.
package advise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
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
	Risk units.Ratio
	// Margin, where it is known, replaces the risk.
	Margin   units.Maybe[units.Ratio]
	KeepCPUs bool

	needsRules bool
}

// Answer is ranked advice.
type Answer struct {
	Scope  app.Scope
	Risk   units.Ratio
	Margin units.Maybe[units.Ratio]
	Advice []advice.Advice
	// Reader is who asks, and empty where that is unknown.
	Reader string
	// IsOfSubject marks advice that was asked for by name. Edit is set for a script.
	IsOfSubject bool
	Edit        *Edit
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

func (r *Request) prepare(ctx context.Context, s *app.Session) (p past, err error) {
	const mostMargin = 100
	p = past{session: s, needsRules: r.needsRules, options: advice.Options{KeepCPUs: r.KeepCPUs, Margin: r.Margin}}
	if margin := r.Margin.Or(0); !(margin >= 0 && margin <= mostMargin) {
		return p, app.BadOptionf("margin", "give a share from 0%% to 10000%%, such as 20%%")
	}
	if p.scope, err = s.Select(ctx, r.Selection, usualWindow(s)); err != nil {
		return p, err
	}
	p.options.Risk, err = Risk(s, r.Risk)
	return p, err
}

func (r *Request) read(ctx context.Context, s *app.Session) (past, error) {
	p, err := r.prepare(ctx, s)
	if err != nil {
		return p, err
	}
	defer s.Working("Reading past jobs")()
	err = p.load(ctx)
	return p, err
}

// For advises. It takes a subject for a script, else for a job's id, else for a name.
func For(ctx context.Context, s *app.Session, request Request) (answer Answer, err error) {
	s.Notes.KeepTo(history.Hours | history.Use | history.Endings)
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
	return Answer{Scope: p.scope, Risk: p.options.Risk, Margin: p.options.Margin, Advice: all}
}

func forAll(ctx context.Context, s *app.Session, request Request) (Answer, error) {
	if request.Write {
		return Answer{}, app.Invalidf("--write edits a script: write `sfit advise job.sh --write`")
	}
	p, err := request.prepare(ctx, s)
	if err != nil {
		return Answer{}, err
	}
	defer s.Working("Reading past jobs")()
	return p.workloads(ctx)
}

func forSubject(ctx context.Context, s *app.Session, request Request) (Answer, error) {
	isDemo := !s.Can(app.Act) && s.MadeUpFiles != nil
	if isDemo && request.Write {
		return Answer{}, app.Invalidf("the demo's jobs are made up, so their advice is not written into a script: " +
			"leave out --write to see the change, or --demo to use your own jobs")
	}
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
	if err != nil {
		return Answer{}, err
	}
	all := p.ask(ctx, func(learnt *advice.History) []advice.Advice { return learnt.Named(request.Subject) })
	advice.Rank(all)
	switch {
	case len(all) > 0:
		return p.answer(all...), nil
	case isNotScript || strings.Contains(request.Subject, "/"):
		return Answer{}, fmt.Errorf("cannot use the script: %w", scriptErr)
	case isDemo:
		return Answer{}, app.NotFoundf(
			"%q is no script here, and the demo has no job of that name: try `sfit advise align --demo`", request.Subject)
	}
	return Answer{}, app.NotFoundf(
		"%q is no script here, and no ended job %s has that name: `sfit advise` lists the workloads",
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
	subjects := []subject{{jobs: named}}
	if first.ID.Kind == job.Component {
		subjects = nil
		for i := range named {
			subjects = append(subjects, subject{jobs: named[i : i+1]})
		}
	}
	return p.answer(p.onJobs(ctx, subjects)...), nil
}

// Backtest is how the advice would have fared.
type Backtest struct {
	Scope app.Scope
	advice.Replay
}

// BacktestOf replays a history. With pilots, so many jobs of each burst go first.
func BacktestOf(ctx context.Context, s *app.Session, request Request, pilots int) (*Backtest, error) {
	if request.Subject != "" {
		return nil, app.Invalidf("--backtest replays the whole history: leave out %q, or select jobs with --name",
			request.Subject)
	}
	p, err := request.read(ctx, s)
	if err != nil {
		return nil, err
	}
	defer s.Working("Replaying")()
	p.options.Facts = s.Facts(ctx)
	return &Backtest{p.scope, advice.Backtest(p.jobs, p.options, pilots)}, nil
}
