// Package jobs answers what jobs used: one by one, as a list, or in groups.
package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// UsualWindow is how far back a list looks, unless it is told otherwise.
const UsualWindow = 7 * units.Day

// ListRequest asks for the jobs that overlap a window. Each counts whole.
type ListRequest struct {
	app.Selection
	Workload string
	// Days, if it is set, replaces UsualWindow by so many whole days.
	Days int
	// Before, if it is set, is the Unix time at which the list before this one was cut.
	Before int64
}

// List is jobs in order of submission.
type List struct {
	app.List
	Scope  app.Scope
	Before time.Time
	Facts  *cluster.Facts
	Totals usage.Totals
}

func (r *ListRequest) scope(ctx context.Context, s *app.Session) (app.Scope, error) {
	usual := app.Defaults{Since: s.Settings.Since, Length: UsualWindow}
	if r.Days > 0 {
		usual = app.Defaults{Length: time.Duration(min(r.Days, 3660)) * units.Day, WholeDays: true}
	}
	return s.Select(ctx, r.Selection, usual)
}

// ListOf lists jobs, with what the running ones have used so far.
func ListOf(ctx context.Context, s *app.Session, request ListRequest) (*List, error) {
	scope, err := request.scope(ctx, s)
	if err != nil {
		return nil, err
	}
	isNarrowed := len(scope.NamedAccounts) == 0 && len(scope.Accounts) > 0
	if isNarrowed && (len(scope.Users) == 0 || slices.Contains(scope.Users, s.Viewer.Login)) {
		scope.Besides = s.Viewer.Login
	}
	list := &List{Scope: scope}
	if request.Before > 0 {
		list.Before = time.Unix(request.Before, 0)
	}
	done := s.Working("Reading jobs")
	list.List, err = s.List(ctx, app.Listing{
		Filter: scope.Filter, Workload: request.Workload, Besides: scope.Besides, Before: list.Before,
		Most: s.Bounds.Jobs, MostRead: s.Bounds.Records,
	})
	done()
	if err != nil {
		return nil, err
	}
	if !list.Older.IsZero() && !s.Bounds.MayCut {
		return nil, app.Invalidf("that is more than one answer holds (%s jobs): choose a shorter period, "+
			"or use `sfit export`",
			units.FormatCount(s.Bounds.Jobs))
	}
	s.Sample(ctx, s.Notes, list.Jobs)
	list.Facts, list.Totals = s.Facts(ctx), usage.TotalsOf(list.Jobs)
	return list, nil
}

// Groups is jobs summed by a key.
type Groups struct {
	Scope  app.Scope
	By     string
	Lines  []*review.Line
	Totals usage.Totals
}

// GroupsOf sums the jobs that ListOf would list.
func GroupsOf(ctx context.Context, s *app.Session, request ListRequest, by string) (*Groups, error) {
	grouping, err := review.ParseGrouping(by)
	if err != nil {
		return nil, app.AsInvalid(err)
	}
	var groups *review.Groups
	answer := &Groups{By: grouping.Name}
	if request.Workload != "" || s.Bounds.AreSet() &&
		(!grouping.IsInOutcomes || request.Name+request.Nodes != "" || request.States != nil) {
		// The stored sums cannot tell, so a server's bounds on a list apply.
		s.Bounds.MayCut = false
		list, err := ListOf(ctx, s, request)
		if err != nil {
			return nil, err
		}
		answer.Scope, groups = list.Scope, review.NewGroups(grouping)
		for _, j := range list.Jobs {
			groups.Add(j)
		}
	} else if answer.Scope, groups, err = sum(ctx, s, request, grouping); err != nil {
		return nil, err
	}
	answer.Lines, answer.Totals = groups.Lines()
	return answer, nil
}

func sum(ctx context.Context, s *app.Session, request ListRequest, by review.Grouping) (app.Scope, *review.Groups,
	error) {
	scope, err := request.scope(ctx, s)
	if err != nil {
		return scope, nil, err
	}
	done := s.Working("Reading jobs")
	defer done()
	groups, err := history.Groups(ctx, s.Jobs(), history.Query{Filter: scope.Filter}, by, func(running []*job.Job) {
		done()
		s.Sample(ctx, s.Notes, running)
	})
	return scope, groups, err
}
