// Package browse answers the pages that join several other answers: an overview, a workload, and a search.
package browse

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/jobs"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"golang.org/x/sync/errgroup"
)

// Overview is of a cluster, an account or a user.
type Overview struct {
	Asked app.Selection
	report.Answer[report.Trend]
	Rankings *report.Rankings
	// IsUnknownAccount is told only to those who may see every account.
	IsUnknownAccount bool
	// Advised is only for one user's jobs, and Limits is nil where there are none to ask for.
	Advised advise.Answer
	Limits  *scheduler.Limits
}

// OverviewOf reads its parts side by side.
func OverviewOf(ctx context.Context, s *app.Session, request report.Request) (*Overview, error) {
	scope, err := s.Select(ctx, request.Selection, report.Usual)
	if err != nil {
		return nil, err
	}
	o := &Overview{Asked: request.Selection}
	if len(scope.NamedAccounts) == 1 && s.Viewer.IsOperator && s.Can(app.AskSlurm) {
		o.IsUnknownAccount = s.AccountTree(ctx).Lacks(scope.NamedAccounts[0])
	}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		o.Answer, err = report.TrendOf(ctx, s, request)
		return err
	})
	reading.Go(func() error {
		ranked, err := report.RankingsOf(ctx, s, request)
		o.Rankings = ranked.Figures
		return err
	})
	if len(scope.Users) == 1 {
		reading.Go(func() (err error) {
			o.Advised, err = advise.UsualOn(ctx, s, scope.Users[0], "", scope.Window.Until)
			return err
		})
	}
	if len(request.Users) == 0 && s.Can(app.AskSlurm) && (s.Viewer.SeesOthers() || s.Viewer.IsCaller) {
		reading.Go(func() (err error) {
			const patience = 2 * time.Second
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			wanted := scheduler.QuotaRequest{All: true, Accounts: request.Accounts, SubAccounts: true}
			o.Limits, err = scheduler.Quotas(ctx, s, wanted)
			return err
		})
	}
	return o, reading.Wait()
}

// Workload is one user's runs of the same work.
type Workload struct {
	Name string
	*jobs.List
	// Advice has several entries for a name that tells nothing, such as "wrap". Study is nil unless it is sound.
	Advice []advice.Advice
	Study  *scaling.Study
}

// WorkloadOf lists the runs, and advises on them.
func WorkloadOf(ctx context.Context, s *app.Session, request jobs.ListRequest) (*Workload, error) {
	list, err := jobs.ListOf(ctx, s, request)
	if err != nil {
		return nil, err
	}
	if len(list.Scope.Users) != 1 || request.Workload == "" {
		return nil, app.Invalidf("a workload is one user's: give both user and workload, or search for its name")
	}
	advised, err := advise.UsualOn(ctx, s, list.Scope.Users[0], request.Workload, list.Scope.Window.Until)
	w := &Workload{Name: request.Workload, List: list, Advice: advised.Advice}
	study, studyErr := scaling.Of(list.Jobs, scaling.DefaultEfficiency)
	if studyErr == nil && study.Low.IsKnown() && len(study.Problems) == 0 {
		w.Study = &study
	}
	return w, err
}

// Search is what a text names: a job, or else the users, accounts and workloads that have it in their names.
type Search struct {
	Text  string
	Job   *job.ID
	Scope app.Scope
	report.Rankings
}

// SearchFor seeks names in the window's sums, which are far fewer than its jobs.
func SearchFor(ctx context.Context, s *app.Session, request report.Request, text string) (*Search, error) {
	search := &Search{Text: strings.TrimSpace(text)}
	if ref, err := job.ParseRef(search.Text); err == nil {
		found, err := s.Find(ctx, []job.Ref{ref})
		if _, isMissing := errors.AsType[app.NotFound](err); !isMissing {
			if len(found) > 0 {
				ref = found[0].Ref
			}
			search.Job = &ref.ID
			return search, err
		}
	}
	all, err := searchable(ctx, s, request)
	if err != nil {
		return nil, err
	}
	asWorkload := usage.WorkloadOf(&job.Job{Name: search.Text})
	among := func(ranked report.Consumers, name func(*report.Consumer) string) *report.Consumers {
		ranked.Rows = slices.DeleteFunc(slices.Clone(ranked.Rows), func(c *report.Consumer) bool {
			matches := strings.Contains(strings.ToLower(name(c)), strings.ToLower(search.Text)) || c.Workload == asWorkload
			return search.Text == "" || !matches
		})
		return &ranked
	}
	search.Scope, search.Rankings = all.Scope, report.Rankings{
		Users:     among(*all.Figures.Users, func(c *report.Consumer) string { return c.User }),
		Accounts:  among(*all.Figures.Accounts, func(c *report.Consumer) string { return c.Account }),
		Workloads: among(*all.Figures.Workloads, func(c *report.Consumer) string { return c.Workload }),
	}
	return search, nil
}

// searchable ranks all that has a page: parent accounts too, and a coordinator's own work in other accounts.
func searchable(ctx context.Context, s *app.Session, request report.Request) (report.Answer[*report.Rankings], error) {
	all, err := report.RankingsOf(ctx, s, request)
	if err != nil {
		return all, err
	}
	found := *all.Figures
	found.Accounts, all.Figures = found.Accounts.WithParents(s.VisibleAccountTree(ctx)), &found
	if s.Viewer.IsOperator || len(s.Viewer.Coordinates) == 0 || request.NamesOwners() {
		return all, nil
	}
	request.Users = []string{s.Viewer.Login}
	own, err := report.RankingsOf(ctx, s, request)
	if err != nil {
		return all, err
	}
	withOwn := func(group report.Consumers, own *report.Consumers) *report.Consumers {
		isOwn := func(c *report.Consumer) bool { return c.User == s.Viewer.Login }
		group.Rows = slices.Concat(own.Rows, slices.DeleteFunc(slices.Clone(group.Rows), isOwn))
		return &group
	}
	found.Users, found.Workloads = withOwn(*found.Users, own.Figures.Users), withOwn(*found.Workloads,
		own.Figures.Workloads)
	return all, nil
}
